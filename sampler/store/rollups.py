"""Keeps the rollups equal to the tallies, in the transactions that change those."""

from collections import defaultdict
from collections.abc import Collection

import sqlalchemy as sa

from sampler.counts import Counts
from sampler.store.schema import rollups, tallies
from sampler.store.statements import adding_up, execute_many
from scorers import Outcome

SPANS = (1, 10, 60)  # in minutes; each divides the next
SUMS = [f"{o}_{name}" for o in Outcome for name in ("count", "weight", "weight_squared")]
FIRST_SUM = {outcome: SUMS.index(f"{outcome}_count") for outcome in Outcome}

_COLUMNS = [*(column.name for column in rollups.primary_key), *SUMS]

_ADD = adding_up(rollups, *SUMS)


def add(connection: sa.Connection, counts: Counts) -> None:
    rows: defaultdict[tuple[object, ...], list[float]] = defaultdict(lambda: [0] * len(SUMS))
    for (minute, slice_, criterion, outcome, _), sums in counts.tallies.items():
        place = FIRST_SUM[outcome]
        for span in SPANS:
            first = minute - minute % span
            for row in (
                rows[True, span, first, criterion, slice_],
                rows[False, span, first, criterion, ""],
            ):
                row[place] += sums.count
                row[place + 1] += sums.weight
                row[place + 2] += sums.weight_squared
    values = [dict(zip(_COLUMNS, (*key, *row), strict=True)) for key, row in rows.items()]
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
