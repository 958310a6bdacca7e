"""Deletes what has been kept long enough."""

import sqlalchemy as sa

from sampler.config.retention import Retention
from sampler.store import rollups
from sampler.store.database import Database
from sampler.store.schema import conversations, fates, jobs, labels, skipped, tallies, verdict_cache

_DAY_SECONDS = 86_400
# Consumption waits while this runs, so a backlog of old rows goes in steps.
_MOST_ROWS = 5000


def prune(database: Database, retention: Retention, now: float) -> None:
    conversations_before = now - retention.conversation_days * _DAY_SECONDS
    tallies_before = now - retention.tally_days * _DAY_SECONDS
    old_conversations = sa.and_(
        conversations.c.stored_at < conversations_before,
        conversations.c.key.not_in(sa.select(jobs.c.conversation)),  # a job must get its outcome
        ~sa.exists().where(labels.c.conversation == conversations.c.key),
    )
    with database.transaction() as connection:
        for table, is_old in [
            (conversations, old_conversations),
            (verdict_cache, verdict_cache.c.stored_at < conversations_before),
            (skipped, skipped.c.stored_at < conversations_before),
            (fates, fates.c.minute < tallies_before // 60),
        ]:
            connection.execute(_delete_some(table, is_old))
        old_tallies = _delete_some(tallies, tallies.c.stored_at < tallies_before)
        rollups.forget(connection, set(connection.scalars(old_tallies.returning(tallies.c.minute))))


def _delete_some(table: sa.Table, is_old: sa.ColumnElement[bool]) -> sa.Delete:
    some = sa.select(*table.primary_key).where(is_old).limit(_MOST_ROWS)
    return sa.delete(table).where(sa.tuple_(*table.primary_key).in_(some))
