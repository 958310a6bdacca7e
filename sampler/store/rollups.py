"""Keeps the rollups equal to the tallies, in the transactions that change those."""

from collections import defaultdict
from collections.abc import Collection

import sqlalchemy as sa

from sampler.counts import Counts
from sampler.store.schema import rollups, tallies
from sampler.store.statements import adding_up, execute_many
from scorers import Outcome

SPANS = (1, 10, 60, 360)  # in minutes; each divides the next
SUMS = [f"{o}_{name}" for o in Outcome for name in ("count", "weight", "weight_squared")]
FIRST_SUM = {outcome: SUMS.index(f"{outcome}_count") for outcome in Outcome}


_LEVELS = sa.union_all(
    *(
        sa.select(
            by_slice.label("by_slice"), sa.literal_column(str(span), sa.Integer).label("span")
        )
        for by_slice in (sa.true(), sa.false())
        for span in SPANS
    )
).subquery()
_MINUTE = sa.bindparam("of_minute", type_=sa.BigInteger)
# The database copies a minute's row to every level, at half the cost of sending it each copy.
_ADD = adding_up(rollups, *SUMS).from_select(
    list(rollups.c),
    sa.select(
        *_LEVELS.c,
        _MINUTE - _MINUTE % _LEVELS.c.span,
        sa.bindparam("of_criterion"),
        sa.case((_LEVELS.c.by_slice, sa.bindparam("of_slice")), else_=sa.literal_column("''")),
        *(sa.bindparam(name) for name in SUMS),
    ).where(sa.true()),  # without a WHERE, SQLite reads ON CONFLICT as part of a join
)


def add(connection: sa.Connection, counts: Counts) -> None:
    rows: defaultdict[tuple[int, str, str], list[float]] = defaultdict(lambda: [0] * len(SUMS))
    for (minute, slice_, criterion, outcome, _), sums in counts.tallies.items():
        row, place = rows[minute, slice_, criterion], FIRST_SUM[outcome]
        row[place] += sums.count
        row[place + 1] += sums.weight
        row[place + 2] += sums.weight_squared
    names = ("of_minute", "of_slice", "of_criterion", *SUMS)
    values = [dict(zip(names, (*key, *row), strict=True)) for key, row in rows.items()]
    execute_many(connection, _ADD, values)


def forget(connection: sa.Connection, minutes: Collection[int]) -> None:
    """Tallies of these minutes were deleted. A span goes with the last of its tallies."""
    for span, first in {(span, minute - minute % span) for span in SPANS for minute in minutes}:
        if not connection.scalar(
            sa.select(sa.exists().where(tallies.c.minute.between(first, first + span - 1)))
        ):
            connection.execute(
                sa.delete(rollups).where(
                    rollups.c.by_slice.in_([False, True]),  # lets the key be used
                    rollups.c.span == span,
                    rollups.c.minute == first,
                )
            )
