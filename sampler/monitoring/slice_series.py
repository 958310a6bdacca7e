"""The metrics that carry slice labels."""

import time
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from operator import attrgetter

from prometheus_client import Metric

from sampler.config import Config
from sampler.counts import Counts
from sampler.monitoring.families import Families
from sampler.slices import MAX_SLICES, REPLACEABLE_AFTER_SECONDS, Labels, labels_of
from scorers import Outcome
from scorers.rates import Sums

_Key = tuple[str, Outcome]  # with the criterion

_RETIRED_AFTER_SECONDS = 6 * 3600
_SUMS = [
    ("count", "verdicts", "overdue", "Verdicts, counted plainly"),
    ("weight", "verdict_weight", "overdue_weight", "Sum of weights: 1 / the chance of sampling"),
    ("weight_squared", "verdict_weight_squared", "overdue_weight_squared", "Sum of their squares"),
]


@dataclass
class _Series:
    """One slice's."""

    labels: Labels
    counted_at: float = 0.0
    sums: dict[_Key, Sums] = field(default_factory=dict)
    label_texts: dict[_Key, str] = field(default_factory=dict)  # in the same order
    delays: defaultdict[_Key, float] = field(default_factory=lambda: defaultdict(float))
    last_failures: dict[str, float] = field(default_factory=dict)


class SliceSeries:
    """Its caller keeps threads apart."""

    def __init__(
        self, families: Families, config: Config, clock: Callable[[], float] = time.time
    ) -> None:
        self.overdue: Mapping[tuple[str, str], Sums] = {}  # by slice and criterion
        self._new = families
        self._names = tuple(config.slices)
        self._criteria = [criterion.name for criterion in config.active_criteria]
        self._never_to_fail = {c.name for c in config.active_criteria if c.objective == 1}
        self._clock = clock
        self._series: OrderedDict[Labels, _Series] = OrderedDict()  # longest idle first

    def observe(self, counts: Counts) -> None:
        now = self._clock()
        touched = {slice_: self._touch(slice_) for slice_ in {key.slice for key in counts.tallies}}
        for key, sums in counts.tallies.items():
            series = touched[key.slice]
            if (key.criterion, key.outcome) not in series.sums:  # a job from an earlier config
                self._start(series, key.criterion)
            series.sums[key.criterion, key.outcome].merge(sums)
            if key.outcome is Outcome.FAIL or key.cause:
                if (delay := now - (key.minute + 1) * 60) > 0:
                    series.delays[key.criterion, key.outcome] += delay * sums.count
                if not key.cause and key.criterion in self._never_to_fail:
                    series.last_failures[key.criterion] = now

    def recall(self, last_failures: Mapping[tuple[str, str], float]) -> None:
        for (slice_, criterion), at in last_failures.items():
            if criterion in self._never_to_fail:
                self._touch(slice_).last_failures[criterion] = at

    def _touch(self, slice_: str) -> _Series:
        labels = labels_of(slice_, self._names)
        if labels not in self._series:
            self._retire()
            self._series[labels] = _Series(labels)
            # increase() misses a series that is born at 1, so a slice's series start together.
            for criterion in self._criteria:
                self._start(self._series[labels], criterion)
        self._series.move_to_end(labels)
        self._series[labels].counted_at = self._clock()
        return self._series[labels]

    def _start(self, series: _Series, criterion: str) -> None:
        for outcome in Outcome:
            labels = {"criterion": criterion, "outcome": outcome, **dict(series.labels)}
            series.sums[criterion, outcome] = Sums()
            series.label_texts[criterion, outcome] = self._new.label_text(labels)

    def _retire(self) -> None:
        while self._series:
            is_full = len(self._series) > MAX_SLICES
            idle = self._clock() - next(iter(self._series.values())).counted_at
            if idle < (REPLACEABLE_AFTER_SECONDS if is_full else _RETIRED_AFTER_SECONDS):
                return
            self._series.popitem(last=False)

    def collect(self) -> Iterator[Metric]:
        self._retire()
        texts = [text for series in self._series.values() for text in series.label_texts.values()]
        sums = [each for series in self._series.values() for each in series.sums.values()]
        overdue: defaultdict[Labels, Sums] = defaultdict(Sums)
        for (slice_, criterion), each in self.overdue.items():
            overdue[("criterion", criterion), *labels_of(slice_, self._names)].merge(each)
        overdue_texts = [self._new.label_text(dict(labels)) for labels in overdue]
        for attribute, counter, gauge, help_ in _SUMS:
            of = attrgetter(attribute)
            yield self._new.written(
                "counter", counter, f"{help_}.", zip(texts, map(of, sums), strict=True)
            )
            yield self._new.written(
                "gauge",
                gauge,
                f"{help_}, for those that are overdue.",
                zip(overdue_texts, map(of, overdue.values()), strict=True),
            )
        yield self._new.written(
            "counter",
            "verdict_delay_seconds",
            "Sum of the time from a reply to its count, if it failed or was not evaluated.",
            (
                (series.label_texts[key], seconds)
                for series in self._series.values()
                for key, seconds in series.delays.items()
            ),
        )
        yield self._new.gauge(
            "last_failure_timestamp_seconds",
            "When a criterion with an objective of 1 last failed.",
            (
                ({"criterion": criterion, **dict(slice_)}, at)
                for slice_, series in self._series.items()
                for criterion, at in series.last_failures.items()
            ),
        )
