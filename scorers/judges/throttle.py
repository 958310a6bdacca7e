"""How many calls a judge server gets at once."""

import asyncio
import time


class Throttle:
    """Halves the calls in flight when the server is overloaded, and adds them back one by one."""

    def __init__(self, most_in_flight: int) -> None:
        self._most = most_in_flight
        self.limit = float(most_in_flight)
        self._in_flight = 0
        self._halved_at = 0.0
        self._turnstile = asyncio.Lock()  # first come, first served
        self._room = asyncio.Event()

    async def __aenter__(self) -> None:
        async with self._turnstile:
            while self._in_flight >= int(self.limit):
                self._room.clear()
                await self._room.wait()
            self._in_flight += 1

    async def __aexit__(self, *_: object) -> None:
        self._in_flight -= 1
        self._room.set()

    def overloaded(self, call_started_at: float) -> None:
        # Calls that were in flight together fail together, and count as one signal.
        if call_started_at >= self._halved_at:
            self.limit = max(1.0, self.limit / 2)
            self._halved_at = time.monotonic()

    def succeeded(self) -> None:
        self.limit = min(self._most, self.limit + 1 / self.limit)
