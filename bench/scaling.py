"""The service's CPU and memory when one thing is ten times its usual size. Linux only."""

import argparse
import os
import random
import statistics
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import orjson
import psutil

from bench.rag_records import rag_record
from bench.stand_in import stand_in
from bench.usage import peak_megabytes
from sampler import config as configuration
from sampler.cli.daemon import collect_garbage_seldom
from sampler.pipeline import Pipeline
from sampler.records import Batch, Record
from sampler.sampling import FlatRate
from sampler.service import Service
from sampler.sources import SourceStatus
from sampler.store import results
from sampler.store.database import Database
from sampler.store.jobs import JobQueue
from scorers import Outcome
from tests.services.waiting import get

USUAL_SLICES = 20
USUAL_TURNS = 4
JUDGED_SHARE = 0.02
BATCH_BYTES = 3 * 1024 * 1024  # what one fetch from Kafka brings
BATCHES_TO_A_SCRAPE = 5
STORED_AT_ONCE = 500


class Sizes(NamedTuple):
    """Each as a multiple of the usual."""

    records: int = 1
    record_length: int = 1
    history: int = 1
    slices: int = 1
    criteria: int = 1
    store: int = 1


def record_of(chance, number, sizes):
    record, *more = (rag_record(chance, number, 0.01) for _ in range(sizes.record_length))
    system, user, reply = record["messages"]
    for other in more:
        record["context"] += other["context"]
        reply["content"] += f" {other['messages'][-1]['content']}"
    earlier = [rag_record(chance, 0, 0) for _ in range(USUAL_TURNS * sizes.history // 2)]
    record["messages"] = [system, *(m for e in earlier for m in e["messages"][1:]), user, reply]
    record["metadata"]["tenant"] = f"t-{chance.randrange(USUAL_SLICES * sizes.slices)}"
    del record["timestamp"]
    return orjson.dumps(record)


def config_for(folder, url, sizes):
    settings = {
        "store": f"{folder}/judgewatch.db",
        "slices": ["tenant"],
        "metrics": {"host": "127.0.0.1", "port": 0},
        "judge": {"model": "stand-in", "base_url": url, "api_key_env": None, "concurrency": 256},
    }
    settings["judge"]["budget"] = {"rate": JUDGED_SHARE}
    settings["criteria"] = {
        f"{c.name}_{copy}": {"preset" if c.is_judged else "check": c.name}
        for c in configuration.build(settings, {}).active_criteria
        for copy in range(1, sizes.criteria)
    }
    return configuration.build(settings, {})


def prepare(folder, url, sizes, records, seed):
    """Writes the records to read, and a store that has kept as many conversations."""
    chance, config = random.Random(seed), config_for(folder, url, sizes)
    with Path(folder, "records").open("wb") as file:
        file.writelines(record_of(chance, n, sizes) + b"\n" for n in range(records * sizes.records))
    values = [record_of(chance, n, Sizes()) for n in range(STORED_AT_ONCE)]
    criteria = config_for(folder, url, Sizes()).active_criteria
    pipeline = Pipeline(criteria, slices=config.slices, sampler=FlatRate(1), examples_per_minute=0)
    with closing(Database.for_writing(config.store, config.name)) as database:
        for minutes_ago in range(records * sizes.store // STORED_AT_ONCE):
            at = time.time() - 60 * minutes_ago
            batch = Batch([Record("old", 0, n, int(at * 1000), v) for n, v in enumerate(values)])
            processed = pipeline.process(batch)
            for kept in processed.kept:
                kept.probabilities = {}
            results.save_batch(database, processed, [], at)


class Replay:
    """Stands in for Kafka and Prometheus. Stops the service once every verdict is stored."""

    def __init__(self, file, queue):
        self.status, self.stop, self.metrics_url = SourceStatus(), threading.Event(), ""
        self._file, self._queue, self._read, self._batches = file, queue, 0, 0

    def poll(self):
        lines = enumerate(self._file.readlines(BATCH_BYTES), self._read)
        records = [Record("new", 0, offset, None, line) for offset, line in lines]
        self._read += len(records)
        if records:
            self._batches += 1
            if self._batches % BATCHES_TO_A_SCRAPE == 1:
                assert get(self.metrics_url)[0] == 200
        elif self._queue.size().depth:
            time.sleep(0.1)
        else:
            self.stop.set()
        return Batch(records)

    def acknowledge(self, batch):
        pass

    def close(self):
        pass


def serve(folder, url, sizes):
    """CPU seconds and MB, both from the end of start-up."""
    config, outcomes = config_for(folder, url, sizes), set()
    with (
        Path(folder, "records").open("rb") as file,
        closing(Database.for_reading(config.store)) as reader,
    ):
        source = Replay(file, JobQueue(reader))

        def on_stored(counts):
            outcomes.update(key.outcome for key in counts.tallies)

        with closing(Service(config, lambda offsets: source, on_stored)) as service:
            source.metrics_url = f"http://127.0.0.1:{service.metrics_port}/metrics"
            collect_garbage_seldom()
            held, started = psutil.Process().memory_info().rss / 1e6, time.process_time()
            service.run(source.stop)
            used = time.process_time() - started, peak_megabytes(os.getpid()) - held
    assert Outcome.PASS in outcomes
    assert Outcome.NOT_EVALUATED not in outcomes
    return used


def measure(url, sizes, options):
    with tempfile.TemporaryDirectory() as folder:
        prepare(folder, url, sizes, options.records, options.seed)
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            return process.submit(serve, folder, url, sizes).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=4000, help="the usual number")
    parser.add_argument("--only", nargs="+", choices=Sizes._fields, default=Sizes._fields)
    parser.add_argument("--seed", type=int, default=time.time_ns() % 10**6)
    options = parser.parse_args()
    print(
        f"Usual: {options.records:,} records with {USUAL_TURNS} earlier turns, {USUAL_SLICES}"
        f" slices, the default criteria, {options.records:,} conversations in the store."
        f" Seed {options.seed}"
    )
    with stand_in() as url:
        runs = [measure(url, Sizes(), options) for _ in range(3)]
        usual_seconds, usual_megabytes = map(statistics.median, zip(*runs, strict=True))
        print(f"{'':20}{'CPU':>9}{'':8}{'Added memory':>12}")
        print(f"{'usual':20}{usual_seconds:7.2f} s{'':8}{usual_megabytes:9.0f} MB")
        for name in options.only:
            seconds, megabytes = measure(url, Sizes(**{name: 10}), options)
            print(
                f"{'10x ' + name.replace('_', ' '):20}{seconds:7.2f} s"
                f"{seconds / usual_seconds:7.1f}x{megabytes:9.0f} MB"
                f"{megabytes / usual_megabytes:7.1f}x"
            )
    print("Target: at most 10x")


if __name__ == "__main__":
    main()
