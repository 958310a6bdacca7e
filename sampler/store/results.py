"""Writes what the pipeline and the judges found."""

import uuid
from collections.abc import Mapping
from typing import Any

import orjson
import sqlalchemy as sa

from sampler.counts import Counts
from sampler.pipeline import Kept, Processed
from sampler.records import Advance
from sampler.store import offsets, rollups, schema, sizes, skipped
from sampler.store.backends import Lock
from sampler.store.database import Database, StoreUnavailableError
from sampler.store.receipts import Receipts
from sampler.store.statements import insert, upsert
from sampler.store.user_keys import user_key_of
from scorers import Verdict

_ASKED_CHARACTERS = 200
_REPLIED_CHARACTERS = 1000


def save_batch(
    database: Database,
    processed: Processed,
    advances: list[Advance],
    now: float,
    receipts: Receipts[None] | None = None,
) -> None:
    """All of it or none of it, so that no record is lost or counted twice.

    Raises OffsetConflictError if the stored offsets are not the ones that the batch follows.
    Given the same `receipts`, repeating a batch whose commit went unanswered is no conflict.
    """
    keyed = {uuid.uuid4().hex: kept for kept in processed.kept}
    conversations = [_conversation_row(database, key, kept, now) for key, kept in keyed.items()]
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

    def write(connection: sa.Connection) -> None:
        if not database.backend.has_room(connection):
            raise StoreUnavailableError(f"the disk of the store {database.backend.name} is full")
        offsets.advance(connection, advances)
        insert(connection, schema.conversations, conversations)
        insert(connection, schema.verdicts, verdicts)
        insert(connection, schema.jobs, jobs)
        add_counts(database, connection, processed.counts, now)
        skipped.add(connection, processed.skipped, now)

    (receipts or Receipts[None]()).once(database, write)


def add_counts(database: Database, connection: sa.Connection, counts: Counts, now: float) -> None:
    """Replicas take turns from here to their commit, so call it last.

    They add to the same few rows anyway, and one lock for all of those cannot deadlock.
    """
    fates = [
        {"minute": int(now // 60), "fate": fate, "count": n} for fate, n in counts.fates.items()
    ]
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
    database.backend.lock(connection, Lock.TALLIES)
    upsert(connection, schema.fates, fates, "count")
    upsert(connection, schema.tallies, tallies, "count", "weight", "weight_squared")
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
    asked, replied = beginnings(masked)
    return {"masked": masked, "asked": asked, "replied": replied}


def beginnings(masked: dict[str, Any]) -> tuple[str, str]:
    """Of the question and of the reply."""
    *history, reply = masked["messages"]
    asked = next((m.get("content", "") for m in reversed(history) if m["role"] == "user"), "")
    calls = (call["function"] for call in reply.get("tool_calls", ()))
    replied = (
        reply.get("content")
        or reply.get("refusal")
        or " ".join(f"{call['name']}({call['arguments']})" for call in calls)
    )
    return asked[:_ASKED_CHARACTERS], replied[:_REPLIED_CHARACTERS]


def _conversation_row(database: Database, key: str, kept: Kept, now: float) -> dict[str, Any]:
    record, slice_, texts = kept.checked.record, kept.checked.slice, text_columns(kept.masked)
    text_bytes = len(orjson.dumps([texts, [verdict.reason for verdict in kept.verdicts.values()]]))
    return {
        "key": key,
        "topic": record.topic,
        "partition": record.partition,
        "offset": record.offset,
        "event_time": kept.checked.event_time,
        "stored_at": now,
        "size": sizes.of_conversation(
            text_bytes, slice_, len(kept.verdicts), len(kept.probabilities)
        ),
        "user_key": user_key_of(database, kept.checked.conversation),
        "slice": slice_,
        **texts,
    }
