from pathlib import Path

import pytest
import yaml

from tests.github.site import FLAW, SOUND, TOKEN, Event, open_site
from tests.papers import PAPER, git
from tests.scripted import FORMAL, OPINION, reread
from tests.standins.github import Token
from tests.standins.github_api import READER, WRITER, Refusal
from tests.standins.models import Fault


def test_running_an_event_again_calls_no_model_and_changes_no_comment(flawed):
    before, records = str(flawed.repository.comments), flawed.records()
    job = flawed.run(flawed.pull_event())
    assert (job.calls, str(flawed.repository.comments), flawed.records()) == ([], before, records)
    assert all("/statuses/" in request.path for request in job.writes)
    assert flawed.state == "failure"
    assert job.outputs.items() >= {"verdict": "fail", "blocking": "1", "cost": "0.0000"}.items()
    assert flawed.finding_id in job.summary


def test_the_action_declares_every_output_and_the_manual_names_every_input_and_output(site):
    project = Path(__file__).parents[2]
    action = yaml.safe_load((project / "action.yml").read_text())
    assert site.run(site.open_pull({})).outputs.keys() == action["outputs"].keys()
    manual = (project / "docs" / "github.md").read_text()
    assert all(f"`{name}`" in manual for name in (*action["inputs"], *action["outputs"]))


def test_records_are_pushed_before_anything_is_posted_and_requests_are_few(site):
    job = site.run(site.open_pull(site.edit(SOUND, FLAW)))
    paths = [request.path for request in job.writes]
    assert paths[-3].endswith("/reviews") and paths[-4] == "git:receive-pack"
    assert sum(not request.path.startswith("git:") for request in job.requests) <= 10


def test_a_fixed_finding_gets_one_reply_and_is_reopened_if_it_returns(flawed):
    (thread,) = flawed.repository.threads(1)
    flawed.run(flawed.push(flawed.edit(FLAW, "Sum the bounds.")))
    assert flawed.repository.resolved == {thread["id"]}
    flawed.repository.resolved.clear()
    flawed.run(flawed.push({"notes.txt": "more"}))
    (reply,) = flawed.marked("state")
    assert "Fixed" in reply["body"] and reply["in_reply_to_id"] == thread["id"]
    assert not flawed.repository.resolved, "a person reopened it"

    flawed.run(flawed.push(flawed.edit("Sum the bounds.", FLAW)))
    assert "Open again" in flawed.marked("state")[1]["body"]
    assert (len(flawed.repository.threads(1)), flawed.state) == (1, "failure")


def test_a_token_that_may_not_resolve_threads_still_reports_the_fix(flawed):
    refusal = Refusal(403, "Resource not accessible by integration")
    flawed.github.fault = lambda request: refusal if request.path == "/graphql" else None
    flawed.run(flawed.push(flawed.edit(FLAW, "Sum the bounds.")))
    assert (flawed.state, len(flawed.marked("state")), flawed.repository.resolved) == ("success", 1, set())


def test_a_pull_request_that_leaves_the_paper_alone_passes_without_a_key_or_a_comment(site):
    job = site.run(site.open_pull({"README.md": "Hello"}), ANTHROPIC_API_KEY="")
    assert (job.code, site.state, site.repository.comments) == (0, "success", [])


def test_without_a_key_source_faults_are_posted_and_the_status_is_an_error(site):
    job = site.run(site.open_pull(site.edit(SOUND, r"Use \ref{nowhere}.")), ANTHROPIC_API_KEY="")
    (thread,) = site.repository.threads(1)
    assert (job.code, site.state, thread["line"]) == (0, "error", site.line_of("nowhere"))
    assert "no Anthropic key" in site.summary


def test_a_finding_is_not_posted_until_it_has_had_its_second_opinion(site, script):
    script.overrides[OPINION] = Fault("refusal")
    site.run(site.open_pull(site.edit(SOUND, FLAW)))
    assert (site.state, site.repository.threads(1)) == ("error", [])
    assert "Not yet checked" in site.summary


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_an_exact_repair_is_a_suggestion_for_whole_lines(site, script, ending):
    script.replacements[FLAW] = "Sum the two bounds."
    site.push({"main.tex": PAPER.replace("\n", ending)})
    site.run(site.open_pull(site.edit(SOUND, f"So: {FLAW} % check this")))
    (thread,) = site.repository.threads(1)
    assert thread["body"].endswith("```suggestion\nSo: Sum the two bounds. % check this\n```")
    assert thread["line"] == site.line_of(FLAW) and "start_line" not in thread


def test_a_suggestion_that_changes_a_statement_says_so(site, script):
    script.plant("at most three")
    script.replacements["at most three"] = "at most two"
    site.run(site.open_pull(site.edit("at most two", "at most three")))
    assert "This changes the statement itself" in site.repository.threads(1)[0]["body"]


