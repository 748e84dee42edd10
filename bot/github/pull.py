"""A pull request. Whatever the event, a run brings status, threads, summary and answers up to date."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.config import FILE_NAME, load_config
from bot.errors import InputError
from bot.github.discussion import Discussion, Marker
from bot.github.gate import standing_of
from bot.github.obedience import ACTS, READINGS, Obedience, help_text, objection_to_reading
from bot.github.orders import Order, send_answer, unanswered
from bot.github.payloads import Comment, Pull
from bot.github.runner import add_job_summary, log
from bot.github.summary import summary
from bot.github.threads import open_threads, update_threads
from bot.github.work import NO_STATUS, Work
from bot.llm.providers import variable
from bot.records.history import runs
from bot.render.markdown import code, inline
from bot.render.wording import current, money
from bot.review.decisions import approvals, awaits_approval
from bot.review.job import Job, Result, Withheld
from bot.review.plan import Plan
from bot.review.roles import load_panel
from bot.review.run import review

_DEPENDABOT = "dependabot[bot]"


class PullRun:
    def __init__(self, work: Work, pull: Pull) -> None:
        self.work, self.pull, self.head = work, pull, pull.head.sha
        # Its workflow gets no secrets, and nobody with write access has asked for it to be read.
        self._outsider = pull.is_fork(work.runner.repository) or pull.user.login == _DEPENDABOT
        self._resting = pull.draft and variable("LEMMATA_REVIEW_DRAFTS").lower() == "false"

    def on_push(self) -> None:
        if self.work.gate.begin(self.head):
            discussion = Discussion(self.work.client, self.pull.number)
            self._update(discussion, unanswered(discussion, None), pushed=True)
        else:
            self._read_only()

    def on_comment(self, comment: Comment) -> None:
        discussion = Discussion(self.work.client, self.pull.number)
        orders = unanswered(discussion, comment)
        if self.pull.state != "open" or not any(order.has(*ACTS) for order in orders):
            self._only_answer(discussion, orders)
        elif self.work.gate.begin(self.head):
            self._update(discussion, orders, pushed=False)
        else:
            self._read_only()

    def _only_answer(self, discussion: Discussion, orders: Sequence[Order]) -> None:
        log(f"Comments to answer: {len(orders)}.")
        for order in orders:
            self.work.client.acknowledge(order.comment)
            closed = "Nothing was done: this pull request is closed."
            order.answer += dict.fromkeys(closed if c.verb in ACTS else help_text(c) for c in order.commands)
            send_answer(discussion, order)

    @property
    def _withheld(self) -> Withheld:
        if self._outsider:
            return Withheld(f"a maintainer has to comment `/lemmata review {self.head}`")
        return Withheld("comment `/lemmata review` to have it read")

    def _job(self) -> Job:
        tip = self.work.checkout.fetch(self.pull.base.ref, self.head)
        return self.work.job(self.pull.line, self.head, tip, since=tip)

    def _read_only(self) -> None:
        if not self._outsider:
            raise InputError(NO_STATUS)
        result = review(Plan(self._job(), self.work.store), self._withheld)
        note = (
            "This run has no secrets and cannot write, so it ran the source checks only and set no status. "
            f"A maintainer should comment `/lemmata review {self.head}` in the pull request's conversation."
        )
        text = summary(self.work.runner, result, "", [note], {})
        self.work.conclude(result, standing_of(result.outcome), text, "")

    def _update(self, discussion: Discussion, orders: Sequence[Order], *, pushed: bool) -> None:
        work = self.work
        for order in orders:
            work.client.acknowledge(order.comment)
        job = self._job()
        everything = any(
            each.verb == "review" and "all" in each.words[:2]
            for order in orders
            for each in order.commands
            if not objection_to_reading(work, self.pull, order, each)
        )
        plan = Plan(replace(job, everything=everything), work.store)
        obedience = Obedience(work, plan, self.pull, discussion)
        obedience.carry_out(orders)
        may_read = obedience.may_read or (pushed and not self._outsider and not self._resting)
        result = review(plan, work.models(plan) if may_read else self._withheld, work)
        work.keep(result)
        self._publish(discussion, orders, job, result)

    def _publish(self, discussion: Discussion, orders: Sequence[Order], job: Job, result: Result) -> None:
        work, outcome, link = self.work, result.run.manifest.outcome, self.work.report_link(result)
        objections = list(self._objections(job, result))
        standing = standing_of(outcome, "".join(objections[:1]))
        is_head = work.client.pull(self.pull.number).head.sha == self.head
        if is_head:
            open_threads(discussion, result, self.head, job.tree, link)
            subjects = {name for order in orders for name in order.subjects}
            update_threads(discussion, result, self.head, link, subjects)
        notes = [*(f"**{inline(objection, {})}**" for objection in objections), *self._notes(job, result)]
        told = {name: comment.html_url for name, (_, comment) in discussion.index("finding").items()}
        text = summary(work.runner, result, link, notes, told)
        details = link
        silent = standing.state == "success" and not (outcome.touches_paper or current(outcome.findings))
        if not is_head:
            add_job_summary("A newer commit arrived during this run, so the comments were left to its run.")
        elif discussion.summary or orders or not silent:
            marker = Marker("summary", self.pull.line, {"report": result.run.report_hash})
            details = discussion.put(marker, text, link).html_url
        work.gate.settle(standing, details)
        # Answers come last, and cannot unsettle the status: a command that has one is not run again.
        for order in orders:
            if order.obeyed:
                told_now = inline(standing.description, {})
                order.answer.append(f"At {code(self.head[:7])}: {told_now} [Details]({details or link})")
                order.unfinished |= outcome.verdict == "incomplete" and order.has(*READINGS)
            send_answer(discussion, order, outcome, link)
        work.conclude(result, standing, text, link)

    def _objections(self, job: Job, result: Result) -> Iterator[str]:
        if _changes_policy(job):
            # Once merged, it would fail every pull request, including the one that mends it.
            try:
                load_panel(load_config(job.tree), job.tree)
            except InputError as error:
                yield f"This pull request would break the configuration: {error}"
        if awaits_approval(self.work.store, result.run, job.config):
            yield "Waiting for a sign-off: someone other than the author should comment `/lemmata approve`."

    def _notes(self, job: Job, result: Result) -> Iterator[str]:
        store = self.work.store
        if people := sorted({each.person for each in approvals(store, result.run.report_hash).values()}):
            yield f"Signed off by {', '.join(map(code, people))}."
        if _changes_policy(job):
            yield "This pull request changes Lemmata's configuration. That applies only once it is merged."
        bills = {run.report_hash: run.manifest.outcome.usage.dollars for run in runs(store, self.pull.line)}
        if (total := sum(bills.values())) > result.run.manifest.outcome.usage.dollars:
            yield f"All runs on this pull request so far: {money(total)}."


def _changes_policy(job: Job) -> bool:
    paths = {*job.tree.files(), *(job.base.files() if job.base else ())}
    ours = (path for path in paths if path.lower() == FILE_NAME or path.lower().startswith(".lemmata/"))
    return any(job.base and job.base.read(path) != job.tree.read(path) for path in ours)
