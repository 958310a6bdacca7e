"""Runs the service flat out while every check fails, and shows its memory and disk over time."""

import argparse
import itertools
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psutil

from bench.rag_records import failing_values
from scorers.checks import DEFAULT_CHECKS
from tests.services.broker import Broker
from tests.services.monitor import Monitor
from tests.services.scripted_judge import ScriptedJudge

_AHEAD = 30_000  # records that always wait, so that the service never does


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--max-megabytes", type=int, help="retention.max_megabytes")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Broker(folder, log=subprocess.DEVNULL)) as broker,
        closing(ScriptedJudge()) as judge,
    ):
        topic, values = broker.create_topic(partitions=6), failing_values(seed=time.time_ns())
        config = {"retention": {"max_megabytes": options.max_megabytes}}
        monitor = Monitor(folder, broker, [topic], *judge.options, config=config)
        try:
            monitor.wait_until_ready()
            _soak(broker, topic, values, monitor, options.minutes)
            failed = monitor.metric("verdicts_total", by="criterion", outcome="fail")
            assert all(failed[name] for name in DEFAULT_CHECKS), failed
            print(f"Peak memory: {monitor.peak_megabytes():.0f} MB")
        finally:
            monitor.stop()


def _soak(broker, topic, values, monitor, minutes):
    print(f"{'Minute':>6}{'Records':>12}{'Least lag':>11}{'Memory':>10}{'Store':>10}")
    started, sent, least_lag = time.monotonic(), 0, _AHEAD
    for minute in (minutes * step / 10 for step in range(1, 11)):
        while time.monotonic() < started + 60 * minute:
            read = int(monitor.metric("records_total"))
            least_lag = min(least_lag, sent - read) if sent else least_lag
            more = read + _AHEAD - sent
            broker.produce(topic, itertools.islice(values, more), compression_type="lz4")
            sent += more
            time.sleep(2)
        memory = psutil.Process(monitor.process.pid).memory_info().rss
        disk = sum(path.stat().st_size for path in Path(monitor.folder).glob("judgewatch.db*"))
        print(
            f"{minute:6g}{read:12,}{least_lag:11,}{memory / 1e6:7.0f} MB{disk / 1e6:7.0f} MB",
            flush=True,
        )


if __name__ == "__main__":
    main()
