"""Reads verdicts' sums over ranges of event time. A range is of minutes, and excludes its end."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

import sqlalchemy as sa

from sampler.store.rollups import FIRST_SUM, SPANS, SUMS
from sampler.store.schema import fates, rollups, tallies
from sampler.store.statements import packed, unpack
from scorers.rates import Sums, Tally

_SUMMED = [sa.func.sum(rollups.c[name]) for name in SUMS]
_OF_CRITERIA = rollups.c.criterion.in_(sa.bindparam("criteria", expanding=True))


def extent(connection: sa.Connection) -> range:
    """From the first minute that has verdicts to the last. Empty if there are none."""
    ends = (sa.select(f(tallies.c.minute)).scalar_subquery() for f in (sa.func.min, sa.func.max))
    first, last = connection.execute(sa.select(*ends)).one()
    return range(0) if first is None else range(first, last + 1)


def criteria_in(connection: sa.Connection, minutes: range) -> list[str]:
    """Those with verdicts in the range, or in the longest spans that it touches."""
    near = rollups.c.minute.between(minutes.start - SPANS[-1] + 1, minutes.stop - 1)
    query = sa.select(rollups.c.criterion).where(_at_level(False, SPANS[-1]), near).distinct()
    return sorted(name for [name] in unpack(connection, packed(query)))


def by_slice(
    connection: sa.Connection, criteria: Collection[str], minutes: range
) -> defaultdict[str, dict[str, Tally]]:
    """By criterion, then by slice."""
    firsts = {f"firsts_{span}": firsts for span, firsts in _cover(minutes).items()}
    sums: defaultdict[str, dict[str, Tally]] = defaultdict(dict)
    for criterion, slice_, *row in unpack(connection, _BY_SLICE, criteria=list(criteria), **firsts):
        sums[criterion][slice_] = _tally(row)
    return sums


def over_time(
    connection: sa.Connection,
    criteria: Collection[str],
    steps: range,
    slices: Collection[str] | None = None,
) -> dict[str, list[Tally]]:
    """A tally for each step. The range's ends are multiples of its step."""
    span = max(span for span in SPANS if steps.step % span == 0)
    series = {name: [Tally() for _ in steps] for name in criteria}
    for criterion, first, *row in unpack(
        connection,
        _over_time(span, steps.step, some_slices=slices is not None),
        criteria=list(criteria),
        firsts=list(range(steps.start, steps.stop, span)),
        slices=list(slices or ()),
    ):
        series[criterion][steps.index(first)] = _tally(row)
    return series


def causes(connection: sa.Connection, minutes: range) -> list[tuple[str, str, int]]:
    """How many verdicts were not evaluated, by criterion and cause, most first."""
    query = (
        sa.select(tallies.c.criterion, tallies.c.cause, sa.func.sum(tallies.c["count"]))
        .where(tallies.c.minute.between(minutes.start, minutes.stop - 1), tallies.c.cause != "")
        .group_by(tallies.c.criterion, tallies.c.cause)
    )
    return sorted(map(tuple, unpack(connection, packed(query))), key=lambda row: -row[2])


def fates_since(connection: sa.Connection, minute: int) -> Counter[str]:
    query = sa.select(fates.c.fate, sa.func.sum(fates.c["count"])).where(fates.c.minute >= minute)
    return Counter(dict(unpack(connection, packed(query.group_by(fates.c.fate)))))


def _cover(minutes: range) -> dict[int, list[int]]:
    """The fewest spans that make up the range, each by its first minute."""
    firsts: dict[int, list[int]] = {span: [] for span in SPANS}
    minute = minutes.start
    while minute < minutes.stop:
        span = max(s for s in SPANS if minute % s == 0 and minute + s <= minutes.stop)
        firsts[span].append(minute)
        minute += span
    return firsts


def _tally(row: Sequence[Any]) -> Tally:
    tally = Tally()
    for outcome, place in FIRST_SUM.items():
        if row[place]:
            tally[outcome] = Sums(row[place], row[place + 1], row[place + 2])
    return tally


def _at_level(sliced: bool, span: int) -> sa.ColumnElement[bool]:
    return sa.and_(rollups.c.by_slice == sliced, rollups.c.span == span)


def _starting_at(name: str) -> sa.ColumnElement[bool]:
    # Listed, where a range would also walk through every other criterion's rows.
    return rollups.c.minute.in_(sa.bindparam(name, expanding=True))


@cache
def _over_time(span: int, step: int, *, some_slices: bool) -> sa.Executable:
    first = (rollups.c.minute - rollups.c.minute % step).label("first")
    query = sa.select(rollups.c.criterion, first, *_SUMMED).where(
        _at_level(some_slices, span), _starting_at("firsts"), _OF_CRITERIA
    )
    if some_slices:
        query = query.where(rollups.c.slice.in_(sa.bindparam("slices", expanding=True)))
    return packed(query.group_by(rollups.c.criterion, first))


def _by_slice() -> sa.Executable:
    rows = sa.union_all(
        *(
            sa.select(rollups).where(
                _at_level(True, span), _starting_at(f"firsts_{span}"), _OF_CRITERIA
            )
            for span in SPANS
        )
    ).subquery()
    keys = rows.c.criterion, rows.c.slice
    return packed(sa.select(*keys, *(sa.func.sum(rows.c[name]) for name in SUMS)).group_by(*keys))


_BY_SLICE = _by_slice()
