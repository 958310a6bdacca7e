"""The queue of sampled conversations that wait for the judges."""

import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import sqlalchemy as sa

from sampler.counts import Counts, TallyKey
from sampler.judgement import Judgement
from sampler.store import cache, results
from sampler.store.database import Database
from sampler.store.receipts import Receipts
from sampler.store.schema import conversations, jobs, verdict_cache, verdicts
from sampler.store.statements import insert, insert_missing
from scorers import Cause, Conversation, Outcome, Verdict
from scorers.masking import QuoteMasker
from scorers.verdict import not_evaluated

# Short, and renewed while a call runs, so that a killed worker's jobs come back soon.
LEASE_SECONDS = 10
_MOST_EXPIRED_AT_ONCE = 500
_EXPIRED = not_evaluated(Cause.EXPIRED, "no judge was free in time")
_WITHDRAWN = not_evaluated(Cause.EXPIRED, "its user was forgotten")

_JOBS = sa.select(
    jobs.c.conversation, jobs.c.probabilities, conversations.c.event_time, conversations.c.slice
).join(conversations)
_FREE_JOBS = _JOBS.where(jobs.c.leased_until <= sa.bindparam("now")).with_for_update(
    of=jobs, skip_locked=True
)
_NEWEST = (
    _FREE_JOBS.add_columns(conversations.c.masked)
    .order_by(jobs.c.queued_at.desc())
    .limit(sa.bindparam("most"))
)
_OVERDUE = _FREE_JOBS.where(jobs.c.queued_at < sa.bindparam("before")).limit(_MOST_EXPIRED_AT_ONCE)
# Locked in one order, since two replicas hold the same jobs once a lease has run out.
_OF_KEYS = jobs.c.conversation.in_(
    sa.select(jobs.c.conversation)
    .where(jobs.c.conversation.in_(sa.bindparam("keys", expanding=True)))
    .order_by(jobs.c.conversation)
    .with_for_update()
    .correlate(None)
)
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
        self._finishes, self._expiries = Receipts[Counts](), Receipts[Counts]()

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
        """Returns what was counted. A job that was finished before is not counted again.

        After StoreUnavailableError, call it with the same jobs.
        """
        # Masking a long conversation is slow, and a transaction may not idle.
        texts = {
            j.key: results.text_columns(q.record(j.masked))
            for j, said in judged
            if (q := said.quotes)
        }
        return self._finishes.once(
            self._database, lambda c: _finish(self._database, c, judged, texts, self._clock())
        )

    def expire(self, max_wait_seconds: float) -> Counts:
        """Some of those that have waited so long."""

        def write(connection: sa.Connection) -> Counts:
            now = self._clock()
            rows = connection.execute(_OVERDUE, {"now": now, "before": now - max_wait_seconds})
            return _finish(self._database, connection, _ending(rows, _EXPIRED), {}, now)

        return self._expiries.once(self._database, write)

    def size(self) -> QueueSize:
        with self._database.transaction() as connection:
            return size(connection, self._clock())


def size(connection: sa.Connection, now: float) -> QueueSize:
    query = sa.select(sa.func.count(), sa.func.min(jobs.c.queued_at))
    depth, oldest = connection.execute(query).one()
    return QueueSize(depth, now - (oldest or now))


def withdraw(database: Database, connection: sa.Connection, keys: list[str], now: float) -> int:
    """Ends these conversations' jobs as not evaluated, also any that is being judged."""
    waiting = _JOBS.where(jobs.c.conversation.in_(keys)).order_by(jobs.c.conversation)
    ended = _ending(connection.execute(waiting.with_for_update(of=jobs)), _WITHDRAWN)
    _finish(database, connection, ended, {}, now)
    return len(ended)


def _ending(rows: Iterable[Any], verdict: Verdict) -> list[tuple[Job, Judgement]]:
    unread = [Job._make((*row, {})) for row in rows]
    return [(job, Judgement(dict.fromkeys(job.probabilities, verdict))) for job in unread]


def _hold(connection: sa.Connection, leased: list[Job], until: float) -> None:
    if leased:
        connection.execute(_HOLD, {"keys": [job.key for job in leased], "until": until})


def _finish(
    database: Database,
    connection: sa.Connection,
    judged: list[tuple[Job, Judgement]],
    texts: Mapping[str, dict[str, Any]],
    now: float,
) -> Counts:
    counts, rows, entries = Counts(), [], []
    if not judged:
        return counts
    # Deleting the job is what entitles a worker to count it.
    ours = set(connection.scalars(_REMOVE, {"keys": [job.key for job, _ in judged]}))
    for job, judgement in judged:
        if job.key not in ours:
            continue
        ours.remove(job.key)
        if judgement.quotes:
            _mask_again(connection, job, judgement.quotes, texts[job.key])
        entries += cache.rows_for(judgement.to_cache, job.key, now)
        rows += results.verdict_rows(
            job.key, job.event_time, job.slice, judgement.verdicts, job.probabilities
        )
        for criterion, verdict in judgement.verdicts.items():
            minute = int(job.event_time // 60)
            key = TallyKey(minute, job.slice, criterion, verdict.outcome, verdict.cause)
            repeats = judgement.repeats.get(criterion, 0)
            counts.tallies[key].add(weight=1 / job.probabilities[criterion], repeats=repeats)
    insert(connection, verdicts, rows)
    insert_missing(connection, verdict_cache, entries)
    results.add_counts(database, connection, counts, now)
    return counts


def _mask_again(
    connection: sa.Connection, job: Job, quotes: QuoteMasker, texts: dict[str, Any]
) -> None:
    """Masks what a judge found in the stored conversation, and in its checks' findings."""
    of_job = verdicts.c.conversation == job.key
    update = sa.update(conversations).where(conversations.c.key == job.key)
    connection.execute(update, texts)
    reply = Conversation.from_record(job.masked).reply.text
    for row in connection.execute(
        sa.select(verdicts).where(of_job, verdicts.c.outcome == Outcome.FAIL)
    ).all():
        masked = quotes.verdict(Verdict(Outcome.FAIL, row.reason, spans=row.spans), reply)
        update = sa.update(verdicts).where(of_job, verdicts.c.criterion == row.criterion)
        connection.execute(update, {"reason": masked.reason, "spans": masked.spans})
