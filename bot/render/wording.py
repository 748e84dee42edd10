"""The sentences that every kind of report shares. They hold no text from a paper or a model."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from bot.finding import SOURCE_CHECK, Finding

if TYPE_CHECKING:  # these load pydantic, which `lemmata check` does without
    from bot.llm.protocol import Usage
    from bot.records.schema import Outcome

CAVEAT = "Lemmata is a first reader: it can miss errors and raise false ones, and a pass is no proof."


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def current(findings: Iterable[Finding]) -> list[Finding]:
    """The open findings that belong to the text under review."""
    return [finding for finding in findings if finding.state == "open" and not finding.in_base]


def set_aside(findings: Sequence[Finding]) -> list[tuple[str, list[Finding]]]:
    """The findings that are only listed, under their headings. Refuted ones stay in the records."""
    groups = (
        ("Already in the base", [f for f in findings if f.state == "open" and f.in_base]),
        ("Dismissed", [f for f in findings if f.state == "dismissed"]),
        ("Fixed", [f for f in findings if f.state == "fixed"]),
    )
    return [(heading, listed) for heading, listed in groups if listed]


def is_question(finding: Finding) -> bool:
    return finding.opinion == "unsettled" and finding.reviewer != SOURCE_CHECK


def level(finding: Finding) -> str:
    if finding.blocking:
        return "error"
    return "question" if is_question(finding) else "warning"


def standing(finding: Finding) -> list[str]:
    """How far to trust a finding, and what it does to the verdict."""
    opinions = {
        "confirmed": "confirmed by a second opinion",
        "refuted": "refuted by a second opinion",
        "unsettled": "not settled by a second opinion",
        None: "",
    }
    facts = (
        finding.severity,
        "blocking" if finding.blocking else "",
        "source check" if finding.reviewer == SOURCE_CHECK else opinions[finding.opinion],
        "already in the base" if finding.in_base else "",
        f"needs a person: still open after {count(finding.attempts, 'edit')}" if finding.needs_person else "",
    )
    return [fact for fact in facts if fact]


def headline(outcome: Outcome) -> str:
    """One sentence, short enough for a commit status."""
    found = current(outcome.findings)
    blocking = sum(finding.blocking for finding in found)
    others = len(found) - blocking
    tally = " and ".join(
        count(number, noun)
        for number, noun in (
            (blocking, "blocking finding"),
            (others, "other finding" if blocking else "finding"),
        )
        if number
    )
    if outcome.verdict == "incomplete":
        extent = "part of the review is missing" if outcome.read + outcome.reused else "no proof was read"
        return f"Incomplete: {extent}{f'; {tally} so far' if tally else ''}."
    if outcome.verdict == "fail":
        missing = "; part of the review is missing" if outcome.not_reviewed else ""
        return f"{tally if blocking else 'The check failed: see the report'}{missing}."
    if not outcome.touches_paper and not found and not outcome.read:
        return "This change leaves the paper's text alone, so nothing had to be read."
    if found:
        return f"Nothing blocking found in what was read; {tally} to consider."
    if earlier := sum(finding.state == "open" for finding in outcome.findings):
        return f"Nothing new found in what was read; {count(earlier, 'finding')} already in the base."
    if dismissed := sum(finding.state == "dismissed" for finding in outcome.findings):
        return f"Nothing blocking found in what was read; {count(dismissed, 'finding')} dismissed."
    return "Nothing found in what was read."


def coverage_line(outcome: Outcome) -> str:
    missed = outcome.blocks - outcome.read - outcome.reused - outcome.unread_in_base
    parts = (
        (outcome.read, "read in this run"),
        (outcome.reused, "unchanged since an earlier reading"),
        (outcome.unread_in_base, "untouched by this change and never read"),
        (missed, "not read"),
    )
    told = ", ".join(
        f"{'all' if number == outcome.blocks else format(number, ',')} {words}"
        for number, words in parts
        if number > 0
    )
    if not told:
        return "No text was read."
    audits = "" if outcome.audited else " The whole-paper audits do not cover this version."
    told = told.replace("all not read", "none read")
    return f"Of {count(outcome.blocks, 'block')}: {told}.{audits}"


def money(dollars: float) -> str:
    # No dollar sign: two in one paragraph make a formula on GitHub.
    return "under 0.01 USD" if 0 < dollars < 0.005 else f"{dollars:,.2f} USD"


def cost_line(usage: Usage) -> str:
    if not usage.calls:
        return "No model calls, so no cost."
    price = f"about {money(usage.dollars)}".replace("about under", "under")
    if not usage.priced:
        price = f"{price}, plus calls whose pricing is unknown" if usage.dollars else "pricing unknown"
    cached = f" ({usage.cached_tokens:,} cached)" if usage.cached_tokens else ""
    tokens = f"{usage.input_tokens:,} tokens in{cached}, {usage.output_tokens:,} out"
    return f"{count(usage.calls, 'model call')}, {tokens}: {price}."
