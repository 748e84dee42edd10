"""Carrying out commands on a pull request."""

import difflib
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cached_property

from bot.errors import InputError
from bot.finding import Finding
from bot.github.commands import HELP, Command
from bot.github.discussion import Discussion
from bot.github.orders import Order
from bot.github.payloads import Pull
from bot.github.work import Work
from bot.llm.secrets import redact
from bot.records.history import last_run, runs
from bot.records.schema import Decision
from bot.render.markdown import code, inline
from bot.render.plain import one_line
from bot.render.report import macros_for
from bot.review.decisions import counts, decide
from bot.review.outcome import standing_outcome
from bot.review.plan import Plan

READINGS = ("review", "verify")
ACTS = ("approve", "dismiss", "reopen", *READINGS)
# A shorter prefix of a hash can be forged in the time that a run waits in the queue.
_UNFORGEABLE = 12


def help_text(command: Command) -> str:
    if command.verb == "help":
        return HELP
    near = difflib.get_close_matches(command.verb, ACTS, n=1)
    advice = f" Did you mean `/lemmata {near[0]}`?" if near else ""
    return f"There is no command {code(command.verb[:40])}.{advice}\n\n{HELP}"


def objection_to_reading(work: Work, pull: Pull, order: Order, command: Command) -> str:
    """A fork's author could push other text between a maintainer's comment and its run."""
    head, named = pull.head.sha, command.hash if command.verb == "review" else None
    again = f"Look at the present head, then comment `/lemmata review {head}`."
    if named and not head.startswith(named):
        return f"Nothing was read: {code(named)} is not the head of this pull request. {again}"
    if not pull.is_fork(work.runner.repository) or len(named or "") >= _UNFORGEABLE:
        return ""
    # GitHub's time of the last push is the evidence. A commit's own date can only add to the doubt.
    pushed = pull.head.repo.pushed_at if pull.head.repo else None
    if max(filter(None, (pushed, work.checkout.committed_at(head)))) <= order.comment.created_at:
        return ""
    again = again if command.verb == "review" else "Look at the present head, then comment again."
    return f"Nothing was read: the fork was pushed to after this comment. {again}"


