"""Twelve ways in which review bots are reported to have failed their users."""

import re

import pytest
import yaml

from bot.github.workflow import PUBLISHED_AT, workflow
from tests.github.site import FLAW, SOUND
from tests.scripted import FORMAL, reread
from tests.standins.github import Token
from tests.standins.github_api import Refusal
from tests.standins.models import Fault


def test_a_finding_outside_the_hunks_goes_in_the_summary_with_a_permalink(site, script):
    script.plant("twice and add the results")
    site.run(site.open_pull(site.edit("then $x^2\\le x$", "then $x^2\\le 2x$") | {"z.txt": "z"}))
    assert (site.state, site.repository.reviews) == ("failure", [])
    assert f"/blob/{site.head}/main.tex#L{site.line_of('twice and add')}" in site.summary
    assert "This does not follow." in site.summary


@pytest.mark.parametrize("cause", ["no patch", "refused"])
def test_a_finding_whose_anchor_github_will_not_take_goes_in_the_summary(site, cause):
    refusal = Refusal(422, "Line could not be resolved")
    site.repository.large = {"main.tex"} if cause == "no patch" else set()
    site.github.fault = lambda request: refusal if request.path.endswith("/reviews") else None
    site.run(site.open_pull(site.edit(SOUND, FLAW)))
    assert site.state == "failure" and "This does not follow." in site.summary


def test_a_spent_quota_is_an_error_and_never_a_success(site, script):
    script.overrides[FORMAL] = Fault("quota")
    site.run(site.open_pull(site.edit(SOUND, FLAW)))
    assert site.state == "error" and "Not reviewed" in site.summary


def test_a_force_push_is_reviewed_whatever_commit_github_says_was_reviewed(flawed, script):
    script.plant("Halve the bounds.")
    flawed.switch("work", "main")
    event = flawed.push(flawed.edit("This is the triangle inequality.", "Halve the bounds."))
    for posted in (*flawed.repository.reviews, *flawed.repository.threads(1)):
        posted["commit_id"] = flawed.head
    assert "Halve the bounds." in reread(flawed.run(event).calls)[0].text
    assert (flawed.state, len(flawed.repository.threads(1))) == ("failure", 2)


def test_a_rebase_costs_no_call(flawed):
    flawed.switch("main")
    flawed.push({"notes.txt": "meanwhile"})
    flawed.switch("work")
    flawed.git("rebase", "-q", "main")
    assert (flawed.run(flawed.publish()).calls, flawed.state) == ([], "failure")


def test_moved_lines_and_rewritten_history_repeat_no_comment(flawed):
    flawed.switch("work", "main")
    flawed.run(flawed.push(flawed.edit(SOUND, "% moved\n% down\n" + FLAW.replace(" two ", "\ntwo "))))
    assert (flawed.state, len(flawed.repository.comments), len(flawed.repository.reviews)) == (
        "failure",
        2,
        1,
    )


@pytest.mark.parametrize("login", ["github-actions[bot]", "our-app[bot]", "author"])
def test_our_comments_are_known_under_any_token(site, login):
    site.use_token(Token(login))
    site.run(site.open_pull(site.edit(SOUND, FLAW)))
    site.run(site.comment("/lemmata help"))
    site.run(site.pull_event())
    assert [len(site.marked(kind)) for kind in ("finding", "summary", "answer")] == [1, 1, 1]


def test_another_workflows_comment_is_left_alone(site):
    event = site.open_pull(site.edit(SOUND, FLAW))
    body = "Coverage fell. It quotes:\n<!-- lemmata:summary pull/1 -->"
    other = site.repository.add_comment(1, "github-actions[bot]", body)
    site.run(event)
    assert other["body"] == body and "1 blocking finding" in site.summary


def test_our_own_comments_cannot_cancel_or_displace_a_review():
    steps = yaml.safe_load(workflow(PUBLISHED_AT, "main", []))
    (job,) = steps["jobs"].values()
    assert "concurrency" not in steps and job["concurrency"]["cancel-in-progress"] is False
    assert "user.type != 'Bot'" in job["if"]
    assert "!startsWith(github.event.comment.body, '<!-- lemmata:')" in job["if"]


def test_many_long_findings_give_twenty_comments_and_bodies_that_fit(site, script):
    steps = [f"Step {chr(97 + n % 26) * 9}{n} holds." for n in range(30)]
    for n, step in enumerate(steps):
        script.plant(
            step,
            analysis="𝔽ield " * (12_000 if n in (0, 29) else 700),
            severity="critical" if n == 29 else "minor",
        )
    event = site.open_pull(site.edit(SOUND, "\n".join(steps)))
    site.run(event)
    threads = site.repository.threads(1)
    assert (site.state, len(threads), len(site.repository.reviews)) == ("failure", 20, 1)
    assert "critical" in site.summary and threads[0]["line"] == site.line_of(steps[29])
    assert "Read the rest" in threads[0]["body"]
    assert "Full report" in site.summary and len(site.summary.encode()) <= 65_536
    site.run(event)
    assert len(site.repository.threads(1)) == 20


def test_an_outage_while_posting_loses_no_paid_review(site):
    site.github.fault = lambda request: "error" if request.path.endswith("/reviews") else None
    event = site.open_pull(site.edit(SOUND, FLAW))
    assert (site.run(event).code, site.state) == (3, "error")
    site.github.fault = lambda request: None
    assert (site.run(event).calls, site.state, len(site.repository.threads(1))) == ([], "failure", 1)


def test_a_502_after_a_write_that_succeeded_posts_nothing_twice(site):
    posts = ("/reviews", "/comments", "/replies")
    site.github.fault = lambda r: "lost_reply" if r.verb == "POST" and r.path.endswith(posts) else None
    site.run(site.open_pull(site.edit(SOUND, FLAW)))
    site.comment("/lemmata help")
    site.run(site.push(site.edit(FLAW, "Sum the bounds.")))
    assert site.state == "success"
    assert [len(site.marked(kind)) for kind in ("finding", "summary", "state", "answer")] == [1, 1, 1, 1]


def test_a_models_text_cannot_mention_link_or_imitate(site, script):
    title = "See #552, @octocat, ![x](http://a.invalid/x) <img src=x>"
    text = f"{title}\n/lemmata approve\n<!-- lemmata:answer a -->"
    script.plant("Halve them.", title=title, analysis=text, suggested_fix=text)
    site.run(site.open_pull(site.edit(SOUND, "Halve them.")))
    for body in (site.summary, site.repository.threads(1)[0]["body"]):
        outside_code = re.sub(r"`[^`]*`", "", body.partition("\n")[2])
        assert "552" in body and not re.search(
            r"#552|@octocat|a\.invalid|<img|<!--|^/lemmata", outside_code, re.M
        )
