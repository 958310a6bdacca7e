"""The metrics of records, verdicts and the service itself. docs/metrics.md shows their help."""

import threading
import time
from collections import Counter
from collections.abc import Iterator, Mapping

from prometheus_client import Metric
from prometheus_client.registry import Collector

from sampler.alerts import rules_version
from sampler.config import Config
from sampler.counts import Counts
from sampler.monitoring.families import Families
from sampler.monitoring.health import Heartbeats
from sampler.monitoring.judge_metrics import JudgeMetrics
from sampler.monitoring.slice_series import SliceSeries
from sampler.monitoring.trust_metrics import trust_families
from sampler.monitoring.window import TrailingWindow
from sampler.records import Fate
from sampler.sources import SourceStatus
from sampler.store.jobs import QueueSize
from sampler.store.retention import Pruner
from scorers import Cause

_CAUSES_OF_CHECKS = (Cause.SCORER_ERROR, Cause.MISSING_FIELD, Cause.TIMEOUT, Cause.TOO_LARGE)


class Metrics(Collector):
    """Any thread may report to it. A scrape sees each report whole or not at all."""

    def __init__(self, config: Config) -> None:
        self._criteria = config.active_criteria
        self._lock = threading.Lock()
        self._window = TrailingWindow(config.metrics.window_seconds)
        self._records: Counter[Fate] = Counter()
        self._calls: Counter[Fate] = Counter()
        self._causes: Counter[tuple[str, Cause]] = Counter()
        self._new = Families(config.name)
        self._started_at = time.time()
        self._rules_version = rules_version(config)
        self.slices = SliceSeries(self._new, config)
        self.judges = JudgeMetrics(self._new, config.judge)
        self.source = SourceStatus()
        self.queue = QueueSize(0, 0.0)
        self.store_id: str | None = None
        self.store_is_up = {"consumer": False}  # as each loop last found it
        self.pruner: Pruner | None = None
        self.heartbeats = Heartbeats()
        self.observed_at = time.monotonic()

    @property
    def can_use_store(self) -> bool:
        return all(self.store_is_up.copy().values())

    def observe(self, counts: Counts) -> None:
        """Call it once the counts are in the store."""
        with self._lock:
            self.observed_at = time.monotonic()
            self._window.add(counts)
            self._records.update(counts.records)
            self._calls.update(counts.fates)
            self.slices.observe(counts)
            for key, sums in counts.tallies.items():
                if key.cause:
                    self._causes[key.criterion, key.cause] += sums.count

    def recall(self, last_failures: Mapping[tuple[str, str], float]) -> None:
        with self._lock:
            self.slices.recall(last_failures)

    def collect(self) -> list[Metric]:
        with self._lock:
            families = [*self._counters(), *self.slices.collect(), *self.judges.collect()]
            recent = self._window.total()
        families += self._rate_gauges(recent)
        return [*families, *self._health_families(), *self._store_families()]

    def _counters(self) -> Iterator[Metric]:
        yield self._new.counter(
            "records",
            "Records read. Each ends in exactly one fate.",
            (({"fate": fate}, self._records[fate]) for fate in Fate),
        )
        yield self._new.counter(
            "calls",
            "Model calls read. A record may hold several, and one that shows none counts as one.",
            (({"fate": fate}, self._calls[fate]) for fate in Fate),
        )
        yield self._new.counter(
            "not_evaluated",
            "Why verdicts were not_evaluated.",
            (
                (
                    {"criterion": criterion.name, "reason": cause},
                    self._causes[criterion.name, cause],
                )
                for criterion in self._criteria
                for cause in (Cause if criterion.is_judged else _CAUSES_OF_CHECKS)
            ),
        )

    def _rate_gauges(self, recent: Counts) -> Iterator[Metric]:
        tallies = [({"criterion": name}, tally) for name, tally in recent.by_criterion().items()]
        rates = [(labels, rate) for labels, tally in tallies if (rate := tally.pass_rate())]
        yield self._new.gauge(
            "pass_rate",
            "Weighted pass / (pass + fail) in this replica's trailing window.",
            ((labels, rate.value) for labels, rate in rates),
        )
        for bound in ("lower", "upper"):
            yield self._new.gauge(
                f"pass_rate_{bound}",
                f"The {bound} end of the pass rate's 95% interval.",
                ((labels, getattr(rate, bound)) for labels, rate in rates),
            )
        raw = {labels["criterion"]: rate for labels, rate in rates}
        yield from trust_families(self._new, self.judges.trust, raw)
        yield self._new.gauge(
            "coverage",
            "Weighted (pass + fail) / (pass + fail + not_evaluated) in the trailing window.",
            ((labels, share) for labels, t in tallies if (share := t.coverage()) is not None),
        )
        yield self._new.gauge(
            "objective",
            "The pass rate that the config asks of a criterion.",
            (({"criterion": c.name}, c.objective) for c in self._criteria if c.objective),
        )

    def _health_families(self) -> Iterator[Metric]:
        yield self._new.gauge(
            "start_time_seconds", "When the counters were zero.", [({}, round(self._started_at, 3))]
        )
        yield self._new.gauge(
            "rules_info",
            "The version of the rules that `generate` would write for this config.",
            [({"version": self._rules_version}, 1)],
        )
        yield self._new.gauge(
            "healthy", "1 while /healthz answers 200.", [({}, not self.heartbeats.problems())]
        )
        yield self._new.gauge(
            "lag_records",
            "Offsets between the end of a partition and what has been read.",
            (
                ({"topic": t, "partition": str(p)}, lag)
                for (t, p), lag in self.source.lag.copy().items()
            ),
        )
        yield self._new.counter(
            "offsets_lost",
            "Offsets that Kafka deleted before they were read.",
            [({}, self.source.offsets_lost)],
        )
        yield self._new.gauge(
            "dependency_up",
            "1 while the source or the store can be used.",
            [
                ({"dependency": "source"}, not self.source.problem),
                ({"dependency": "store"}, self.can_use_store),
            ],
        )

    def _store_families(self) -> Iterator[Metric]:
        """Every replica reads the same gauges from the store, so they must not be summed."""
        pruner = self.pruner
        yield self._new.gauge(
            "store_info",
            "The random id of the store.",
            [({"store": self.store_id}, 1)] if self.store_id else [],
        )
        yield self._new.gauge(
            "store_bytes",
            "The room that the store's tables take.",
            [({}, pruner.bytes_taken)] if pruner and pruner.bytes_taken else [],
        )
        yield self._new.counter(
            "dropped_early",
            "Conversations and tallies deleted before their age, to keep the store within size.",
            [({"kind": kind}, n) for kind, n in pruner.dropped_early.items()] if pruner else [],
        )
        yield self._new.gauge(
            "queue_depth", "Sampled conversations with no verdicts yet.", [({}, self.queue.depth)]
        )
        yield self._new.gauge(
            "queue_age_seconds",
            "The wait of the oldest conversation with no verdicts yet.",
            [({}, self.queue.oldest_seconds)],
        )
