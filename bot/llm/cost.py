"""Prices, and what a run would cost. Nothing here imports an SDK or opens a connection."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from bot.llm.prompt import Prompt, prompt_for, shared_prefix
from bot.llm.protocol import Effort, Request, Settings
from bot.llm.providers import LOCAL, bare_name, provider_of

# Thinking included. These are guesses, which a run corrects as its replies come in.
_OUTPUT: dict[Effort, int] = {"low": 1_500, "medium": 3_000, "high": 6_000, "xhigh": 12_000, "max": 20_000}
_LEAST, _MOST = 0.2, 2.0
_DEAR_MODEL = "anthropic:claude-fable-5-2"
# The price table loads on first use, and many threads get there at once.
_TABLE = threading.Lock()


@dataclass(frozen=True, slots=True)
class Tokens:
    input: int = 0  # those read from and written to the cache included
    output: int = 0
    cached: int = 0
    written: int = 0


@dataclass(frozen=True, slots=True)
class Estimate:
    calls: int
    input_tokens: int
    low: float | None  # dollars; None when a model's price is unknown
    high: float | None


def price(model: str, tokens: Tokens) -> float | None:
    if provider_of(model) is LOCAL:
        return 0.0
    with _TABLE:
        from genai_prices import Usage, calc_price

        usage = Usage(
            input_tokens=max(tokens.input, tokens.cached + tokens.written),
            output_tokens=tokens.output,
            cache_read_tokens=tokens.cached,
            cache_write_tokens=tokens.written,
        )
        try:
            return float(calc_price(usage, bare_name(model), provider_id=model.partition(":")[0]).total_price)
        except LookupError:
            return None


def charge(model: str, tokens: Tokens) -> float:
    """What counts against the cap: an unknown price must not mean an unlimited run."""
    dollars = price(model, tokens)
    return charge(_DEAR_MODEL, tokens) if dollars is None else dollars


def usual_output(settings: Settings) -> int:
    return min(_OUTPUT[settings.effort], settings.max_tokens)


def estimate(requests: Iterable[Request[Any]], tokens: Sequence[int] | None = None) -> Estimate:
    """`tokens`, if given, are the provider's counts for `requests`, in order."""
    planned = list(requests)
    counts = [prompt_for(request).tokens for request in planned] if tokens is None else tokens
    low = high = 0.0
    written: set[Prompt] = set()
    for request, count in zip(planned, counts, strict=True):
        settings, prefix = request.settings, shared_prefix(request)
        shared = min(prefix.tokens, count) if prefix else 0
        read = shared if prefix in written else 0
        if prefix:
            written.add(prefix)
        output = usual_output(settings)
        least = price(settings.model, Tokens(count, int(output * _LEAST), read, shared - read))
        most = price(settings.model, Tokens(count, min(int(output * _MOST), settings.max_tokens), 0, shared))
        if least is None or most is None:
            return Estimate(len(planned), sum(counts), None, None)
        low, high = low + least, high + most
    return Estimate(len(planned), sum(counts), low, high)


def recipient(model: str) -> str:
    """Who will receive the paper."""
    provider = provider_of(model)
    return f"{provider.name} at {provider.host}" if provider.host else provider.name
