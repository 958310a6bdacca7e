"""Finds and deletes what the store holds of one user."""

import time
from collections import Counter
from collections.abc import Iterable
from contextlib import closing

import sqlalchemy as sa

from sampler.store import jobs, results, schema
from sampler.store.database import Database
from sampler.store.schema import calibrations, conversations, verdict_cache
from sampler.store.user_keys import user_key

_AT_ONCE = 200


def keys_of(database: Database, conversation_keys: Iterable[str]) -> dict[str, str]:
    """The user's key of each of these conversations that is stored, and has a user."""
    c, wanted = conversations.c, list(conversation_keys)
    found: dict[str, str] = {}
    with database.transaction() as connection:
        for first in range(0, len(wanted), _AT_ONCE):
            query = sa.select(c.key, c.user_key).where(c.key.in_(wanted[first : first + _AT_ONCE]))
            found |= {key: user for key, user in connection.execute(query) if user}
    return found


def forget(database: Database, user_id: str) -> Counter[str]:
    """Returns how many of each kind were deleted. After an error, calling it again goes on."""
    user, c = user_key(database, user_id), conversations.c
    deleted = Counter[str]()
    # Not indexed, since every batch would pay for that. A reader's search delays nobody.
    with closing(database.another(writes=False)) as reader, reader.transaction() as connection:
        theirs = connection.execute(
            sa.select(c.key, c.asked, c.replied).where(c.user_key == user)
        ).all()
    with database.transaction() as connection:
        deleted["anchors"] = _drop_anchors(connection, user, {_plain(*row[1:]) for row in theirs})
        # `score` stores no conversation beside its entries, so any of them could be this user's.
        unowned = sa.delete(verdict_cache).where(verdict_cache.c.conversation.is_(None))
        deleted["verdict_cache"] = connection.execute(unowned).rowcount
    for first in range(0, len(theirs), _AT_ONCE):
        keys = [row.key for row in theirs[first : first + _AT_ONCE]]
        with database.transaction() as connection:
            deleted["jobs"] += jobs.withdraw(database, connection, keys, time.time())
            for table in (schema.labels, schema.verdicts, verdict_cache):
                delete = sa.delete(table).where(table.c.conversation.in_(keys))
                deleted[table.name] += connection.execute(delete).rowcount
            delete = sa.delete(conversations).where(c.key.in_(keys))
            deleted["conversations"] += connection.execute(delete).rowcount
    return deleted


def _drop_anchors(connection: sa.Connection, user: str, texts: set[tuple[str, ...]]) -> int:
    """An anchor that came by way of an export has lost its user, so its words are compared too."""
    dropped, c = 0, calibrations.c
    query = sa.select(c.criterion, c.version, c.anchors).order_by(c.criterion, c.version)
    for criterion, version, anchors in connection.execute(query.with_for_update()).all():
        kept = [
            [masked, outcome, users]
            for masked, outcome, users in anchors
            if user not in users and _plain(*results.beginnings(masked)) not in texts
        ]
        if len(kept) < len(anchors):
            update = sa.update(calibrations).filter_by(criterion=criterion, version=version)
            connection.execute(update, {"anchors": kept})
            dropped += len(anchors) - len(kept)
    return dropped


def _plain(*texts: str) -> tuple[str, ...]:
    """Without what a spreadsheet's cell or a database's column may have changed."""
    return tuple("".join(filter(str.isalnum, text))[:100] for text in texts)
