"""Writes what the pipeline and the judges found."""

import uuid
from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import Insert, insert

from sampler.counts import Counts
from sampler.pipeline import Kept, Processed
from sampler.records import Advance
from sampler.store import offsets, schema
from sampler.store.database import Database
from scorers import Verdict


def _adding_up(table: sa.Table, *sums: str) -> Insert:
    statement = insert(table)
    totals: dict[str, Any] = {name: table.c[name] + statement.excluded[name] for name in sums}
    latest = {c.name: statement.excluded[c.name] for c in table.c if not c.primary_key}
    return statement.on_conflict_do_update(index_elements=table.primary_key, set_=latest | totals)


_ADD_FATES = _adding_up(schema.fates, "count")
_ADD_TALLIES = _adding_up(schema.tallies, "count", "weight", "weight_squared")


def save_batch(
    database: Database, processed: Processed, advances: list[Advance], now: float
) -> None:
    """All of it or none of it, so that no record is lost or counted twice.

    Raises OffsetConflictError if the stored offsets are not the ones that the batch follows.
    """
    keyed = {uuid.uuid4().hex: kept for kept in processed.kept}
    conversations = [_conversation_row(key, kept, now) for key, kept in keyed.items()]
    verdicts = [row for key, kept in keyed.items() for row in verdict_rows(key, kept.verdicts, {})]
    jobs = [
        {
            "conversation": key,
            "probabilities": kept.probabilities,
            "queued_at": now,
            "leased_until": 0,
        }
        for key, kept in keyed.items()
        if kept.probabilities
    ]
    with database.transaction() as connection:
        offsets.advance(connection, advances)
        add_counts(connection, processed.counts, now)
        execute_many(connection, sa.insert(schema.conversations), conversations)
        execute_many(connection, sa.insert(schema.verdicts), verdicts)
        execute_many(connection, sa.insert(schema.jobs), jobs)


def add_counts(connection: sa.Connection, counts: Counts, now: float) -> None:
    fates = [{"minute": now // 60, "fate": fate, "count": n} for fate, n in counts.fates.items()]
    tallies = [
        {
            **key._asdict(),
            "cause": key.cause or "",
            "count": sums.count,
            "weight": sums.weight,
            "weight_squared": sums.weight_squared,
            "stored_at": now,
        }
        for key, sums in counts.tallies.items()
    ]
    execute_many(connection, _ADD_FATES, fates)
    execute_many(connection, _ADD_TALLIES, tallies)


def verdict_rows(
    key: str, verdicts: Mapping[str, Verdict], probabilities: Mapping[str, float]
) -> list[dict[str, Any]]:
    return [
        {
            "conversation": key,
            "criterion": criterion,
            "outcome": verdict.outcome,
            "cause": verdict.cause,
            "reason": verdict.reason,
            "spans": verdict.spans,
            "evidence": verdict.evidence,
            "label": verdict.label,
            "version": verdict.version,
            "turns_left_out": verdict.turns_left_out,
            "probability": probabilities.get(criterion, 1.0),
        }
        for criterion, verdict in verdicts.items()
    ]


def execute_many(
    connection: sa.Connection, statement: sa.Executable, rows: list[dict[str, Any]]
) -> None:
    if rows:  # given no rows, SQLAlchemy would insert one of defaults
        connection.execute(statement, rows)


def _conversation_row(key: str, kept: Kept, now: float) -> dict[str, Any]:
    record = kept.checked.record
    return {
        "key": key,
        "topic": record.topic,
        "partition": record.partition,
        "offset": record.offset,
        "event_time": kept.checked.event_time,
        "stored_at": now,
        "slice": kept.checked.slice,
        "masked": kept.masked,
    }
