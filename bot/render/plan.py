"""What a review is about to send, to whom, and at what cost."""

from bot.config import Config
from bot.llm.cost import Estimate, recipient
from bot.render.plain import one_line, printable
from bot.render.wording import count, money
from bot.review.job import Preview

_MOST_BLOCKS = 25


def plan_lines(preview: Preview, estimate: Estimate, config: Config) -> list[str]:
    stale = preview.stale
    lines = [f"{count(preview.blocks, 'block')}: {len(stale):,} to read, {preview.reused:,} reused."]
    explained = [cause for cause in stale if cause.reason != "not read before"]
    lines += [f"  {cause.name}: {cause.reason}" for cause in explained[:_MOST_BLOCKS]]
    if len(explained) > _MOST_BLOCKS:
        lines.append(f"  and {len(explained) - _MOST_BLOCKS:,} more")
    if not preview.requests and not preview.deep:
        return [*lines, "No call is needed."]
    cost = "pricing unknown"
    if estimate.low is not None and estimate.high is not None:
        cost = f"{money(estimate.low)} to {money(estimate.high)}"
    lines.append(f"{count(estimate.calls, 'call')}, about {estimate.input_tokens:,} input tokens: {cost}.")
    if preview.deep:
        lines.append(f"Not in that estimate: deep verification of {', '.join(preview.deep)}.")
    lines.append(
        f"Findings add second opinions. No call starts beyond {money(config.max_cost)} (--max-cost)."
    )
    lines += [
        f"The text, without its comments, goes to {recipient(model)} ({model.partition(':')[2]})."
        for model in models_of(preview, config)
    ]
    return [printable(line[:2] + one_line(line[2:]) if line[0] == " " else line) for line in lines]


def plan_object(preview: Preview, estimate: Estimate, config: Config) -> dict[str, object]:
    return {
        "calls": estimate.calls,
        "input_tokens": estimate.input_tokens,
        "dollars": {"low": estimate.low, "high": estimate.high},
        "blocks": preview.blocks,
        "reused": preview.reused,
        "stale": [cause.model_dump() for cause in preview.stale],
        "deep": preview.deep,
        "recipients": {model: recipient(model) for model in models_of(preview, config)},
    }


def models_of(preview: Preview, config: Config) -> list[str]:
    challenger = [config.challenger_model] if preview.deep and config.challenger_model else []
    return list(dict.fromkeys([config.model("strong"), config.model("fast"), *challenger]))
