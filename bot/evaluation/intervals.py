"""Estimates with 95% confidence intervals. The case is the unit: findings within one are not independent."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean

_Z = NormalDist().inv_cdf(0.975)
_RESAMPLES = 2_000


@dataclass(frozen=True)
class Measure:
    total: float
    cases: int
    value: float
    interval: tuple[float, float] | None


def share(hits: Sequence[float]) -> Measure:
    """Wilson's interval, which stays honest with few cases and at 0 or 100%."""
    size, rate = len(hits), fmean(hits)
    centre, scale = rate + _Z**2 / (2 * size), 1 + _Z**2 / size
    spread = _Z * math.sqrt(rate * (1 - rate) / size + _Z**2 / (4 * size**2))
    return Measure(
        sum(hits), size, rate, (max(0, (centre - spread) / scale), min(1, (centre + spread) / scale))
    )


def mean(values: Sequence[float]) -> Measure:
    """A seeded percentile bootstrap. Values that are all alike get no interval: it would have no width."""
    interval = None
    if len(set(values)) > 1:
        draw = random.Random(0).choices
        means = sorted(fmean(draw(values, k=len(values))) for _ in range(_RESAMPLES))
        interval = means[_RESAMPLES // 40], means[-1 - _RESAMPLES // 40]
    return Measure(sum(values), len(values), fmean(values), interval)
