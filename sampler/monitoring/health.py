"""Whether the service's loops are turning."""

import time
from collections.abc import Callable

_STUCK_SECONDS = 120


class Heartbeats:
    """A loop that waits for Kafka, the store or the judge still beats: a restart would not help."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._last: dict[str, float] = {}

    def beat(self, loop: str) -> None:
        self._last[loop] = self._clock()

    def problems(self) -> list[str]:
        now = self._clock()
        return [
            f"the {loop} loop has been stuck for {now - last:.0f} s"
            for loop, last in self._last.copy().items()
            if now - last > _STUCK_SECONDS
        ]
