"""What the service last said of itself."""

from typing import Any

import sqlalchemy as sa

from sampler.store.database import Database
from sampler.store.schema import pulses
from sampler.store.statements import adding_up


def save(database: Database, pulse: dict[str, Any]) -> None:
    with database.transaction() as connection:
        connection.execute(adding_up(pulses), {"deployment": pulse["deployment"], "pulse": pulse})


def latest(connection: sa.Connection) -> dict[str, Any] | None:
    pulse: dict[str, Any] | None = connection.scalar(sa.select(pulses.c.pulse))
    return pulse
