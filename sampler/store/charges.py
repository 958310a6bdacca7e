"""What judge calls were charged to the budget, so that a restart does not refill it."""

import uuid
from collections.abc import Mapping

import sqlalchemy as sa

from sampler.config.budget import Unit
from sampler.sampling.ceiling import Charge
from sampler.store.database import Database
from sampler.store.schema import charges


def read(database: Database) -> list[Charge]:
    by = (charges.c.unit, charges.c.at)
    with database.transaction() as connection:
        rows = connection.execute(sa.select(*by, sa.func.sum(charges.c.amount)).group_by(*by))
        return [Charge(Unit(unit), at, amount) for unit, at, amount in rows]


def add(database: Database, amounts: Mapping[tuple[Unit, float], float], expired: float) -> None:
    """Also deletes what was charged before `expired`."""
    rows = [
        {"key": uuid.uuid4().hex, "unit": unit, "at": at, "amount": amount}
        for (unit, at), amount in amounts.items()
    ]
    with database.transaction() as connection:
        connection.execute(sa.insert(charges), rows)
        connection.execute(sa.delete(charges).where(charges.c.at < expired))
