"""Arithmetic on tallies that is quick enough for every point of a chart and every slice."""

import math
from collections.abc import Iterable, Sequence

from sampler.evidence import evidence
from scorers import Outcome
from scorers.rates import PassRate, Tally

PASS, FAIL, NOT_EVALUATED = Outcome.PASS, Outcome.FAIL, Outcome.NOT_EVALUATED
_Z = 1.959964  # of a 95% interval
_VERDICTS_A_POINT = 20
_FEWEST_POINTS = 15
_LARGE = 100


def summed(tallies: Iterable[Tally]) -> Tally:
    total = Tally()
    for tally in tallies:
        for outcome, sums in tally.items():
            total[outcome].merge(sums)
    return total


def count(tally: Tally) -> int:
    """Of passes and failures."""
    return tally[PASS].count + tally[FAIL].count


def weight(tally: Tally) -> float:
    return tally[PASS].weight + tally[FAIL].weight


def failure_rate(tally: Tally) -> float:
    return tally[FAIL].weight / weight(tally) if tally[FAIL].weight else 0.0


def effective_size(tally: Tally) -> float:
    """As in `Tally.pass_rate`: the smaller of Kish's and the one that the variance implies."""
    passes, failures, rate = tally[PASS], tally[FAIL], failure_rate(tally)
    squares = passes.weight_squared + failures.weight_squared
    if passes.weight and failures.weight:
        spread = passes.weight_squared * rate**2 + failures.weight_squared * (1 - rate) ** 2
        squares = max(squares, spread / (rate * (1 - rate)))
    return weight(tally) ** 2 / squares if squares else 0.0


def evidence_above(tally: Tally, allowed: float) -> float:
    """That the failure rate is above `allowed`."""
    return evidence(tally[FAIL], tally[PASS], allowed) if 0 < allowed < 1 else 0.0


def evidence_below(tally: Tally, rate: float) -> float:
    return evidence(tally[PASS], tally[FAIL], 1 - rate) if 0 < 1 - rate < 1 else 0.0


def coverage_as_pass_rate(tally: Tally) -> Tally:
    """Lets all that explains a drop in the pass rate explain a drop in coverage."""
    recast = Tally()
    recast[PASS].merge(tally[PASS])
    recast[PASS].merge(tally[FAIL])
    recast[FAIL].merge(tally[NOT_EVALUATED])
    return recast


def points(series: Sequence[Tally], most: int) -> list[slice]:
    """Stretches of the series with enough verdicts each to draw, or a thin sample would zigzag."""
    busy = sorted(filter(None, map(count, series)))
    usual = busy[len(busy) // 2] * len(busy) / len(series) if busy else _VERDICTS_A_POINT
    for_verdicts = min(math.ceil(_VERDICTS_A_POINT / usual), len(series) // _FEWEST_POINTS)
    length = max(for_verdicts, math.ceil(len(series) / most))
    return [slice(max(0, stop - length), stop) for stop in range(len(series), 0, -length)][::-1]


def pass_rate(tally: Tally) -> PassRate | None:
    """`Tally.pass_rate` is slowest on large counts, where the closed form gives the same digits."""
    rate = failure_rate(tally)
    is_large = min(rate, 1 - rate) * effective_size(tally) >= _LARGE
    return quick_pass_rate(tally) if is_large else tally.pass_rate()


def quick_pass_rate(tally: Tally) -> PassRate | None:
    """`Tally.pass_rate` takes a millisecond. This is within a hundredth of it, in closed form."""
    if not (size := effective_size(tally)):
        return None
    failures = failure_rate(tally) * size
    passes = size - failures
    return PassRate(
        passes / size, _lower_bound(passes, failures), 1 - _lower_bound(failures, passes)
    )


def _lower_bound(hits: float, misses: float) -> float:
    """Clopper-Pearson's is a quantile of F, whose cube root is nearly normal (Paulson, 1942)."""
    if hits < 0.5:
        return 0.0
    a, b = 1 / (9 * hits), 1 / (9 * (misses + 1))
    root = _Z * math.sqrt(a * (1 - b) ** 2 + b * (1 - a) ** 2 - _Z**2 * a * b)
    cube_root = max(0.0, ((1 - a) * (1 - b) - root) / ((1 - b) ** 2 - _Z**2 * b))
    scaled = hits * cube_root**3
    return scaled / (scaled + misses + 1)
