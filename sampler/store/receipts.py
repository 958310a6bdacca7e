"""Tells a write that failed from one whose answer was lost, so that metrics count it once too."""

import time
import uuid
from collections.abc import Callable
from typing import Generic, TypeVar

import sqlalchemy as sa

from sampler.store.database import Database
from sampler.store.schema import receipts
from sampler.store.statements import insert_into

Result = TypeVar("Result")


class Receipts(Generic[Result]):
    """For one thread. After StoreUnavailableError, its next write must be the same one."""

    def __init__(self) -> None:
        self._writer = uuid.uuid4().hex
        self._number = 0
        self._result: Result

    def once(self, database: Database, write: Callable[[sa.Connection], Result]) -> Result:
        with database.transaction() as connection:
            if not database.backend.is_remote or self._is_first_time(connection):
                self._result = write(connection)
        self._number += 1
        return self._result

    def _is_first_time(self, connection: sa.Connection) -> bool:
        values = {"number": self._number, "stored_at": time.time()}
        statement = (
            insert_into(connection.dialect.name, receipts)
            .values(writer=self._writer, **values)
            .on_conflict_do_update(
                index_elements=receipts.primary_key,
                set_=values,
                where=receipts.c.number < self._number,
            )
        )
        return connection.scalar(statement.returning(receipts.c.writer)) is not None
