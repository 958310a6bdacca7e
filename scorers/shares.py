"""Shares of unweighted trials, and differences between them, with 95% intervals."""

import math
from typing import NamedTuple

from scorers.rates import Tally
from scorers.verdict import Outcome


class Estimate(NamedTuple):
    value: float
    lower: float
    upper: float


def share(hits: int, trials: int) -> Estimate | None:
    """With its Clopper-Pearson interval. None without a trial."""
    tally = Tally()
    tally[Outcome.PASS].add(hits)
    tally[Outcome.FAIL].add(trials - hits)
    rate = tally.pass_rate()
    return Estimate(*rate) if rate else None


def difference(
    one: Estimate | None, other: Estimate | None, correlation: float = 0.0
) -> Estimate | None:
    """Each bound comes from the two intervals' distances on that side (the MOVER method)."""
    if one is None or other is None:
        return None

    def combined(x: float, y: float) -> float:
        return math.sqrt(x * x + y * y - 2 * correlation * x * y)

    value = one.value - other.value
    below = combined(one.value - one.lower, other.upper - other.value)
    above = combined(one.upper - one.value, other.value - other.lower)
    return Estimate(value, max(-1.0, value - below), min(1.0, value + above))


def net_share(ups: int, downs: int, trials: int) -> Estimate | None:
    """(ups - downs) / trials, where a trial goes up, down or neither way."""
    # A trial that goes up cannot go down, so the two counts move against each other.
    correlation = -math.sqrt(ups * downs / ((trials - ups) * (trials - downs) or 1))
    return difference(share(ups, trials), share(downs, trials), correlation)
