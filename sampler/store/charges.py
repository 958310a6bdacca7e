"""The budget's ledger, which all replicas charge and which a restart does not refill."""

from collections.abc import Sequence

import sqlalchemy as sa

from sampler.config.budget import Limit, Unit
from sampler.sampling.ceiling import Charge
from sampler.store.backends import Lock
from sampler.store.database import Database
from sampler.store.schema import charges
from sampler.store.statements import upsert

_ALL = sa.select(charges)
_EXPIRE = sa.delete(charges).where(
    charges.c.unit == sa.bindparam("of_unit"), charges.c.at <= sa.bindparam("before")
)


def read(database: Database) -> list[Charge]:
    with database.transaction() as connection:
        return _read(connection)


def charge(
    database: Database,
    limits: Sequence[Limit],
    corrections: Sequence[Charge],
    calls: Sequence[Sequence[Charge]],
    now: float,
) -> tuple[list[bool], list[Charge]]:
    """Charges each call that fits every limit. Returns which did, and all that is now charged."""
    with database.transaction() as connection:
        database.backend.lock(connection, Lock.BUDGET)
        expired = [{"of_unit": limit.unit, "before": now - limit.seconds} for limit in limits]
        connection.execute(_EXPIRE, expired)
        stored = _read(connection)
        # A refund for a charge that has expired would be a gift.
        entered = {(unit, at) for unit, at, _ in stored}
        new = [each for each in corrections if (each.unit, each.at) in entered]
        room = {limit.unit: limit.amount for limit in limits}
        for unit, _, amount in [*stored, *new]:
            if unit in room:
                room[unit] -= amount
        granted = []
        for call in calls:
            granted.append(all(amount <= room[unit] for unit, _, amount in call))
            if granted[-1]:
                new += call
                room |= {unit: room[unit] - amount for unit, _, amount in call}
        upsert(connection, charges, [each._asdict() for each in new], "amount")
    return granted, stored + new


def _read(connection: sa.Connection) -> list[Charge]:
    return [Charge(Unit(unit), at, amount) for unit, at, amount in connection.execute(_ALL)]
