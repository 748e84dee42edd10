"""An evaluation's results, for programs and for people."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from pydantic import BaseModel

from bot.config import Config
from bot.evaluation.intervals import Measure
from bot.evaluation.scores import SHARES, STAGES, measures
from bot.evaluation.trial import Tried
from bot.llm.cost import estimate
from bot.llm.protocol import Request, Usage
from bot.render.plain import one_line
from bot.render.wording import cost_line, count, money

_TITLES = {
    "found": "Errors found at the right lines",
    "found_in_block": "Errors with a finding in their block",
    "blocked": "Errors that would have blocked",
    "persisting": "Findings on the fixed lines, per fix",
    "other_findings": "Other findings, per faulty text",
    "correct_with_finding": "Correct texts with any finding",
    "correct_blocked": "Correct texts blocked",
    "dollars": "USD per case",
    "tokens": "Tokens per case",
}
_DIGITS = {"dollars": 3, "tokens": 0}


def cost_preview(requests: Sequence[Request[BaseModel]]) -> str:
    cost = estimate(requests)
    price = "pricing unknown" if cost.low is None else f"{money(cost.low)} to {money(cost.high or 0)}"
    return (
        f"{count(cost.calls, 'call')} to begin with: {price}. Second opinions and the fixed texts add to it."
    )


def summary_object(trials: Sequence[Tried], config: Config, spent: Usage) -> dict[str, object]:
    return {
        "models": {"strong": config.model("strong"), "fast": config.model("fast")},
        "effort": config.effort,
        "fail_on": config.fail_on,
        "cases": len(trials),
        "unfinished": {each.case.id: each.missing for each in trials if each.missing},
        **{
            stage: {name: asdict(measure) for name, measure in measures(trials, second).items()}
            for stage, second in STAGES.items()
        },
        "missed": _missed(trials),
        "usage": asdict(spent),
    }


def summary_lines(trials: Sequence[Tried], config: Config, spent: Usage) -> Iterator[str]:
    unfinished = [each for each in trials if each.missing]
    finished = f"{len(trials) - len(unfinished)} of {count(len(trials), 'case')} finished"
    yield f"{finished}, with {config.model('strong')} and {config.model('fast')}."
    before, after = (measures(trials, second) for second in STAGES.values())
    if after:
        rows = [("", "Before the second opinion", "After it")]
        rows += [(_TITLES[n], _cell(n, before.get(n)), _cell(n, measure)) for n, measure in after.items()]
        left, middle = (max(len(row[column]) for row in rows) for column in (0, 1))
        yield from ("", *(f"{title:{left}}  {first:{middle}}  {second}" for title, first, second in rows), "")
        yield "In brackets, 95% confidence intervals. Matches go by place alone: see findings.jsonl."
    if missed := _missed(trials):
        yield one_line(f"Missed: {', '.join(missed)}.")
    if unfinished:
        yield "Unfinished, and left out of every figure; run it again to go on:"
        yield from (f"  {one_line(f'{each.case.id}: {each.missing}')}" for each in unfinished)
    yield f"This run: {cost_line(spent)}"


def _missed(trials: Sequence[Tried]) -> list[str]:
    faulty = [(each.case.id, each.texts[0]) for each in trials if each.case.lines and not each.missing]
    return [name for name, text in faulty if not any(map(text.at_lines, text.shown(second_opinion=True)))]


def _cell(name: str, measure: Measure | None) -> str:
    if measure is None:
        return "unknown"
    form = ".0%" if name in SHARES else f",.{_DIGITS.get(name, 2)}f"
    interval = " [{:{form}}, {:{form}}]".format(*measure.interval, form=form) if measure.interval else ""
    tally = f"{measure.total:.0f}/{measure.cases} = " if name not in _DIGITS else ""
    return f"{tally}{measure.value:{form}}{interval}"
