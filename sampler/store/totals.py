"""Reads the totals of everything that the store holds."""

import sqlalchemy as sa

from sampler.counts import Counts, TallyKey
from sampler.records import Fate
from sampler.store.database import Database
from sampler.store.schema import fates, tallies
from sampler.store.statements import whole_sum
from scorers import Cause, Outcome
from scorers.rates import Sums


def read_totals(database: Database) -> Counts:
    """Summed over all minutes and slices."""
    keys = (tallies.c.criterion, tallies.c.outcome, tallies.c.cause)
    sums = [
        whole_sum(tallies.c["count"]),
        *map(sa.func.sum, [tallies.c.weight, tallies.c.weight_squared]),
    ]
    by_fate = sa.select(fates.c.fate, whole_sum(fates.c["count"])).group_by(fates.c.fate)
    counts = Counts()
    with database.transaction() as connection:
        for fate, count in connection.execute(by_fate):
            counts.fates[Fate(fate)] = count
        for criterion, outcome, cause, *summed in connection.execute(
            sa.select(*keys, *sums).group_by(*keys)
        ):
            key = TallyKey(0, "", criterion, Outcome(outcome), Cause(cause) if cause else None)
            counts.tallies[key] = Sums(*summed)
    return counts
