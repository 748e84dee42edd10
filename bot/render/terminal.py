"""Findings as a compiler shows them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from bot.finding import Finding
from bot.render import wording
from bot.render.console import paint, show, width, wrapped
from bot.render.plain import one_line, printable, visible
from bot.source.text import decode
from bot.source.tree import Tree

if TYPE_CHECKING:
    from bot.records.schema import Outcome

_MOST_LINES = 6


def _cells(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") - bool(unicodedata.combining(c)) for c in text)


def _quoted(quote: str, text: str) -> tuple[int, int]:
    if (start := text.find(quote)) >= 0:
        return start, start + len(quote)
    from bot.review.anchor import locate  # slow to load, and a source check's quote is exact

    # The reader drops comments, so a quote that spans lines lacks them.
    return locate(quote, re.sub(r"(?<!\\)%.*", lambda comment: " " * len(comment[0]), text)) or (0, 0)


def _excerpt(finding: Finding, source: Sequence[str], gutter: int) -> Iterator[str]:
    lines = source[max(finding.line - 1, 0) : max(finding.line, finding.end_line)]
    lines = [visible(line).replace("\t", "  ") for line in lines]
    start, end = _quoted(finding.quote, "\n".join(lines))
    room = width() - gutter - 5
    for index, line in enumerate(lines):
        first, last = max(start, len(line) - len(line.lstrip())), min(end, len(line.rstrip()))
        start, end = start - len(line) - 1, end - len(line) - 1
        if index == _MOST_LINES:
            yield paint("margin", f"{'...':>{gutter}} |")
            return
        # Authors often type a whole paragraph on one line: show the part around the quote.
        left = max(0, min(first - room // 4, len(line) - room)) if last > room else 0
        lead = "..." if left else ""
        shown = lead + line[left : left + room] + ("..." if len(line) > left + room else "")
        yield f"{paint('margin', f'{finding.line + index:>{gutter}} |')} {printable(shown)}".rstrip()
        if first < last:
            offset = _cells(printable(lead + line[left:first]))
            carets = paint(wording.level(finding), "^" * _cells(line[first : min(last, left + room)]))
            yield f"{paint('margin', ' ' * gutter + ' |')} {' ' * offset}{carets}"


def _diagnostic(finding: Finding, source: Sequence[str]) -> Iterator[str]:
    level, gutter = wording.level(finding), max(3, len(str(finding.end_line)))
    margin = " " * gutter
    yield paint(level, f"{level}[{finding.id}]") + paint("bold", f": {one_line(finding.title)}")
    subject = finding.subject and f" ({finding.subject})"
    place = printable(one_line(f"{finding.file}:{finding.line}{subject}"))
    yield f"{margin}{paint('margin', '-->')} {place}"
    yield from _excerpt(finding, source, gutter)
    for text in (finding.analysis, finding.suggested_fix and f"fix: {finding.suggested_fix}"):
        yield from wrapped(text, f"{margin} = ", f"{margin}   ")
    yield paint("faint", f"{margin} = {', '.join([finding.type, *wording.standing(finding)])}")
    yield ""


def print_findings(findings: Sequence[Finding], tree: Tree) -> None:
    """Open findings in full; those in the base, dismissed or fixed a line each."""

    @cache
    def source(file: str) -> list[str]:
        data = tree.read(file)
        return [] if data is None else decode(data).split("\n")

    for finding in wording.current(findings):
        show([*_diagnostic(finding, source(finding.file))])
    for heading, listed in wording.set_aside(findings):
        rows = (one_line(f"{f.id} {f.file}:{f.line} {f.title}") for f in listed)
        show([paint("bold", heading), *(f"  {printable(row)}" for row in rows), ""])


def print_outcome(outcome: Outcome, tree: Tree) -> None:
    print_findings(outcome.findings, tree)
    for heading, text in (("Summary", outcome.summary), ("Assessment", outcome.assessment)):
        if text:
            show([paint("bold", heading), *wrapped(text, "  ", "  "), ""])
    if outcome.not_reviewed:
        gaps = (line for gap in outcome.not_reviewed for line in wrapped(gap, "  - ", "    "))
        show([paint("incomplete", "Not reviewed"), *gaps, ""])
    facts = (*wrapped(wording.coverage_line(outcome)), *wrapped(wording.cost_line(outcome.usage)))
    show([*facts, paint(outcome.verdict, wording.headline(outcome))])
