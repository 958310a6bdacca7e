"""What replicas tell each other of their traffic and verdicts, so that they sample as one."""

import time
import uuid
from collections.abc import Callable

import sqlalchemy as sa

from sampler.sampling.feed import Heard, News
from sampler.store.backends import Lock
from sampler.store.database import Database
from sampler.store.schema import news
from sampler.store.statements import insert

_KEPT_SECONDS = 180
_IDLE_SECONDS = 5
_GONE_AFTER_SECONDS = 15
_UNREAD = (
    sa.select(news)
    .where(news.c.id > sa.bindparam("after"), news.c.replica != sa.bindparam("us"))
    .order_by(news.c.id)
)
_FORGET = sa.delete(news).where(news.c.at < sa.bindparam("before"))


class Newsfeed:
    """For one thread."""

    def __init__(self, database: Database, clock: Callable[[], float] = time.time) -> None:
        self._database = database
        self._clock = clock
        self._replica = uuid.uuid4().hex
        self._last_read = 0
        self._due_at = 0.0
        self._heard_at: dict[str, float] = {}

    @property
    def others(self) -> int:
        return len(self._heard_at)

    def exchange(self, own: News) -> list[Heard]:
        now = self._clock()
        is_due = bool(own) or now >= self._due_at
        if is_due:
            self._due_at = now  # until a write succeeds
        with self._database.transaction() as connection:
            if is_due:
                self._database.backend.lock(connection, Lock.NEWS)  # so ids commit in their order
                connection.execute(_FORGET, {"before": now - _KEPT_SECONDS})
                row = {"replica": self._replica, "at": now, "news": own}
                insert(connection, news, [row])
            rows = connection.execute(
                _UNREAD, {"after": self._last_read, "us": self._replica}
            ).all()
        if is_due:
            self._due_at = now + _IDLE_SECONDS
        if rows:
            self._last_read = rows[-1].id
        heard_at = self._heard_at | {row.replica: row.at for row in rows}
        self._heard_at = {r: at for r, at in heard_at.items() if now - at < _GONE_AFTER_SECONDS}
        fresh = [row for row in rows if row.news and now - row.at < _KEPT_SECONDS]
        return [Heard(row.replica, max(0.0, now - row.at), row.news) for row in fresh]
