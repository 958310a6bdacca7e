"""Reads stored verdicts with their conversations."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

import orjson
import sqlalchemy as sa

from sampler.store.columns import TEXT
from sampler.store.schema import conversations, jobs, labels, verdicts
from sampler.store.statements import as_dicts

Row = dict[str, Any]

_PLACE = (verdicts.c.event_ms, verdicts.c.conversation)
_NEWEST_FIRST = [column.desc() for column in _PLACE]
_AS_TEXT = sa.cast(conversations.c.masked, TEXT)


class Place(NamedTuple):
    """Of a verdict in a list, which is ordered by it."""

    event_ms: int
    conversation: str


@dataclass(frozen=True)
class Selection:
    criterion: str
    outcome: str
    minutes: range
    slices: Collection[str] | None = None  # None for all
    before: Place | None = None

    def where(self) -> list[sa.ColumnElement[bool]]:
        end = Place(self.minutes.stop * 60_000, "")
        conditions = [
            verdicts.c.criterion == self.criterion,
            verdicts.c.outcome == self.outcome,
            verdicts.c.event_ms >= self.minutes.start * 60_000,
            sa.tuple_(*_PLACE) < tuple(min(end, self.before or end)),
        ]
        if self.slices is not None:
            conditions.append(verdicts.c.in_slice.in_(self.slices))
        return conditions


def place_of(row: Row) -> Place:
    return Place(row["event_ms"], row["conversation"])


def reasons(connection: sa.Connection, selection: Selection, most: int) -> list[Row]:
    """The newest verdicts' places, reasons and probabilities, newest first."""
    query = sa.select(*_PLACE, verdicts.c.reason, verdicts.c.probability)
    return _newest(connection, query.where(*selection.where()), most)


def place_after(connection: sa.Connection, selection: Selection, count: int) -> Place | None:
    """Of the verdict that is `count` from the newest, if there are so many."""
    query = sa.select(*_PLACE).where(*selection.where()).order_by(*_NEWEST_FIRST)
    row = connection.execute(query.offset(count - 1).limit(1)).first()
    return Place(*row) if row else None


def perhaps_containing(
    connection: sa.Connection,
    selection: Selection,
    text: str,
    *,
    back_to: Place | None,
    most: int,
    longest: int,
) -> list[Row]:
    """As `reasons`, for all that hold the text in any letter case, and some that do not.

    Each comes with its `masked` conversation, or None if that is over `longest` characters.
    """
    in_json = orjson.dumps(text).decode()[1:-1]
    masked = sa.case((sa.func.length(_AS_TEXT) <= longest, conversations.c.masked))
    query = (
        sa.select(*_PLACE, verdicts.c.reason, masked.label("masked"))
        .join_from(verdicts, conversations)
        .where(
            *selection.where(), _may_hold(verdicts.c.reason, text) | _may_hold(_AS_TEXT, in_json)
        )
    )
    if back_to:
        query = query.where(sa.tuple_(*_PLACE) >= tuple(back_to))
    return _newest(connection, query, most)


def previews(connection: sa.Connection, criterion: str, keys: list[str]) -> list[Row]:
    """The criterion's verdicts on these conversations, and how each begins. Newest first."""
    query = (
        sa.select(verdicts, conversations.c.asked, conversations.c.replied)
        .join_from(verdicts, conversations)
        .where(verdicts.c.criterion == criterion, verdicts.c.conversation.in_(keys))
    )
    return sorted(as_dicts(connection, query), key=place_of, reverse=True)


def whole(connection: sa.Connection, keys: list[str]) -> list[Row]:
    """Conversations in the order of `keys`, with `verdicts`, `labels` and `waiting` criteria."""
    query = sa.select(conversations, jobs.c.probabilities).outerjoin(jobs)
    found = {
        row.key: {
            **row._asdict(),
            "waiting": list(row.probabilities or ()),
            "verdicts": [],
            "labels": [],
        }
        for row in connection.execute(query.where(conversations.c.key.in_(keys)))
    }
    for table in (verdicts, labels):
        for row in as_dicts(connection, sa.select(table).where(table.c.conversation.in_(keys))):
            found[row.pop("conversation")][table.name].append(row)
    return [found[key] for key in keys if key in found]


def _newest(connection: sa.Connection, query: sa.Select[*tuple[Any, ...]], most: int) -> list[Row]:
    rows = as_dicts(connection, query.order_by(*_NEWEST_FIRST).limit(most))
    return sorted(rows, key=place_of, reverse=True)


def _may_hold(column: sa.ColumnElement[str], text: str) -> sa.ColumnElement[bool]:
    """The store ignores the case of ASCII alone, so any other cased letter is a wildcard."""
    pattern = "".join(
        f"/{c}" if c in "/%_" else "_" if not c.isascii() and c.lower() != c.upper() else c
        for c in text
    )
    return column.ilike(f"%{pattern}%", escape="/")
