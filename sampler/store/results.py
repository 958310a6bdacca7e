"""Writes what the pipeline and the judges found."""

import uuid
from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from sampler.counts import Counts
from sampler.pipeline import Kept, Processed
from sampler.records import Advance
from sampler.store import offsets, rollups, schema, skipped
from sampler.store.database import Database
from sampler.store.statements import adding_up, execute_many
from scorers import Verdict

_ASKED_CHARACTERS = 200
_REPLIED_CHARACTERS = 1000
_ADD_FATES = adding_up(schema.fates, "count")
_ADD_TALLIES = adding_up(schema.tallies, "count", "weight", "weight_squared")


def save_batch(
    database: Database, processed: Processed, advances: list[Advance], now: float
) -> None:
    """All of it or none of it, so that no record is lost or counted twice.

    Raises OffsetConflictError if the stored offsets are not the ones that the batch follows.
    """
    keyed = {uuid.uuid4().hex: kept for kept in processed.kept}
    conversations = [_conversation_row(key, kept, now) for key, kept in keyed.items()]
    verdicts = [
        row
        for key, kept in keyed.items()
        for row in verdict_rows(key, kept.checked.event_time, kept.checked.slice, kept.verdicts, {})
    ]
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
        skipped.add(connection, processed.skipped, now)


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
    rollups.add(connection, counts)


def verdict_rows(
    key: str,
    event_time: float,
    slice_: str,
    verdicts: Mapping[str, Verdict],
    probabilities: Mapping[str, float],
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
            "event_ms": int(event_time * 1000),
            "in_slice": slice_,
        }
        for criterion, verdict in verdicts.items()
    ]


def text_columns(masked: dict[str, Any]) -> dict[str, Any]:
    """Every column that holds a conversation's text, so that masking it again misses none."""
    *history, reply = masked["messages"]
    asked = next((m.get("content", "") for m in reversed(history) if m["role"] == "user"), "")
    calls = (call["function"] for call in reply.get("tool_calls", ()))
    replied = (
        reply.get("content")
        or reply.get("refusal")
        or " ".join(f"{call['name']}({call['arguments']})" for call in calls)
    )
    return {
        "masked": masked,
        "asked": asked[:_ASKED_CHARACTERS],
        "replied": replied[:_REPLIED_CHARACTERS],
    }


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
        **text_columns(kept.masked),
    }
