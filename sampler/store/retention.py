"""Deletes what has been kept long enough, and the oldest of the rest when the store is full."""

import math
import time
from collections import Counter
from itertools import accumulate

import sqlalchemy as sa

from sampler.config.retention import Retention
from sampler.store import rollups, sizes
from sampler.store.backends import Lock
from sampler.store.database import Database, StoreUnavailableError
from sampler.store.schema import conversations, fates, receipts, skipped, tallies, verdict_cache

_DAY_SECONDS = 86_400
# Short transactions keep others' waits short, and the log small on a disk that is nearly full.
_MOST_ROWS = 500
_MOST_BYTES = 4 * 1024 * 1024
# Measuring reads whole indexes, so it gets no more than this share of the time.
_MEASURING_SHARE = 0.05
_RETRY_MEASURING_SECONDS = 60


class Pruner:
    """For one thread. Replicas may each run one."""

    def __init__(self, database: Database, retention: Retention) -> None:
        self.bytes_taken: int | None = None
        self.dropped_early = Counter(conversations=0, tallies=0)
        self._database = database
        self._retention = retention
        self._rows = _MOST_ROWS
        self._cutoffs: sizes.Cutoffs | None = None
        self._measure_at = 0.0

    def step(self, now: float) -> bool:
        """Deletes some of what is due. Returns whether there may be more."""
        conversations_before = now - self._retention.conversation_days * _DAY_SECONDS
        tallies_before = now - self._retention.tally_days * _DAY_SECONDS
        cutoffs = self._cutoffs = self._cutoffs or self._measure()
        for_size = cutoffs or sizes.Cutoffs(-math.inf, -math.inf)
        try:
            has_more = [
                self._drop_conversations(conversations_before, for_size.conversations),
                self._drop_tallies(tallies_before, for_size.tallies),
                self._drop_others(conversations_before, tallies_before),
            ]
        except StoreUnavailableError:
            self._rows = max(1, self._rows // 4)  # a full disk may have room to delete fewer
            raise
        self._rows = min(_MOST_ROWS, self._rows * 2)
        if not any(has_more):
            self._cutoffs = None
        return any(has_more)

    def _measure(self) -> sizes.Cutoffs | None:
        limit, backend = self._retention.max_megabytes * 2**20, self._database.backend
        with self._database.transaction() as connection:
            taken = self.bytes_taken = backend.bytes_taken(connection)
            if taken <= limit or (started := time.monotonic()) < self._measure_at:
                return None
            self._measure_at = started + _RETRY_MEASURING_SECONDS  # should it fail
            cutoffs = sizes.cutoffs(connection, limit, None if backend.is_remote else taken)
        self._measure_at = started + (time.monotonic() - started) / _MEASURING_SHARE
        return cutoffs

    def _drop_conversations(self, for_age: float, for_size: float) -> bool:
        """Their verdicts and cache entries go with them."""
        c = conversations.c
        oldest = (
            sa.select(c.key, c.size)
            .where(c.stored_at <= max(for_age, for_size), sizes.IS_DISPOSABLE)
            .order_by(c.stored_at)
            .limit(self._rows)
            .with_for_update(of=conversations, skip_locked=True)
        )
        with self._database.transaction() as connection:
            if not (rows := connection.execute(oldest).all()):
                return False
            before = accumulate((row.size for row in rows), initial=0)
            keys = [row.key for row, n in zip(rows, before, strict=False) if n < _MOST_BYTES]
            # Asked again, since a label may have come between reading a row and locking it.
            delete = sa.delete(conversations).where(c.key.in_(keys), sizes.IS_DISPOSABLE)
            times = connection.scalars(delete.returning(c.stored_at)).all()
        self.dropped_early["conversations"] += sum(at > for_age for at in times)
        return len(rows) == self._rows or len(keys) < len(rows)

    def _drop_tallies(self, for_age: float, for_size: float) -> bool:
        is_due = tallies.c.stored_at <= max(for_age, for_size)
        with self._database.transaction() as connection:
            if connection.scalar(_oldest(tallies.c.stored_at, is_due, 1)) is None:
                return False
            self._database.backend.lock(connection, Lock.TALLIES)
            delete = self._delete_some(tallies.c.stored_at, is_due)
            rows = connection.execute(delete.returning(tallies.c.minute, tallies.c.stored_at)).all()
            rollups.forget(connection, {row.minute for row in rows})
        self.dropped_early["tallies"] += sum(row.stored_at > for_age for row in rows)
        return len(rows) == self._rows

    def _drop_others(self, conversations_before: float, tallies_before: float) -> bool:
        with self._database.transaction() as connection:
            return self._rows in [
                connection.execute(self._delete_some(column, column < before)).rowcount
                for column, before in [
                    (verdict_cache.c.stored_at, conversations_before),
                    (skipped.c.stored_at, conversations_before),
                    (receipts.c.stored_at, tallies_before),
                    (fates.c.minute, int(tallies_before // 60)),
                ]
            ]

    def _delete_some(self, time_: sa.Column[float], is_due: sa.ColumnElement[bool]) -> sa.Delete:
        some = _oldest(time_, is_due, self._rows).with_for_update(skip_locked=True)
        return sa.delete(time_.table).where(sa.tuple_(*time_.table.primary_key).in_(some))


def _oldest(
    time_: sa.Column[float], is_due: sa.ColumnElement[bool], most: int
) -> sa.Select[*tuple[object, ...]]:
    return sa.select(*time_.table.primary_key).where(is_due).order_by(time_).limit(most)
