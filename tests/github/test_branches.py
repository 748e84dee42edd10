import json

import pytest

from tests.github.site import FLAW, SOUND, Event
from tests.scripted import reread


@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_a_merge_carries_reviews_and_dismissals_over_with_no_new_call(site, how):
    site.run(site.push_event())
    site.open_pull(site.edit("This is the triangle", "Use the triangle"))
    site.run(site.push(site.edit(SOUND, FLAW)))
    site.run(site.comment(f"/lemmata dismiss {site.finding_id} the signs are reversed"))
    site.switch("main")
    site.push({"notes.txt": "meanwhile"})

    job = site.run(site.merge(how))
    manifest = json.loads(site.record(site.records("runs/branch/main")[-1]))
    assert (job.calls, site.state) == ([], "success")
    assert manifest["completes"] and manifest["outcome"]["commit"] == site.head
    assert "Dismissed by author" in job.summary


def test_what_a_pull_request_left_unread_is_read_once_it_is_merged(flawed):
    names = [block.name for block in reread(flawed.run(flawed.merge("squash")).calls)]
    assert "Proof of Theorem 3.1" in names and "Proof of Lemma 2.2" not in names
    assert flawed.state == "failure"


def test_a_direct_push_shows_what_is_new_in_the_job_summary(site, script):
    script.plant("Apply nothing", analysis="A new doubt.")
    old = site.push(site.edit(SOUND, FLAW))
    site.run(old)
    job = site.run(site.push(site.edit("Apply Lemma", "Apply nothing but Lemma")))
    assert "1 new finding" in job.summary and "A new doubt." in job.summary
    assert FLAW in job.summary and "This does not follow." not in job.summary
    assert site.run(old).writes == [], "a late run must not make an old version the latest"


def test_a_push_never_touches_the_status_of_its_pull_request(flawed):
    job = flawed.run(flawed.push_event())
    assert (job.code, job.calls, job.writes) == (0, [], [])


def test_a_branch_without_a_pull_request_has_its_own_status_and_pays_for_the_later_one(site):
    site.switch("work", "main")
    site.run(site.push(site.edit(SOUND, FLAW) | {"lemmata.toml": 'fail_on = "never"'}))
    assert (site.state, site.repository.status(site.head, "lemmata/branch")["state"]) == (None, "failure")
    site.number = site.repository.open_pull("work", site.head)
    assert site.run(site.publish()).calls == []
    assert site.state == "failure"


def test_a_run_by_hand_reviews_the_branchs_pull_request_or_else_the_branch(site):
    main = site.head
    site.open_pull(site.edit(SOUND, FLAW))
    site.run(Event("workflow_dispatch", {}, "refs/heads/work"))
    assert (site.state, len(site.repository.threads(1))) == ("failure", 1)
    site.run(Event("workflow_dispatch", {}))
    assert site.repository.status(main)["state"] == "success"


def test_tags_and_the_records_branch_are_left_alone(flawed):
    flawed.git("push", "-q", flawed.bare, "HEAD:refs/tags/v1")
    for ref in ("refs/tags/v1", "refs/heads/lemmata/records"):
        job = flawed.run(Event("push", {"ref": ref}, ref))
        assert (job.code, job.requests) == (0, [])


def test_the_merge_queue_gets_the_pull_requests_verdict_with_no_new_call(flawed):
    site, base = flawed, flawed.git("rev-parse", "main")
    name, head = site.finding_id, site.head
    site.switch(f"gh-readonly-queue/main/pr-1-{base}", "main")
    site.git("merge", "-q", "--no-ff", "-m", "Merge", head)
    ref = site.publish().ref
    group = {"head_sha": site.head, "head_ref": ref, "base_sha": base, "base_ref": "refs/heads/main"}
    event = Event("merge_group", {"merge_group": group}, ref)
    assert (site.run(event).calls, site.state) == ([], "failure")
    site.run(site.comment(f"/lemmata dismiss {name} it is fine"))
    assert (site.run(event).calls, site.state) == ([], "success")
