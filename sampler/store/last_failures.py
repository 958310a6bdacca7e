"""When failures were last counted, for alerts that may not miss one to a restart."""

import sqlalchemy as sa

from sampler.store.database import Database
from sampler.store.schema import tallies
from scorers import Outcome


def read_last_failures(database: Database, since: float) -> dict[tuple[str, str], float]:
    """By slice and criterion."""
    by = (tallies.c.slice, tallies.c.criterion)
    latest = sa.select(*by, sa.func.max(tallies.c.stored_at)).group_by(*by)
    with database.transaction() as connection:
        rows = connection.execute(
            latest.where(tallies.c.stored_at > since, tallies.c.outcome == Outcome.FAIL)
        )
        return {(slice_, criterion): at for slice_, criterion, at in rows}
