"""Every metric, declared once. docs/metrics.md is the reference."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate

from prometheus_client import Metric
from prometheus_client.registry import Collector

from sampler.config import Config
from sampler.counts import Counts
from sampler.monitoring.window import TrailingWindow
from sampler.records import Fate
from sampler.slices import Labels, labels_of
from sampler.sources import SourceStatus
from sampler.store.jobs import QueueSize
from scorers import Cause, Outcome
from scorers.judges import Judge
from scorers.judges.completion import Usage
from scorers.rates import Tally

_Samples = Iterable[tuple[Mapping[str, str], float]]
_LATENCY_BOUNDS = (0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, float("inf"))


class Metrics(Collector):
    """Any thread may report to it. A scrape sees each report whole or not at all."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._criteria = config.active_criteria
        self._lock = threading.Lock()
        self._window = TrailingWindow(config.metrics.window_seconds)
        self._fates: Counter[Fate] = Counter()
        self._slice_names = tuple(config.slices)
        self._tallies: defaultdict[Labels, defaultdict[str, Tally]] = defaultdict(self._zeroes)
        self._causes: Counter[tuple[str, Cause]] = Counter()
        self._calls: Counter[str] = Counter(dict.fromkeys(["ok", *Cause], 0))
        self._latencies = [0] * len(_LATENCY_BOUNDS)
        self._seconds_calling = 0.0
        self._tokens: Counter[str] = Counter(input=0, output=0)
        self._judges: list[dict[str, str]] = []
        self.source = SourceStatus()
        self.queue = QueueSize(0, 0.0)
        self.store_is_up = True

    def _zeroes(self) -> defaultdict[str, Tally]:
        # increase() misses a series that is born at 1, so a slice's series all start together.
        return defaultdict(Tally, {criterion.name: Tally() for criterion in self._criteria})

    def observe(self, counts: Counts) -> None:
        """Call it once the counts are in the store."""
        with self._lock:
            self._window.add(counts)
            self._fates.update(counts.fates)
            for key, sums in counts.tallies.items():
                labels = labels_of(key.slice, self._slice_names)
                self._tallies[labels][key.criterion][key.outcome].merge(sums)
                if key.cause:
                    self._causes[key.criterion, key.cause] += sums.count

    def observe_call(self, seconds: float, usage: Usage | None, cause: Cause | None) -> None:
        with self._lock:
            self._calls[cause or "ok"] += 1
            self._latencies[sum(seconds > bound for bound in _LATENCY_BOUNDS)] += 1
            self._seconds_calling += seconds
            if usage:
                self._tokens["input"] += usage.prompt_tokens or 0
                self._tokens["output"] += usage.completion_tokens or 0

    def describe_judges(self, judges: Mapping[str, Judge]) -> None:
        self._judges = [
            {"criterion": name, "model": judge.endpoint.model, "version": judge.version}
            for name, judge in judges.items()
        ]

    def collect(self) -> list[Metric]:
        with self._lock:
            families = [*self._verdict_counters(), *self._judge_families()]
            recent = self._window.total()
        return [*families, *self._rate_gauges(recent), *self._health_families()]

    def _verdict_counters(self) -> Iterator[Metric]:
        yield self._counter(
            "records",
            "Records read. Each ends in exactly one fate.",
            (({"fate": fate}, self._fates[fate]) for fate in Fate),
        )
        rows = [
            ({"criterion": criterion, "outcome": outcome, **dict(slice_)}, tally[outcome])
            for slice_, tallies in self._tallies.items()
            for criterion, tally in tallies.items()
            for outcome in Outcome
        ]
        yield self._counter(
            "verdicts", "Verdicts, counted plainly.", ((k, s.count) for k, s in rows)
        )
        yield self._counter(
            "verdict_weight",
            "Sum of verdicts' weights: 1 / the probability of being sampled.",
            ((labels, sums.weight) for labels, sums in rows),
        )
        yield self._counter(
            "verdict_weight_squared",
            "Sum of the squares of verdicts' weights.",
            ((labels, sums.weight_squared) for labels, sums in rows),
        )
        yield self._counter(
            "not_evaluated",
            "Why verdicts were not_evaluated.",
            (
                (
                    {"criterion": criterion.name, "reason": cause},
                    self._causes[criterion.name, cause],
                )
                for criterion in self._criteria
                for cause in (Cause if criterion.is_judged else [Cause.SCORER_ERROR])
            ),
        )

    def _rate_gauges(self, recent: Counts) -> Iterator[Metric]:
        tallies = [({"criterion": name}, tally) for name, tally in recent.by_criterion().items()]
        rates = [(labels, rate) for labels, tally in tallies if (rate := tally.pass_rate())]
        yield self._gauge(
            "pass_rate",
            "Weighted pass / (pass + fail) in this replica's trailing window.",
            ((labels, rate.value) for labels, rate in rates),
        )
        for bound in ("lower", "upper"):
            yield self._gauge(
                f"pass_rate_{bound}",
                f"The {bound} end of the pass rate's 95% interval.",
                ((labels, getattr(rate, bound)) for labels, rate in rates),
            )
        yield self._gauge(
            "coverage",
            "Weighted (pass + fail) / (pass + fail + not_evaluated) in the same window.",
            ((labels, share) for labels, t in tallies if (share := t.coverage()) is not None),
        )
        yield self._gauge(
            "objective",
            "The pass rate that the config asks of a criterion.",
            (({"criterion": c.name}, c.objective) for c in self._criteria if c.objective),
        )

    def _judge_families(self) -> Iterator[Metric]:
        if not self._judges:
            return
        judge = self._config.judge
        yield self._gauge(
            "judge_info", "Each judge's model and version.", ((j, 1) for j in self._judges)
        )
        yield self._gauge(
            "judge_budget_calls_per_minute",
            "The most judge calls in any minute.",
            [({}, judge.budget.calls_per_minute)],
        )
        yield self._counter(
            "judge_calls",
            "HTTP calls to the judge, retries included.",
            (({"result": result}, count) for result, count in self._calls.items()),
        )
        yield self._counter(
            "judge_tokens",
            "Tokens, as the judge's server reports them.",
            (({"kind": kind}, count) for kind, count in self._tokens.items()),
        )
        if judge.price:
            spend = self._tokens["input"] * judge.price.input_per_million_tokens
            spend += self._tokens["output"] * judge.price.output_per_million_tokens
            yield self._counter("judge_spend", "Tokens at judge.price.", [({}, spend / 1e6)])
        latency = Metric("judgewatch_judge_latency_seconds", "Time per judge call.", "histogram")
        self._add(
            latency,
            "_bucket",
            (
                ({"le": str(float(bound)).replace("inf", "+Inf")}, count)
                for bound, count in zip(_LATENCY_BOUNDS, accumulate(self._latencies), strict=True)
            ),
        )
        self._add(latency, "_count", [({}, sum(self._latencies))])
        yield self._add(latency, "_sum", [({}, self._seconds_calling)])

    def _health_families(self) -> Iterator[Metric]:
        yield self._gauge(
            "lag_records",
            "Offsets between the end of a partition and what has been read.",
            (
                ({"topic": t, "partition": str(p)}, lag)
                for (t, p), lag in self.source.lag.copy().items()
            ),
        )
        yield self._counter(
            "offsets_lost",
            "Offsets that Kafka deleted before they were read.",
            [({}, self.source.offsets_lost)],
        )
        yield self._gauge(
            "dependency_up",
            "1 while the source or the store can be used.",
            [
                ({"dependency": "source"}, not self.source.problem),
                ({"dependency": "store"}, self.store_is_up),
            ],
        )
        yield self._gauge(
            "queue_depth", "Sampled conversations with no verdicts yet.", [({}, self.queue.depth)]
        )
        yield self._gauge(
            "queue_age_seconds",
            "The wait of the oldest of them.",
            [({}, self.queue.oldest_seconds)],
        )

    def _counter(self, name: str, help_: str, samples: _Samples) -> Metric:
        return self._add(Metric(f"judgewatch_{name}", help_, "counter"), "_total", samples)

    def _gauge(self, name: str, help_: str, samples: _Samples) -> Metric:
        return self._add(Metric(f"judgewatch_{name}", help_, "gauge"), "", samples)

    def _add(self, family: Metric, suffix: str, samples: _Samples) -> Metric:
        for labels, value in samples:
            family.add_sample(
                family.name + suffix, {"deployment": self._config.name, **labels}, value
            )
        return family
