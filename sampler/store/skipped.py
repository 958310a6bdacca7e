"""The positions of the latest records that could not be scored."""

from collections import defaultdict
from typing import Any

import sqlalchemy as sa

from sampler.records import Fate, Record, Unscorable
from sampler.store.schema import skipped
from sampler.store.statements import as_dicts
from scorers import Masker

# For each fate, so that a flood of one cannot push out the only example of another.
KEPT_PER_FATE = 20

_OF_FATE = skipped.c.fate == sa.bindparam("fate")
_LATEST = sa.select(skipped.c.id).where(_OF_FATE).order_by(skipped.c.id.desc()).limit(KEPT_PER_FATE)
_TRIM = sa.delete(skipped).where(_OF_FATE, skipped.c.id.not_in(_LATEST))


def add(connection: sa.Connection, records: list[tuple[Record, Unscorable]], now: float) -> None:
    by_fate: defaultdict[Fate, list[tuple[Record, str]]] = defaultdict(list)
    for record, why in records:
        by_fate[why.fate].append((record, why.detail))
    for fate, its_records in by_fate.items():
        rows = [
            {
                "fate": fate,
                "detail": Masker().text(detail),
                "topic": record.topic,
                "partition": record.partition,
                "offset": record.offset,
                "stored_at": now,
            }
            for record, detail in its_records[-KEPT_PER_FATE:]
        ]
        connection.execute(sa.insert(skipped), rows)
        connection.execute(_TRIM, {"fate": fate})


def latest(connection: sa.Connection) -> list[dict[str, Any]]:
    """Newest first."""
    return sorted(as_dicts(connection, sa.select(skipped)), key=lambda row: -row.pop("id"))
