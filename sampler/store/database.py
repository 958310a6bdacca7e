"""Opens and migrates the store, and translates the database's errors."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import orjson
import sqlalchemy as sa

from sampler.errors import CannotRunError
from sampler.store import schema

_LOCK_WAIT_SECONDS = 5
_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = FULL",  # Kafka's commit follows ours, so ours must survive a power cut
    "foreign_keys = ON",
    "secure_delete = ON",  # expired and re-masked text must not linger in free pages
    "journal_size_limit = 16777216",
)


class StoreUnavailableError(CannotRunError):
    """Nothing was written, and trying again later may work."""


def file_of(location: str) -> Path:
    """`location` is a path, or a URL such as sqlite:///judgewatch.db."""
    path = location.removeprefix("sqlite:///")
    if "://" in path or path in ("", ":memory:"):
        raise CannotRunError("store: should be a file's path, or sqlite:/// followed by one")
    return Path(path).expanduser()


class Database:
    """Threads share its one connection, and so take turns without SQLite's busy waiting."""

    def __init__(self, path: Path, *, writes: bool) -> None:
        self.path = path
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(path)),
            connect_args={"timeout": _LOCK_WAIT_SECONDS, "isolation_level": None},
            pool_size=1,
            max_overflow=0,
            hide_parameters=True,
            json_serializer=lambda value: orjson.dumps(value).decode(),
            json_deserializer=orjson.loads,
        )
        # A writer takes the lock first: SQLite cannot wait for it once a transaction has read.
        begin = "BEGIN IMMEDIATE" if writes else "BEGIN"
        sa.event.listen(self._engine, "begin", lambda connection: connection.exec_driver_sql(begin))
        if writes:
            sa.event.listen(self._engine, "connect", _set_pragmas)

    @classmethod
    def for_writing(cls, location: str, deployment: str | None) -> Self:
        """Creates or upgrades the store. With no deployment, it is only for the verdict cache."""
        path = file_of(location)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                path.touch(mode=0o600)  # SQLite gives its other files the same mode
        except OSError as error:
            raise CannotRunError(f"cannot create the store {path}: {error.strerror}") from None
        database = cls(path, writes=True)
        with database.transaction() as connection:
            if _revision(connection) != schema.REVISION:
                database._migrate(connection)
            if deployment:
                database._claim(connection, deployment)
        return database

    @classmethod
    def for_reading(cls, location: str) -> Self:
        """It must exist already. A reader neither waits for the writer nor delays it."""
        path = file_of(location)
        if not path.is_file():
            raise CannotRunError(f"there is no store at {path}; name the one of `run` with --store")
        database = cls(path, writes=False)
        with database.transaction() as connection:
            if _revision(connection) != schema.REVISION:
                raise CannotRunError(f"{path} is not a store of this judgewatch release")
        return database

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        """What was written is durable once the block ends."""
        try:
            with self._engine.begin() as connection:
                yield connection
        except (sa.exc.IntegrityError, sa.exc.ProgrammingError):
            raise  # our own mistake, which waiting would not cure
        except sa.exc.DatabaseError as error:
            raise StoreUnavailableError(f"cannot use the store {self.path}: {error.orig}") from None
        except sa.exc.TimeoutError:
            raise StoreUnavailableError(f"the store {self.path} is not answering") from None

    def owns(self, path: Path) -> bool:
        """Whether it is one of the store's files."""
        files = (Path(f"{self.path.resolve()}{ending}") for ending in ("", "-wal", "-shm"))
        return path.exists() and any(file.exists() and file.samefile(path) for file in files)

    def close(self) -> None:
        self._engine.dispose()

    def _migrate(self, connection: sa.Connection) -> None:
        from alembic import command, config, util  # slow to import, and seldom needed

        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", "sampler.store:migrations")
        try:
            command.upgrade(settings, "head")
        except util.CommandError:
            raise CannotRunError(
                f"{self.path} is from a newer release; upgrade judgewatch"
            ) from None

    def _claim(self, connection: sa.Connection, deployment: str) -> None:
        """Two deployments in one store would share offsets, and each see part of the traffic."""
        owner = owner_of(connection)
        if owner is None:
            connection.execute(sa.insert(schema.deployment), {"name": deployment})
        elif owner != deployment:
            raise CannotRunError(
                f"the store {self.path} belongs to the deployment named {owner};"
                f" give {deployment} its own with --store"
            )


def owner_of(connection: sa.Connection) -> str | None:
    """The name of the deployment that the store belongs to."""
    name: str | None = connection.scalar(sa.select(schema.deployment.c.name))
    return name


def _set_pragmas(connection: sqlite3.Connection, _: object) -> None:
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
    return revision
