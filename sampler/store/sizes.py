"""Reckons how much room rows take, and how far back a store that is too large must be cut."""

import math
from typing import NamedTuple

import sqlalchemy as sa

from sampler.store.schema import conversations, jobs, labels, rollups, tallies
from sampler.store.statements import whole_sum

# Bytes beside a row's own text, with its index entries. Measured on PostgreSQL.
_CONVERSATION = 450
_VERDICT = 400
_JUDGED = 1200  # more for a judge's verdict: its reason and its cache entry, which come later
_TALLY = 260
_ROLLUP = 300
_SLICES_MEASURED = 2000

# Cutting to just under the limit would mean measuring again at once.
_TRIMMED_TO = 0.9
# Without this, a long history of tallies would leave no example of today's incident.
_LEAST_FOR_CONVERSATIONS = 0.25

IS_DISPOSABLE = sa.and_(
    ~sa.exists().where(jobs.c.conversation == conversations.c.key),  # a job must get its outcome
    ~sa.exists().where(labels.c.conversation == conversations.c.key),
)


class Cutoffs(NamedTuple):
    """What arrived up to then goes. Replicas that cut at the same times cut no more than one."""

    conversations: float
    tallies: float


def of_conversation(text_bytes: int, slice_: str, checked: int, judged: int) -> int:
    verdicts = (checked + judged) * (_VERDICT + 2 * len(slice_.encode()))
    return _CONVERSATION + text_bytes + verdicts + judged * _JUDGED


def cutoffs(connection: sa.Connection, limit: float, taken: int | None) -> Cutoffs | None:
    """`taken` is the true size of all rows, if the database knows it. None if they fit."""
    of_conversations = connection.scalar(sa.select(whole_sum(conversations.c.size))) or 0
    tally_rows, of_tallies = _tallies(connection)
    reckoned = of_conversations + of_tallies
    if not reckoned or (taken or reckoned) <= limit:
        return None
    target = _TRIMMED_TO * limit * reckoned / (taken or reckoned)
    for_conversations = max(target * _LEAST_FOR_CONVERSATIONS, target - of_tallies)
    for_tallies = target - min(of_conversations, for_conversations)
    return Cutoffs(
        _conversations_cutoff(connection, of_conversations - for_conversations),
        _tallies_cutoff(connection, tally_rows * (1 - for_tallies / max(of_tallies, 1))),
    )


def _tallies(connection: sa.Connection) -> tuple[int, float]:
    """Their number, and their bytes with the rollups'."""
    rows, rollup_rows = (
        connection.scalar(sa.select(sa.func.count()).select_from(table)) or 0
        for table in (tallies, rollups)
    )
    newest = sa.select(tallies.c.slice).order_by(tallies.c.stored_at.desc()).limit(_SLICES_MEASURED)
    lengths = [len(slice_.encode()) for slice_ in connection.scalars(newest)]
    in_row_and_key = 2 * sum(lengths) / max(len(lengths), 1)
    return rows, rows * (_TALLY + in_row_and_key) + rollup_rows * (_ROLLUP + in_row_and_key)


def _conversations_cutoff(connection: sa.Connection, excess: float) -> float:
    if excess <= 0:
        return -math.inf
    at = conversations.c.stored_at
    freed = sa.func.sum(conversations.c.size).over(order_by=at).label("freed")
    oldest = sa.select(at, freed).where(IS_DISPOSABLE).subquery()
    enough = sa.select(oldest.c.stored_at).where(oldest.c.freed >= int(excess)).limit(1)
    return connection.scalar(enough) or connection.scalar(sa.select(sa.func.max(at))) or -math.inf


def _tallies_cutoff(connection: sa.Connection, excess_rows: float) -> float:
    if excess_rows < 1:
        return -math.inf
    oldest = sa.select(tallies.c.stored_at).order_by(tallies.c.stored_at)
    return connection.scalar(oldest.offset(int(excess_rows) - 1).limit(1)) or -math.inf
