"""The queue of sampled conversations that wait for the judges."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import sqlalchemy as sa

from sampler.counts import Counts, TallyKey
from sampler.judging.panel import Judgement
from sampler.store import cache, results
from sampler.store.database import Database
from sampler.store.schema import conversations, jobs, verdicts
from sampler.store.statements import execute_many
from scorers import Cause, Conversation, Outcome, Verdict
from scorers.masking import QuoteMasker
from scorers.verdict import not_evaluated

# Short, and renewed while a call runs, so that a killed worker's jobs come back soon.
LEASE_SECONDS = 10
_MOST_EXPIRED_AT_ONCE = 500
_EXPIRED = not_evaluated(Cause.EXPIRED, "no judge was free in time")

_FREE_JOBS = (
    sa.select(
        jobs.c.conversation,
        jobs.c.probabilities,
        conversations.c.event_time,
        conversations.c.slice,
        conversations.c.masked,
    )
    .join(conversations)
    .where(jobs.c.leased_until <= sa.bindparam("now"))
)
_NEWEST = _FREE_JOBS.order_by(jobs.c.queued_at.desc()).limit(sa.bindparam("most"))
_OVERDUE = _FREE_JOBS.where(jobs.c.queued_at < sa.bindparam("before")).limit(_MOST_EXPIRED_AT_ONCE)
_OF_KEYS = jobs.c.conversation.in_(sa.bindparam("keys", expanding=True))
_HOLD = sa.update(jobs).where(_OF_KEYS).values(leased_until=sa.bindparam("until"))
_REMOVE = sa.delete(jobs).where(_OF_KEYS).returning(jobs.c.conversation)


class Job(NamedTuple):
    key: str
    probabilities: dict[str, float]  # by criterion
    event_time: float
    slice: str
    masked: dict[str, Any]


class QueueSize(NamedTuple):
    depth: int
    oldest_seconds: float


class JobQueue:
    def __init__(self, database: Database, clock: Callable[[], float] = time.time) -> None:
        self._database = database
        self._clock = clock

    def lease(self, most: int) -> list[Job]:
        """Newest first, so that a backlog never delays today's news."""
        now = self._clock()
        with self._database.transaction() as connection:
            leased = [Job(*row) for row in connection.execute(_NEWEST, {"now": now, "most": most})]
            _hold(connection, leased, now + LEASE_SECONDS)
        return leased

    def hold(self, leased: list[Job], seconds: float) -> None:
        """Renews their leases, or with 0 gives them up."""
        with self._database.transaction() as connection:
            _hold(connection, leased, self._clock() + seconds)

    def finish(self, judged: list[tuple[Job, Judgement]]) -> Counts:
        """Returns what was counted. A job that was finished before is not counted again."""
        with self._database.transaction() as connection:
            return _finish(connection, judged, self._clock())

    def expire(self, max_wait_seconds: float) -> Counts:
        now = self._clock()
        with self._database.transaction() as connection:
            rows = connection.execute(_OVERDUE, {"now": now, "before": now - max_wait_seconds})
            overdue = [Job(*row) for row in rows]
            judged = [
                (job, Judgement(dict.fromkeys(job.probabilities, _EXPIRED))) for job in overdue
            ]
            return _finish(connection, judged, now)

    def size(self) -> QueueSize:
        with self._database.transaction() as connection:
            return size(connection, self._clock())


def size(connection: sa.Connection, now: float) -> QueueSize:
    query = sa.select(sa.func.count(), sa.func.min(jobs.c.queued_at))
    depth, oldest = connection.execute(query).one()
    return QueueSize(depth, now - (oldest or now))


def _hold(connection: sa.Connection, leased: list[Job], until: float) -> None:
    if leased:
        connection.execute(_HOLD, {"keys": [job.key for job in leased], "until": until})


def _finish(connection: sa.Connection, judged: list[tuple[Job, Judgement]], now: float) -> Counts:
    counts, rows = Counts(), []
    if not judged:
        return counts
    # Deleting the job is what entitles a worker to count it.
    ours = set(connection.scalars(_REMOVE, {"keys": [job.key for job, _ in judged]}))
    for job, judgement in judged:
        if job.key not in ours:
            continue
        ours.remove(job.key)
        if judgement.quotes:
            _mask_again(connection, job, judgement.quotes)
        cache.add(connection, judgement.to_cache, now)
        rows += results.verdict_rows(
            job.key, job.event_time, job.slice, judgement.verdicts, job.probabilities
        )
        for criterion, verdict in judgement.verdicts.items():
            minute = int(job.event_time // 60)
            key = TallyKey(minute, job.slice, criterion, verdict.outcome, verdict.cause)
            repeats = judgement.repeats.get(criterion, 0)
            counts.tallies[key].add(weight=1 / job.probabilities[criterion], repeats=repeats)
    execute_many(connection, sa.insert(verdicts), rows)
    results.add_counts(connection, counts, now)
    return counts


def _mask_again(connection: sa.Connection, job: Job, quotes: QuoteMasker) -> None:
    """Masks what a judge found in the stored conversation, and in its checks' findings."""
    of_job = verdicts.c.conversation == job.key
    update = sa.update(conversations).where(conversations.c.key == job.key)
    connection.execute(update, results.text_columns(quotes.record(job.masked)))
    reply = Conversation.from_record(job.masked).reply.text
    for row in connection.execute(
        sa.select(verdicts).where(of_job, verdicts.c.outcome == Outcome.FAIL)
    ).all():
        masked = quotes.verdict(Verdict(Outcome.FAIL, row.reason, spans=row.spans), reply)
        update = sa.update(verdicts).where(of_job, verdicts.c.criterion == row.criterion)
        connection.execute(update, {"reason": masked.reason, "spans": masked.spans})
