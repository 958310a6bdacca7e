"""Sets the sampling probability from recent traffic, so that judge calls fit the budget."""

import math
import time
from collections.abc import Callable

# The rest of the budget is room for retries and for the luck of the draw.
_PLANNED_SHARE = 0.9
# Enough to spread the budget over a burst, without idling the judge through a long catch-up.
_MOST_WAITING_CALLS = 100_000


class BudgetedSampler:
    def __init__(
        self,
        calls_per_minute: int,
        calls_queued: int = 0,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._budget = calls_per_minute
        self._clock = clock
        self._updated_at = clock()
        self._recent_calls = 0.0  # what judging everything would take, fading over a minute
        self._owed_calls: float = (
            calls_queued  # sampled, and not yet paid for by the passing of time
        )

    def probability(self, calls: int, calls_waiting: float) -> float:
        now = self._clock()
        minutes, self._updated_at = (now - self._updated_at) / 60, now
        self._recent_calls = self._recent_calls * math.exp(-minutes) + calls
        self._owed_calls = max(0.0, self._owed_calls - minutes * self._budget)
        demand = self._recent_calls + min(calls_waiting, _MOST_WAITING_CALLS)
        probability = 1.0
        if demand > self._budget or self._owed_calls > self._budget:
            # The traffic estimate trails a surge. Paying off what that oversampled keeps the
            # queue short, where it would otherwise end as expired jobs.
            debt = self._owed_calls / self._budget
            probability = min(1.0, _PLANNED_SHARE * self._budget / max(demand, 1) / (1 + debt**2))
        self._owed_calls += probability * calls
        return probability
