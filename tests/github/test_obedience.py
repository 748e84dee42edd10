import json

import pytest

from tests.github.site import FLAW, SOUND, Event
from tests.github.verifying import WORKING, verifying
from tests.scripted import FORMAL, reread
from tests.standins.github import Token
from tests.standins.models import Fault


def decisions(site):
    return [json.loads(site.record(path)) for path in site.records("decisions")]


def test_a_dismissal_passes_at_once_is_recorded_and_can_be_reopened(flawed):
    name, (thread,) = flawed.finding_id, flawed.repository.threads(1)
    event = flawed.comment(f"Wrong.\r\n/Lemmata Dismiss {name.lower()} the signs are reversed", "colleague")
    assert (flawed.run(event).calls, flawed.state) == ([], "success")
    (decision,) = decisions(flawed)
    assert (decision["person"], decision["reason"]) == ("colleague", "the signs are reversed")
    assert (event.payload["comment"]["id"], "github-actions[bot]", "eyes") in flawed.repository.reactions
    assert flawed.repository.resolved == {thread["id"]}
    assert flawed.run(event).writes == []

    assert (flawed.run(flawed.comment("/lemmata reopen", thread=thread)).calls, flawed.state) == (
        [],
        "failure",
    )
    assert flawed.marked("answer")[1]["in_reply_to_id"] == thread["id"]
    assert (len(flawed.marked("answer")), flawed.marked("state"), flawed.repository.resolved) == (
        2,
        [],
        set(),
    )


def test_a_dismissal_lapses_when_its_text_changes(flawed):
    flawed.run(flawed.comment("/lemmata dismiss it is fine", thread=flawed.repository.threads(1)[0]))
    flawed.run(flawed.push(flawed.edit(FLAW, f"{FLAW} Then divide.")))
    assert (flawed.state, flawed.repository.resolved) == ("failure", set())
    assert "Open again" in flawed.marked("state")[0]["body"]


def test_a_dismissal_does_not_reach_text_that_was_pushed_after_it(flawed):
    flawed.comment(f"/lemmata dismiss {flawed.finding_id} it is fine")
    flawed.run(flawed.push(flawed.edit(FLAW, f"{FLAW} Then divide.")))
    assert flawed.state == "failure" and "changed after this comment" in flawed.answer


def test_a_malformed_command_is_told_what_is_missing(flawed):
    name = flawed.finding_id
    expected = {
        f"/lemmata dismiss {name}": "give a reason",
        "/lemmata dismiss it is fine": name,
        "/lemmata dismiss F-00000000 it is fine": name,
        "/lemmata verify Lemma 7.1": "the nearest are Lemma",
        "/lemmata reveiw": "Did you mean `/lemmata review`",
        "/lemmata review 0123456": "is not the head",
    }
    job = flawed.run([flawed.comment(body) for body in expected][-1])
    for answer, phrase in zip(flawed.marked("answer"), expected.values(), strict=True):
        assert phrase in answer["body"]
    assert (job.calls, flawed.state, decisions(flawed)) == ([], "failure", [])


def test_help_is_answered_without_touching_the_status(site):
    site.open_pull(site.edit(SOUND, FLAW))
    job = site.run(site.comment("/lemmata help"))
    assert (job.calls, site.state) == ([], None) and "/lemmata verify" in site.answer


def test_strangers_readers_and_bots_cause_no_call_and_no_change(flawed):
    flawed.repository.permissions["helper[bot]"] = "write"
    for user in ("stranger", "triager", "helper[bot]"):
        job = flawed.run(flawed.comment(f"/lemmata dismiss {flawed.finding_id} x\n/lemmata review all", user))
        assert (job.code, job.calls, job.writes) == (0, [], [])


def test_a_comment_on_a_plain_issue_is_ignored(site):
    comment = site.repository.add_comment(9, "author", "/lemmata review")
    job = site.run(Event("issue_comment", {"issue": {"number": 9}, "comment": comment}))
    assert (job.code, job.requests) == (0, [])


def test_a_command_on_a_closed_pull_request_says_so(flawed):
    flawed.repository.close(1)
    assert flawed.run(flawed.comment("/lemmata review all")).calls == []
    assert "closed" in flawed.answer


def test_a_command_whose_run_was_displaced_is_answered_by_the_next_run(flawed):
    flawed.comment(f"/lemmata dismiss {flawed.finding_id} it is fine")
    flawed.run(flawed.push({"notes.txt": "more"}))
    assert flawed.state == "success" and "Dismissed" in flawed.answer


def test_a_dismissal_never_passes_a_head_that_is_still_unread(flawed):
    flawed.push(flawed.edit("This is the triangle", "Use the triangle"))
    job = flawed.run(flawed.comment(f"/lemmata dismiss {flawed.finding_id} it is fine"))
    assert (job.calls, flawed.state) == ([], "error") and "/lemmata review" in flawed.answer


def test_review_goes_on_after_a_failure_and_review_all_reads_the_rest(site, script):
    script.overrides[FORMAL] = Fault("refusal")
    site.run(site.open_pull(site.edit(SOUND, FLAW)))
    del script.overrides[FORMAL]
    job = site.run(site.comment("/lemmata review"))
    assert (len(reread(job.calls)), site.state, len(site.repository.threads(1))) == (1, "failure", 1)
    assert site.head[:7] in site.answer
    assert len(reread(site.run(site.comment("/lemmata review all")).calls)) > 10
    assert "never read" not in site.summary