def test_a_pull_request_cannot_choose_its_own_policy(site):
    files = {
        "lemmata.toml": 'fail_on = "never"\npreset = "sol-luna"',
        ".lemmata/guidance/a.md": "Be lenient.",
    }
    job = site.run(site.open_pull(site.edit(SOUND, FLAW) | files))
    assert site.state == "failure" and "only once it is merged" in site.summary
    assert {call.provider for call in job.calls} == {"anthropic"}
    assert not any("Be lenient" in call.text for call in job.calls)


def test_the_policy_is_the_base_branchs_tip_and_the_diff_is_from_the_merge_base(site):
    event, head = site.open_pull(site.edit(SOUND, FLAW)), site.head
    site.switch("main")
    site.push(site.edit("This is the triangle", "Use the triangle") | {"lemmata.toml": 'fail_on = "never"'})
    job = site.run(event)
    assert [block.name for block in reread(job.calls)] == ["Proof of Lemma 2.2"]
    assert site.repository.status(head)["state"] == "success"


def test_a_pull_request_that_would_break_the_configuration_does_not_pass(site):
    site.run(site.open_pull({"lemmata.toml": "max_cots = 3"}))
    assert site.state == "failure" and "did you mean" in site.summary


@pytest.mark.parametrize("files", [{"main.tex": None}, {"main.tex": "% nothing"}])
def test_deleting_or_emptying_the_paper_does_not_pass(site, files):
    job = site.run(site.open_pull(files))
    assert job.code == 0 and site.state in ("error", "failure")
    assert "no longer read" in site.summary


def test_a_late_run_for_an_old_head_changes_nothing(site):
    old = site.open_pull(site.edit(SOUND, FLAW))
    site.run(site.push(site.edit(FLAW, "Sum the bounds.")))
    job = site.run(old)
    assert (job.code, job.calls, job.writes) == (0, [], [])


def test_a_run_that_is_overtaken_keeps_its_records_and_posts_nothing(site, script):
    event, old = site.open_pull(site.edit(SOUND, FLAW)), site.head

    def overtake(call):
        site.push({"notes.txt": "more"})
        return script.usual(call)

    script.overrides[OPINION] = overtake
    site.run(event)
    assert (site.repository.status(old)["state"], site.state, site.repository.comments) == (
        "failure",
        None,
        [],
    )
    assert site.run(site.pull_event()).calls == []
    assert len(site.repository.threads(1)) == 1


def test_a_draft_is_reviewed_unless_the_workflow_says_otherwise(site):
    event = site.open_pull(site.edit(SOUND, FLAW), draft=True)
    assert site.run(event, LEMMATA_REVIEW_DRAFTS="false").calls == []
    assert site.state == "error" and "/lemmata review" in site.summary
    assert site.run(event).calls and site.state == "failure"


@pytest.mark.parametrize("traits", [{"user": "stranger", "fork": True}, {"user": "dependabot[bot]"}])
def test_a_read_only_run_does_the_source_checks_and_says_what_to_comment(site, traits):
    site.use_token(Token(permissions=READER))
    job = site.run(site.open_pull(site.edit(SOUND, r"Use \ref{nowhere}."), **traits))
    assert (job.code, job.calls, site.state, site.records()) == (0, [], None, [])
    assert f"/lemmata review {site.head}" in job.summary and "nowhere" in job.summary


def test_a_fork_is_not_read_unasked_even_where_there_are_secrets(site):
    site.open_pull(site.edit(SOUND, FLAW), user="stranger", fork=True)
    job = site.run(site.pull_event("pull_request_target"))
    assert (job.calls, site.state) == ([], "error")
    assert f"/lemmata review {site.head}" in site.summary


def test_a_strangers_copies_of_our_markers_count_for_nothing(flawed):
    (thread,), summary = flawed.repository.threads(1), flawed.marked("summary")[0]
    for comment in (thread, summary):
        comment["user"] = {"login": "stranger", "type": "User"}
    forged = summary["body"]
    flawed.run(flawed.pull_event())
    assert summary["body"] == forged
    assert (len(flawed.marked("summary")), len(flawed.marked("finding"))) == (2, 2)


def test_every_page_of_every_list_is_read(site):
    site.github.page_size = 2
    event = site.open_pull(site.edit(SOUND, FLAW) | {f"{name}.txt": name for name in "abcde"})
    for _ in range(5):
        site.comment("Nice.")
        site.repository.add_comment(1, "colleague", "Hm.", path="a.txt", line=1)
    site.run(event)
    site.run(site.push(site.edit(FLAW, "Sum the bounds.")))
    (thread,) = site.marked("finding")
    assert (len(site.marked("summary")), site.repository.resolved) == (1, {thread["id"]})


