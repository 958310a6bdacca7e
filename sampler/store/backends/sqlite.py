"""The store as one file."""

import errno
import os
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import orjson
import sqlalchemy as sa

from sampler.store.backends import ENGINE_OPTIONS, Found, Lock, read_once

_LOCK_WAIT_SECONDS = 5
_ERASE_WAIT_SECONDS = 60
_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = FULL",  # Kafka's commit follows ours, so ours must survive a power cut
    "foreign_keys = ON",
    "secure_delete = ON",  # expired and re-masked text must not linger in free pages
    "journal_size_limit = 16777216",
)
# Deleting writes to the log too, so a store that took the last byte could never shrink.
_SPARE_BYTES = 64 * 1024 * 1024
_PASSING = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_PROTOCOL")


class SQLite:
    errors: tuple[type[Exception], ...] = (sqlite3.Error, OSError)
    is_remote = False

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._path = path

    def engine(self, *, writes: bool) -> sa.Engine:
        """Threads share its one connection, and so take turns without SQLite's busy waiting."""
        engine = self._engine("rw")
        # A writer takes the lock first: SQLite cannot wait for it once a transaction has read.
        begin = "BEGIN IMMEDIATE" if writes else "BEGIN"
        sa.event.listen(engine, "begin", lambda connection: connection.exec_driver_sql(begin))
        if writes:
            sa.event.listen(engine, "connect", _set_pragmas)
        return engine

    def _engine(self, mode: str) -> sa.Engine:
        return sa.create_engine(
            "sqlite://",
            creator=lambda: self._connect(mode, _LOCK_WAIT_SECONDS),
            poolclass=sa.QueuePool,
            pool_size=1,
            json_serializer=lambda value: orjson.dumps(value).decode(),
            json_deserializer=orjson.loads,
            **ENGINE_OPTIONS,
        )

    def _connect(self, mode: str, timeout: float) -> sqlite3.Connection:
        uri = f"{self._path.absolute().as_uri()}?mode={mode}"
        return sqlite3.connect(
            uri, timeout, isolation_level=None, check_same_thread=False, uri=True
        )

    def create(self) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        if not self._path.exists():
            self._path.touch(mode=0o600)  # SQLite gives its other files the same mode

    def peek(self, read: Callable[[sa.Connection], Found]) -> Found | None:
        if not self._path.exists():
            return None
        # On closing, `rw` would fold a log into the file, and `ro` would leave a new one behind.
        engine = self._engine("ro" if Path(f"{self._path.resolve()}-wal").exists() else "rw")
        return read_once(engine, read)

    def obstacle_to_writing(self, *, is_new: bool) -> str | None:
        # SQLite keeps its log beside the file.
        folder = next(each for each in self._path.resolve().parents if each.exists())
        if not folder.is_dir():
            return f"{folder} is no folder"
        for place in (folder, self._path):
            if place.exists() and not os.access(place, os.W_OK):
                return f"{place} is read-only for this user; name another place with --store"
        return None

    def explain(self, error: BaseException) -> tuple[str, bool]:
        if isinstance(error, OSError):
            return str(error.strerror), error.errno not in (errno.ENOSPC, errno.EDQUOT)
        return str(error), not getattr(error, "sqlite_errorname", "").startswith(_PASSING)

    def lock(self, connection: sa.Connection, what: Lock) -> None:
        """A writer has the whole file already."""

    def bytes_taken(self, connection: sa.Connection) -> int:
        return _bytes(connection, "page_count") - _bytes(connection, "freelist_count")

    def has_room(self, connection: sa.Connection) -> bool:
        disk = shutil.disk_usage(self._path)
        lacking = min(_SPARE_BYTES, disk.total // 4) - disk.free
        return lacking <= 0 or lacking <= _bytes(connection, "freelist_count")

    def tend(self, engine: sa.Engine) -> None:
        pass

    def erase_deleted(self) -> None:
        with closing(self._connect("rw", _ERASE_WAIT_SECONDS)) as connection:
            # secure_delete misses the copies that rows leave behind when they move between pages.
            connection.execute("VACUUM")
            is_busy, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if is_busy:
            raise sqlite3.OperationalError("another program is reading it")

    def owns(self, path: Path) -> bool:
        files = (Path(f"{self._path.resolve()}{ending}") for ending in ("", "-wal", "-shm"))
        return path.exists() and any(file.exists() and file.samefile(path) for file in files)


def _set_pragmas(connection: sqlite3.Connection, _: object) -> None:
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _bytes(connection: sa.Connection, pages: str) -> int:
    query = f"SELECT {pages} * page_size FROM pragma_{pages}, pragma_page_size"
    return int(connection.exec_driver_sql(query).scalar_one())
