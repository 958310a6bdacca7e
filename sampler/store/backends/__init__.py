"""What differs between SQLite and PostgreSQL, apart from the spelling of statements."""

import re
from collections.abc import Callable
from enum import IntEnum
from pathlib import Path
from typing import Any, Protocol, TypeVar

import sqlalchemy as sa

from sampler.errors import CannotRunError

Found = TypeVar("Found")

ENGINE_OPTIONS: dict[str, Any] = {"max_overflow": 0, "hide_parameters": True}

_POSTGRESQL = re.compile(r"postgres(?:ql)?(?:\+psycopg2?)?://", re.IGNORECASE)
# Taken for a file's name, its password would be shown.
_NO_PATH = re.compile(r"://|^postgres(?:ql)?:|(?:^|[\s;])(?:host|dbname|password)\s*=", re.I)


class Lock(IntEnum):
    """What replicas take turns at."""

    MIGRATION = 1
    TALLIES = 2
    BUDGET = 3
    NEWS = 4


class Backend(Protocol):
    name: str  # for messages, so never with a password
    errors: tuple[type[Exception], ...]  # those that `explain` takes
    is_remote: bool  # a commit's answer may be lost, and deleted rows go on taking room

    def engine(self, *, writes: bool) -> sa.Engine: ...

    def create(self) -> None:
        """Makes the place for the tables, where that is ours to do."""

    def peek(self, read: Callable[[sa.Connection], Found]) -> Found | None:
        """Changes nothing. None if there is nothing to connect to yet."""

    def obstacle_to_writing(self, *, is_new: bool) -> str | None:
        """With its remedy. Changes nothing."""

    def explain(self, error: BaseException) -> tuple[str, bool]:
        """A driver's error in words, and whether waiting is of no use."""

    def lock(self, connection: sa.Connection, what: Lock) -> None:
        """Until the transaction ends."""

    def bytes_taken(self, connection: sa.Connection) -> int: ...

    def has_room(self, connection: sa.Connection) -> bool:
        """For more rows, beside the room that deleting old ones needs."""

    def tend(self, engine: sa.Engine) -> None:
        """To be called every few seconds."""

    def erase_deleted(self) -> None:
        """Removes what is left of deleted rows, as far as the database can."""

    def owns(self, path: Path) -> bool:
        """Whether it is one of the store's files."""


def read_once(engine: sa.Engine, read: Callable[[sa.Connection], Found]) -> Found:
    try:
        with engine.connect() as connection:
            return read(connection)
    finally:
        engine.dispose()


def backend_for(location: str) -> Backend:
    """`location` is a path, or a sqlite:/// or postgresql:// URL. Nothing is opened yet."""
    location = location.strip()  # a mounted secret often ends with a newline
    if scheme := _POSTGRESQL.match(location):
        try:
            from sampler.store.backends.postgresql import PostgreSQL
        except ImportError:
            raise CannotRunError(
                "store: PostgreSQL needs an extra: pip install 'judgewatch[postgresql]'"
            ) from None
        return PostgreSQL("postgresql://" + location[scheme.end() :])
    path = location.removeprefix("sqlite:///")
    if _NO_PATH.search(path) or path in ("", ":memory:"):
        raise CannotRunError(
            "store: should be a file's path, sqlite:/// followed by one, or a URL such as"
            " postgresql://USER@HOST/DATABASE"
        )
    from sampler.store.backends.sqlite import SQLite

    return SQLite(Path(path).expanduser())
