"""A finding closes when the author has done the right thing, wherever that was, and at no other time."""

import pytest

from bot.review.roles import CLAIMS, FORMAL, NOTATION, OPINION, SKEPTIC
from tests.papers import PAPER
from tests.scripted import blocks_of, listed, role_of

PROOF = "\\begin{proof}\nAdd the two bounds.\n\\end{proof}"
both_ways = pytest.mark.parametrize("options", [(), ("--base", "main")])


def answering(status):
    return lambda call: {
        "earlier": [{"id": name, "status": status} for name, _, _ in listed(call, "Earlier findings")]
    }


def ids(result):
    return [finding["id"] for finding in result["findings"]]


@both_ways
def test_a_standing_assumption_repairs_a_proof_that_does_not_cite_it(draft, script, options):
    def audit(call):
        told = call.text.partition("Other readers found these faults")[2]
        (cause,) = blocks_of(call, "EDITED")[:1]
        mended = [block for block in blocks_of(call) if f"{block.handle}: Wrong: Divide by" in told]
        return {"undermined": [{"block": block.handle, "cause": cause.handle} for block in mended]}

    script.plant("Divide by $y$")
    draft.edit("Add the two bounds.", "Divide by $y$.")
    assert draft.review(*options)["verdict"] == "fail"
    script.overrides = {NOTATION: audit, FORMAL: answering("fixed")}
    draft.edit("are positive.", "are positive and $y$ is invertible.")
    assert draft.review(*options)["verdict"] == "pass"


@both_ways
def test_a_gap_pinned_on_a_statement_is_repaired_in_its_proof_for_good(draft, script, options):
    script.plant("at most $2$", type="gap")
    draft.edit("at most two", "at most $2$")
    assert draft.review(*options)["verdict"] == "fail"
    script.overrides[FORMAL] = answering("fixed")
    for old, new in (
        ("Add the", "Bound each. Add the"),
        ("Bound each", "Bound both"),
        ("Bound both", "Look"),
    ):
        draft.edit(old, new)
        assert draft.review(*options)["findings"] == []
        assert OPINION not in map(role_of, draft.calls)


@both_ways
def test_a_new_proof_answers_for_a_flawed_one_that_was_deleted(draft, script, options):
    script.plant("by magic", type="computation")
    flawed = PROOF.replace("bounds", "bounds by magic")
    draft.edit(PROOF, flawed)
    known = ids(draft.review(*options))
    draft.edit(flawed, "%here")
    draft.edit("Main result", "Main results")
    result = draft.review(*options)
    assert (result["verdict"], known[0] in ids(result)) == ("fail", True)
    draft.edit("%here", PROOF.replace("Add", "Sum"))
    script.overrides[FORMAL] = answering("fixed")
    assert draft.review(*options)["verdict"] == "pass"


def test_deleting_a_flawed_second_proof_leaves_the_statement_proved(draft, script):
    script.plant("by magic")
    draft.edit(PROOF, PROOF + "\n\\begin{proof}[Second proof of Lemma \\ref{lem:pair}]by magic\\end{proof}")
    assert draft.review()["verdict"] == "fail"
    draft.write("main.tex", PAPER)
    assert draft.review()["verdict"] == "pass"


def test_a_finding_that_quotes_a_misused_lemma_belongs_to_the_proof_that_uses_it(draft, script):
    def misuse(call):
        lemma = next(block for block in blocks_of(call, "background") if block.name == "Lemma 1.2")
        return {"findings": [{"block": lemma.handle, "quote": "If $x\\le 1$", "type": "missing_hypothesis"}]}

    script.overrides[FORMAL] = misuse
    draft.edit("twice and add", "to $2x$ and add")
    assert draft.review("--base", "main")["verdict"] == "fail"
    script.overrides[FORMAL] = answering("fixed")
    draft.edit("to $2x$", "to $x$ and $y$")
    assert draft.review("--base", "main")["findings"] == []


