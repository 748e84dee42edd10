"""Running the checks on the papers as they stand."""

import difflib
from collections import Counter
from collections.abc import Sequence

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


def run_checks(papers: Sequence[Paper], tree: Tree, disabled: Sequence[str] = ()) -> list[Finding]:
    """All that the checks need of `tree` is in the papers already, so nothing more is read from it."""
    off = known_checks(disabled)
    findings: list[Finding] = []
    reported: set[tuple[str, str, str, int]] = set()
    counts: Counter[tuple[str, str]] = Counter()
    for paper in papers:
        for check in (check for check in CHECKS if check not in off):
            for fault in CHECKS[check](paper):
                place = (check, fault.about, *paper.by_id[fault.block].position(fault.offset))
                if place not in reported:
                    reported.add(place)
                    counts[check, fault.about] += 1
                    findings.append(_finding(paper, check, fault, counts[check, fault.about]))
    return findings


def known_checks(typed: Sequence[str]) -> set[str]:
    checks = {name.strip().lower().replace("_", "-") for name in typed}
    for name in sorted(checks.difference(CHECK_IDS)):
        near = difflib.get_close_matches(name, CHECK_IDS, n=1)
        advice = f"did you mean {near[0]!r}?" if near else f"the checks are {', '.join(CHECK_IDS)}"
        raise InputError(f"lemmata.toml: disable_checks: unknown check {name!r}; {advice}")
    return checks


def _finding(paper: Paper, check: str, fault: Fault, occurrence: int) -> Finding:
    block = paper.by_id[fault.block]
    file, line = block.position(fault.offset)
    before = block.text[max(0, fault.offset - _QUOTE_REACH) : fault.offset].rpartition("\n")[2]
    after = block.text[fault.offset : fault.offset + _QUOTE_REACH].partition("\n")[0]
    return Finding(
        id=finding_id(check, fault.about, str(occurrence)),
        reviewer=SOURCE_CHECK,
        title=fault.title,
        severity=fault.severity if fault.certain else "minor",
        type=check,
        file=file,
        line=line,
        end_line=line,
        quote=(before + after).strip(),
        analysis=fault.analysis,
        suggested_fix=fault.fix,
        confidence=1.0 if fault.certain else 0.7,
        opinion="confirmed" if fault.certain else None,
        root=paper.root,
        block=block.id,
        subject=block.name,
        digest=block.digest,
    )
