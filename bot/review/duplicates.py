"""Several findings about one fault become one."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from rapidfuzz import fuzz

from bot.finding import SEVERITIES, Finding
from bot.review.anchor import locate
from bot.review.corpus import Corpus


def same_fault(one: Finding, other: Finding, corpus: Corpus, *, one_reply: bool = False) -> bool:
    """Only what is plain from place and wording. The second opinion finds the subtler duplicates."""
    if (one.root, one.block) != (other.root, other.block):
        return False
    text = corpus.by_id[one.root, one.block].block.text
    first, second = locate(one.quote, text), locate(other.quote, text)
    alike = _likeness(one, other)
    if not first or not second:
        return alike >= 90 and fuzz.token_sort_ratio(one.analysis, other.analysis) >= 60
    overlap = min(first[1], second[1]) - max(first[0], second[0])
    if 2 * overlap < min(first[1] - first[0], second[1] - second[0]):
        return False
    # A reader who lists two findings in one reply means two.
    return alike >= 95 if one_reply else same_title(one, other) or one.type == other.type


def same_title(one: Finding, other: Finding) -> bool:
    return _likeness(one, other) >= 70


def _likeness(one: Finding, other: Finding) -> float:
    return fuzz.token_sort_ratio(one.title.lower(), other.title.lower())


def grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    """For each id, all that a chain of pairs joins it to."""
    groups: dict[str, set[str]] = {}
    for pair in pairs:
        group = {member for name in pair for member in groups.get(name, (name,))}
        groups |= dict.fromkeys(group, group)
    return groups


def merged(
    findings: Iterable[Finding], known: Collection[str], same: Callable[[Finding, Finding], bool]
) -> list[Finding]:
    """One finding for each group. One that authors have seen keeps its id, at the group's gravest."""

    def precedence(f: Finding) -> tuple[bool, bool, int, int, float, str]:
        gravity = SEVERITIES.index(f.severity)
        return f.type == "exposition", f.id not in known, -f.attempts, gravity, -f.confidence, f.id

    by_block: defaultdict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in sorted(findings, key=precedence):
        kept = by_block[finding.root, finding.block]
        index = next((index for index, other in enumerate(kept) if same(other, finding)), None)
        if index is None:
            kept.append(finding)
        elif finding.type != "exposition":
            kept[index] = gravest(kept[index], finding)
    return [finding for kept in by_block.values() for finding in kept]


def gravest(kept: Finding, duplicate: Finding) -> Finding:
    return replace(
        kept,
        severity=min(kept.severity, duplicate.severity, key=SEVERITIES.index),
        opinion="confirmed" if duplicate.opinion == "confirmed" else kept.opinion,
        in_base=kept.in_base and duplicate.in_base,
    )
