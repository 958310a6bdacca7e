"""What each replica last said of itself."""

from typing import Any

import sqlalchemy as sa

from sampler.store.database import Database
from sampler.store.schema import pulses
from sampler.store.statements import as_dicts, upsert

_KEPT_SECONDS = 900


def save(database: Database, pulse: dict[str, Any]) -> None:
    """Also drops the replicas that have long been gone."""
    row = {"replica": pulse["replica"], "at": pulse["at"], "pulse": pulse}
    with database.transaction() as connection:
        connection.execute(sa.delete(pulses).where(pulses.c.at < pulse["at"] - _KEPT_SECONDS))
        upsert(connection, pulses, [row])


def read(connection: sa.Connection) -> list[dict[str, Any]]:
    return [row["pulse"] for row in as_dicts(connection, sa.select(pulses.c.pulse))]
