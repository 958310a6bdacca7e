"""What has been charged against one limit, over a sliding period."""

import math

_STEPS = 600


class Ledger:
    """A charge counts for at least `seconds`, and at most a 600th longer."""

    def __init__(self, limit: float, seconds: float) -> None:
        self.limit = limit
        self.seconds = seconds
        self._by_time: dict[float, float] = {}  # oldest first
        self.total = 0.0

    def charge(self, amount: float, now: float) -> float:
        """Returns the time under which it is entered."""
        step = self.seconds / _STEPS
        at = math.ceil(now / step) * step
        self.enter(amount, at)
        return at

    def enter(self, amount: float, at: float) -> None:
        self._by_time.setdefault(at, 0.0)
        self.correct(amount, at)

    def correct(self, amount: float, at: float) -> None:
        if at in self._by_time:
            self._by_time[at] += amount
            self.total += amount

    def room(self, now: float) -> float:
        while self._by_time and (oldest := next(iter(self._by_time))) + self.seconds <= now:
            self.total -= self._by_time.pop(oldest)
        if not self._by_time:
            self.total = 0.0  # rounding must not add up
        return self.limit - self.total
