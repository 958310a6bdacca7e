"""CPU per record from Kafka to /metrics, beside a bare loop on the same topic. Linux only."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import closing

from bench.rag_records import rag_values
from bench.usage import cpu_seconds
from tests.services.broker import Broker
from tests.services.monitor import Monitor
from tests.services.scripted_judge import ScriptedJudge

MOST_TIMES_THE_FLOOR = 4
MOST_MEGABYTES = 200
# The rate of each fault, and the share of --records that is run.
CASES = {"usual (six faults at 1% each)": (0.01, 1), "incident (all six in every reply)": (1, 0.15)}


def bare_loop(broker, topic, count):
    command = [sys.executable, "-m", "bench.bare_loop", broker.address, topic, str(count)]
    return float(subprocess.check_output(command))


def product(broker, topic, count, judge):
    """CPU seconds per record over all threads, from "started" to the last count; and peak MB."""
    with tempfile.TemporaryDirectory() as folder:
        config = {"name": uuid.uuid4().hex}
        monitor = Monitor(
            folder, broker, [topic], "--from-beginning", *judge.options, config=config
        )
        try:
            monitor.wait(lambda: monitor.logs("started"), "the start")
            started = cpu_seconds(monitor.process.pid)
            while monitor.metric("records_total", fate="scored") < count:
                assert not monitor.logs("record_skipped")
                time.sleep(2)  # a scrape, as from Prometheus
            seconds = cpu_seconds(monitor.process.pid) - started
            megabytes = monitor.peak_megabytes()
        finally:
            monitor.stop()
    return seconds / count, megabytes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=300_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seed", type=int, default=time.time_ns() % 10**6)
    options = parser.parse_args()
    size = statistics.mean(map(len, rag_values(1000, options.seed, 0)))
    print(
        f"{options.records:,} records of {size:,.0f} bytes, seed {options.seed},"
        f" median of {options.runs} runs"
    )
    print(
        f"{'':34}{'bare loop':>11}{'judgewatch':>12}{'ratio':>7}{'records/s':>11}{'peak RSS':>10}"
    )
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Broker(folder, log=subprocess.DEVNULL)) as broker,
        closing(ScriptedJudge()) as judge,
    ):
        for name, (fault_rate, share) in CASES.items():
            count = int(options.records * share)
            topic = broker.create_topic(partitions=6)
            broker.produce(topic, rag_values(count, options.seed, fault_rate))
            # Turn about, so that the machine's drift falls on both alike.
            runs = [
                (
                    bare_loop(broker, topic, count),
                    *product(broker, topic, count, judge),
                )
                for _ in range(options.runs)
            ]
            floor, ours, megabytes = map(statistics.median, zip(*runs, strict=True))
            print(
                f"{name:34}{floor * 1e6:8.1f} µs{ours * 1e6:9.1f} µs{ours / floor:6.1f}x"
                f"{1 / ours:11,.0f}{megabytes:7.0f} MB"
            )
    print(f"Target for usual traffic: at most {MOST_TIMES_THE_FLOOR}x, under {MOST_MEGABYTES} MB")


if __name__ == "__main__":
    main()
