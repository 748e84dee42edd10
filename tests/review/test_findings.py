import pytest

from bot.review.roles import CLAIMS, EXPOSITION, FORMAL, NOTATION, OPINION, SKEPTIC
from tests.papers import PAPER
from tests.scripted import blocks_of, listed, role_of

FLAW = "divide by zero"


@pytest.fixture
def flawed(draft, script):
    script.plant(FLAW)
    draft.edit("Add the two bounds.", f"Add the two bounds.\nThen {FLAW} to finish.")
    (draft.finding,) = draft.review()["findings"]
    return draft


def test_a_confirmed_finding_blocks_at_its_line(flawed):
    finding = flawed.finding
    assert (finding["file"], finding["line"]) == ("main.tex", flawed.line_of(FLAW))
    assert (finding["blocking"], finding["opinion"], finding["reviewer"]) == (True, "confirmed", FORMAL)


@pytest.mark.parametrize(
    ("verdict", "fields", "fail_on", "shown", "blocking"),
    [
        ("refuted", {}, "moderate", 0, False),
        ("unsettled", {}, "moderate", 1, False),
        ("confirmed", {"severity": "minor"}, "moderate", 1, False),
        ("confirmed", {"severity": "minor"}, "minor", 1, True),
        ("confirmed", {"severity": "Moderate", "confidence": 0.1}, "moderate", 1, True),
        ("confirmed", {"severity": "critical"}, "never", 1, False),
        ("confirmed", {"role": EXPOSITION, "severity": "critical"}, "minor", 1, False),
    ],
)
def test_only_confirmed_faults_of_enough_severity_block(
    draft, script, verdict, fields, fail_on, shown, blocking
):
    script.plant("Add the two", **fields)
    script.verdict = verdict
    draft.write("lemmata.toml", f'fail_on = "{fail_on}"')
    result = draft.review()
    assert (len(result["findings"]), result["verdict"]) == (shown, "fail" if blocking else "pass")


def test_a_finding_whose_quote_is_nowhere_stands_at_the_start_of_its_block(draft, script):
    def misquote(call):
        block = next(block for block in blocks_of(call) if "triangle" in block.text)
        return {"findings": [{"block": block.handle, "quote": "invented words", "title": "Gap"}]}

    script.overrides[FORMAL] = misquote
    (finding,) = draft.review()["findings"]
    assert finding["line"] == draft.line_of("This is the triangle") - 1


def test_a_finding_keeps_its_id_while_its_text_is_moved_and_edited(flawed):
    flawed.edit(r"\section{Setting}", "\\section{Setting}\nA new paragraph.\n\n")
    flawed.edit("Add the two bounds.", "Add up both of the bounds,\nwith care.")
    (finding,) = flawed.review()["findings"]
    assert (finding["id"], finding["line"]) == (flawed.finding["id"], flawed.line_of(FLAW))
    assert OPINION not in map(role_of, flawed.calls)


def test_a_finding_keeps_its_id_when_the_model_words_it_differently(flawed, script):
    again = {"quote": f"Then {FLAW}", "title": "An undefined quotient", "type": "invalid_step"}
    script.overrides[FORMAL] = {"findings": [again]}
    flawed.edit("to finish", "to conclude")
    assert [finding["id"] for finding in flawed.review()["findings"]] == [flawed.finding["id"]]


def test_silence_leaves_a_finding_open(flawed, script):
    script.overrides[FORMAL], script.verdict = {}, "unsettled"
    flawed.edit(FLAW, "take a quotient by nought")
    result = flawed.review()
    assert (result["verdict"], result["findings"][0]["id"]) == ("fail", flawed.finding["id"])
    assert flawed.review()["verdict"] == "fail" and not flawed.calls


def test_another_model_cannot_call_untouched_text_fixed(flawed, script):
    script.overrides[FORMAL] = {"earlier": [{"id": flawed.finding["id"], "status": "fixed"}]}
    assert flawed.review("--strong-model", "openai:gpt-6.2-sol")["verdict"] == "fail"


@pytest.mark.parametrize("options", [(), ("--base", "main")])
def test_deleting_a_flawed_proof_does_not_repair_its_statement(flawed, options):
    flawed.edit(f"\\begin{{proof}}\nAdd the two bounds.\nThen {FLAW} to finish.\n\\end{{proof}}", "")
    result = flawed.review(*options)
    assert result["verdict"] == "fail"
    assert flawed.finding["id"] in [finding["id"] for finding in result["findings"]]


def test_a_fix_closes_the_finding_and_undoing_the_fix_reopens_it_free(flawed):
    broken = flawed.text
    flawed.edit(FLAW, "divide by two")
    result = flawed.review()
    assert (result["verdict"], [f["id"] for f in result["fixed"]]) == ("pass", [flawed.finding["id"]])
    flawed.write("main.tex", broken)
    assert [finding["id"] for finding in flawed.review()["findings"]] == [flawed.finding["id"]]
    assert flawed.calls == []


def test_going_back_to_reviewed_text_closes_the_finding_free(draft, script):
    script.plant(FLAW)
    draft.review()
    draft.edit("Add the two bounds.", FLAW)
    assert draft.review()["verdict"] == "fail"
    draft.write("main.tex", PAPER)
    assert draft.review()["verdict"] == "pass"
    assert draft.calls == []


def test_a_finding_that_survives_two_fixes_needs_a_person(flawed):
    marks = []
    for old, new in (("to finish", "to end"), ("to end", "to conclude")):
        flawed.edit(old, new)
        marks.append(flawed.review()["findings"][0]["needs_person"])
    assert marks == [False, True]


