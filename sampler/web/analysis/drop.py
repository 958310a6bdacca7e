"""When a pass rate fell, and when it came back."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from sampler.evidence import PAGE_ABOVE
from sampler.web.analysis import tallies
from sampler.web.analysis.tallies import FAIL, PASS, count, failure_rate, summed
from scorers.rates import Tally

_REFINEMENTS = 4
# Checks see so much that 3.0% to 3.2% is significant, and of no interest.
_SMALLEST_MULTIPLE = 1.5
_EVIDENCE_OF_AN_END = 3


class Drop(NamedTuple):
    steps: range  # indexes into the series
    during: Tally
    outside: Tally


def find_drop(series: Sequence[Tally]) -> Drop | None:
    """The stretch that is likeliest to fail more than the rest, if the evidence would page."""
    mean = failure_rate(summed(series))
    if not 0 < mean < 1:
        return None
    # Start from the stretch with the most excess failures, then fit two rates to it in turns.
    gain, loss = 1 - mean, mean
    for _ in range(_REFINEMENTS):
        steps = _best_stretch([t[FAIL].weight * gain - t[PASS].weight * loss for t in series])
        drop = _split(series, steps)
        if not count(drop.during) or not count(drop.outside):
            return None
        high, low = _never_certain(drop.during), _never_certain(drop.outside)
        if high <= low:
            return None
        gain, loss = math.log(high / low), math.log((1 - low) / (1 - high))
    # A few lucky verdicts at the end are no recovery.
    if tallies.evidence_below(summed(series[steps.stop :]), high) < _EVIDENCE_OF_AN_END:
        drop = _split(series, range(steps.start, len(series)))
    strength = tallies.evidence_above(drop.during, mean) + tallies.evidence_below(
        drop.outside, mean
    )
    high, low = failure_rate(drop.during), failure_rate(drop.outside)
    is_material = high >= _SMALLEST_MULTIPLE * low or 1 - low >= _SMALLEST_MULTIPLE * (1 - high)
    return drop if strength > PAGE_ABOVE and is_material else None


def with_borrowed_past(series: Sequence[Tally], overall: Sequence[Tally]) -> list[Tally]:
    """A slice that was broken from birth has no past to fall from, but the criterion has."""
    born = next((index for index, tally in enumerate(series) if count(tally)), 0)
    return [*overall[:born], *series[born:]]


def _split(series: Sequence[Tally], steps: range) -> Drop:
    outside = [*series[: steps.start], *series[steps.stop :]]
    return Drop(steps, summed(series[steps.start : steps.stop]), summed(outside))


def _never_certain(tally: Tally) -> float:
    size = tallies.effective_size(tally)
    return (failure_rate(tally) * size + 0.5) / (size + 1)


def _best_stretch(scores: Sequence[float]) -> range:
    best, best_sum, start, running = range(0), 0.0, 0, 0.0
    for index, score in enumerate(scores):
        if running <= 0:
            start, running = index, 0.0
        running += score
        if running > best_sum:
            best, best_sum = range(start, index + 1), running
    return best
