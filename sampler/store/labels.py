"""What people said of verdicts, and which verdict to show them next."""

from enum import StrEnum
from typing import Any, NamedTuple

import sqlalchemy as sa

from sampler.store.database import Database
from sampler.store.schema import IS_JUDGED, conversations, labels, verdicts
from sampler.store.statements import as_dicts, upsert
from scorers import Outcome

UNSURE = "unsure"


class Origin(StrEnum):
    REVIEW = "review"  # drawn at random and labelled blind: the only unbiased kind
    DRILL_DOWN = "drill_down"


class LabelKey(NamedTuple):
    conversation: str
    criterion: str
    origin: Origin
    labeller: str


def save(database: Database, key: LabelKey, label: str, note: str, now: float) -> bool:
    """Replaces the labeller's earlier one. False if there is no such verdict to label."""
    query = sa.select(
        verdicts.c.outcome.label("verdict"), verdicts.c.version, verdicts.c.probability
    ).where(
        verdicts.c.conversation == key.conversation,
        verdicts.c.criterion == key.criterion,
        IS_JUDGED
        if key.origin is Origin.REVIEW
        else verdicts.c.outcome.in_([Outcome.PASS, Outcome.FAIL]),
    )
    # Keeps retention from deleting the conversation meanwhile.
    query = query.join_from(verdicts, conversations).with_for_update(read=True, of=conversations)
    with database.transaction() as connection:
        if verdict := connection.execute(query).first():
            said = {"label": label, "note": note, "labelled_at": now}
            upsert(connection, labels, [key._asdict() | said | verdict._asdict()])
    return verdict is not None


def remove(database: Database, key: LabelKey) -> None:
    with database.transaction() as connection:
        connection.execute(sa.delete(labels).filter_by(**key._asdict()))


def next_to_review(connection: sa.Connection, criterion: str, after: str) -> str | None:
    """Keys are random, so their order is a shuffle that knows nothing of the verdicts.

    A conversation with a drill-down label is drawn like any other: those are mostly failures,
    and leaving them out would bias the rest.
    """
    is_reviewed = sa.exists().where(
        labels.c.conversation == verdicts.c.conversation,
        labels.c.criterion == criterion,
        labels.c.origin == Origin.REVIEW,
    )
    query = (
        sa.select(verdicts.c.conversation)
        .where(verdicts.c.criterion == criterion, IS_JUDGED, ~is_reviewed)
        .order_by(verdicts.c.conversation)
        .limit(1)
    )
    key: str | None = connection.scalar(query.where(verdicts.c.conversation > after))
    return key or connection.scalar(query)


def reviewed(connection: sa.Connection) -> dict[str, dict[str, Any]]:
    """By criterion: how many labels the review queue has given, and how many agree."""
    query = sa.select(
        labels.c.criterion,
        sa.func.count().label("labelled"),
        sa.func.count().filter(labels.c.label == labels.c.verdict).label("agreed"),
    ).where(labels.c.origin == Origin.REVIEW)
    return {
        row.pop("criterion"): row
        for row in as_dicts(connection, query.group_by(labels.c.criterion))
    }
