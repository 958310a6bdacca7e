"""The hard limit on judge calls, which retries count against."""

import asyncio
import time
from collections import deque
from collections.abc import Callable


class CallCeiling:
    """At most `calls_per_minute` calls start in any sixty seconds. For one event loop."""

    def __init__(self, calls_per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._limit = calls_per_minute
        self._clock = clock
        self._frees_at: deque[float] = deque()

    def available(self) -> int:
        now = self._clock()
        while self._frees_at and self._frees_at[0] <= now:
            self._frees_at.popleft()
        return self._limit - len(self._frees_at)

    async def take(self) -> None:
        while not self.available():  # noqa: ASYNC110 - it sleeps until the exact time
            await asyncio.sleep(self._frees_at[0] - self._clock())
        self._frees_at.append(self._clock() + 60)
