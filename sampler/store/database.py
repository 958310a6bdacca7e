"""Opens and migrates the store, and translates the database's errors."""

import copy
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple, Self

import sqlalchemy as sa

from sampler.errors import CannotRunError
from sampler.store import schema
from sampler.store.backends import Lock, backend_for


class StoreUnavailableError(CannotRunError):
    """Trying again later may work. Nothing was written, unless a commit's answer was lost."""


class StoreRefusedError(StoreUnavailableError):
    """Someone has to correct a setting or a permission first."""


class Identity(NamedTuple):
    id: str
    salt: str  # of users' keys
    deployment: str | None


class Database:
    """It can be used once `prepare` has succeeded. Threads may share it."""

    def __init__(self, location: str, *, writes: bool = True) -> None:
        self.backend = backend_for(location)
        self._engine = self.backend.engine(writes=writes)
        self._prepared = threading.Event()

    @classmethod
    def for_writing(cls, location: str, deployment: str | None) -> Self:
        """Creates or upgrades the store. With no deployment, it is only for the verdict cache."""
        database = cls(location)
        database.prepare(deployment)
        return database

    @classmethod
    def existing(cls, location: str, *, writes: bool) -> Self:
        database = cls(location, writes=writes)
        name, revision = database.backend.name, database.revision()
        if revision is None:
            raise CannotRunError(f"there is no store at {name}; name the one of `run` with --store")
        if revision != schema.REVISION:
            raise CannotRunError(f"the store {name} is from an older release; `run` upgrades it")
        database._prepared.set()
        return database

    @classmethod
    def for_reading(cls, location: str) -> Self:
        """A reader sees one moment of the store, and neither waits for a writer nor delays it."""
        return cls.existing(location, writes=False)

    def another(self, *, writes: bool) -> Self:
        """The same store over connections of its own, usable as soon as this one is."""
        other = copy.copy(self)
        other._engine = self.backend.engine(writes=writes)
        return other

    def revision(self) -> str | None:
        """None if there is no store yet. One from a newer release is refused, untouched."""
        with self.translated():
            revision = self.backend.peek(_revision_in)
        self._require_known(revision)
        return revision

    def prepare(self, deployment: str | None) -> None:
        """Creates or upgrades the store. Replicas may do so at the same time."""
        self.revision()
        try:
            with self.translated():
                self.backend.create()
            with self.translated(), self._engine.begin() as connection:
                self.backend.lock(connection, Lock.MIGRATION)
                if (revision := _revision_in(connection)) != schema.REVISION:
                    self._require_known(revision)
                    _migrate(connection)
                if deployment:
                    self._claim(connection, deployment)
        except BaseException:
            self.close()
            raise
        self._prepared.set()

    @property
    def is_prepared(self) -> bool:
        return self._prepared.is_set()

    @cached_property
    def identity(self) -> Identity:
        with self.transaction() as connection:
            return identity_in(connection)

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        """What was written is durable once the block ends."""
        if not self.is_prepared:
            raise StoreUnavailableError(f"the store {self.backend.name} is not open yet")
        with self.translated(), self._engine.begin() as connection:
            yield connection

    def tend(self) -> None:
        with self.translated():
            self.backend.tend(self._engine)

    def erase_deleted(self) -> None:
        with self.translated():
            self.backend.erase_deleted()

    def close(self) -> None:
        self._engine.dispose()

    def require_owner(self, owner: str | None, deployment: str) -> None:
        """Two deployments in one store would share offsets, and each see part of the traffic."""
        if owner not in (None, deployment):
            raise CannotRunError(
                f"the store {self.backend.name} belongs to the deployment named {owner};"
                f" give {deployment} its own with --store"
            )

    @contextmanager
    def translated(self) -> Iterator[None]:
        name = self.backend.name
        errors: tuple[type[Exception], ...] = (sa.exc.DBAPIError, *self.backend.errors)
        try:
            yield
        except (sa.exc.IntegrityError, sa.exc.DataError):
            raise  # our own mistake, which waiting would not cure
        except errors as error:
            text, is_final = self.backend.explain(getattr(error, "orig", error))
            kind = StoreRefusedError if is_final else StoreUnavailableError
            raise kind(f"cannot use the store {name}: {text}") from None
        except sa.exc.TimeoutError:
            raise StoreUnavailableError(f"the store {name} is not answering") from None

    def _require_known(self, revision: str | None) -> None:
        if revision and not (revision.isdigit() and int(revision) <= int(schema.REVISION)):
            raise CannotRunError(
                f"the store {self.backend.name} is from a newer release, or is another program's;"
                " upgrade judgewatch, or name another with --store"
            )

    def _claim(self, connection: sa.Connection, deployment: str) -> None:
        owner = identity_in(connection).deployment
        self.require_owner(owner, deployment)
        if owner is None:
            connection.execute(sa.update(schema.identity), {"deployment": deployment})


def identity_in(connection: sa.Connection) -> Identity:
    return Identity(*connection.execute(sa.select(schema.identity)).one())


def _revision_in(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
    return revision


def _migrate(connection: sa.Connection) -> None:
    from alembic import command, config  # slow to import, and seldom needed

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", "sampler.store:migrations")
    command.upgrade(settings, "head")
