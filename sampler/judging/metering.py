"""Holds every HTTP call to a judge to the budget, and measures it."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass

from sampler.judging.shared_work import SharedWork
from sampler.monitoring.judge_metrics import JudgeMetrics
from sampler.sampling.ceiling import Ceiling, Charge
from sampler.store import charges
from sampler.store.database import Database, StoreUnavailableError
from scorers.judges import AfterCall, CallHooks, CallSize
from scorers.judges.completion import Usage
from scorers.judges.errors import JudgeError

_RETRY_SECONDS = 1
# A write costs more than a call, and this wait is nothing beside a judge's own time.
_GATHER_SECONDS = 0.02


@dataclass(eq=False)
class _Request:
    taken: list[Charge]
    is_granted: bool = False
    failure: StoreUnavailableError | None = None


class Meter:
    """For one event loop. The store has the last word, since other replicas spend there too."""

    def __init__(self, ceiling: Ceiling, database: Database, metrics: JudgeMetrics) -> None:
        self._ceiling = ceiling
        self._database = database
        self._metrics = metrics
        self._limits = list(ceiling.used())
        self._requests: list[_Request] = []
        self._saving = asyncio.Lock()
        self._writes = SharedWork(self._charge, _GATHER_SECONDS)

    def hooks_for(self, model: str) -> CallHooks:
        async def before_call(size: CallSize) -> AfterCall:
            taken = await self._take(model, size) if self._limits else []

            def after_call(seconds: float, usage: Usage | None, error: JudgeError | None) -> None:
                self._ceiling.settle(model, size, taken, usage)
                self._metrics.observe(model, seconds, usage, error.cause if error else None)

            return after_call

        return before_call

    async def _take(self, model: str, size: CallSize) -> list[Charge]:
        """The charge is stored before the call, so that not even a crash loop can overspend."""
        asked_at = time.time()
        while True:
            request = _Request(await self._ceiling.take(model, size, asked_at))
            self._requests.append(request)
            await self._writes.next_run()
            if request.is_granted:
                return request.taken
            if request.failure:
                await asyncio.sleep(_RETRY_SECONDS)
                asked_at = time.time()  # the budget is not to blame for this wait

    async def _charge(self) -> None:
        async with self._saving:
            if self._requests:
                with suppress(StoreUnavailableError):  # the workers report it
                    await self._save(recall=False)

    async def save(self) -> None:
        """Stores refunds, and learns what the other replicas have spent."""
        if self._limits:
            async with self._saving:
                await self._save(recall=True)

    async def _save(self, *, recall: bool) -> None:
        requests, self._requests = self._requests, []
        # Never sent twice: a refund that is lost errs on the safe side.
        corrections, self._ceiling.corrections = self._ceiling.corrections, []
        calls = [request.taken for request in requests]
        try:
            granted, stored = await asyncio.to_thread(
                charges.charge,
                self._database,
                self._limits,
                corrections,
                calls,
                time.time(),
                recall=recall,
            )
        except StoreUnavailableError as error:
            for request in requests:
                request.failure = error
                self._ceiling.give_back(request.taken)
            raise
        for request, is_granted in zip(requests, granted, strict=True):
            request.is_granted = is_granted
        if stored is not None:
            self._ceiling.recall(stored + [c for each in self._requests for c in each.taken])
