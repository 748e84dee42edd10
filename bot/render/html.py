"""The report as one web page that needs no network: the paper, with the findings in its margin."""

import base64
import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from bot.finding import SEVERITIES, Finding
from bot.latex.paper import Block, Paper
from bot.records.schema import Outcome
from bot.render import wording
from bot.render.edition import Edition, is_named
from bot.render.plain import visible
from bot.render.results import owner, rests_on

# A result takes the first of these that any of its blocks has.
STATUSES = {"open": "open finding", "unread": "not read", "verified": "verified in depth", "read": "read"}
_SHORT = 20  # results


@dataclass(slots=True)
class Passage:
    """A row of the page: one block, or a statement with the proof that follows it."""

    blocks: list[tuple[Block, Markup]]
    findings: list[Finding]
    status: str
    unread: bool
    depth: int


@dataclass(slots=True)
class Result:
    block: Block
    status: str
    uses: list[Block]
    used_by: list[Block] = field(default_factory=list)


class Sheet:
    """What the page shows of one paper."""

    def __init__(self, paper: Paper, number: int, outcome: Outcome, findings: Sequence[Finding]) -> None:
        self.paper, self.edition, self._outcome = paper, Edition(paper, number), outcome
        self._marks = dict(zip(paper.by_id, outcome.marks.get(paper.root, ""), strict=False))
        self.findings: defaultdict[str, list[Finding]] = defaultdict(list)
        for finding in findings:
            if block := _home(finding, paper):
                self.findings[block.id].append(finding)
        self.results = self._results()
        self.passages = list(self._passages())

    def _unread(self, block: Block) -> bool:
        return self._marks.get(block.id, "-") in "b-"

    def _status(self, blocks: Sequence[Block]) -> str:
        if any(finding.state == "open" for block in blocks for finding in self.findings[block.id]):
            return "open"
        verified = [self._outcome.verified.get(block.basis) == "verified" for block in blocks]
        if any(self._unread(block) and not deeply for block, deeply in zip(blocks, verified, strict=True)):
            return "unread"
        return "verified" if all(verified[1:] or verified) else "read"

    def _results(self) -> dict[str, Result]:
        paper, uses = self.paper, rests_on(self.paper)
        parts = {block.id: [block] for block in paper.blocks if block.kind in ("statement", "definition")}
        for block in paper.blocks:
            if block.proves in parts:
                parts[block.proves].append(block)
        order = {id: index for index, id in enumerate(parts)}
        results = {
            id: Result(
                blocks[0],
                self._status(blocks),
                [parts[u][0] for u in sorted(parts.keys() & uses[id], key=order.__getitem__)],
            )
            for id, blocks in parts.items()
        }
        for result in results.values():
            for used in result.uses:
                results[used.id].used_by.append(result.block)
        return results

    def _passages(self) -> Iterator[Passage]:
        groups: list[list[Block]] = []
        depths: dict[str | None, int] = {}
        for block in self.paper.blocks:
            if block.kind == "heading":
                depths[block.id] = depths.get(block.section, 0) + 1
            if groups and owner(self.paper, block.id) == groups[-1][0].id:
                groups[-1].append(block)
            else:
                groups.append([block])
        for group in groups:
            shown = [(block, self._text(block)) for block in group]
            findings = [finding for block in group for finding in self.findings[block.id]]
            unread = any(map(self._unread, group))
            yield Passage(shown, findings, self._status(group), unread, depths.get(group[0].id, 0))

    def _text(self, block: Block) -> Markup:
        if block.kind == "heading":
            return self.edition.tex(block.title)
        quotes = [(f.id, f.quote) for f in self.findings[block.id] if f.state != "fixed"]
        return self.edition.block(block, quotes)

    def layers(self) -> list[tuple[None, list[Result]]]:
        """A short paper's results, each in a row below those that it rests on. Empty for any other paper."""
        uses = {id: [used.id for used in result.uses] for id, result in self.results.items()}
        if len(uses) > _SHORT or not any(uses.values()):
            return []
        row: dict[str, int] = {}
        try:
            for id in TopologicalSorter(uses).static_order():
                row[id] = max((row[used] + 1 for used in uses[id]), default=0)
        except CycleError:
            return []
        for id in reversed(row):  # as near to its users as it can be, so that fewer lines cross
            row[id] = min((row[user.id] - 1 for user in self.results[id].used_by), default=row[id])
        return [(None, [self.results[id] for id in uses if row[id] == n]) for n in sorted(set(row.values()))]

    def sections(self) -> list[tuple[Block | None, list[Result]]]:
        """The results, under the headings that they follow."""
        grouped: defaultdict[str | None, list[Result]] = defaultdict(list)
        for result in self.results.values():
            grouped[result.block.section].append(result)
        return [(self.paper.by_id.get(section or ""), results) for section, results in grouped.items()]


def _home(finding: Finding, paper: Paper) -> Block | None:
    """A finding's block. Text that several roots share shows its findings in each."""
    if finding.root == paper.root and finding.block in paper.by_id:
        return paper.by_id[finding.block]
    if finding.state == "fixed":  # its lines are those of an earlier version
        return None
    return next(
        (b for b in paper.blocks if b.file == finding.file and b.line <= finding.line <= b.end_line), None
    )


def _asset(name: str) -> str:
    return (files("bot.render") / "templates" / name).read_text(encoding="utf-8")


def _allowed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _group(finding: Finding) -> str:
    """The filter that shows or hides it."""
    if finding.state != "open":
        return finding.state
    return "base" if finding.in_base else "question" if wording.is_question(finding) else finding.severity


def html_report(outcome: Outcome, papers: Sequence[Paper]) -> str:
    findings = [finding for finding in outcome.findings if finding.state != "refuted"]
    sheets = [Sheet(paper, number, outcome, findings) for number, paper in enumerate(papers)]
    homes = {f.id: sheet for sheet in reversed(sheets) for found in sheet.findings.values() for f in found}
    tally = Counter(map(_group, findings))
    style, script = _asset("report.css"), _asset("report.js")
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    page = environment.from_string(_asset("report.html")).render(
        outcome=outcome,
        findings=findings,
        sheets=sheets,
        homes=homes,
        first=sheets[0].edition if sheets else Edition(Paper("", "", {}, (), {}, {}, ()), 0),
        filters={g: tally[g] for g in (*SEVERITIES, "question", "base", "dismissed", "fixed") if tally[g]},
        group=_group,
        is_named=is_named,
        statuses=STATUSES,
        wording=wording,
        style=Markup(style),
        script=Markup(script),
        # MathML aligns its tables with style attributes. They can load nothing under this policy.
        policy=f"default-src 'none'; base-uri 'none'; form-action 'none'; script-src {_allowed(script)}; "
        f"style-src {_allowed(style)}; style-src-attr 'unsafe-inline'",
    )
    return visible(page)
