"""Holds every HTTP call to a judge to the budget, and measures it."""

import asyncio
import time
from contextlib import suppress

from sampler.monitoring.judge_metrics import JudgeMetrics
from sampler.sampling.ceiling import Ceiling
from sampler.store import charges
from sampler.store.database import Database, StoreUnavailableError
from scorers.judges import AfterCall, CallHooks, CallSize
from scorers.judges.completion import Usage
from scorers.judges.errors import JudgeError


class Meter:
    """For one event loop."""

    def __init__(self, ceiling: Ceiling, database: Database, metrics: JudgeMetrics) -> None:
        self._ceiling = ceiling
        self._database = database
        self._metrics = metrics
        self._saving = asyncio.Lock()

    def hooks_for(self, model: str) -> CallHooks:
        async def before_call(size: CallSize) -> AfterCall:
            taken = await self._ceiling.take(model, size)
            await self.save()  # first, so that not even a crash loop can overspend

            def after_call(seconds: float, usage: Usage | None, error: JudgeError | None) -> None:
                self._ceiling.settle(model, size, taken, usage)
                self._metrics.observe(model, seconds, usage, error.cause if error else None)

            return after_call

        return before_call

    async def save(self) -> None:
        """Calls that start together share one write. Without the store, memory keeps the limit."""
        async with self._saving:
            if unsaved := self._ceiling.unsaved.copy():
                self._ceiling.unsaved.clear()
                expired = time.time() - max(limit.seconds for limit in self._ceiling.used())
                with suppress(StoreUnavailableError):
                    await asyncio.to_thread(charges.add, self._database, unsaved, expired)
