import hashlib
import re

import pytest

from bot.cli.local import local_plan
from tests.standins.models import Fault, ToolUse
from tests.verify.conftest import CLAIM, CLEAR, CONVINCED, issue, objection, said_to

STEP = "Multiply both sides by $x$"
INTEGER = [{"name": "n", "domain": "integer", "low": "0", "high": "20"}]
MODELS = ["anthropic:claude-opus-5-6", "openai:gpt-6.2-sol", "local:any"]


def computed(*numbers):
    return CLEAR | {"claims": [CLAIM | {"computations": numbers}]}


def ruling(name, verdict):
    return CLEAR | {
        "earlier": [{"id": name, "verdict": verdict, "reason": "All numbers are positive."}],
        "answers": [
            {"concern": 1, "answer": "See.", "outcome": "issue" if verdict == "confirmed" else "verified"}
        ],
    }


def open_findings(draft):
    return [finding for finding in draft.review()["findings"] if finding["state"] == "open"]


def test_convincing_work_stops_at_once_and_is_reported_and_audited(draft, verify):
    [result] = verify("Lemma", "1.2")
    assert (result["target"], result["status"], result["turns"]) == ("Lemma 1.2", "verified", 1)
    assert [claim["method"] for claim in result["claims"]] == ["argued"]
    assert len(draft.calls) == 2
    assert STEP in draft.calls[1].text and CLAIM["working"] in draft.calls[1].text
    assert "I redid it." in (draft.records / result["transcript"]).read_text()
    assert "Lemma 1.2: verified" in draft.lemmata("report", draft.folder, "--format", "markdown").out
    assert draft.lemmata("audit", draft.folder).code == 0


@pytest.mark.parametrize("model", MODELS)
def test_tools_and_several_turns_work_on_every_wire_format(draft, script, verify, model):
    rank = ToolUse("compute", {"operation": "evaluate", "expression": "rank([[1, 2], [2, 4]])"})
    script.verifier = [[rank, ToolUse("read", {"name": "lem:pair", "page": 1})], CLEAR, computed(1)]
    script.challenger = [objection("unshown_computation", "Show the rank."), CONVINCED]
    [result] = verify("lem:square", "--strong-model", model)
    assert (result["status"], result["turns"]) == ("verified", 2)
    assert result["claims"][0]["method"] == "computed"
    assert re.search(r"rank\(\[\[1, 2\], \[2, 4\]\]\)\nvalue: .*1", result["claims"][0]["detail"])
    assert "lem:pair" in result["blocks_read"]
    assert "Add the two bounds" in said_to("challenger", draft.calls)[0].text
    assert not draft.models.rejected


def test_the_challenger_may_be_on_the_other_provider(draft, verify):
    draft.write("lemmata.toml", 'challenger_model = "openai:gpt-6.2-sol"')
    verify("lem:square")
    assert [call.provider for call in draft.calls] == ["anthropic", "openai"]


@pytest.mark.parametrize("kind", ["hand_waving", "no_detail", "unshown_computation", "genericity"])
def test_each_kind_of_pushback_reaches_the_verifier_and_its_answer_the_challenger(
    draft, script, verify, kind
):
    script.verifier = [CLEAR, CLEAR | {"to_challenger": "Here is the missing work."}]
    script.challenger = [objection(kind, "Show the second step."), CONVINCED]
    [result] = verify("lem:square")
    assert (result["status"], result["turns"]) == ("verified", 2)
    assert "Show the second step." in draft.calls[2].last
    assert "Here is the missing work." in draft.calls[3].last
    assert STEP not in draft.calls[3].last


def test_running_out_of_turns_is_unresolved_and_confirms_nothing(draft, script, verify):
    script.verifier = [lambda call: CLEAR | {"summary": str(call.chars), "findings": [issue(STEP)]}]
    script.challenger = [objection("hand_waving", "Clearly is no argument.")]
    [result] = verify("lem:square")
    assert (result["status"], result["turns"], len(draft.calls)) == ("unresolved", 15, 30)
    assert "Clearly is no argument." in result["open_points"][0]
    assert [(f["opinion"], f["blocking"]) for f in open_findings(draft)] == [("unsettled", False)]


@pytest.mark.parametrize("challenge", [{"convinced": False}, objection("mistake", "No.") | CONVINCED])
def test_a_challenger_in_two_minds_has_not_accepted_and_a_stalemate_ends_early(script, verify, challenge):
    script.challenger = [challenge]
    [result] = verify("lem:square")
    assert (result["status"], result["turns"]) == ("unresolved", 2)


