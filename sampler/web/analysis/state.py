"""A criterion's state, from the evidence that the alerts page on."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from enum import StrEnum
from itertools import accumulate, pairwise
from typing import NamedTuple

import orjson

from sampler.config.alerts import Drop
from sampler.evidence import PAGE_ABOVE, WINDOW_MINUTES
from sampler.evidence.baseline import allowed_by_baseline
from sampler.store.rollups import SPANS
from sampler.web.analysis import tallies
from sampler.web.analysis.slices import has_labels
from sampler.web.analysis.tallies import FAIL, NOT_EVALUATED, count, failure_rate, summed
from scorers import Outcome
from scorers.rates import Tally

_BASELINE_MINUTES = 24 * 60
_SMALLEST_BASELINE = 100  # verdicts
_TELLING_MULTIPLE = 2  # of the allowed failures, which an interval has to rule out
# Without a verdict in so long, older ones say nothing of the present.
_RECENT_MINUTES = 45
_LATEST_MINUTES = 15
_WIDEST_TELLING_INTERVAL = 0.1
# What has always failed often has not dropped, and is not healthy either.
_LOW_BELOW = 0.9


class State(StrEnum):
    """Worst first."""

    COLLAPSED = "collapsed"
    DROPPED = "dropped"
    UNVERIFIED = "unverified"
    AT_RISK = "at_risk"
    LOW = "low"
    RECOVERED = "recovered"
    TOO_FEW = "too_few"
    NO_DATA = "no_data"
    HEALTHY = "healthy"
    NOT_APPLICABLE = "not_applicable"

    @property
    def rank(self) -> int:
        return list(State).index(self)


class Assessment(NamedTuple):
    state: State
    minutes: int  # the window that shows it best
    tally: Tally  # of that window
    slice: str | None = None  # None for all traffic
    evidence: float = 0.0


class _Series(NamedTuple):
    """Each list has one tally for each of WINDOW_MINUTES."""

    slice: str | None
    rings: Sequence[Tally]  # the part of the window that the shorter ones lack
    windows: list[Tally]
    before: list[Tally]  # all from the baseline's start until the window's


def rings(end: int) -> list[range]:
    """The ranges of minutes that `assess` needs, newest first. The last is for baselines only."""
    edges = [end - minutes for minutes in (0, *WINDOW_MINUTES)]
    # The baseline's length matters little, and whole spans are far fewer rows to read.
    edges.append((edges[-1] - _BASELINE_MINUTES) // SPANS[-1] * SPANS[-1])
    return [range(start, stop) for stop, start in pairwise(edges)]


def assess(
    by_ring: Sequence[Mapping[str, Tally]],
    objective: float | None,
    within: Mapping[str, str],
    drop: Drop,
) -> Assessment:
    """The worst that holds for the slices with the labels `within`, together or one by one.

    Each ring has a tally by slice.
    """
    overall = subject = _series(None, [summed(ring.values()) for ring in by_ring])
    if within:
        by_ring = [{s: t for s, t in ring.items() if has_labels(s, within)} for ring in by_ring]
        subject = _series(orjson.dumps(within).decode(), [summed(r.values()) for r in by_ring])
    strictest = [min(1 - (objective or 0), _allowed_by(before, drop)) for before in overall.before]
    nothing = Tally()
    by_slice = {
        s: [ring.get(s, nothing) for ring in by_ring] for s in sorted(set[str]().union(*by_ring))
    }
    slices = [_series(s, own) for s, own in by_slice.items() if _is_over(own, strictest)]
    found = [
        each
        for series in [subject, *slices]
        for each in _troubles(series, overall, objective, drop)
    ]
    quiet = _without_trouble(subject, objective)._replace(slice=subject.slice)
    return min([*found, quiet], key=lambda each: (each.state.rank, -each.evidence))


def _is_over(rings: Sequence[Tally], limits: Sequence[float]) -> bool:
    """In any window, at worst. It spares most slices the full reckoning."""
    bad = attempted = 0.0
    for ring, limit in zip(rings, limits, strict=False):
        for outcome, sums in ring.items():
            bad += sums.weight * (outcome in (FAIL, NOT_EVALUATED))
            attempted += sums.weight * (outcome is not Outcome.NOT_APPLICABLE)
        if bad > limit * attempted:
            return True
    return False


def _series(slice_: str | None, rings: Sequence[Tally]) -> _Series:
    def add(first: Tally, second: Tally) -> Tally:
        return summed([first, second])

    before = list(accumulate(reversed(rings[1:]), add))[::-1]
    return _Series(slice_, rings, list(accumulate(rings[:-1], add)), before)


def _troubles(
    series: _Series, overall: _Series, objective: float | None, drop: Drop
) -> list[Assessment]:
    # A new slice is held to the criterion's baseline, and an old one to its own if that is worse.
    by_baseline = [
        max(_allowed_by(own, drop), _allowed_by(all_, drop)) or None
        for own, all_ in zip(series.before, overall.before, strict=True)
    ]
    limits: dict[State, Sequence[float | None]] = {State.DROPPED: by_baseline}
    if objective:
        limits[State.COLLAPSED] = [1 - objective] * len(WINDOW_MINUTES)
    found = [_breach(state, series, allowed, overall) for state, allowed in limits.items()]
    if series.windows[-1][NOT_EVALUATED].count:
        worst = _series(series.slice, list(map(Tally.at_worst, series.rings)))
        for allowed in limits.values():
            breach = _breach(State.UNVERIFIED, worst, allowed, overall)
            if breach and breach.state is State.UNVERIFIED:
                window = series.windows[WINDOW_MINUTES.index(breach.minutes)]
                found.append(breach._replace(tally=window))
    return [each for each in found if each]


def _allowed_by(baseline: Tally, drop: Drop) -> float:
    """0 if unknown."""
    if count(baseline) < _SMALLEST_BASELINE:
        return 0.0
    return float(allowed_by_baseline(baseline[FAIL], baseline[Outcome.PASS], drop))


def _breach(
    state: State, series: _Series, limits: Sequence[float | None], overall: _Series
) -> Assessment | None:
    firing = {
        index: strength
        for index, (window, allowed) in enumerate(zip(series.windows, limits, strict=True))
        if allowed is not None and (strength := _strength(window, allowed)) > PAGE_ABOVE
    }
    if not firing:
        return None
    if _has_recovered(series, min(firing), limits[min(firing)] or 0, overall):
        state = State.RECOVERED
    best = max(firing, key=firing.__getitem__)
    return Assessment(state, WINDOW_MINUTES[best], series.windows[best], series.slice, firing[best])


def _strength(window: Tally, allowed: float) -> float:
    if allowed:
        return tallies.evidence_above(window, allowed)
    # Where none is allowed, one failure is proof. The densest window shows it best.
    return PAGE_ABOVE + 1 + failure_rate(window) if window[FAIL].count else 0.0


def _has_recovered(series: _Series, first_firing: int, allowed: float, overall: _Series) -> bool:
    """A long window goes on firing after a fix, so the shorter ones have the last word."""
    broken = failure_rate(series.rings[first_firing])
    for index in range(first_firing):
        minutes, window = WINDOW_MINUTES[index], series.windows[index]
        if not count(window):  # as after a rollback
            if (
                minutes >= _LATEST_MINUTES
                and count(overall.windows[index])
                and _was_due(series, index)
            ):
                return True
        elif not allowed:
            if minutes >= _RECENT_MINUTES:
                return True
        elif index == first_firing - 1 or minutes >= _LATEST_MINUTES:
            rate = tallies.quick_pass_rate(window)
            if rate and 1 - rate.value <= allowed and 1 - rate.lower < broken:
                return True
    return False


def _was_due(series: _Series, index: int) -> bool:
    """Whether a window without verdicts is a surprise, and not the luck of a thin sample."""
    if series.windows[index][NOT_EVALUATED].count:
        return False
    expected = count(series.windows[-1]) * WINDOW_MINUTES[index] / WINDOW_MINUTES[-1]
    return expected >= 3 or WINDOW_MINUTES[index] >= _RECENT_MINUTES


def _without_trouble(series: _Series, objective: float | None) -> Assessment:
    minutes, whole, target = WINDOW_MINUTES[-1], series.windows[-1], objective or 0
    recent_minutes, recent = _window(series, _RECENT_MINUTES)
    rate = tallies.quick_pass_rate(whole)
    if rate is None or not count(recent):
        if recent[NOT_EVALUATED].count:
            return Assessment(State.UNVERIFIED, recent_minutes, recent)
        if rate is None and whole[Outcome.NOT_APPLICABLE].count:
            return Assessment(State.NOT_APPLICABLE, minutes, whole)
        return Assessment(State.NO_DATA, recent_minutes, recent)
    recent_rate = tallies.quick_pass_rate(recent) or rate
    _, latest = _window(series, _LATEST_MINUTES)
    # The longer windows may still hold an incident that is over.
    is_low = not count(latest) or 1 - failure_rate(latest) < target
    if is_low and recent_rate.upper < target:
        return Assessment(State.AT_RISK, recent_minutes, recent)
    if not objective and recent_rate.upper < _LOW_BELOW and failure_rate(latest) > 1 - _LOW_BELOW:
        return Assessment(State.LOW, recent_minutes, recent)
    if objective and objective < 1:
        is_telling = 1 - rate.lower <= _TELLING_MULTIPLE * (1 - objective)
    else:
        is_telling = rate.upper - rate.lower <= _WIDEST_TELLING_INTERVAL
    if not is_telling:
        return Assessment(State.TOO_FEW, minutes, whole)
    if rate.value < target and recent_rate.value < target and is_low:
        return Assessment(State.AT_RISK, recent_minutes, recent)
    # What little was evaluated may look well while most was not.
    if recent[NOT_EVALUATED].weight > tallies.weight(recent):
        return Assessment(State.UNVERIFIED, recent_minutes, recent)
    return Assessment(State.HEALTHY, minutes, whole)


def _window(series: _Series, at_least_minutes: int) -> tuple[int, Tally]:
    index = min(bisect_left(WINDOW_MINUTES, at_least_minutes), len(WINDOW_MINUTES) - 1)
    return WINDOW_MINUTES[index], series.windows[index]
