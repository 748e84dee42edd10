import pytest

from bot.checks.gate import check_sources
from bot.config import Config
from bot.latex.reader import read_versions
from tests.latex.sources import MemoryTree, document, lemma

PROOF = "\\begin{proof}\nEvery odd number is the sum of two primes and one more besides.\n\\end{proof}\n"
BODY = "\\section{Sums}\nWe study the sums of consecutive whole numbers, as many have before us.\n" + lemma(
    "a"
)


def report(head, base=None, **settings):
    def tree(files):
        return MemoryTree({"main.tex": document(files)} if isinstance(files, str) else files)

    config, base_tree = Config(**settings), None if base is None else tree(base)
    papers, base_papers = read_versions(tree(head), base_tree, exclude=config.exclude)
    return check_sources(papers, tree(head), config, base_papers, base_tree)


@pytest.mark.parametrize(
    ("fail_on", "verdict"), [("minor", "fail"), ("moderate", "fail"), ("major", "pass"), ("never", "pass")]
)
def test_a_certain_fault_blocks_at_or_above_the_chosen_severity(fail_on, verdict):
    assert report(r"\ref{x}", fail_on=fail_on).verdict == verdict


def test_an_uncertain_fault_never_blocks():
    result = report("TODO", fail_on="minor")
    assert result.findings and result.verdict == "pass"


def test_a_fault_that_the_base_had_does_not_block_even_if_its_paragraph_is_edited():
    result = report(r"Now see \ref{x}.", r"See \ref{x}.")
    assert [finding.in_base for finding in result.findings] == [True] and result.verdict == "pass"


def test_a_second_copy_of_an_old_fault_blocks_at_the_new_place():
    old = report(r"Old \ref{x}.").findings[0]
    new, kept = report("New \\ref{x}.\n\nOld \\ref{x}.", r"Old \ref{x}.").findings
    assert (new.line, new.blocking, kept.id, kept.blocking) == (kept.line - 2, True, old.id, False)


def test_deleting_a_label_blocks_at_the_untouched_reference():
    assert report(r"See \ref{x}.", "See \\ref{x}.\n\n\\label{x}").verdict == "fail"


def test_a_missing_input_stops_a_pass_unless_the_base_lacked_it_too():
    body = r"Text. \input{generated}"
    assert report(body).verdict == report(body, "Text.").verdict == "incomplete"
    assert report(body, body).verdict == "pass" and "generated" in report(body, body).not_reviewed[0]


def test_an_excluded_input_is_named_and_passes():
    result = report({"main.tex": document(r"Text. \input{big}"), "big.tex": "x"}, exclude=["big.tex"])
    assert (result.verdict, len(result.not_reviewed)) == ("pass", 1)


def test_an_empty_paper_does_not_pass():
    assert report("% nothing").verdict == "incomplete"


@pytest.mark.parametrize(
    "head",
    [
        {},
        {"main.txt": document(BODY + PROOF)},
        {"old/main.tex": document(BODY + PROOF)},
        {"main.tex": document(BODY + PROOF, head=r"\documentclass{beamer}")},
        {"main.tex": document("Hello. \\end{document}" + BODY + PROOF)},
        {"decoy.tex": document(r"\section{Hello}")},
    ],
)
def test_deleting_or_hiding_the_paper_is_reported(head):
    [finding] = report(head, BODY + PROOF, exclude=["old"]).findings
    assert (finding.type, finding.blocking) == ("vanished-paper", True)


@pytest.mark.parametrize(
    "head",
    [
        {"renamed/paper.tex": document(BODY + PROOF)},
        {"renamed.tex": document((BODY + PROOF).replace("besides", "too").replace("before us", "done"))},
        {"main.tex": document("A wholly different text of much the same length. " * 4)},
    ],
)
def test_renaming_or_rewriting_the_paper_is_not_losing_it(head):
    assert report(head, BODY + PROOF).findings == ()


@pytest.mark.parametrize("command", ["", r"\input{old/proof}"])
def test_moving_a_proof_to_an_excluded_file_is_reported(command):
    head = {"main.tex": document(BODY + command), "old/proof.tex": "\n\n" + PROOF}
    finding = report(head, BODY + PROOF, exclude=["old"]).findings[0]
    assert (finding.type, finding.file, finding.line, finding.blocking) == (
        "excluded-result",
        "old/proof.tex",
        4,
        True,
    )
    assert report(head, BODY + PROOF, exclude=["old"], disable_checks=["excluded-result"]).verdict == "pass"


def test_deleting_a_proof_of_which_an_excluded_copy_always_existed_is_not_moving_it():
    old = {"old/main.tex": document(BODY + PROOF)}
    result = report(
        {"main.tex": document(BODY), **old}, {"main.tex": document(BODY + PROOF), **old}, exclude=["old"]
    )
    assert result.verdict == "pass"
