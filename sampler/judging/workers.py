"""Leases judge jobs from the store and stores their verdicts, on a thread of its own."""

import asyncio
import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from sampler.config import Config
from sampler.counts import Counts
from sampler.judgement import Judgement
from sampler.judging.drift import DriftWatch
from sampler.judging.metering import Meter
from sampler.judging.panel import Panel
from sampler.logs import LimitedLog, log
from sampler.monitoring.judge_metrics import JudgeMetrics
from sampler.sampling.ceiling import Ceiling
from sampler.store.cache import VerdictCache
from sampler.store.database import Database, StoreUnavailableError
from sampler.store.jobs import LEASE_SECONDS, Job, JobQueue
from scorers.verdict import describe_exception

_IDLE_SECONDS = 0.5
# With no traffic, looking for work is all that the workers cost.
_LULL_AFTER_SECONDS = 10
_LULL_POLL_SECONDS = 2
_DRAIN_SECONDS = 3
_SHARE_STORED_TOGETHER = 0.25  # of the leased jobs, of which half are in reserve


class JudgeWorkers(threading.Thread):
    def __init__(
        self,
        config: Config,
        database: Database,
        ceiling: Ceiling,
        metrics: JudgeMetrics,
        on_stored: Callable[[Counts], None],
        on_progress: Callable[[bool], None],
        replicas: Callable[[], int],
    ) -> None:
        """`on_progress` is told at every turn whether the store could be used."""
        super().__init__(name="judges", daemon=True)
        self._queue = JobQueue(database)
        self._on_stored = on_stored
        self._on_progress = on_progress
        self._replicas = replicas
        self._ceiling = metrics.ceiling = ceiling
        self._meter = Meter(ceiling, database, metrics)
        self._panel = metrics.panel = Panel(
            config.judge,
            config.active_criteria,
            hooks_for=self._meter.hooks_for,
            cached=VerdictCache(database).look_up,
        )
        self._drift = DriftWatch(config.judge, self._panel, ceiling, database, metrics)
        self._leased: dict[asyncio.Task[Judgement], Job] = {}
        self._unstored: list[tuple[Job, Judgement]] = []
        self._ended = 0
        self._enough_ended = asyncio.Event()
        self._renew_at = 0.0
        self._had_work_at = time.monotonic()
        self._stopping = threading.Event()
        self._log = LimitedLog(lines_per_minute=2)

    def stop(self) -> None:
        """Gives calls in flight a moment, then hands their jobs back to the queue."""
        self._stopping.set()
        self.join(timeout=_DRAIN_SECONDS + 10)

    def run(self) -> None:
        try:
            asyncio.run(self._work())
        except Exception as error:
            log.error("judge_workers_failed", detail=describe_exception(error))

    async def _work(self) -> None:
        async with self._panel:
            watching = asyncio.create_task(self._drift.run())
            while not self._stopping.is_set():
                if watching.done():
                    watching.result()  # raises, since it never returns
                try:
                    await self._store_finished()
                    await self._renew()
                    await self._lease_more()
                except StoreUnavailableError as error:
                    self._log.warning("store_unavailable", detail=str(error))
                    self._on_progress(False)
                    await asyncio.sleep(1)
                    continue
                self._on_progress(True)
                if self._is_in_a_lull():
                    await asyncio.to_thread(self._stopping.wait, _LULL_POLL_SECONDS)
                else:
                    await self._wait_for_verdicts()
            watching.cancel()
            await self._drain()
            with suppress(StoreUnavailableError):
                await self._meter.save()

    def _is_in_a_lull(self) -> bool:
        return time.monotonic() - self._had_work_at > _LULL_AFTER_SECONDS

    async def _wait_for_verdicts(self) -> None:
        """Until enough have come to be worth a write. The jobs in reserve keep the judges busy."""
        self._enough_ended.clear()
        self._ended = sum(task.done() for task in self._leased)
        if not self._has_enough_ended():
            with suppress(TimeoutError):
                async with asyncio.timeout(_IDLE_SECONDS):
                    await self._enough_ended.wait()

    def _has_enough_ended(self) -> bool:
        return self._ended >= max(1, len(self._leased) * _SHARE_STORED_TOGETHER)

    def _note_end(self, _: object) -> None:
        self._ended += 1
        if self._has_enough_ended():
            self._enough_ended.set()

    async def _store_finished(self) -> None:
        await self._store_unstored()  # by itself, since it may have been stored after all
        for task in [task for task in self._leased if task.done()]:
            judgement = task.result()
            # A chat's failures are spread over the replicas, and each sees only its own part.
            judgement.repeats = {c: n * self._replicas() for c, n in judgement.repeats.items()}
            self._unstored.append((self._leased.pop(task), judgement))
        await self._store_unstored()

    async def _store_unstored(self) -> None:
        if self._unstored:
            self._on_stored(await asyncio.to_thread(self._queue.finish, self._unstored))
            self._unstored = []

    async def _renew(self) -> None:
        if time.monotonic() >= self._renew_at:
            if leased := list(self._leased.values()):
                await asyncio.to_thread(self._queue.hold, leased, LEASE_SECONDS)
            await self._meter.save()
            self._renew_at = time.monotonic() + LEASE_SECONDS / (2 if self._is_in_a_lull() else 5)

    async def _lease_more(self) -> None:
        """Takes only what can start soon, so that the newest jobs stay first in line."""
        leased = self._leased.values()
        calls_leased = sum(len(self._panel.calls_for(job.probabilities)) for job in leased)
        in_flight = sum(int(endpoint.throttle.limit) for endpoint in self._panel.endpoints.values())
        room = min(2 * in_flight, self._ceiling.available())
        wanted = math.ceil((room - calls_leased) / len(self._panel.judges))
        if wanted > 0:
            for job in await asyncio.to_thread(self._queue.lease, wanted):
                task = asyncio.create_task(self._panel.judge(job.masked, job.probabilities))
                task.add_done_callback(self._note_end)
                self._leased[task] = job
        if self._leased or wanted <= 0:  # jobs may be waiting for the budget
            self._had_work_at = time.monotonic()

    async def _drain(self) -> None:
        if self._leased:
            await asyncio.wait(self._leased, timeout=_DRAIN_SECONDS)
        try:
            await self._store_finished()
            await asyncio.to_thread(self._queue.hold, list(self._leased.values()), 0)
        except StoreUnavailableError as error:
            self._log.warning("store_unavailable", detail=str(error))  # the leases run out
        for task in self._leased:
            task.cancel()
        await asyncio.gather(*self._leased, return_exceptions=True)