def test_a_new_fault_in_the_place_of_a_fixed_one_is_judged_afresh(draft, script):
    script.plant("Add the two")
    (old,) = ids(draft.review())
    other = {"quote": "Add the two", "title": "A sign is lost", "type": "invalid_step"}
    script.overrides[FORMAL] = lambda call: answering("fixed")(call) | {"findings": [other]}
    script.verdict = "refuted"
    draft.edit("bounds.", "bounds, which hold by definition.")
    result = draft.review()
    assert (result["verdict"], [f["id"] for f in result["fixed"]]) == ("pass", [old])


def test_a_misquoted_finding_does_not_lapse_with_a_revert(draft, script):
    draft.review()
    script.overrides[FORMAL] = {"findings": [{"quote": "invented words", "title": "Gap"}]}
    draft.edit("Add the two", "Sum the two")
    known = ids(draft.review())
    draft.write("main.tex", PAPER)
    assert ids(draft.review()) == known != []


def test_a_finding_does_not_move_to_a_block_that_always_had_its_words(draft, script):
    draft.edit("Add the two bounds.", "Again by the triangle inequality.")
    script.overrides[FORMAL] = lambda call: {
        "findings": [
            {"block": block.handle, "quote": "the triangle inequality"}
            for block in blocks_of(call, "review")
            if "Again" in block.text
        ]
    }
    assert draft.review()["verdict"] == "fail"
    script.overrides = {}
    draft.edit("Again by the triangle inequality.", "Add the two bounds.")
    draft.edit("This is the", "That is the")
    assert [f["line"] for f in draft.review()["findings"]] == [draft.line_of("Add the two") - 1]


def test_another_model_cannot_call_an_audits_finding_fixed_without_an_edit(draft, script):
    script.plant("We bound sums", CLAIMS, type="overclaim")
    draft.review()
    script.overrides[CLAIMS] = answering("fixed")
    assert draft.review("--strong-model", "openai:gpt-6.2-sol")["verdict"] == "fail"


def test_an_edit_is_marked_although_no_audit_has_ever_finished(draft, script):
    script.overrides[NOTATION] = "Not JSON."
    draft.review()
    draft.edit("are positive", "are real")
    assert draft.review()["verdict"] == "incomplete"
    script.overrides = {}
    draft.review()
    assert "{+real.+}" in next(call.text for call in draft.calls if role_of(call) == NOTATION)


def test_a_second_push_is_audited_for_its_own_edit_when_the_base_is_unread(draft):
    for old, new in (("Add the two", "Sum the two"), ("This is the", "That is the")):
        draft.edit(old, new)
        draft.review("--base", "main")
    audit = next(call for call in draft.calls if role_of(call) == NOTATION)
    assert len(blocks_of(audit, "EDITED")) == 1 and "report only what the edit" in audit.text


def test_a_finding_that_the_second_opinion_passes_over_is_put_to_it_again(draft, script):
    script.plant("Multiply both sides")
    script.plant("Nothing more", SKEPTIC)
    script.overrides[OPINION] = lambda call: {"opinions": [{"id": f"[{listed(call, 'To judge')[0][0][2:]}]"}]}
    result = draft.review()
    assert (result["verdict"], len(result["findings"])) == ("fail", 2)


def test_papers_reviewed_one_at_a_time_keep_their_findings(draft, script, lemmata):
    def review(name):
        return lemmata("review", draft.folder / name, "--yes", "--format", "json").json

    script.plant("Add the two")
    script.silent = True
    other = "\\documentclass{article}\\begin{document}Other words.\\end{document}"
    draft.write("other.tex", other)
    draft.edit("Use \\eqref", "By \\ref{nowhere}, use \\eqref")
    known = ids(draft.review())
    draft.write("other.tex", other.replace("Other", "New"))
    assert review("other.tex")["fixed"] == []
    assert ids(lemmata("report", draft.folder / "main.tex", "--format", "json").json) == known
    draft.edit("Add the two", "Sum the two")
    assert ids(draft.review()) == known