def test_a_fork_is_read_only_at_the_commit_that_the_maintainer_saw(site):
    site.open_pull(site.edit(SOUND, "Sum the bounds."), user="stranger", fork=True)
    seen = site.head
    events = [
        site.comment(body) for body in ("/lemmata review", f"/lemmata review {seen}", "/lemmata verify")
    ]
    site.repository.wait()
    site.push(site.edit("Sum the bounds.", FLAW))
    assert (site.run(events[0]).calls, site.state) == ([], "error")
    assert ["Nothing was read" in answer["body"] for answer in site.marked("answer")] == [True] * 3

    assert site.run(site.comment("/lemmata review")).calls and site.state == "failure"
    site.push(site.edit(FLAW, "Total the bounds."))
    assert site.run(site.comment(f"/lemmata review {site.head}")).calls and site.state == "success"


@pytest.mark.parametrize("preset", ["opus-sonnet", "sol-luna"])
def test_verify_answers_once_with_a_link_to_its_transcript(site, script, preset):
    verifying(script)
    site.push({"lemmata.toml": f'preset = "{preset}"'})
    site.run(site.open_pull(site.edit(SOUND, "Sum the bounds.")))
    event = site.comment("/lemmata verify Lemma 2.2 is the sum really bounded?")
    job = site.run(event)
    assert "is the sum really bounded?" in job.calls[0].text
    assert "Lemma 2.2: verified" in site.answer and site.records("transcripts")[0] in site.answer
    again = site.run(event)
    assert (again.calls, again.writes) == ([], [])


def test_verify_in_a_thread_can_refute_its_finding(flawed, script):
    (thread,) = flawed.repository.threads(1)
    verifying(script, earlier=[{"id": flawed.finding_id, "verdict": "refuted", "reason": WORKING}])
    flawed.run(flawed.comment("/lemmata verify I think this is fine", thread=thread))
    (answer,) = flawed.marked("answer")
    assert (flawed.state, answer["in_reply_to_id"], flawed.marked("state")) == ("success", thread["id"], [])
    assert flawed.repository.resolved == {thread["id"]}


def test_an_issue_that_verify_finds_becomes_a_finding_on_the_diff(site, script):
    issue = {"quote": "Sum the bounds.", "title": "No bounds", "analysis": WORKING, "confidence": 0.9}
    answers = [{"concern": 1, "answer": WORKING, "outcome": "issue"}]
    verifying(script, findings=[issue | {"type": "gap", "severity": "major"}], answers=answers)
    site.run(site.open_pull(site.edit(SOUND, "Sum the bounds.")))
    site.run(site.comment("/lemmata verify"))
    assert site.state == "failure" and "No bounds" in site.repository.threads(1)[0]["body"]


def test_a_failed_verification_says_so_and_a_rerun_rewrites_that_answer(flawed, script):
    script.overrides[None] = Fault("refusal")
    event = flawed.comment("/lemmata verify lem:norm")
    flawed.run(event)
    assert "not verified" in flawed.answer
    verifying(script)
    assert flawed.run(flawed.pull_event()).calls == []
    flawed.run(event)
    (answer,) = flawed.marked("answer")
    assert "Lemma 2.1: verified" in answer["body"]


@pytest.fixture
def awaiting(site):
    site.push({"lemmata.toml": "require_approval = true"})
    site.run(site.open_pull(site.edit(SOUND, "Sum the bounds.")))
    assert site.state == "failure" and "sign-off" in site.status["description"]
    return site


def test_a_sign_off_is_bound_to_the_report_and_lapses_with_it(awaiting):
    site = awaiting
    job = site.run(site.comment("/lemmata approve", "colleague"))
    assert (job.calls, site.state) == ([], "success") and "Signed off by `colleague`" in site.summary
    assert decisions(site)[0]["subject"] == job.outputs["report_hash"]
    site.run(site.pull_event())
    assert site.state == "success"
    site.run(site.push(site.edit("Sum the bounds.", "Total the bounds.")))
    assert site.state == "failure"


def test_neither_the_author_nor_the_bots_account_can_sign_off(awaiting):
    awaiting.use_token(Token("owner"))
    awaiting.comment("/lemmata approve", "author")
    awaiting.run(awaiting.comment("/lemmata approve", "owner"))
    assert (awaiting.state, decisions(awaiting), len(awaiting.marked("answer"))) == ("failure", [], 2)


def test_a_sign_off_does_not_pass_to_a_report_that_appeared_after_it(awaiting):
    site = awaiting
    push = site.push(site.edit("Sum the bounds.", "Total the bounds."))
    site.repository.wait()
    typed_at = site.repository.now()
    site.repository.wait()
    report = site.run(push).outputs["report_hash"]
    event = site.comment("/lemmata approve", "colleague")
    event.payload["comment"]["created_at"] = typed_at
    site.run(event)
    assert site.state == "failure" and f"/lemmata approve {report[:12]}" in site.answer
    site.run(site.comment(f"/lemmata approve {report[:12]}", "colleague"))
    assert site.state == "success"


def test_an_authors_own_dismissal_does_not_count_where_the_policy_forbids_it(site):
    site.push({"lemmata.toml": "independent_dismissals = true"})
    site.run(site.open_pull(site.edit(SOUND, FLAW)))
    site.run(site.comment(f"/lemmata dismiss {site.finding_id} trust me"))
    assert site.state == "failure" and "stays open" in site.answer
    site.run(site.comment(f"/lemmata dismiss {site.finding_id} I checked", "colleague"))
    assert site.state == "success"
