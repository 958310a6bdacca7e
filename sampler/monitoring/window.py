"""The counts that arrived lately."""

import threading
import time
from collections import deque
from collections.abc import Callable

from sampler.counts import Counts

_STEPS = 30


class TrailingWindow:
    """Counts leave it in steps of a thirtieth of its length. Safe to share between threads."""

    def __init__(
        self, seconds: float, *, by_slice: bool = False, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._step_seconds = seconds / _STEPS
        self._by_slice = by_slice
        self._clock = clock
        self._steps: deque[tuple[int, Counts]] = deque(maxlen=_STEPS)
        self._lock = threading.Lock()

    def add(self, counts: Counts) -> None:
        with self._lock:
            step = self._current_step()
            if not self._steps or self._steps[-1][0] != step:
                self._steps.append((step, Counts()))
            self._steps[-1][1].merge(counts, by_slice=self._by_slice)

    def total(self) -> Counts:
        total = Counts()
        with self._lock:
            oldest = self._current_step() - _STEPS + 1
            for step, counts in self._steps:
                if step >= oldest:
                    total.merge(counts, by_slice=self._by_slice)
        return total

    def _current_step(self) -> int:
        return int(self._clock() // self._step_seconds)
