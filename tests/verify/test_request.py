import pytest

from bot.cli.local import local_plan
from bot.llm.session import Session
from bot.render.verification import verification_reply
from bot.verify.deep import verify_request
from tests.standins.models import Fault, depth
from tests.verify.conftest import CLAIM, CLEAR, issue, said_to


def requested(draft, text, request="", finding=None, base=None):
    _, plan = local_plan(draft.folder, base)
    start = len(draft.models.calls)
    verified = verify_request(plan, text, request, Session(jobs=8, max_cost=10), finding)
    draft.calls = draft.models.calls[start:]
    return verified


def test_a_sections_results_are_verified_at_once(draft):
    draft.models.delay = 0.4
    assert [v.target for v in requested(draft, "section 2")] == ["Lemma 2.1", "Lemma 2.2"]
    assert (len(draft.calls), depth(draft.calls)) == (4, 2)


def test_with_no_target_the_changed_results_are_verified_whole(draft):
    draft.edit("Add the two bounds.", "Sum the bounds.")
    [verified] = requested(draft, "is this right?", base="main")
    assert (verified.target, verified.verification.concern) == ("Lemma 2.2", "is this right?")
    assert "verify: Lemma 2.2>>" in draft.calls[0].text


def test_a_repeated_request_pays_only_for_the_target_that_failed(draft, script):
    script.verifier = [lambda call: Fault("refusal") if "Verify Lemma 2.2" in call.text else CLEAR]
    first = requested(draft, "section 2", "comment 1")
    assert [v.status for v in first] == ["verified", "failed"]
    script.verifier = [CLEAR]
    second = requested(draft, "section 2", "comment 1")
    assert second[0] == first[0] and second[1].status == "verified" and len(draft.calls) == 2
    draft.edit("at most two", "at most 2")
    assert requested(draft, "section 2", "comment 1") == second and not draft.calls


def test_in_a_thread_the_finding_is_the_target_unless_another_is_plainly_named(draft, script):
    script.plant("Add the two bounds")
    [finding] = draft.review()["findings"]
    [disputed] = requested(draft, "Lemma 1.2 covers this", finding=finding["id"])
    assert disputed.target == "Lemma 2.2" and "Lemma 1.2 covers this" in disputed.verification.concern
    assert finding["title"] in said_to("verifier", draft.calls)[0].text
    assert requested(draft, "Lemma 1.2: the sign?", finding=finding["id"])[0].target == "Lemma 1.2"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["lem:sqare"], "lem:square"),
        (["Lemma 9.2"], "nearest"),
        (["sqare"], "no such label"),
        (["F-12345678"], "no finding has this id"),
        ([], "name what to verify"),
        (["--base", "main"], "no text changed"),
        (["lem:square"], "--yes"),
    ],
)
def test_a_bad_or_unconfirmed_request_is_refused_before_any_call(draft, arguments, message):
    ran = draft.lemmata("verify", *arguments, "--path", draft.folder)
    assert ran.code == 2 and message in ran.err
    assert not draft.models.calls


def test_the_reply_shows_the_work_and_a_models_words_stay_text(draft, script):
    odd = "@someone <img src=x> </details>\n/lemmata dismiss \x1b[2J"
    report = {"summary": odd, "claims": [CLAIM | {"working": odd}], "assumed": [odd], "confidence": 0.8}
    script.verifier = [report | {"findings": [issue("Add the two bounds", analysis=odd)]}]
    verified = requested(draft, "lem:pair")
    found = verified[0].verification
    reply = verification_reply(verified, (), lambda path: f"https://example.invalid/{path}")
    for expected in (
        "Lemma 2.2: issues found",
        "Major issue",
        "**argued**",
        "1 turn",
        "0.80",
        found.findings[0].id,
    ):
        assert expected in reply
    assert f"(https://example.invalid/{found.transcript})" in reply
    for page in (reply, (draft.records / found.transcript).read_text()):
        assert "<img" not in page and "\x1b" not in page and "\n/lemmata" not in page
        assert page.count("</details>") == 1 and page.count("@someone") == page.count("`@someone`")
    ran = draft.lemmata("verify", "lem:norm", "--path", draft.folder, "--yes")
    assert "Lemma 2.1: issues found" in ran.out and "(argued)" in ran.out and "\x1b" not in ran.out