@pytest.mark.parametrize(
    ("report", "complaint"),
    [
        (CLEAR, "Concern 1 has no answer"),
        (CLEAR | {"answers": [{"concern": 1, "answer": "No.", "outcome": "issue"}]}, "no finding names"),
        ({"answers": [{"concern": 1, "answer": "Fine.", "outcome": "verified"}]}, "needs detail"),
        (computed(1), "C1 did not run"),
        (CLEAR | {"claims": [{"claim": "It holds."}]}, "no working"),
    ],
)
def test_code_sends_back_a_lacking_report_however_lenient_the_challenger(
    draft, script, verify, report, complaint
):
    script.verifier = [report]
    [result] = verify("lem:square", "Is the sign right?")
    assert result["status"] == "unresolved"
    assert complaint in draft.calls[1].last
    assert not said_to("challenger", draft.calls)
    assert all(claim["method"] == "argued" for claim in result["claims"])


def test_an_honest_undecided_is_not_verified(script, verify):
    script.verifier = [CLEAR | {"undecided": ["It turns on the cited bound."]}]
    [result] = verify("lem:square")
    assert (result["status"], result["open_points"]) == ("unresolved", ["It turns on the cited bound."])


@pytest.mark.parametrize("expression", ["9**9**9", "__import__('os')"])
def test_a_computation_that_decided_nothing_cannot_make_a_claim_computed(script, verify, expression):
    script.verifier = [ToolUse("compute", {"operation": "evaluate", "expression": expression}), computed(1)]
    [result] = verify("lem:square")
    assert (result["status"], result["claims"][0]["method"]) == ("unresolved", "argued")


def test_a_counterexample_becomes_a_blocking_finding_until_its_text_is_fixed(draft, script, verify):
    claim = "sum(binomial(n, k)^2, k, 0, n) = binomial(2*n, n + 1)"
    search = ToolUse("compute", {"operation": "search", "expression": claim, "variables": INTEGER})
    script.verifier = [search, computed(1) | {"findings": [issue(STEP)]}]
    [result] = verify("lem:square")
    assert result["status"] == "issues" and draft.calls[1].last.startswith("C1, false")
    [finding] = open_findings(draft)
    assert (finding["id"], finding["reviewer"]) == (result["findings"][0]["id"], "DeepVerifier")
    assert result["findings"][0]["blocking"]
    assert (finding["line"], finding["blocking"]) == (draft.line_of(STEP), True)
    draft.edit(STEP, "Scale by $x>0$")
    assert not open_findings(draft)


def test_only_an_accepted_verification_refutes_and_the_last_word_counts(draft, script, verify):
    script.plant(STEP)
    [finding] = open_findings(draft)
    script.verifier = [ruling(finding["id"], "refuted")]
    script.challenger = [objection("unfounded_refutation", "Why positive?")]
    assert verify(finding["id"].lower())[0]["refutations"] == []
    assert open_findings(draft)
    script.challenger = [CONVINCED]
    assert verify(finding["id"], "x is positive")[0]["status"] == "verified"
    assert not open_findings(draft)
    script.verifier = [ruling(finding["id"], "confirmed")]
    assert verify(finding["id"], "look again")[0]["status"] == "issues"
    assert [(f["id"], f["blocking"]) for f in open_findings(draft)] == [(finding["id"], True)]


def test_raising_a_question_again_confirms_it_under_its_own_id(draft, script, verify):
    script.plant(STEP)
    script.verdict = "unsettled"
    [question] = open_findings(draft)
    script.verifier = [ruling(question["id"], "unsettled") | {"findings": [issue(STEP)]}]
    assert [f["id"] for f in verify("lem:square")[0]["findings"]] == [question["id"]]
    assert [(f["id"], f["blocking"]) for f in open_findings(draft)] == [(question["id"], True)]


def test_a_fault_is_not_lost_in_a_like_finding_that_a_second_opinion_refuted(draft, script, verify):
    script.plant(STEP, severity="critical")
    script.verdict = "refuted"
    assert not open_findings(draft)
    script.verifier = [CLEAR | {"findings": [issue(STEP)]}]
    verify("lem:square")
    assert [f["reviewer"] for f in open_findings(draft)] == ["DeepVerifier"]


def test_a_source_checks_finding_is_a_target(draft, script, verify):
    draft.edit("Add the two bounds.", r"Use \ref{nowhere}.")
    [finding] = open_findings(draft)
    script.verifier = [ruling(finding["id"], "confirmed")]
    [result] = verify(finding["id"])
    assert (result["target"], result["status"]) == ("Lemma 2.2", "issues")


def test_a_follow_up_continues_the_conversation_and_may_cite_its_computations(draft, script, verify):
    answered = computed(1) | {"answers": [{"concern": 1, "answer": "Yes, at one.", "outcome": "verified"}]}
    script.verifier = [ToolUse("compute", {"operation": "factor", "expression": "x - x^2"}), answered]
    [first] = verify("lem:square", "Can equality hold?")
    [second] = verify(f"main.tex:{draft.line_of(STEP)}", "And elsewhere?")
    assert second["previous"] == first["record"]
    assert re.search(r"Can equality hold\?.*Yes, at one\..*And elsewhere\?", draft.calls[0].text, re.DOTALL)
    assert second["claims"][0]["method"] == "computed"
    verify("lem:pair")
    assert "Can equality hold?" not in draft.calls[0].text


