"""Keeps the rollups equal to the tallies, in the transactions that change those."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache

import sqlalchemy as sa

from sampler.counts import Counts
from sampler.store.schema import rollups, tallies
from sampler.store.statements import adding_up, execute_many
from scorers import Outcome

SPANS = (1, 10, 60, 360)  # in minutes; each divides the next
SUMS = [f"{o}_{name}" for o in Outcome for name in ("count", "weight", "weight_squared")]
FIRST_SUM = {outcome: SUMS.index(f"{outcome}_count") for outcome in Outcome}

_SPANS = sa.union_all(
    *(sa.select(sa.literal_column(str(span), sa.Integer).label("span")) for span in SPANS)
).subquery()
_KEY = ("of_by_slice", "of_minute", "of_criterion", "of_slice")
_FIRST, _SPAN = (sa.bindparam(name, type_=sa.BigInteger) for name in ("first", "of_span"))
_DROP_IF_EMPTY = sa.delete(rollups).where(
    rollups.c.by_slice.in_([sa.false(), sa.true()]),  # lets the key be used
    rollups.c.span == _SPAN,
    rollups.c.minute == _FIRST,
    ~sa.exists().where(tallies.c.minute >= _FIRST, tallies.c.minute < _FIRST + _SPAN),
)


@cache
def _adding(dialect: str) -> sa.Insert:
    """The database copies a minute's row to every span, at half the cost of sending each copy."""
    by_slice, minute, criterion, slice_ = (
        sa.bindparam(name, type_=rollups.c[name.removeprefix("of_")].type) for name in _KEY
    )
    sums = (sa.bindparam(name, type_=rollups.c[name].type) for name in SUMS)
    first = minute - minute % _SPANS.c.span
    copies = sa.select(by_slice, _SPANS.c.span, first, criterion, slice_, *sums)
    # Without a WHERE, SQLite reads ON CONFLICT as part of a join.
    return adding_up(dialect, rollups, *SUMS).from_select(list(rollups.c), copies.where(sa.true()))


def add(connection: sa.Connection, counts: Counts) -> None:
    rows: defaultdict[tuple[object, ...], list[float]] = defaultdict(lambda: [0] * len(SUMS))
    for (minute, slice_, criterion, outcome, _), sums in counts.tallies.items():
        place = FIRST_SUM[outcome]
        for row in rows[True, minute, criterion, slice_], rows[False, minute, criterion, ""]:
            row[place] += sums.count
            row[place + 1] += sums.weight
            row[place + 2] += sums.weight_squared
    names = (*_KEY, *SUMS)
    values = [dict(zip(names, (*key, *row), strict=True)) for key, row in rows.items()]
    execute_many(connection, _adding(connection.dialect.name), values)


def forget(connection: sa.Connection, minutes: Collection[int]) -> None:
    """Tallies of these minutes were deleted. A span goes with the last of its tallies."""
    spans = {(span, minute - minute % span) for span in SPANS for minute in minutes}
    execute_many(connection, _DROP_IF_EMPTY, [{"of_span": s, "first": first} for s, first in spans])
