"""From the trials to the measures, and to one row for each finding."""

from collections.abc import Iterator, Sequence

from bot.evaluation.intervals import Measure, mean, share
from bot.evaluation.trial import Tried
from bot.render.json import finding_object

STAGES = {"before_second_opinion": False, "after_second_opinion": True}
SHARES = ("found", "found_in_block", "blocked", "correct_with_finding", "correct_blocked")


def measures(trials: Sequence[Tried], second_opinion: bool) -> dict[str, Measure]:
    """Over finished cases alone. A measure to which no case applies is left out."""
    finished = [each for each in trials if not each.missing]
    faulty, fixed = (
        [(each.texts[index], each.texts[index].shown(second_opinion)) for each in finished if each.case.lines]
        for index in (0, 1)
    )
    correct = [each.texts[0].shown(second_opinion) for each in finished if not each.case.lines]
    bills = [each.total if second_opinion else each.reading for each in finished]
    values: dict[str, Sequence[float]] = {
        "found": [any(map(text.at_lines, shown)) for text, shown in faulty],
        "found_in_block": [any(map(text.in_block, shown)) for text, shown in faulty],
        "blocked": [any(f.blocking and text.at_lines(f) for f in shown) for text, shown in faulty],
        "persisting": [sum(map(text.at_lines, shown)) for text, shown in fixed],
        "other_findings": [sum(not text.at_lines(f) for f in shown) for text, shown in faulty],
        "correct_with_finding": [bool(shown) for shown in correct],
        "correct_blocked": [any(f.blocking for f in shown) for shown in correct],
        "dollars": [bill.dollars for bill in bills] if all(bill.priced for bill in bills) else [],
        "tokens": [bill.input_tokens + bill.output_tokens for bill in bills],
    }
    return {name: (share if name in SHARES else mean)(each) for name, each in values.items() if each}


def finding_rows(tried: Tried) -> Iterator[dict[str, object]]:
    """Each finding beside the known error, so that a person can check what was counted as a match."""
    for name, text in zip(("before.tex", "after.tex"), tried.texts, strict=False):
        counted = {stage: {f.id for f in text.shown(second)} for stage, second in STAGES.items()}
        for finding in {f.id: f for f in (*text.raised, *text.final)}.values():
            yield {
                "case": tried.case.id,
                "known_error": tried.case.description,
                "known_lines": text.lines,
                "at_lines": finding.state != "fixed" and text.at_lines(finding),
                "counted": [stage for stage, ids in counted.items() if finding.id in ids],
                **finding_object(finding),
                "file": name,
            }
