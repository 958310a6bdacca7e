"""The running monitor: source, pipeline and store in a loop, with the judges beside it."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress

from sampler.config import Config
from sampler.config.criteria import calls_of
from sampler.counts import Counts
from sampler.decoding import Decoder
from sampler.errors import CannotRunError
from sampler.evidence import ZERO_TOLERANCE_MINUTES
from sampler.intake import Intake
from sampler.judging.workers import JudgeWorkers
from sampler.logs import LimitedLog, log
from sampler.monitoring.metrics import Metrics
from sampler.monitoring.server import MonitoringServer
from sampler.pipeline import Pipeline, Processed
from sampler.records import Batch
from sampler.sampling import FlatRate, Sampler
from sampler.sampling.budgeted import BudgetedSampler
from sampler.sampling.ceiling import Ceiling
from sampler.sources import Source, SourceStatus, SourceUnavailableError
from sampler.store import charges, results
from sampler.store.database import Database, StoreRefusedError, StoreUnavailableError
from sampler.store.jobs import JobQueue
from sampler.store.last_failures import read_last_failures
from sampler.store.news import Newsfeed
from sampler.store.offsets import OffsetConflictError, Offsets
from sampler.store.receipts import Receipts
from sampler.upkeep import Upkeep

_NEWS_SECONDS = 1
_REOPEN_SECONDS = 1


class Service:
    """Opens all that it needs, or raises CannotRunError. Call `run`, then `close`.

    A store or source that is only down is no error: `run` waits for it.
    """

    def __init__(
        self,
        config: Config,
        open_source: Callable[[Offsets], Source],
        on_stored: Callable[[Counts], None] | None = None,
    ) -> None:
        self._config = config
        self._open_source = open_source
        self._on_stored = on_stored
        self.metrics = Metrics(config)
        self.metrics.source = SourceStatus(problem="connecting")
        self._heartbeats = self.metrics.heartbeats
        self._log = LimitedLog(lines_per_minute=2)
        self._news_due_at = 0.0
        self._decoder = Decoder(config)
        self._intake = Intake(self._decoder)
        self._receipts = Receipts[None]()
        self._workers: JudgeWorkers | None = None
        with ExitStack() as self._resources:
            enter = self._resources.enter_context
            probes = {"/healthz": self._heartbeats.problems, "/readyz": self.problems}
            server = MonitoringServer(
                config.metrics.host, config.metrics.port, self.metrics, probes
            )
            self.metrics_port = enter(closing(server)).server_port
            self.database = enter(closing(Database(config.store)))
            self._feed = Newsfeed(self.database)
            self._upkeep = Upkeep(config, self.database, self.metrics, self._report)
            self._is_open = self._try_to_open()
            self._resources = self._resources.pop_all()

    def _try_to_open(self) -> bool:
        try:
            self._open()
        except StoreRefusedError:
            raise
        except StoreUnavailableError as error:
            self._note_outage(error)
            return False
        except SourceUnavailableError as error:
            self.metrics.source.problem = str(error)
            self._log.warning("kafka_unavailable", problem=str(error))
            self._heartbeats.beat("consumer")
            return False
        return True

    def _open(self) -> None:
        config, database = self._config, self.database
        database.prepare(config.name)
        self.metrics.store_id = database.identity.id
        self.metrics.recall(read_last_failures(database, time.time() - ZERO_TOLERANCE_MINUTES * 60))
        model = next((c.model for c in config.active_criteria if c.is_judged), None)
        ceiling = Ceiling(config.judge, model, charges.read(database)) if model else None
        self._sampler = self._new_sampler(ceiling)
        self._pipeline = Pipeline(
            config.active_criteria,
            slices=config.slices,
            sampler=self._sampler,
            examples_per_minute=config.retention.examples_per_minute,
            decoder=self._decoder,
        )
        self.metrics.store_is_up["consumer"] = True
        self._source = self._resources.enter_context(closing(self._open_source(Offsets(database))))
        self.metrics.source = self._source.status
        if ceiling:
            self._workers = JudgeWorkers(
                config,
                database,
                ceiling,
                self.metrics.judges,
                self._report_verdicts,
                self._note_judges_turn,
                lambda: 1 + self._feed.others,
            )
            self._workers.start()
            self._resources.callback(self._workers.stop)

    def _new_sampler(self, ceiling: Ceiling | None) -> Sampler:
        config = self._config
        if config.judge.budget.rate or not ceiling:
            return FlatRate(config.judge.budget.rate or 1)
        queued = JobQueue(self.database).size().depth * len(calls_of(config.active_criteria))
        return BudgetedSampler(
            config.active_criteria, ceiling.allowance, config.alerts.drop, queued
        )

    def close(self) -> None:
        self._resources.close()

    def problems(self) -> list[str]:
        """Why records are not being counted just now."""
        store = None if self.metrics.can_use_store else "the store cannot be written"
        return self._heartbeats.problems() + list(
            filter(None, [self.metrics.source.problem, store])
        )

    def run(self, stop: threading.Event) -> None:
        """Returns once `stop` is set and the batch in hand is stored. Held ones are read again."""
        while not self._is_open and not stop.wait(_REOPEN_SECONDS):
            self._free_the_store()
            self._is_open = self._try_to_open()
        while not stop.is_set():
            self._heartbeats.beat("consumer")
            if self._workers and not self._workers.is_alive():
                raise CannotRunError(
                    "the judge workers stopped; see judge_workers_failed in the log"
                )
            try:
                self._upkeep.run_if_due()
                self._exchange_news()
                self.metrics.store_is_up["consumer"] = True
                self._intake.add(self._source.poll())
                for batch in self._intake.ready():
                    if not self._store(batch, self._pipeline.process(batch), stop):
                        self._intake.clear()
            except StoreUnavailableError as error:
                self._wait_for_store(error)

    def _store(self, batch: Batch, processed: Processed, stop: threading.Event) -> bool:
        """If it is not stored, neither may the batches that follow it be."""
        while True:
            try:
                results.save_batch(
                    self.database, processed, batch.advances, time.time(), self._receipts
                )
            except StoreUnavailableError as error:
                self._wait_for_store(error)
                if stop.is_set():
                    return False
                self._free_the_store()
                continue
            except OffsetConflictError:
                log.info("batch_dropped", reason="another consumer has counted it")
                self._source.resync()
                return False
            self._source.acknowledge(batch)
            self._report(processed.counts)
            self.metrics.store_is_up["consumer"] = True
            return True

    def _free_the_store(self) -> None:
        """What stands in the way may be a full disk, or a frozen replica's locks."""
        with suppress(StoreUnavailableError):
            if self.database.is_prepared:
                self._upkeep.run_if_due()

    def _exchange_news(self) -> None:
        """It writes even while nothing arrives, and so shows whether the store can be written."""
        if time.monotonic() < self._news_due_at:
            return
        if isinstance(self._sampler, BudgetedSampler):
            self._sampler.exchange(self._feed)
        else:
            self._feed.exchange({})
        self._news_due_at = time.monotonic() + _NEWS_SECONDS

    def _wait_for_store(self, error: StoreUnavailableError) -> None:
        self._note_outage(error)
        self._source.wait()

    def _note_outage(self, error: StoreUnavailableError) -> None:
        self.metrics.store_is_up["consumer"] = False
        self._log.warning("store_unavailable", detail=str(error), effect="consumption is paused")
        self._heartbeats.beat("consumer")

    def _note_judges_turn(self, store_is_up: bool) -> None:
        self.metrics.store_is_up["judge"] = store_is_up
        self._heartbeats.beat("judge")

    def _report(self, counts: Counts) -> None:
        self.metrics.observe(counts)
        if self._on_stored:
            self._on_stored(counts)

    def _report_verdicts(self, counts: Counts) -> None:
        self._sampler.observe(counts)
        self._report(counts)