def test_one_fault_seen_by_several_reviewers_is_one_finding(draft, script):
    script.plant("Add the two", FORMAL, severity="minor")
    script.plant("the two bounds", SKEPTIC, severity="critical")
    script.plant("Add the two", EXPOSITION)
    (finding,) = draft.review()["findings"]
    assert (finding["severity"], finding["blocking"]) == ("critical", True)
    assert draft.review()["findings"] == [finding]


def test_a_refuted_finding_does_not_take_a_true_one_at_the_same_place_with_it(draft, script):
    def judge(call):
        verdicts = {"Mistaken": "refuted", "A counterexample": "confirmed"}
        return {
            "opinions": [
                {"id": name, "verdict": verdicts[title]} for name, title, _ in listed(call, "To judge")
            ]
        }

    script.plant("Add the two", FORMAL, title="Mistaken", severity="critical")
    script.plant("Add the two", SKEPTIC, title="A counterexample")
    script.overrides[OPINION] = judge
    assert [finding["title"] for finding in draft.review()["findings"]] == ["A counterexample"]


@pytest.mark.parametrize("reviewed", [True, False])
def test_an_audit_keeps_to_the_edit_only_if_the_rest_was_audited(draft, reviewed):
    if reviewed:
        draft.review()
    draft.edit("at most two.", "at most $2$.")
    draft.review("--base", "main")
    audits = [call.text for call in draft.calls if role_of(call) in (NOTATION, CLAIMS)]
    assert ["report only what the edit" in audit for audit in audits] == [reviewed] * 2


def test_the_second_opinion_merges_duplicates_that_look_different(draft, script):
    def merge(call):
        first, second = (name for name, _, _ in listed(call, "To judge"))
        return {"opinions": [{"id": first}, {"id": second, "duplicate_of": first}]}

    script.plant("Multiply both sides", FORMAL)
    script.plant("Nothing more", SKEPTIC, type="edge_case")
    script.overrides[OPINION] = merge
    assert len(draft.review()["findings"]) == 1


def test_two_faults_in_one_proof_stay_two(draft, script):
    script.plant("Multiply both sides")
    script.plant("Nothing more")
    assert len(draft.review()["findings"]) == 2
    assert [role_of(call) for call in draft.calls].count(OPINION) == 1


def test_a_finding_without_a_second_opinion_is_incomplete(draft, script):
    script.plant("Add the two")
    script.overrides[OPINION] = {}
    result = draft.review()
    assert result["verdict"] == "incomplete" and "second opinion" in result["not_reviewed"][0]


def test_findings_of_the_base_do_not_block_a_change_elsewhere(flawed):
    flawed.commit()
    flawed.edit("Nothing more is needed.", "That is all.")
    result = flawed.review("--base", "main")
    assert (result["verdict"], result["findings"][0]["in_base"]) == ("pass", True)
    flawed.edit("to finish", "to end")
    assert flawed.review("--base", "main")["verdict"] == "fail"


def test_an_audit_is_shown_its_open_findings_and_they_hold_still(draft, script):
    script.plant("We bound sums", CLAIMS, type="overclaim")
    (finding,) = draft.review()["findings"]
    draft.edit("at most two.", "at most $2$.")
    assert [again["id"] for again in draft.review()["findings"]] == [finding["id"]]
    audit = next(call for call in draft.calls if role_of(call) == CLAIMS)
    assert finding["id"] in audit.text and [b.name for b in blocks_of(audit, "EDITED")] == ["Lemma 2.2"]


def test_a_promise_broken_by_an_edited_theorem_belongs_to_the_change(draft, script):
    def overclaim(call):
        (edited,) = blocks_of(call, "EDITED")
        return {
            "findings": [{"quote": "We bound sums", "other_blocks": [edited.handle], "title": "Too much"}]
        }

    script.overrides[CLAIMS] = overclaim
    draft.edit("at most two.", "at most ten.")
    result = draft.review("--base", "main")
    assert (result["verdict"], result["findings"][0]["line"]) == ("fail", draft.line_of("We bound"))


def test_a_dismissal_holds_until_the_block_changes(flawed, lemmata):
    ran = lemmata("dismiss", flawed.finding["id"].upper(), "It is a wheel", "--path", flawed.folder)
    assert ran.code == 0 and "Dismissed" in ran.out
    flawed.edit("Nothing more is needed.", "That is all.")
    result = flawed.review()
    assert (result["verdict"], result["findings"][0]["state"]) == ("pass", "dismissed")
    assert "It is a wheel" in result["findings"][0]["note"]
    flawed.edit("to finish", "to end")
    assert flawed.review()["verdict"] == "fail"


def test_dismissing_and_reopening_call_no_model(flawed, lemmata):
    calls = len(flawed.models.calls)
    lemmata("dismiss", flawed.finding["id"], "No", "--path", flawed.folder)
    assert flawed.review()["verdict"] == "pass"
    lemmata("dismiss", flawed.finding["id"], "Yes after all", "--reopen", "--path", flawed.folder)
    assert flawed.review()["verdict"] == "fail"
    assert len(flawed.models.calls) == calls


def test_an_unknown_id_is_refused_with_the_open_ones(flawed, lemmata):
    ran = lemmata("dismiss", "F-00000000", "No", "--path", flawed.folder)
    assert ran.code == 2 and flawed.finding["id"] in ran.err


def test_a_dismissed_source_fault_no_longer_fails_check(draft, lemmata):
    draft.edit("Add the two", r"By \ref{elsewhere}, add the two")
    (finding,) = lemmata("check", draft.folder, "--format", "json").json["findings"]
    assert lemmata("dismiss", finding["id"], "The journal defines it", "--path", draft.folder).code == 0
    assert lemmata("check", draft.folder).code == 0
