"""The running monitor: source, pipeline and store in a loop, with the judges beside it."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing

from sampler.alerts.evidence import ZERO_TOLERANCE_MINUTES
from sampler.config import Config
from sampler.config.criteria import calls_of
from sampler.counts import Counts
from sampler.decoding import Decoder
from sampler.errors import CannotRunError
from sampler.judging.workers import JudgeWorkers
from sampler.logs import LimitedLog, log
from sampler.monitoring.metrics import Metrics
from sampler.monitoring.server import MonitoringServer
from sampler.pipeline import Pipeline, Processed
from sampler.records import Batch
from sampler.sampling import FlatRate, Sampler
from sampler.sampling.budgeted import BudgetedSampler
from sampler.sampling.ceiling import Ceiling
from sampler.sources import Source, SourceStatus
from sampler.store import charges, results, retention
from sampler.store.database import Database, StoreUnavailableError
from sampler.store.jobs import JobQueue
from sampler.store.last_failures import read_last_failures
from sampler.store.offsets import OffsetConflictError, Offsets
from sampler.store.overdue import read_overdue

_HOUSEKEEPING_SECONDS = 2


class Service:
    """Opens all that it needs, or raises CannotRunError. Call `run`, then `close`."""

    def __init__(
        self,
        config: Config,
        open_source: Callable[[Offsets], Source],
        on_stored: Callable[[Counts], None] | None = None,
    ) -> None:
        self._config = config
        self._on_stored = on_stored
        self.metrics = Metrics(config)
        self.metrics.source = SourceStatus(problem="connecting")
        self._heartbeats = self.metrics.heartbeats
        self._log = LimitedLog(lines_per_minute=2)
        self._next_housekeeping = 0.0
        self._workers: JudgeWorkers | None = None
        with ExitStack() as resources:
            probes = {"/healthz": self._heartbeats.problems, "/readyz": self.problems}
            server = MonitoringServer(
                config.metrics.host, config.metrics.port, self.metrics, probes
            )
            self.metrics_port = resources.enter_context(closing(server)).server_port
            self._database = resources.enter_context(
                closing(Database.for_writing(config.store, config.name))
            )
            self._queue = JobQueue(self._database)
            self.metrics.recall(
                read_last_failures(self._database, time.time() - ZERO_TOLERANCE_MINUTES * 60)
            )
            model = next((c.model for c in config.active_criteria if c.is_judged), None)
            ceiling = Ceiling(config.judge, model, charges.read(self._database)) if model else None
            self._sampler = self._new_sampler(ceiling)
            self._pipeline = Pipeline(
                config.active_criteria,
                slices=config.slices,
                sampler=self._sampler,
                examples_per_minute=config.retention.examples_per_minute,
                decoder=Decoder(config),
            )
            self._source = resources.enter_context(closing(open_source(Offsets(self._database))))
            self.metrics.source = self._source.status
            if ceiling:
                self._workers = JudgeWorkers(
                    config,
                    self._database,
                    ceiling,
                    self.metrics.judges,
                    self._report_verdicts,
                    lambda: self._heartbeats.beat("judge"),
                )
                self._workers.start()
                resources.callback(self._workers.stop)
            self._resources = resources.pop_all()

    def _new_sampler(self, ceiling: Ceiling | None) -> Sampler:
        config = self._config
        if config.judge.budget.rate or not ceiling:
            return FlatRate(config.judge.budget.rate or 1)
        queued = self._queue.size().depth * len(calls_of(config.active_criteria))
        return BudgetedSampler(
            config.active_criteria, ceiling.allowance, config.alerts.drop, queued
        )

    def close(self) -> None:
        self._resources.close()

    def problems(self) -> list[str]:
        """Why records are not being counted just now."""
        store = None if self.metrics.store_is_up else "the store cannot be written"
        return self._heartbeats.problems() + list(
            filter(None, [self.metrics.source.problem, store])
        )

    def run(self, stop: threading.Event) -> None:
        """Returns once `stop` is set and the batch in hand is stored."""
        while not stop.is_set():
            self._heartbeats.beat("consumer")
            if self._workers and not self._workers.is_alive():
                raise CannotRunError(
                    "the judge workers stopped; see judge_workers_failed in the log"
                )
            try:
                batch = self._source.poll()
                if batch.records or batch.advances:
                    self._store(batch, self._pipeline.process(batch), stop)
                self._keep_house()
            except StoreUnavailableError as error:
                self._wait_for_store(error)

    def _store(self, batch: Batch, processed: Processed, stop: threading.Event) -> None:
        while not stop.is_set() or self.metrics.store_is_up:
            try:
                results.save_batch(self._database, processed, batch.advances, time.time())
            except StoreUnavailableError as error:
                self._wait_for_store(error)
                continue
            except OffsetConflictError:
                log.info("batch_dropped", reason="another consumer has counted it")
                self._source.resync()
            else:
                self._source.acknowledge(batch)
                self._report(processed.counts)
            self.metrics.store_is_up = True
            return

    def _wait_for_store(self, error: StoreUnavailableError) -> None:
        self.metrics.store_is_up = False
        self._log.warning("store_unavailable", detail=str(error), effect="consumption is paused")
        self._heartbeats.beat("consumer")
        self._source.wait()

    def _report(self, counts: Counts) -> None:
        self.metrics.observe(counts)
        if self._on_stored:
            self._on_stored(counts)

    def _report_verdicts(self, counts: Counts) -> None:
        self._sampler.observe(counts)
        self._report(counts)

    def _keep_house(self) -> None:
        if time.monotonic() < self._next_housekeeping:
            return
        self._next_housekeeping = time.monotonic() + _HOUSEKEEPING_SECONDS
        self.metrics.queue = self._queue.size()
        if self.metrics.queue.oldest_seconds > self._config.judge.max_wait_seconds:
            self._report(self._queue.expire(self._config.judge.max_wait_seconds))
        due_after = self._config.judge.overdue_seconds
        self.metrics.slices.overdue = (
            read_overdue(self._database, time.time() - due_after)
            if self.metrics.queue.oldest_seconds > due_after
            else {}
        )
        retention.prune(self._database, self._config.retention, time.time())
        self.metrics.store_is_up = True
