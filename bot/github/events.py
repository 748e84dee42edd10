"""From each event to the work that it calls for."""

from bot.errors import InputError
from bot.github.branches import review_branch, review_default_branch, review_merge_group
from bot.github.gate import BRANCH_CONTEXT, CONTEXT
from bot.github.payloads import Event, Pull
from bot.github.pull import PullRun
from bot.github.work import Work
from bot.llm.providers import variable
from bot.records.branch import BRANCH
from bot.source.git import resolve_commit

_PULLS = ("pull_request", "pull_request_target")
_COMMENTS = ("issue_comment", "pull_request_review_comment")
_BRANCHES = ("push", "workflow_dispatch")


def handle(work: Work, name: str, event: Event) -> None:
    if name in _PULLS and event.pull_request:
        _on_pull(work, event.pull_request)
    elif name in _COMMENTS:
        _on_comment(work, event)
    elif name in _BRANCHES:
        _on_branch(work, event, by_hand=name == "workflow_dispatch")
    elif name == "merge_group" and event.merge_group:
        review_merge_group(work, event.merge_group)
    else:
        known = ", ".join((*_PULLS, *_COMMENTS, *_BRANCHES, "merge_group"))
        raise InputError(f"{name}: not an event that Lemmata acts on, or not its payload; it takes {known}")


def _on_pull(work: Work, seen: Pull) -> None:
    work.gate.claim(seen.head.sha)
    pull = work.client.pull(seen.number)
    if seen.updated_at and pull.updated_at and seen.updated_at > pull.updated_at:
        pull = seen  # the API has yet to catch up with its own event
    if pull.state != "open":
        work.skip("This pull request is closed.")
    elif pull.head.sha != seen.head.sha:
        work.skip("This pull request has a newer commit, which has its own run.")
    else:
        PullRun(work, pull).on_push()


def _on_comment(work: Work, event: Event) -> None:
    subject = event.pull_request or (
        event.issue if event.issue and event.issue.pull_request is not None else None
    )
    if not subject or not event.comment or event.action == "deleted":
        work.skip("This is not a comment on a pull request.")
    else:
        PullRun(work, work.client.pull(subject.number)).on_comment(event.comment)


def _on_branch(work: Work, event: Event, *, by_hand: bool) -> None:
    ref, default = variable("GITHUB_REF") or event.ref, event.repository.default_branch
    branch = ref.removeprefix("refs/heads/")
    if branch in (ref, BRANCH) or event.deleted:
        work.skip("Tags, deleted branches and the records branch are not reviewed.")
        return
    commit = event.after or resolve_commit(work.checkout.repo, variable("GITHUB_SHA") or "HEAD")
    if branch == default:
        work.gate.claim(commit)
        # The default branch can itself be the head of a pull request, whose status this must not replace.
        context = BRANCH_CONTEXT if work.client.pulls_from(branch) else CONTEXT
        review_default_branch(work, branch, commit, event.before, context)
        return
    work.gate.claim(commit, BRANCH_CONTEXT)
    pulls = work.client.pulls_from(branch)
    if not pulls:
        review_branch(work, branch, commit, default)
    elif by_hand:
        PullRun(work, pulls[0]).on_push()
    else:
        work.skip("This branch has a pull request, whose own run reviews this commit.")
