"""What people have decided: dismissals and sign-offs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

from bot.config import Config
from bot.finding import Finding
from bot.records.history import Run, now
from bot.records.schema import Decision
from bot.records.store import Store


def decided(
    findings: Sequence[Finding], decisions: Mapping[str, Decision], config: Config
) -> tuple[list[Finding], list[str]]:
    """The findings under the last word on each, and the paths of the decisions about them."""
    digests = {finding.id: finding.digest for finding in findings if finding.state == "open"}
    about = {path: decision for path, decision in decisions.items() if decision.subject in digests}
    last = {
        decision.subject: decision
        for decision in sorted(about.values(), key=lambda decision: decision.time)
        if decision.action == "reopen" or counts(decision, config)
        if decision.digest == digests[decision.subject]
    }
    dismissed = {name: decision for name, decision in last.items() if decision.action == "dismiss"}
    return [
        replace(finding, state="dismissed", note=f"Dismissed by {decision.person}: {decision.reason}")
        if (decision := dismissed.get(finding.id))
        else finding
        for finding in findings
    ], sorted(about)


def decide(
    store: Store,
    action: Literal["dismiss", "reopen", "approve"],
    subject: str,
    *,
    person: str,
    digest: str = "",
    by_author: bool = False,
    reason: str = "",
    request: str = "",
    line: str = "",
) -> Decision:
    """Record a decision, unless this `request` has already made it."""
    for earlier in store.every(Decision).values():
        if request and (earlier.request, earlier.action, earlier.subject) == (request, action, subject):
            return earlier
    decision = Decision(
        action=action,
        subject=subject,
        digest=digest,
        person=person,
        by_author=by_author,
        reason=reason,
        time=now(),
        request=request,
        line=line,
    )
    store.save(decision)
    return decision


def counts(decision: Decision, config: Config) -> bool:
    return not decision.by_author or (decision.action == "dismiss" and not config.independent_dismissals)


def approvals(store: Store, report_hash: str) -> dict[str, Decision]:
    return {
        path: decision
        for path, decision in store.every(Decision).items()
        if decision.action == "approve" and decision.subject == report_hash and not decision.by_author
    }


def awaits_approval(store: Store, run: Run, config: Config) -> bool:
    """A change that leaves the paper alone needs no sign-off."""
    outcome = run.manifest.outcome
    return config.require_approval and outcome.touches_paper and not approvals(store, run.report_hash)
