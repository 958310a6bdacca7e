"""The budget's ledger, which all replicas charge and which a restart does not refill."""

from collections import defaultdict
from collections.abc import Sequence

import sqlalchemy as sa

from sampler.config.budget import Limit, Unit
from sampler.sampling.ceiling import Charge
from sampler.store.backends import Lock
from sampler.store.database import Database
from sampler.store.schema import charges
from sampler.store.statements import execute_many, upsert

_ALL = sa.select(charges)
_TOTALS = sa.select(charges.c.unit, sa.func.sum(charges.c.amount)).group_by(charges.c.unit)
# Never an insert: a refund for a charge that has expired would be a gift.
_CORRECT = (
    sa.update(charges)
    .where(charges.c.unit == sa.bindparam("of_unit"), charges.c.at == sa.bindparam("of_time"))
    .values(amount=charges.c.amount + sa.bindparam("by"))
)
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
    *,
    recall: bool = False,
) -> tuple[list[bool], list[Charge] | None]:
    """Charges each call that fits every limit, and returns which did.

    If one did not, or with `recall`, it also returns all that is now charged: hundreds of rows.
    """
    with database.transaction() as connection:
        database.backend.lock(connection, Lock.BUDGET)
        expired = [{"of_unit": limit.unit, "before": now - limit.seconds} for limit in limits]
        execute_many(connection, _EXPIRE, expired)
        execute_many(
            connection,
            _CORRECT,
            [{"of_unit": u, "of_time": at, "by": n} for (u, at), n in _summed(corrections).items()],
        )
        used = dict(connection.execute(_TOTALS).all())
        room = {limit.unit: limit.amount - used.get(limit.unit, 0) for limit in limits}
        granted, new = [], list[Charge]()
        for call in calls:
            granted.append(all(amount <= room[unit] for unit, _, amount in call))
            if granted[-1]:
                new += call
                room |= {unit: room[unit] - amount for unit, _, amount in call}
        rows = [Charge(*key, amount)._asdict() for key, amount in _summed(new).items()]
        upsert(connection, charges, rows, "amount")
        return granted, _read(connection) if recall or not all(granted) else None


def _summed(each: Sequence[Charge]) -> dict[tuple[Unit, float], float]:
    sums: defaultdict[tuple[Unit, float], float] = defaultdict(float)
    for unit, at, amount in each:
        sums[unit, at] += amount
    return sums


def _read(connection: sa.Connection) -> list[Charge]:
    return [Charge(Unit(unit), at, amount) for unit, at, amount in connection.execute(_ALL)]
