"""What the source checks say about a change, and which findings stop it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from bot.checks.run import known_checks, run_checks
from bot.checks.vanished import vanished
from bot.config import Config
from bot.finding import SEVERITIES, Finding, Severity, Verdict, most_serious_first
from bot.latex.paper import Paper
from bot.source.tree import Tree


@dataclass(frozen=True)
class SourceReport:
    findings: tuple[Finding, ...]
    not_reviewed: tuple[str, ...]
    incomplete: bool

    @property
    def verdict(self) -> Verdict:
        failed = any(finding.blocking for finding in self.findings)
        return "fail" if failed else "incomplete" if self.incomplete else "pass"


def blocks(finding: Finding, fail_on: Severity | Literal["never"]) -> bool:
    counts = finding.state == "open" and finding.opinion == "confirmed" and not finding.in_base
    if not counts or finding.type == "exposition" or fail_on == "never":
        return False
    return SEVERITIES.index(finding.severity) <= SEVERITIES.index(fail_on)


def check_sources(
    papers: Sequence[Paper],
    tree: Tree,
    config: Config,
    base_papers: Sequence[Paper] | None = None,
    base_tree: Tree | None = None,
) -> SourceReport:
    findings = run_checks(papers, tree, config.disable_checks, base_papers or ())
    if base_papers and base_tree:
        off = known_checks(config.disable_checks)
        findings += [
            lost
            for lost in vanished(papers, tree, config.exclude, base_papers, base_tree)
            if lost.type not in off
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
