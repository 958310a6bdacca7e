"""How far each partition has been counted."""

from collections.abc import Mapping

import sqlalchemy as sa

from sampler.records import Advance, Checkpoint
from sampler.store.database import Database
from sampler.store.schema import offsets
from sampler.store.statements import insert_missing

_COMPARE_AND_SET = (
    sa.update(offsets)
    .where(
        offsets.c.topic == sa.bindparam("old_topic"),
        offsets.c.partition == sa.bindparam("old_partition"),
        offsets.c.topic_id == sa.bindparam("old_topic_id"),
        offsets.c.next_offset == sa.bindparam("old_next_offset"),
    )
    .values(lost=offsets.c.lost + sa.bindparam("newly_lost"))
)


class OffsetConflictError(Exception):
    """Another consumer has counted these records. The transaction is rolled back."""


def advance(connection: sa.Connection, advances: list[Advance]) -> None:
    rows = [
        {
            "old_topic": topic,
            "old_partition": partition,
            "old_topic_id": old.topic_id,
            "old_next_offset": old.next_offset,
            "newly_lost": lost,
            **new._asdict(),
        }
        for topic, partition, old, new, lost in sorted(advances)  # in one order, against deadlocks
    ]
    if rows and connection.execute(_COMPARE_AND_SET, rows).rowcount != len(rows):
        raise OffsetConflictError


def total_lost(connection: sa.Connection) -> int:
    return int(connection.scalar(sa.select(sa.func.sum(offsets.c.lost))) or 0)


class Offsets:
    def __init__(self, database: Database) -> None:
        self._database = database

    def read(self) -> dict[tuple[str, int], Checkpoint]:
        with self._database.transaction() as connection:
            return {
                (row.topic, row.partition): Checkpoint(row.topic_id, row.next_offset)
                for row in connection.execute(sa.select(offsets))
            }

    def add_missing(self, checkpoints: Mapping[tuple[str, int], Checkpoint]) -> None:
        rows = [
            {"topic": topic, "partition": partition, **checkpoint._asdict()}
            for (topic, partition), checkpoint in checkpoints.items()
        ]
        if rows:
            with self._database.transaction() as connection:
                insert_missing(connection, offsets, rows)

    def advance(self, advances: list[Advance]) -> None:
        with self._database.transaction() as connection:
            advance(connection, advances)
