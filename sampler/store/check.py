"""Tries the store without creating or changing it."""

from contextlib import closing

from sampler.config import Config
from sampler.errors import CannotRunError
from sampler.store import schema
from sampler.store.database import Database, identity_in


def check_store(config: Config) -> str:
    """Says what it found, or raises CannotRunError with what to fix."""
    with closing(Database(config.store)) as database:
        backend, revision = database.backend, database.revision()
        with database.translated():
            if obstacle := backend.obstacle_to_writing(is_new=revision is None):
                raise CannotRunError(f"cannot write to the store {backend.name}: {obstacle}")
            if revision is None:
                return f"{backend.name} holds no store yet; `run` will create it"
            if revision != schema.REVISION:
                return f"{backend.name} is from an older release; `run` will upgrade it"
            identity = backend.peek(identity_in)
        assert identity
        database.require_owner(identity.deployment, config.name)
        return f"{backend.name} is up to date, with the id {identity.id}"
