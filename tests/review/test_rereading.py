"""One test for each row of the table in docs/rereading.md."""

import textwrap

import pytest

from bot.review.roles import CLAIMS, EXPOSITION, FORMAL, NOTATION, REFEREE, SKEPTIC
from tests.papers import PAPER, git
from tests.scripted import blocks_of, reread, role_of
from tests.standins.models import depth


@pytest.fixture
def reviewed(draft):
    assert draft.review()["verdict"] == "pass"
    return draft


def names(draft, role=FORMAL):
    return {block.name for block in reread(draft.calls, role)}


def roles(draft):
    return sorted(map(role_of, draft.calls))


def test_a_first_review_shows_every_block_to_each_reader(reviewed, lemmata):
    blocks = lemmata("outline", reviewed.folder, "--format", "json").json["papers"][0]["blocks"]
    for role in (FORMAL, SKEPTIC, EXPOSITION):
        assert len(reread(reviewed.calls, role)) == len(blocks)
    assert set(roles(reviewed)) == {FORMAL, SKEPTIC, EXPOSITION, NOTATION, CLAIMS, REFEREE}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Nothing more", "Nothing more"),
        ("Multiply both sides by $x$, which", "Multiply both\n   sides by\n$x$,  which"),
        ("Add the two bounds.", "% a private doubt\nAdd the two bounds. % another"),
        ("lem:square", "lemma-on-squares"),
        ("\n", "\r\n"),
        (r"\begin{document}", r"\newcommand{\unused}{1}\begin{document}"),
    ],
)
def test_layout_comments_and_label_names_cost_nothing(reviewed, old, new):
    reviewed.edit(old, new)
    assert reviewed.review()["verdict"] == "pass"
    assert reviewed.calls == []


def test_moving_text_to_another_file_costs_nothing(reviewed):
    section = PAPER[PAPER.index(r"\section{Sums}") : PAPER.index(r"\section{Main")]
    reviewed.write("parts/sums.tex", textwrap.indent(section, "  "))
    reviewed.edit(section, "\\input{parts/sums}\n")
    assert reviewed.review()["verdict"] == "pass"
    assert reviewed.calls == []


def test_rewritten_history_and_reverts_cost_nothing(reviewed):
    reviewed.edit("Add the two bounds.", "Add both bounds.")
    reviewed.review()
    git(reviewed.folder, "checkout", "-q", "--orphan", "squashed")
    reviewed.commit()
    assert reviewed.review()["verdict"] == "pass"
    assert reviewed.calls == []
    reviewed.write("main.tex", PAPER)
    assert reviewed.review()["verdict"] == "pass"
    assert reviewed.calls == []


def test_an_edit_inside_a_proof_rereads_that_proof_alone(reviewed):
    reviewed.edit("Nothing more is needed.", "That is all.")
    reviewed.models.delay = 0.3
    reviewed.review()
    assert names(reviewed) == names(reviewed, SKEPTIC) == {"Proof of Lemma 1.2"}
    assert roles(reviewed) == sorted([FORMAL, SKEPTIC, EXPOSITION, NOTATION])
    assert depth(reviewed.calls) <= 2


def test_a_changed_statement_rereads_its_proof_and_whatever_cites_it(reviewed, lemmata):
    reviewed.edit(r"If $x\le 1$ then $x^2\le x$", r"If $x\le 1/2$ then $x^2\le x$")
    assert "Proof of Theorem 3.1: Lemma 1.2 changed" in lemmata("review", reviewed.folder, "--dry-run").out
    reviewed.review()
    assert names(reviewed) == {"Lemma 1.2", "Proof of Lemma 1.2", "Proof of Theorem 3.1"}
    assert names(reviewed, EXPOSITION) == {"Lemma 1.2"}
    assert {NOTATION, CLAIMS} <= set(roles(reviewed))


def test_a_changed_equation_rereads_the_blocks_that_cite_it(reviewed):
    reviewed.edit(r"\le 1\cdot x", r"\le 2\cdot x")
    reviewed.review()
    assert names(reviewed) == {"Proof of Lemma 1.2", "Proof of Lemma 3.2"}


