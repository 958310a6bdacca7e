"""Judges' verdicts by version and content, so that a repeated conversation costs no call."""

import time
from collections.abc import Mapping

import sqlalchemy as sa
from pydantic import TypeAdapter

from sampler.judgement import Verdicts
from sampler.store.database import Database, StoreUnavailableError
from sampler.store.schema import verdict_cache
from sampler.store.statements import Rows, insert_missing

_MOST_KEYS = 5000  # a statement takes only so many parameters
_VERDICTS: TypeAdapter[Verdicts] = TypeAdapter(Verdicts)
_OF_KEYS = sa.select(verdict_cache.c.key, verdict_cache.c.verdicts).where(
    verdict_cache.c.key.in_(sa.bindparam("keys", expanding=True))
)


class VerdictCache:
    def __init__(self, database: Database) -> None:
        self._database = database

    def look_up(self, keys: list[str]) -> dict[str, Verdicts]:
        try:
            with self._database.transaction() as connection:
                rows = [
                    row
                    for first in range(0, len(keys), _MOST_KEYS)
                    for row in connection.execute(
                        _OF_KEYS, {"keys": keys[first : first + _MOST_KEYS]}
                    )
                ]
        except StoreUnavailableError:
            return {}  # a miss costs a call, whereas an error would cost the verdict
        return {key: _VERDICTS.validate_python(verdicts) for key, verdicts in rows}

    def forget_before(self, stored_at: float) -> None:
        with self._database.transaction() as connection:
            connection.execute(
                sa.delete(verdict_cache).where(verdict_cache.c.stored_at < stored_at)
            )

    def add(self, entries: Mapping[str, Verdicts]) -> None:
        with self._database.transaction() as connection:
            insert_missing(connection, verdict_cache, rows_for(entries, None, time.time()))


def rows_for(entries: Mapping[str, Verdicts], conversation: str | None, now: float) -> Rows:
    return [
        {
            "key": key,
            "conversation": conversation,
            "verdicts": _VERDICTS.dump_python(verdicts, mode="json"),
            "stored_at": now,
        }
        for key, verdicts in entries.items()
    ]