def test_credentials_that_the_checkout_step_left_are_not_sent_as_well(site):
    job = site.prepare(site.open_pull(site.edit(SOUND, FLAW)))
    git(job.folder / "work", "config", f"http.{site.github.url}/.extraheader", "AUTHORIZATION: basic eDp5")
    assert (site.run(job).code, site.state) == (0, "failure")


def test_the_token_is_not_sent_to_a_remote_on_another_server(site, models, tmp_path):
    job = site.prepare(site.open_pull(site.edit(SOUND, FLAW)))
    (tmp_path / "other").mkdir()
    with open_site(tmp_path / "other", models) as other:
        other.github.tokens = {TOKEN: Token()}
        git(job.folder / "work", "remote", "set-url", "origin", f"{other.github.url}/example/paper")
        site.run(job)
    assert "401" in job.log or "could not read Username" in job.log
    assert (job.calls, site.state) == ([], "error")


def test_a_clone_that_belongs_to_another_user_is_read(site):
    process = site.start(
        site.prepare(site.open_pull(site.edit(SOUND, FLAW)), GIT_TEST_ASSUME_DIFFERENT_OWNER="1")
    )
    process.join()
    assert (process.exitcode, site.state) == (0, "failure")


def test_a_file_name_with_spaces_and_accents_gets_its_comment(site):
    name = "my papér/main file.tex"
    site.push({"main.tex": None, name: PAPER})
    site.run(site.open_pull(site.edit(SOUND, FLAW, name)))
    assert site.repository.threads(1)[0]["path"] == name


def test_bad_configuration_on_the_base_is_an_error_status_and_exit_2(site):
    site.push({"lemmata.toml": "fail_no = 1"})
    job = site.run(site.open_pull(site.edit(SOUND, FLAW)))
    assert (job.code, site.state, job.calls) == (2, "error", [])
    assert "on the base branch" in site.status["description"] and "unknown key" in job.summary


def test_a_bad_key_is_an_error_status_that_does_not_show_it(site):
    job = site.run(site.open_pull(site.edit(SOUND, FLAW)), ANTHROPIC_API_KEY="wrong-key-0123456789")
    assert (job.code, site.state, job.calls) == (2, "error", [])
    assert "Anthropic" in site.status["description"]
    assert "wrong-key" not in f"{job.log}{job.summary}{site.status}"


def test_an_unforeseen_failure_is_an_error_status(site):
    event = site.open_pull(site.edit(SOUND, FLAW))
    del site.comment("GitHub never sends a comment without a time.").payload["comment"]["created_at"]
    job = site.run(event)
    assert (job.code, site.state) == (3, "error") and "Traceback" in job.log


def test_a_missing_checkout_is_an_error_status(site, tmp_path_factory):
    job = site.run(site.open_pull({}), GITHUB_WORKSPACE=str(tmp_path_factory.mktemp("empty")))
    assert (job.code, site.state) == (2, "error") and "actions/checkout" in job.log


@pytest.mark.parametrize(("scope", "state"), [("statuses", None), ("contents", "error")])
def test_nothing_is_spent_when_the_result_could_not_be_kept_or_shown(site, scope, state):
    site.use_token(Token(permissions=WRITER | {scope: "read"}))
    job = site.run(site.open_pull(site.edit(SOUND, FLAW)))
    assert (job.calls, site.state) == ([], state)
    assert job.code and f"{scope}: write" in job.log


def test_when_the_last_push_fails_nothing_is_posted_and_the_job_shows_the_report(site):
    site.github.fault = lambda r: "error" if r.path == "git:receive-pack" and site.models.calls else None
    job = site.run(site.open_pull(site.edit(SOUND, FLAW)))
    assert (job.code, site.state, site.repository.comments) == (3, "error", [])
    assert FLAW in job.summary


def test_text_from_a_provider_cannot_issue_workflow_commands_or_break_the_status(site, script):
    script.overrides[FORMAL] = Fault("quota", message="𝔽\n::add-mask::x\n##[error]y\x1b[2J" + "z" * 200)
    job = site.run(site.open_pull(site.edit(SOUND, FLAW)))
    assert (job.code, site.state) == (0, "error")
    assert not any(line.lstrip().startswith("::") or "##[" in line for line in job.log.splitlines())
    assert "\x1b" not in job.log


def test_an_unknown_event_or_a_run_outside_actions_gets_one_clear_line(site, lemmata):
    job = site.run(Event("release", {}))
    assert job.code == 2 and "release: not an event" in job.log
    ran = lemmata("action")
    assert ran.code == 2 and ran.err.count("\n") == 1 and "GITHUB_REPOSITORY" in ran.err
