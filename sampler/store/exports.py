"""Walks through stored conversations in short transactions, which keep the write log small."""

from collections.abc import Collection, Iterator

import sqlalchemy as sa

from sampler.store import findings
from sampler.store.database import Database
from sampler.store.schema import labels, verdicts
from sampler.store.statements import packed, unpack

_AT_ONCE = 20  # a conversation may be many megabytes


def with_outcome(
    database: Database, criteria: Collection[str], outcome: str, minutes: range
) -> Iterator[findings.Row]:
    """Those with this outcome for any of the criteria, or for any at all. Oldest first."""
    query = sa.select(verdicts.c.event_ms, verdicts.c.conversation)
    return _walk(database, query.where(verdicts.c.outcome == outcome), criteria, minutes)


def with_labels(
    database: Database, criteria: Collection[str], minutes: range
) -> Iterator[findings.Row]:
    same = (labels.c.conversation == verdicts.c.conversation) & (
        labels.c.criterion == verdicts.c.criterion
    )
    query = sa.select(verdicts.c.event_ms, verdicts.c.conversation).join_from(
        labels, verdicts, same
    )
    return _walk(database, query, criteria, minutes)


def _walk(
    database: Database, query: sa.Select[int, str], criteria: Collection[str], minutes: range
) -> Iterator[findings.Row]:
    if criteria:
        query = query.where(verdicts.c.criterion.in_(criteria))
    last_ms = minutes.stop * 60_000 - 1
    query = query.where(verdicts.c.event_ms.between(minutes.start * 60_000, last_ms))
    with database.transaction() as connection:
        keys = [key for _, key in sorted(unpack(connection, packed(query.distinct())))]
    for first in range(0, len(keys), _AT_ONCE):
        with database.transaction() as connection:
            rows = findings.whole(connection, keys[first : first + _AT_ONCE])
        yield from rows