def test_a_changed_definition_rereads_the_blocks_that_use_its_term(reviewed):
    reviewed.edit("at most one.", "at most three.")
    reviewed.review()
    assert names(reviewed) - {"Abstract"} == {"Definition 1.1", "Lemma 2.2", "Proof of Lemma 2.2"}


def test_a_changed_macro_rereads_the_blocks_that_use_it(reviewed):
    reviewed.edit(r"\lVert #1\rVert", r"(#1)^2")
    reviewed.review()
    assert names(reviewed) == {"Lemma 2.1", "Proof of Lemma 2.1"}
    assert all("(#1)^2" in call.text for call in reviewed.calls if role_of(call) == FORMAL)


def test_a_deleted_result_rereads_the_blocks_that_cited_it(reviewed):
    reviewed.edit("\\begin{lemma}\\label{lem:square}\nIf $x\\le 1$ then $x^2\\le x$.\n\\end{lemma}", "")
    result = reviewed.review()
    assert "Proof of Theorem 3.1" in names(reviewed)
    assert not names(reviewed) & {"Lemma 2.1", "Theorem 3.1", "Proof of Lemma 2.2"}
    assert result["verdict"] == "fail"


def test_pointing_a_reference_elsewhere_rereads_the_block(reviewed):
    reviewed.edit(r"\ref{lem:square}", r"\ref{lem:pair}")
    reviewed.review()
    assert names(reviewed) == {"Proof of Theorem 3.1"}


def test_another_model_rereads_for_its_roles_only(reviewed):
    reviewed.review("--fast-model", "openai:gpt-6-luna")
    assert roles(reviewed) == [EXPOSITION, NOTATION]
    assert {call.provider for call in reviewed.calls} == {"openai"}


def test_another_prompt_rereads_for_its_role_only(reviewed):
    for lane in ("Check the units.", "Check the dimensions."):
        reviewed.write(".lemmata/reviewers/Units.md", lane)
        reviewed.review()
        assert [lane in call.text for call in reviewed.calls] == [True]


def name_undermined(call):
    blocks = blocks_of(call)
    cause = next((block for block in blocks if block.tag == "EDITED" and "Throughout" in block.text), None)
    proof = next(block for block in blocks if "Use \\eqref" in block.text)
    named = (
        [{"block": proof.handle, "cause": cause.handle, "reason": "It needs positivity."}] if cause else []
    )
    return {"undermined": named}


def test_a_changed_standing_assumption_rereads_the_blocks_that_the_audit_names(reviewed, script):
    script.overrides[NOTATION] = name_undermined
    script.plant("multiply once more")
    reviewed.edit("are positive", "are real")
    result = reviewed.review()
    audit = next(call for call in reviewed.calls if role_of(call) == NOTATION)
    assert "[-positive.-]{+real.+}" in audit.text
    assert {b.name for b in reread(reviewed.calls) if "Throughout" not in b.text} == {"Proof of Lemma 3.2"}
    second = next(call for call in reversed(reviewed.calls) if role_of(call) == FORMAL)
    assert "all numbers are real" in second.text and "It needs positivity." in second.text
    assert result["verdict"] == "fail"

    reviewed.edit("Add the two bounds.", "Add both bounds.")
    assert reviewed.review()["verdict"] == "fail"
    assert names(reviewed) == {"Proof of Lemma 2.2"}

    reviewed.edit("are real", "are non-negative")
    script.overrides = {NOTATION: {}, FORMAL: {}}
    reviewed.review()
    assert "Proof of Lemma 3.2" in names(reviewed)


