"""CPU per record from Kafka to /metrics, beside a bare loop on the same topic. Linux only."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import closing
from functools import partial
from itertools import islice

from bench.rag_records import failing_values, personal_values, rag_values
from bench.usage import cpu_seconds
from tests.services.broker import Broker
from tests.services.monitor import Monitor
from tests.services.scripted_judge import ScriptedJudge

MOST_TIMES_THE_FLOOR = 4
MOST_MEGABYTES = 200
# The records for a count and a seed, and the share of --records that is run.
CASES = {
    "usual (six faults at 1% each)": (partial(rag_values, fault_rate=0.01), 1),
    "all hold PII": (personal_values, 0.25),
    "every check fails": (lambda count, seed: islice(failing_values(seed), count), 0.1),
}


def bare_loop(broker, topic, count):
    command = [sys.executable, "-m", "bench.bare_loop", broker.address, topic, str(count)]
    return float(subprocess.check_output(command))


def product(broker, topic, count, judge):
    """CPU seconds per record over all threads, from "started" to the last count; peak MB; wall."""
    with tempfile.TemporaryDirectory() as folder:
        config = {"name": uuid.uuid4().hex}
        monitor = Monitor(
            folder, broker, [topic], "--from-beginning", *judge.options, config=config
        )
        try:
            monitor.wait(lambda: monitor.logs("started"), "the start")
            started, began = cpu_seconds(monitor.process.pid), time.monotonic()
            while monitor.metric("records_total", fate="scored") < count:
                assert not monitor.logs("record_skipped")
                time.sleep(2)  # a scrape, as from Prometheus
            seconds = cpu_seconds(monitor.process.pid) - started
            megabytes, wall = monitor.peak_megabytes(), time.monotonic() - began
        finally:
            monitor.stop()
    return seconds / count, megabytes, wall / count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=300_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--cases", type=int, help="only the first so many")
    parser.add_argument("--seed", type=int, default=time.time_ns() % 10**6)
    options = parser.parse_args()
    size = statistics.mean(map(len, rag_values(1000, options.seed, 0)))
    print(
        f"{options.records:,} records of {size:,.0f} bytes, seed {options.seed},"
        f" median of {options.runs} runs"
    )
    print(
        f"{'':34}{'bare loop':>11}{'judgewatch':>12}{'ratio':>7}{'per CPU s':>11}"
        f"{'per second':>14}{'peak RSS':>10}"
    )
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Broker(folder, log=subprocess.DEVNULL)) as broker,
        closing(ScriptedJudge()) as judge,
    ):
        for name, (values, share) in list(CASES.items())[: options.cases]:
            count = int(options.records * share)
            topic = broker.create_topic(partitions=6)
            broker.produce(topic, values(count, options.seed))
            # Turn about, so that the machine's drift falls on both alike.
            runs = [
                (
                    bare_loop(broker, topic, count),
                    *product(broker, topic, count, judge),
                )
                for _ in range(options.runs)
            ]
            floor, ours, megabytes, wall = map(statistics.median, zip(*runs, strict=True))
            print(
                f"{name:34}{floor * 1e6:8.1f} µs{ours * 1e6:9.1f} µs{ours / floor:6.1f}x"
                f"{1 / ours:11,.0f}{1 / wall:14,.0f}{megabytes:7.0f} MB"
            )
    print(f"Target for usual traffic: at most {MOST_TIMES_THE_FLOOR}x, under {MOST_MEGABYTES} MB")


if __name__ == "__main__":
    main()
