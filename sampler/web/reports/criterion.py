"""One criterion: its rate over time, when it dropped, and what explains that."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import orjson

from sampler.store import findings, trends
from sampler.store.findings import Place
from sampler.web import times
from sampler.web.analysis import tallies
from sampler.web.analysis.drop import Drop, find_drop, with_borrowed_past
from sampler.web.analysis.explanation import Suspect, explain
from sampler.web.analysis.slices import has_labels
from sampler.web.analysis.state import Assessment
from sampler.web.errors import RequestError
from sampler.web.query import Query, cursor
from sampler.web.reports import listing
from sampler.web.reports.judge import judge
from sampler.web.reports.overview import USUAL_MINUTES
from sampler.web.reports.reading import (
    Reading,
    Report,
    counts,
    figures,
    quick_rate,
    range_of,
    state_of,
)
from scorers import Outcome
from scorers.rates import Tally

# Around an alert: three of the window that shows it best, and a while after.
_WINDOWS_BEFORE, _LEAST_BEFORE, _MINUTES_AFTER = 3, 90, 45
_SHORTEST_CHART = 15
_MOST_SUSPECTS = 8


class _Located(NamedTuple):
    drop: Drop
    labels: Mapping[str, str]  # of the slices in which it was found


class _Traffic:
    """The criterion's sums over one range, with what is being explained counted as failures."""

    def __init__(self, reading: Reading, name: str, steps: range, of_coverage: bool) -> None:
        self._connection, self._name, self.steps = reading.connection, name, steps
        self.recast: Callable[[Tally], Tally] = (
            tallies.coverage_as_pass_rate if of_coverage else lambda tally: tally
        )
        self.whole = self._by_slice(steps.start, steps.stop)
        self._series: dict[tuple[str, ...] | None, list[Tally]] = {}

    def slices(self, labels: Mapping[str, str]) -> tuple[str, ...] | None:
        return tuple(s for s in self.whole if has_labels(s, labels)) if labels else None

    def series(self, labels: Mapping[str, str]) -> list[Tally]:
        slices = self.slices(labels)
        if slices not in self._series:
            sums = trends.over_time(self._connection, [self._name], self.steps, slices)
            self._series[slices] = sums[self._name]
        return self._series[slices]

    def drop_in(self, labels: Mapping[str, str]) -> _Located | None:
        own, overall = (list(map(self.recast, self.series(each))) for each in (labels, {}))
        drop = find_drop(with_borrowed_past(own, overall))
        return _Located(drop, labels) if drop else None

    def minutes_of(self, drop: Drop) -> range:
        steps = self.steps[drop.steps.start : drop.steps.stop]
        return range(steps.start, steps.stop)

    def suspects(self, drop: Drop | None) -> list[Suspect]:
        if not drop:
            return explain(self._recast_all(self.whole), {})
        during = self.minutes_of(drop)
        before = self._by_slice(self.steps.start, during.start)
        after = self._by_slice(during.stop, self.steps.stop)
        outside = {
            slice_: tallies.summed(each[slice_] for each in (before, after) if slice_ in each)
            for slice_ in before | after
        }
        return explain(*map(self._recast_all, (self._by_slice(during.start, during.stop), outside)))

    def _by_slice(self, start: int, stop: int) -> dict[str, Tally]:
        return trends.by_slice(self._connection, [self._name], range(start, stop))[self._name]

    def _recast_all(self, by_slice: Mapping[str, Tally]) -> dict[str, Tally]:
        return {slice_: self.recast(tally) for slice_, tally in by_slice.items()}