def test_a_failed_call_is_never_verified_and_a_rerun_pays_only_for_the_rest(draft, script, verify):
    script.challenger = [Fault("refusal"), CONVINCED]
    [result] = verify("lem:square")
    assert result["status"] == "failed" and result["failure"]
    assert not (draft.records / "verifications").exists()
    [result] = verify("lem:square")
    assert (result["status"], result["turns"], result["usage"]["calls"]) == ("verified", 1, 2)
    assert draft.calls == said_to("challenger", draft.calls)
    assert draft.lemmata("audit", draft.folder).code == 0


def test_without_a_key_or_a_budget_nothing_is_verified(draft, verify, monkeypatch):
    assert verify("lem:square", "--max-cost", "0")[0]["status"] == "failed"
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert "ANTHROPIC_API_KEY" in verify("lem:square")[0]["failure"]
    assert not draft.models.calls


def test_a_proof_too_long_for_a_local_model_fails_rather_than_being_cut(draft, verify):
    draft.edit("Nothing more is needed.", "More is needed. " * 6000)
    assert "too long" in verify("lem:square", "--strong-model", "local:any")[0]["failure"]
    assert not draft.calls


def test_only_declared_artifacts_are_read_and_no_comment_of_the_paper(draft, script, verify):
    draft.edit("Add the two bounds.", "Add the two bounds. % PRIVATE remark")
    files = {
        "data/check.py": "print(41 + 1)",
        "data/.env": "PRIVATE",
        "notes.txt": "PRIVATE",
        "data/a.pdf": "%PDF",
    }
    for name, text in (files | {"lemmata.toml": 'artifacts = ["data", "*.tex", "typo.py"]'}).items():
        draft.write(name, text)
    uses = [ToolUse("read_artifact", {"name": name, "page": 1}) for name in (*files, "main.tex", "../x")]
    looks = [ToolUse("search", {"phrase": "two bounds"}), ToolUse("read", {"name": "Section 2", "page": 1})]
    script.verifier = [uses + looks, CLEAR]
    [result] = verify("lem:square")
    assert result["artifacts"] == {"data/check.py": hashlib.sha256(b"print(41 + 1)").hexdigest()}
    assert "typo.py" in result["absent"]
    assert "print(41 + 1)" in draft.calls[1].last and "Add the two bounds." in draft.calls[1].last
    assert not any("PRIVATE" in call.text for call in draft.calls)


def test_a_deep_result_is_verified_when_it_or_its_concerns_change_and_not_otherwise(draft, script):
    def verified():
        assert draft.review()["verdict"] == "pass"
        return said_to("verifier", draft.calls)

    answers = [{"concern": number, "answer": "It holds.", "outcome": "verified"} for number in (1, 2)]
    script.verifier = [CLEAR | {"answers": answers}]
    focus = '[[focus]]\ntarget = "lem:square"\ndepth = "deep"\nconcerns = ["The sign?"{}]'
    draft.write("lemmata.toml", focus.format(""))
    assert "Concern 1: The sign?" in verified()[0].text
    assert not verified()
    draft.write("lemmata.toml", focus.format(', "Zero?"'))
    assert "Concern 2: Zero?" in verified()[0].text
    draft.edit("Nothing more is needed.", "That is all.")
    assert verified()


def test_a_deep_result_left_unresolved_is_a_question_in_the_review_until_it_is_settled(draft, script, verify):
    draft.write("lemmata.toml", '[[focus]]\ntarget = "lem:square"\ndepth = "deep"')
    script.challenger = [objection("genericity", "Name the bad locus.")]
    [question] = open_findings(draft)
    assert (question["opinion"], question["blocking"]) == ("unsettled", False)
    assert "Name the bad locus." in question["analysis"]
    assert [finding["id"] for finding in open_findings(draft)] == [question["id"]] and not draft.calls
    script.verifier, script.challenger = [ruling(question["id"], "refuted")], [CONVINCED]
    assert verify("lem:square")[0]["status"] == "verified"
    assert not open_findings(draft)


def test_a_quote_that_occurs_twice_in_its_block_gets_no_replacement(draft, script):
    draft.edit("Add the two bounds.", "Add the two bounds.\n\nThen take the two bounds once.")
    script.replacements = {"the two bounds": "both", "triangle inequality": "axiom"}
    for quote in script.replacements:
        script.plant(quote)
    draft.review()
    found = {f.quote: f.replacement for f in local_plan(draft.folder)[1].findings()}
    assert found == {"the two bounds": "", "triangle inequality": "axiom"}
