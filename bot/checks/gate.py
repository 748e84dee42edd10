"""What the source checks say about a change, and which findings stop it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Protocol

from bot.checks.run import known_checks, run_checks
from bot.checks.vanished import vanished
from bot.finding import SEVERITIES, Finding, Severity, Verdict, most_serious_first
from bot.latex.paper import Paper
from bot.source.tree import Tree

FailOn = Severity | Literal["never"]


class Policy(Protocol):
    """The part of the configuration that reading and checking need."""

    @property
    def roots(self) -> Sequence[str]: ...
    @property
    def exclude(self) -> Sequence[str]: ...
    @property
    def disable_checks(self) -> Sequence[str]: ...
    @property
    def fail_on(self) -> FailOn: ...


@dataclass(frozen=True)
class SourceReport:
    findings: tuple[Finding, ...]
    not_reviewed: tuple[str, ...]
    incomplete: bool

    @property
    def verdict(self) -> Verdict:
        failed = any(finding.blocking for finding in self.findings)
        return "fail" if failed else "incomplete" if self.incomplete else "pass"


def blocks(finding: Finding, fail_on: FailOn) -> bool:
    counts = finding.state == "open" and finding.opinion == "confirmed" and not finding.in_base
    if not counts or finding.type == "exposition" or fail_on == "never":
        return False
    return SEVERITIES.index(finding.severity) <= SEVERITIES.index(fail_on)


def check_sources(
    papers: Sequence[Paper],
    tree: Tree,
    config: Policy,
    base_papers: Sequence[Paper] | None = None,
    base_tree: Tree | None = None,
) -> SourceReport:
    findings = run_checks(papers, tree, config.disable_checks)
    if base_papers and base_tree:
        findings = _compared(findings, run_checks(base_papers, base_tree, config.disable_checks))
        off = known_checks(config.disable_checks)
        findings += [
            lost for lost in vanished(papers, tree, config.exclude, base_papers) if lost.type not in off
        ]
    findings = [replace(finding, blocking=blocks(finding, config.fail_on)) for finding in findings]

    lacked = {
        unread.path for paper in base_papers or () for unread in paper.unread if unread.reason != "excluded"
    }
    unread = dict.fromkeys(unread for paper in papers for unread in paper.unread)
    empty = [f"{paper.root}: the paper has no text" for paper in papers if not paper.blocks]
    return SourceReport(
        tuple(sorted(findings, key=most_serious_first)),
        (*map(str, unread), *empty),
        any(one.reason != "excluded" and one.path not in lacked for one in unread)
        or len(empty) == len(papers) > 0,
    )


def _compared(findings: Sequence[Finding], old: Sequence[Finding]) -> list[Finding]:
    """Equal faults are numbered in order. One in untouched text keeps the id that it had in the base."""

    def kind(finding: Finding) -> tuple[str, str, str | None]:
        return finding.type, finding.title, finding.opinion

    ids = {finding.id for finding in findings}
    untouched: dict[object, list[str]] = {}
    for finding in reversed(old):
        if finding.id in ids:
            untouched.setdefault((kind(finding), finding.digest), []).append(finding.id)
    kept = [
        same.pop() if (same := untouched.get((kind(finding), finding.digest))) else None
        for finding in findings
    ]
    spare: dict[object, list[str]] = {}
    taken = set(kept)
    for finding in reversed(findings):
        if finding.id not in taken:
            spare.setdefault(kind(finding), []).append(finding.id)
    was = {(finding.id, finding.opinion) for finding in old}
    renamed = [
        replace(finding, id=own or (spare.get(kind(finding)) or [finding.id]).pop())
        for finding, own in zip(findings, kept, strict=True)
    ]
    return [replace(finding, in_base=(finding.id, finding.opinion) in was) for finding in renamed]
