"""Running the checks on the papers as they stand."""

import difflib
import re
from collections.abc import Sequence
from itertools import count, filterfalse
from typing import NamedTuple

from bot.checks.circular_proof import circular_proof
from bot.checks.duplicate_label import duplicate_label
from bot.checks.fault import Check, Fault
from bot.checks.leftover_todo import leftover_todo
from bot.checks.missing_citation import missing_citation
from bot.checks.missing_proof import missing_proof
from bot.checks.unbalanced_environment import unbalanced_environment
from bot.checks.undefined_reference import undefined_reference
from bot.checks.vanished import EXCLUDED_RESULT, VANISHED_PAPER
from bot.checks.wrong_reference_word import wrong_reference_word
from bot.errors import InputError
from bot.finding import SOURCE_CHECK, Finding, finding_id
from bot.latex.paper import Paper
from bot.source.tree import Tree

CHECKS: dict[str, Check] = {
    "undefined-reference": undefined_reference,
    "duplicate-label": duplicate_label,
    "missing-citation": missing_citation,
    "circular-proof": circular_proof,
    "unbalanced-environment": unbalanced_environment,
    "wrong-reference-word": wrong_reference_word,
    "missing-proof": missing_proof,
    "leftover-todo": leftover_todo,
}
CHECK_IDS = (*CHECKS, VANISHED_PAPER, EXCLUDED_RESULT)
_QUOTE_REACH = 200  # characters on either side, for authors who write a paragraph to a line
_COMMAND = re.compile(r"\\[a-zA-Z]+\*?(?:\[[^\]]*\])*(?:\{[^{}]*\})+")


class _Found(NamedTuple):
    paper: Paper
    fault: Fault

    @property
    def digest(self) -> str:
        return self.paper.by_id[self.fault.block].digest


def run_checks(
    papers: Sequence[Paper], tree: Tree, disabled: Sequence[str] = (), base_papers: Sequence[Paper] = ()
) -> list[Finding]:
    """All that the checks need of `tree` is in the papers already, so nothing more is read from it."""
    off = known_checks(disabled)
    findings = []
    for check in (check for check in CHECKS if check not in off):
        before = _faults(CHECKS[check], base_papers)
        for about, alike in _faults(CHECKS[check], papers).items():
            old = before.get(about, [])
            for found, index in zip(alike, _indices(alike, old), strict=True):
                in_base = index < len(old) and old[index].fault.certain >= found.fault.certain
                findings.append(_finding(found.paper, check, found.fault, index, in_base))
    return findings


def _faults(check: Check, papers: Sequence[Paper]) -> dict[str, list[_Found]]:
    """By what they are about. A fault counts once in a block, and once in text that roots share."""
    places: dict[tuple[str, str, int], _Found] = {}
    for paper in papers:
        in_blocks: dict[tuple[str, str], Fault] = {}
        for fault in check(paper):
            if fault.certain > in_blocks.setdefault((fault.about, fault.block), fault).certain:
                in_blocks[fault.about, fault.block] = fault
        for fault in in_blocks.values():
            place, found = (
                (fault.about, *paper.by_id[fault.block].position(fault.offset)),
                _Found(paper, fault),
            )
            if fault.certain > places.setdefault(place, found).fault.certain:
                places[place] = found
    faults: dict[str, list[_Found]] = {}
    for found in places.values():
        faults.setdefault(found.fault.about, []).append(found)
    return faults


def _indices(alike: Sequence[_Found], old: Sequence[_Found]) -> list[int]:
    """Like faults are numbered in order, but one in untouched text keeps the number it had in the base."""
    untouched: dict[str, list[int]] = {}
    for index, found in reversed(list(enumerate(old))):
        untouched.setdefault(found.digest, []).append(index)
    kept = [same.pop() if (same := untouched.get(found.digest)) else None for found in alike]
    spare = filterfalse(set(kept).__contains__, count())
    return [next(spare) if index is None else index for index in kept]


def known_checks(typed: Sequence[str]) -> set[str]:
    checks = {name.strip().lower().replace("_", "-") for name in typed}
    for name in sorted(checks.difference(CHECK_IDS)):
        near = difflib.get_close_matches(name, CHECK_IDS, n=1)
        advice = f"did you mean {near[0]!r}?" if near else f"the checks are {', '.join(CHECK_IDS)}"
        raise InputError(f"lemmata.toml: disable_checks: unknown check {name!r}; {advice}")
    return checks


def _finding(paper: Paper, check: str, fault: Fault, index: int, in_base: bool) -> Finding:
    block = paper.by_id[fault.block]
    file, line = block.position(fault.offset)
    before = block.text[max(0, fault.offset - _QUOTE_REACH) : fault.offset].rpartition("\n")[2]
    after = block.text[fault.offset : fault.offset + _QUOTE_REACH].partition("\n")[0]
    command = _COMMAND.match(after)
    return Finding(
        id=finding_id(check, fault.about, str(index)),
        reviewer=SOURCE_CHECK,
        title=fault.title,
        severity=fault.severity if fault.certain else "minor",
        type=check,
        file=file,
        line=line,
        end_line=line,
        quote=command[0] if command else (before + after).strip(),
        analysis=fault.analysis,
        suggested_fix=fault.fix,
        confidence=1.0 if fault.certain else 0.7,
        opinion="confirmed" if fault.certain else None,
        in_base=in_base,
        root=paper.root,
        block=block.id,
        subject=block.name,
        digest=block.digest,
    )