def test_a_request_carries_what_its_blocks_rest_on_and_no_other_proof(reviewed):
    reviewed.edit("twice and add", r"twice, recall \eqref{eq:product}, and add")
    reviewed.review()
    request = next(call for call in reviewed.calls if role_of(call) == FORMAL).text
    for needed in (
        r"then $x^2\le x$",
        r"x\cdot x\le 1\cdot x",
        r"$x^2+y^2\le x+y$",
        "all numbers are positive",
    ):
        assert needed in request
    assert "Nothing more is needed" not in request and "triangle inequality" not in request


def test_comments_are_never_sent_or_recorded(draft):
    draft.edit("Add the two bounds.", "Add the two bounds. % secretly doubtful")
    draft.edit(r"\rVert}", "\\rVert % secretly odd\n}")
    draft.review()
    assert not any("secretly" in call.text for call in draft.calls)
    assert not any(b"secretly" in path.read_bytes() for path in draft.records.rglob("*.*"))


def test_a_change_pays_only_for_its_own_blocks_when_the_base_is_unread(draft):
    draft.edit("Add the two bounds.", "Add both bounds.")
    result = draft.review("--base", "main")
    assert names(draft) == {"Proof of Lemma 2.2"}
    assert (result["verdict"], result["read"], result["reused"]) == ("pass", 1, 0)
    assert result["unread_in_base"] == result["blocks"] - 1


def test_a_change_that_leaves_the_paper_alone_passes_without_a_key(draft, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    draft.write("notes.md", "To do")
    assert draft.review("--base", "main")["verdict"] == "pass"


def test_editions_that_share_their_text_are_paid_for_once(draft):
    head, body = PAPER.split(r"\begin{document}")
    draft.write("body.tex", body.replace(r"\end{document}", ""))
    for name in ("main", "journal"):
        draft.write(
            f"{name}.tex", f"{head}\\begin{{document}}\nFor {name}.\n\n\\input{{body}}\n\\end{{document}}"
        )
    draft.review()
    texts = [block.text for block in reread(draft.calls)]
    assert len(texts) == len(set(texts)) and {"For main.", "For journal."} <= set(texts)
    assert roles(draft).count(NOTATION) == 1


def test_a_very_long_proof_is_sent_whole(draft):
    steps = " ".join(f"Step {number} follows." for number in range(5_000))
    draft.edit("Add the two bounds.", steps)
    assert draft.review()["verdict"] == "pass"
    assert any(steps in block.text for block in reread(draft.calls))


def test_a_proof_too_long_for_a_local_model_is_named_and_not_cut(draft):
    draft.edit("Add the two bounds.", "Step follows. " * 3_000)
    draft.write("lemmata.toml", 'local_context = 8192\nstrong_model = "local:m"\nfast_model = "local:m"')
    result = draft.review()
    assert result["verdict"] == "incomplete"
    assert any("too long for the context" in gap for gap in result["not_reviewed"])
    assert all(call.chars < 8192 * 3 for call in draft.calls)


def test_a_book_is_audited_in_parts_that_share_an_index(draft):
    chapters = "".join(
        f"\\section{{Chapter {n}}}\n" + "".join(f"Paragraph {n}.{m} {'word ' * 60}\n\n" for m in range(15))
        for n in range(5)
    )
    draft.edit(r"\end{document}", chapters + r"\end{document}")
    draft.write("lemmata.toml", 'local_context = 8192\nfast_model = "local:m"')
    assert draft.review()["verdict"] == "pass"
    audits = [call.text for call in draft.calls if role_of(call) == NOTATION]
    assert len(audits) > 1
    assert all("if it is at most one" in audit and "numbers are positive" in audit for audit in audits)
    assert all(any(f"Paragraph {n}.{m} " in audit for audit in audits) for n in range(5) for m in range(15))
    draft.edit("Paragraph 4.3 ", "Paragraph four ")
    draft.review()
    assert roles(draft).count(NOTATION) == 1


def test_the_two_proof_readers_share_a_cache_entry_and_none_is_wasted(draft):
    draft.edit("Add the two bounds.", "Add the two bounds. " * 300)
    draft.review()
    assert sum(call.cached_tokens > 0 for call in draft.calls) == 1
    assert not draft.models.cache.unread