class Obedience:
    def __init__(self, work: Work, plan: Plan, pull: Pull, discussion: Discussion) -> None:
        self.work, self.plan, self.pull, self.discussion = work, plan, pull, discussion
        self.may_read = False  # a command has allowed models to read this commit

    def carry_out(self, orders: Sequence[Order]) -> None:
        for order in orders:
            for command in order.commands:
                try:
                    order.answer += self._answer(order, command)
                except InputError as error:
                    order.answer.append(f"Nothing was done: {inline(redact(str(error)), {})}")

    def _answer(self, order: Order, command: Command) -> Iterator[str]:
        if command.verb not in ACTS:
            yield help_text(command)
        elif command.verb == "approve":
            yield self._approve(order, command)
        elif command.verb in ("dismiss", "reopen"):
            yield from self._decide(order, command)
        elif objection := objection_to_reading(self.work, self.pull, order, command):
            yield objection
        elif command.verb == "review":
            self.may_read = order.obeyed = True
        else:
            yield self._verify(order, command)

    def _verify(self, order: Order, command: Command) -> str:
        from bot.render.verification import verification_reply
        from bot.verify.deep import verify_request

        work, plan = self.work, self.plan
        models = work.models(plan)
        work.record_text()
        text = redact(command.text.strip())
        verified = verify_request(plan, text, order.request(command), models, order.finding)
        order.unfinished |= any(each.failure for each in verified)
        self.may_read = order.obeyed = True
        order.subjects.update([order.finding] if order.finding else command.split_ids()[0])
        return verification_reply(verified, plan.corpus.papers, work.runner.record_link)

    @cached_property
    def _findings(self) -> dict[str, Finding]:
        findings = standing_outcome(self.plan, "").findings
        return {finding.id: finding for finding in findings if finding.state in ("open", "dismissed")}

    def _decide(self, order: Order, command: Command) -> Iterator[str]:
        names, reason = command.split_ids()
        names = names or ([order.finding] if order.finding else [])
        if not names:
            raise InputError(f"name the finding, or reply in its thread. {self._choices('')}")
        if command.verb == "dismiss" and not reason:
            raise InputError(f"give a reason, for the records: `/lemmata dismiss {names[0]} REASON`")
        for name in names:
            if finding := self._findings.get(name):
                yield self._ruling(order, command, finding, one_line(redact(reason)))
            else:
                yield f"{code(name)} is not an open or dismissed finding here. {self._choices(name)}"

    def _ruling(self, order: Order, command: Command, finding: Finding, reason: str) -> str:
        dismissing = command.verb == "dismiss"
        what = f"{code(finding.id)} ({inline(finding.title, macros_for(finding, self.plan.corpus.papers))})"
        if dismissing and self._as_seen(finding, order.comment.created_at).digest != finding.digest:
            return f"The text under {what} changed after this comment. Dismiss it again if you still mean to."
        decision = self._record(order, command, finding.id, finding.digest, reason)
        if dismissing and not counts(decision, self.plan.job.config):
            return (
                f"Your reason is in the records, but {what} stays open: `lemmata.toml` asks that someone "
                "other than the pull request's author dismiss it."
            )
        order.obeyed = True
        order.subjects.add(finding.id)
        return f"Dismissed {what}, until its text changes." if dismissing else f"Reopened {what}."

    def _as_seen(self, finding: Finding, when: datetime) -> Finding:
        """As the last run before that time reported it. GitHub rounds times down to the second."""
        for run in runs(self.plan.store, self.pull.line):
            if datetime.fromisoformat(run.manifest.time) < when + timedelta(seconds=1):
                return next((old for old in run.manifest.outcome.findings if old.id == finding.id), finding)
        return finding

    def _choices(self, name: str) -> str:
        near = difflib.get_close_matches(name, self._findings, n=5, cutoff=0)
        return f"There are: {', '.join(map(code, sorted(near)))}." if near else "There are none."

    def _approve(self, order: Order, command: Command) -> str:
        person, run = order.comment.user.login, last_run(self.plan.store, self.pull.line)
        if person == self.pull.user.login or self.work.client.is_us(person):
            raise InputError("neither a pull request's author nor Lemmata's own account can sign it off.")
        if not run or run.manifest.outcome.commit != self.pull.head.sha:
            raise InputError("there was no report on the present head to sign off.")
        if run.manifest.outcome.verdict == "incomplete":
            raise InputError("the review is incomplete, so there is no finished report to sign off.")
        if not self._saw(order, command, run.report_hash):
            raise InputError(
                "the report is not the one that this comment was about. Read the summary, then comment "
                f"`/lemmata approve {run.report_hash[:_UNFORGEABLE]}`"
            )
        self._record(order, command, run.report_hash, "", one_line(redact(command.text)))
        order.obeyed = True
        return (
            f"Signed off report {code(run.report_hash[:_UNFORGEABLE])}. This lapses when the report changes."
        )

    def _saw(self, order: Order, command: Command, report_hash: str) -> bool:
        if command.hash:
            return report_hash.startswith(command.hash)
        # An earlier try may have recorded it, and edited the summary, without getting to answer.
        made = {(decision.request, decision.subject) for decision in self.plan.store.every(Decision).values()}
        if (order.request(command), report_hash) in made:
            return True
        if not self.discussion.summary:
            return False
        marker, shown = self.discussion.summary
        unedited = (shown.updated_at or shown.created_at) <= order.comment.created_at
        return unedited and marker.facts.get("report") == report_hash

    def _record(self, order: Order, command: Command, subject: str, digest: str, reason: str) -> Decision:
        person, verb = order.comment.user.login, command.verb
        return decide(
            self.plan.store,
            "approve" if verb == "approve" else "dismiss" if verb == "dismiss" else "reopen",
            subject,
            digest=digest,
            person=person,
            by_author=person == self.pull.user.login,
            reason=reason,
            request=order.request(command),
            line=self.pull.line,
        )
