"""The work on the store that goes on between batches."""

import time
from collections.abc import Callable

from sampler.config import Config
from sampler.counts import Counts
from sampler.monitoring.metrics import Metrics
from sampler.store.database import Database
from sampler.store.jobs import JobQueue
from sampler.store.overdue import read_overdue
from sampler.store.retention import Pruner

_SECONDS_BETWEEN = 2
_QUIET_SECONDS = 10
# Then the consumer has a turn. With work left, upkeep goes on after one batch, so it keeps up.
_SECONDS_AT_A_TIME = 1


class Upkeep:
    """For the consumer's thread."""

    def __init__(
        self,
        config: Config,
        database: Database,
        metrics: Metrics,
        on_expired: Callable[[Counts], None],
    ) -> None:
        self._judge = config.judge
        self._database = database
        self._metrics = metrics
        self._on_expired = on_expired
        self._queue = JobQueue(database)
        self._pruner = metrics.pruner = Pruner(database, config.retention)
        self._due_at = 0.0

    def run_if_due(self) -> None:
        """May raise StoreUnavailableError. What frees locks and room comes first."""
        now = time.monotonic()
        if now < self._due_at or (self._is_quiet() and now < self._due_at + _QUIET_SECONDS):
            return
        self._database.tend()
        has_more = [_for_a_time(lambda: self._pruner.step(time.time())), _for_a_time(self._expire)]
        due_after = self._judge.overdue_seconds
        self._metrics.slices.overdue = (
            read_overdue(self._database, time.time() - due_after)
            if self._metrics.queue.oldest_seconds > due_after
            else {}
        )
        self._due_at = 0 if any(has_more) else time.monotonic() + _SECONDS_BETWEEN

    def _is_quiet(self) -> bool:
        """With nothing arriving or waiting, only age can make work."""
        metrics = self._metrics
        is_idle = time.monotonic() - metrics.observed_at > _QUIET_SECONDS
        return is_idle and metrics.can_use_store and not metrics.queue.depth

    def _expire(self) -> bool:
        queue = self._metrics.queue = self._queue.size()
        if queue.oldest_seconds <= self._judge.max_wait_seconds:
            return False
        expired = self._queue.expire(self._judge.max_wait_seconds)
        self._on_expired(expired)
        return bool(expired.tallies)


def _for_a_time(step: Callable[[], bool]) -> bool:
    """Repeats it while it has more to do. Returns whether it still has."""
    ends_at = time.monotonic() + _SECONDS_AT_A_TIME
    while step():
        if time.monotonic() > ends_at:
            return True
    return False
