"""Commits that no pull request stands for: pushes to a branch, and the merge queue."""

import re
from dataclasses import replace

from bot.errors import InputError
from bot.github.gate import BRANCH_CONTEXT, CONTEXT, standing_of
from bot.github.payloads import MergeGroup
from bot.github.summary import summary
from bot.github.work import NO_STATUS, Work
from bot.records.history import Run, last_run, runs
from bot.render.markdown import code
from bot.render.wording import count, current
from bot.review.job import Job
from bot.review.plan import Plan
from bot.review.run import review

# Each costs a request. Findings of older merges still come back with their stored reviews.
_MOST_COMMITS = 30


def review_default_branch(work: Work, branch: str, commit: str, before: str | None, context: str) -> None:
    line, checkout = f"branch/{branch}", work.checkout
    work.gate.claim(commit, context)
    tip = checkout.fetch(branch, commit)
    last = last_run(work.store, line)
    if tip != commit and last and checkout.precedes(commit, last.manifest.outcome.commit or commit):
        work.skip(f"A later commit of {code(branch)} has already been reviewed.")
        return
    _begin(work, commit, context)
    earlier = _earlier(work, line, commit)
    follows: dict[str, None] = {}
    if work.store.paths("runs/pull"):
        since = earlier.manifest.outcome.commit if earlier else before
        for gained in checkout.mainline(commit, since, _MOST_COMMITS):
            merged = (p for p in work.client.pulls_with(gained) if p.merged_at and p.base.ref == branch)
            follows |= dict.fromkeys(pull.line for pull in merged)
    _review(work, replace(work.job(line, commit, commit), follows=tuple(follows), completes=True))


def review_branch(work: Work, branch: str, commit: str, default: str) -> None:
    """As a pull request into the default branch would be, so that opening one then costs nothing."""
    _begin(work, commit, BRANCH_CONTEXT)
    tip = work.checkout.fetch(default, commit)
    _review(work, work.job(f"branch/{branch}", commit, tip, since=tip))


def review_merge_group(work: Work, group: MergeGroup) -> None:
    """A sign-off is not asked for again: a pull request needs its own status to join the queue."""
    _begin(work, group.head_sha, CONTEXT)
    checkout, branch = work.checkout, group.base_ref.removeprefix("refs/heads/")
    tip = checkout.fetch(branch, group.head_sha)
    # The group may stand on others that are still queued, and then it answers for them too.
    since = tip if checkout.precedes(tip, group.head_sha) else group.base_sha
    numbers = re.findall(r"/pr-(\d+)-[0-9a-f]+$", group.head_ref)
    job = work.job(f"pull/queue-{group.head_sha[:12]}", group.head_sha, tip, since)
    _review(work, replace(job, follows=tuple(f"pull/{number}" for number in numbers)))


def _begin(work: Work, commit: str, context: str) -> None:
    if not work.gate.begin(commit, context):
        raise InputError(NO_STATUS)


def _earlier(work: Work, line: str, commit: str) -> Run | None:
    return next((run for run in runs(work.store, line) if run.manifest.outcome.commit != commit), None)


def _review(work: Work, job: Job) -> None:
    plan = Plan(job, work.store)
    result = review(plan, work.models(plan), work)
    work.keep(result)
    outcome, link = result.run.manifest.outcome, work.report_link(result)
    told: dict[str, str] = {}
    notes = []
    if earlier := _earlier(work, job.line, job.commit or ""):
        known = earlier.manifest.outcome
        told = {finding.id: "" for finding in current(known.findings)}
        new = sum(finding.id not in told for finding in current(outcome.findings))
        notes.append(f"Since {code((known.commit or '')[:7])}: {count(new, 'new finding')}.")
    standing = standing_of(outcome)
    work.gate.settle(standing, link)
    work.conclude(result, standing, summary(work.runner, result, link, notes, told), link)