def criterion(reading: Reading, name: str, query: Query) -> Report:
    reading.require(name)
    asked = query.minutes(reading.newest, USUAL_MINUTES)
    end = min(reading.newest, asked.stop if query.at is None else int(query.at // 60) + 1)
    states = {at: reading.assess([name], at, query.slices)[name] for at in {end, reading.newest}}
    assessment, latest = states[end], states[reading.newest]
    if query.start is None and query.end is None and not query.last:
        asked = _around(end, assessment, reading)
    steps = times.in_steps(asked)
    minutes = range(steps.start, steps.stop)
    of_coverage = query.outcome is Outcome.NOT_EVALUATED
    traffic = _Traffic(reading, name, steps, of_coverage)
    values = _slice_values(reading, traffic, query)
    located = _locate_drop(traffic, query, assessment)
    suspects = traffic.suspects(located.drop if located else None)
    selection = findings.Selection(name, query.outcome, minutes, traffic.slices(query.slices))
    during = replace(selection, minutes=traffic.minutes_of(located.drop)) if located else selection
    # After a fix, the newest failures are the everyday ones, which prove nothing.
    starts_at_drop = during.minutes.stop < minutes.stop and not (query.text or query.before)
    listed = replace(selection, minutes=range(minutes.start, during.minutes.stop))
    total = tallies.summed(traffic.series(query.slices))
    return {
        **reading.describe(name),
        "range": range_of(steps),
        "warnings": reading.warnings(),
        "slice": dict(query.slices),
        "slice_values": values,
        "measure": "coverage" if of_coverage else "pass_rate",
        "state": state_of(assessment, end),
        "latest_state": state_of(latest, reading.newest),
        **figures(total),
        "judge": judge(reading, name, total, minutes, values.get("model", ())),
        "series": _series(traffic, query.slices),
        "drop": located and _drop(located, traffic),
        "explanation": list(map(_suspect, suspects[:_MOST_SUSPECTS])),
        "reasons": listing.reason_groups(reading, during),
        "newer": cursor(Place(minutes.stop * 60_000, "0" * 32)) if starts_at_drop else None,
        **listing.page(reading, listed if starts_at_drop else selection, query),
    }


def _around(end: int, assessment: Assessment, reading: Reading) -> range:
    window = assessment.minutes if assessment.evidence else 0
    start = end - max(_LEAST_BEFORE, _WINDOWS_BEFORE * window)
    start = max(start, min(reading.extent.start, end - _SHORTEST_CHART), 0)
    return range(start, min(end + _MINUTES_AFTER, reading.newest))


def _slice_values(reading: Reading, traffic: _Traffic, query: Query) -> dict[str, list[str]]:
    values: dict[str, set[str]] = {label: set() for label in reading.slice_labels}
    for slice_ in traffic.whole:
        for label, value in orjson.loads(slice_).items():
            values.setdefault(label, set()).add(value)
    for label, value in query.slices.items():
        if label not in values:
            raise RequestError(f"The slice labels are: {', '.join(values) or 'none'}.")
        values[label].add(value)
    return {label: sorted(its_values) for label, its_values in values.items()}


def _locate_drop(traffic: _Traffic, query: Query, assessment: Assessment) -> _Located | None:
    """A drop in a small slice is lost in the whole, so the likeliest slices are tried too."""
    if located := traffic.drop_in(query.slices) or traffic.drop_in({}):
        return located
    likely = [{s.label: s.value} for s in traffic.suspects(None)[:1] if s.stands_out]
    if assessment.slice:
        likely.append(orjson.loads(assessment.slice))
    return next(filter(None, map(traffic.drop_in, likely)), None)


def _series(traffic: _Traffic, labels: Mapping[str, str]) -> list[Report]:
    own, overall = traffic.series(labels), traffic.series({})
    return [
        {
            "from": times.iso(traffic.steps[point].start * 60),
            "to": times.iso(traffic.steps[point].stop * 60),
            "rate": quick_rate(traffic.recast(tally := tallies.summed(own[point]))),
            "overall": quick_rate(traffic.recast(tallies.summed(overall[point])))
            if labels
            else None,
            "counts": counts(tally),
        }
        for point in tallies.points(list(map(traffic.recast, own)), most=len(own))
    ]


def _drop(located: _Located, traffic: _Traffic) -> Report:
    drop, minutes = located.drop, traffic.minutes_of(located.drop)
    return {
        "from": times.iso(minutes.start * 60),
        "to": times.iso(minutes.stop * 60) if minutes.stop < traffic.steps.stop else None,
        "began_earlier": not any(map(tallies.count, traffic.series({})[: drop.steps.start])),
        "slice": dict(located.labels),
        "rate_during": quick_rate(drop.during),
        "rate_outside": quick_rate(drop.outside),
    }


def _suspect(suspect: Suspect) -> Report:
    return {
        "label": suspect.label,
        "value": suspect.value,
        "stands_out": suspect.stands_out,
        "excess_failures": suspect.excess,
        "excess_share": suspect.excess_share,
        "traffic_share": suspect.traffic_share,
        "rate_during": quick_rate(suspect.during),
        "rate_outside": quick_rate(suspect.outside),
    }
