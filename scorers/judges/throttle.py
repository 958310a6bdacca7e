"""How many calls a judge server gets at once."""

import asyncio
import time
from collections.abc import Callable


class _Gate:
    """A semaphore whose size can change. First come, first served."""

    def __init__(self, size: Callable[[], int]) -> None:
        self._size = size
        self._inside = 0
        self._turnstile = asyncio.Lock()
        self._room = asyncio.Event()

    async def __aenter__(self) -> None:
        async with self._turnstile:
            while self._inside >= self._size():
                self._room.clear()
                await self._room.wait()
            self._inside += 1

    async def __aexit__(self, *_: object) -> None:
        self._inside -= 1
        self._room.set()


class Throttle:
    """Halves the calls in flight when the server is overloaded, and adds them back one by one."""

    def __init__(self, most_in_flight: int) -> None:
        self._most = most_in_flight
        self.limit = float(most_in_flight)
        self._halved_at = 0.0
        # A question holds its place through its retries, so they do not queue behind newer ones.
        # Those that began under a higher limit must still keep to this one.
        self.questions = _Gate(lambda: int(self.limit))
        self.calls = _Gate(lambda: int(self.limit))

    def overloaded(self, call_started_at: float) -> None:
        # Calls that were in flight together fail together, and count as one signal.
        if call_started_at >= self._halved_at:
            self.limit = max(1.0, self.limit / 2)
            self._halved_at = time.monotonic()

    def succeeded(self) -> None:
        self.limit = min(self._most, self.limit + 1 / self.limit)
