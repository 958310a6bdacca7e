"""The verdicts that should have come by now."""

from collections import defaultdict

import sqlalchemy as sa

from sampler.store.database import Database
from sampler.store.schema import conversations, jobs
from scorers.rates import Sums


def read_overdue(database: Database, queued_before: float) -> dict[tuple[str, str], Sums]:
    """By slice and criterion."""
    waiting = sa.select(conversations.c.slice, jobs.c.probabilities).join_from(jobs, conversations)
    overdue: defaultdict[tuple[str, str], Sums] = defaultdict(Sums)
    with database.transaction() as connection:
        for slice_, chances in connection.execute(waiting.where(jobs.c.queued_at < queued_before)):
            for criterion, probability in chances.items():
                overdue[slice_, criterion].add(weight=1 / probability)
    return overdue
