"""Writes an incident into a small store as fast as it will go, and watches the store's size.

Every reply fails and is kept, as in a backfill, and each batch brings a minute of new slices.
"""

import argparse
import tempfile
import time
from contextlib import closing
from pathlib import Path

from bench.rag_records import rag_values
from sampler import config as configuration
from sampler.counts import Counts, TallyKey
from sampler.monitoring.metrics import Metrics
from sampler.pipeline import Pipeline
from sampler.records import Batch, Record
from sampler.sampling import FlatRate
from sampler.slices import MAX_SLICES
from sampler.store.database import Database
from sampler.store.results import save_batch
from sampler.upkeep import Upkeep
from scorers import Outcome
from tests.services.postgres import Postgres

_BATCH = 500


def measure(store, options):
    config = configuration.build({"retention": {"max_megabytes": options.megabytes}}, {})
    pipeline = Pipeline(
        config.active_criteria,
        slices=config.slices,
        sampler=FlatRate(1),
        examples_per_minute=_BATCH,
    )
    values = rag_values(_BATCH, 1, 1)
    batch = pipeline.process(Batch([Record("t", 0, n, None, v) for n, v in enumerate(values)]))
    metrics, sizes, minute = Metrics(config), [], 0
    with closing(Database.for_writing(store, "bench")) as database:
        upkeep, started = Upkeep(config, database, metrics, print), time.monotonic()
        while time.monotonic() - started < options.seconds:
            batch.counts, minute = Counts(), minute + 1
            for number in range(MAX_SLICES):
                slice_ = f'{{"model":"m-{minute}-{number}","prompt_version":"v12"}}'
                batch.counts.tallies[TallyKey(minute, slice_, "secrets", Outcome.FAIL)].add()
            save_batch(database, batch, [], time.time())
            upkeep.run_if_due()
            with database.transaction() as connection:
                sizes.append(database.backend.bytes_taken(connection) / 2**20)
    fifths = (sizes[len(sizes) * n // 5 : len(sizes) * (n + 1) // 5] for n in range(5))
    print(
        f"{minute * _BATCH / options.seconds:,.0f} conversations a second; most MB in each fifth of"
        f" the run: {', '.join(f'{max(fifth):.0f}' for fifth in fifths)};"
        f" dropped early: {dict(metrics.pruner.dropped_early)}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", choices=["sqlite", "postgresql"])
    parser.add_argument("--megabytes", type=int, default=200)
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--naptime", default="1min", help="PostgreSQL's autovacuum_naptime")
    options = parser.parse_args()
    if options.database == "sqlite":
        with tempfile.TemporaryDirectory() as folder:
            measure(str(Path(folder, "judgewatch.db")), options)
    else:
        with closing(Postgres(f"autovacuum_naptime={options.naptime}")) as server:
            measure(server.new_database(), options)


if __name__ == "__main__":
    main()
