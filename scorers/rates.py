"""Pass rates, coverage and intervals from weighted verdicts."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from scorers.verdict import Outcome

_TAIL = 0.025  # of a 95% interval


@dataclass(slots=True)
class Sums:
    """Verdicts counted plainly, and by weight: 1 / the probability of being sampled."""

    count: int = 0
    weight: float = 0.0
    weight_squared: float = 0.0

    def add(self, count: int = 1, weight: float = 1.0, *, repeats: int = 0) -> None:
        """`repeats` earlier verdicts share this one's cause, so together they weigh as one."""
        self.count += count
        self.weight += count * weight
        self.weight_squared += count * (2 * repeats + 1) * weight * weight

    def merge(self, other: "Sums") -> None:
        self.count += other.count
        self.weight += other.weight
        self.weight_squared += other.weight_squared


class PassRate(NamedTuple):
    value: float
    lower: float
    upper: float


class Tally(defaultdict[Outcome, Sums]):
    """One criterion's verdicts, by outcome."""

    def __init__(self) -> None:
        super().__init__(Sums)

    def coverage(self) -> float | None:
        evaluated = self[Outcome.PASS].weight + self[Outcome.FAIL].weight
        attempted = evaluated + self[Outcome.NOT_EVALUATED].weight
        return evaluated / attempted if attempted else None

    def at_worst(self) -> "Tally":
        """As if what was not evaluated had failed."""
        worst = Tally()
        for outcome, sums in self.items():
            worst[outcome].merge(sums)
        worst[Outcome.FAIL].merge(self[Outcome.NOT_EVALUATED])
        return worst

    def pass_rate(self) -> PassRate | None:
        """pass / (pass + fail) with its 95% Clopper-Pearson interval; None if neither occurred."""
        passes, failures = self[Outcome.PASS], self[Outcome.FAIL]
        total = passes.weight + failures.weight
        if not total:
            return None
        rate, failure_rate = passes.weight / total, failures.weight / total
        # The smaller of Kish's effective sample size and the one that the variance implies.
        size = total**2 / (passes.weight_squared + failures.weight_squared)
        if passes.weight and failures.weight:
            spread = passes.weight_squared * failure_rate**2 + failures.weight_squared * rate**2
            size = min(size, rate * failure_rate * total**2 / spread)
        return PassRate(rate, _lower_bound(rate, size), 1 - _lower_bound(failure_rate, size))


def _lower_bound(rate: float, size: float) -> float:
    """A beta quantile, by bisection: SciPy would add 30 MB to a sidecar for this one function."""
    if not rate:
        return 0.0
    low, high = 0.0, rate
    for _ in range(44):
        middle = (low + high) / 2
        if _beta_cdf(middle, rate * size, (1 - rate) * size + 1) < _TAIL:
            low = middle
        else:
            high = middle
    return low


def _beta_cdf(x: float, a: float, b: float) -> float:
    """The continued fraction of DLMF 8.17.22, which converges quickly left of the mean."""
    if x > (a + 1) / (a + b + 2):
        return 1 - _beta_cdf(1 - x, b, a)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    front = math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / a
    if not front:
        return 0.0
    fraction, numerator_ratio, denominator_ratio = 1.0, 1.0, 0.0
    for step in range(1, 10_000):
        m = step // 2
        term = -(a + m) * (a + b + m) if step % 2 else m * (b - m)
        term *= x / ((a + step - 1) * (a + step))
        numerator_ratio = 1 + term / numerator_ratio
        denominator_ratio = 1 / (1 + term * denominator_ratio)
        change = numerator_ratio * denominator_ratio
        fraction *= change
        if abs(change - 1) < 1e-12:
            break
    return front / fraction
