"""How long each page takes on a full store, and what browsing costs consumption."""

import argparse
import json
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from itertools import cycle, pairwise
from pathlib import Path

from bench import busy_week
from bench.rag_records import rag_values
from tests.services.broker import Broker
from tests.services.monitor import Monitor
from tests.services.scripted_judge import ScriptedJudge
from tests.services.waiting import get

MOST_MILLISECONDS = 200
SETTINGS = {
    "name": "bench",
    "retention": {"max_megabytes": 1_000_000},
    "judge": {"model": "scripted"},
    "criteria": {busy_week.BROKEN_CRITERION: {"objective": 0.95}},
}


def pages(base, end):
    criterion = f"/criteria/{busy_week.BROKEN_CRITERION}"
    paged_at = (end - busy_week.BROKEN_MINUTES + 10) * 60
    in_slice = f"slice.model={busy_week.MODELS[0]}&slice.prompt_version={busy_week.BROKEN_VERSION}"
    alert = f"{criterion}?at={paged_at}&{in_slice}"
    report = json.loads(get(f"{base}/api{alert}")[1])
    assert report["explanation"][0]["value"] == busy_week.BROKEN_VERSION
    key = report["conversations"][0]["key"]
    return {
        "overview": "/",
        "overview, 7 days": "/?last=7d",
        "criterion": criterion,
        "criterion, a day-old alert": alert,
        "criterion, 7 days": f"{criterion}?last=7d",
        "criterion, 7 days, one slice": f"{criterion}?last=7d&{in_slice}",
        "criterion, 7 days, similar reasons": f"{criterion}?last=7d&like={key}",
        "criterion, 7 days, text in none": f"{criterion}?last=7d&q=zeppelin",
        "conversation": f"/conversations/{key}",
        "review": "/review",
        "health": "/health",
    }


def milliseconds(url):
    started = time.perf_counter()
    status, body = get(url)
    assert status == 200, body
    return 1000 * (time.perf_counter() - started)


def consume(monitor, count, for_a_second):
    """Records a second: over all, and between the two scrapes that were the slowest."""
    first = monitor.metric("records_total")
    monitor.wait(lambda: monitor.metric("records_total") > first, "consumption to begin")
    scrapes = [(monitor.metric("records_total"), time.monotonic())]
    while scrapes[-1][0] < scrapes[0][0] + count:
        for_a_second()
        scrapes.append((monitor.metric("records_total"), time.monotonic()))

    def rate(earlier, later):
        return (later[0] - earlier[0]) / (later[1] - earlier[1])

    return rate(scrapes[0], scrapes[-1]), min(rate(*pair) for pair in pairwise(scrapes))


def measure(folder, broker, judge, end, options):
    topic = broker.create_topic(partitions=6)
    monitor = Monitor(folder, broker, [topic], *judge.options, config=SETTINGS)
    try:
        base = monitor.wait_until_ready().web_url
        paths = pages(base, end)
        idle = {n: [milliseconds(base + p) for _ in range(options.loads)] for n, p in paths.items()}
    finally:
        monitor.stop()
    broker.produce(topic, rag_values(int(2.5 * options.records), options.seed, 0.01))
    monitor = Monitor(folder, broker, [topic], *judge.options, config=SETTINGS)
    busy, turns = defaultdict(list), cycle(paths.items())

    def browse():
        until = time.monotonic() + 1
        while time.monotonic() < until:
            name, path = next(turns)
            busy[name].append(milliseconds(base + path))

    try:
        base = monitor.wait_until_ready().web_url
        alone = consume(monitor, options.records, lambda: time.sleep(1))
        browsed = consume(monitor, options.records, browse)
    finally:
        monitor.stop()
    return idle, busy, {"Nobody browsing": alone, "Page after page": browsed}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verdicts", type=int, default=1_000_000)
    parser.add_argument("--slices", type=int, default=20)
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--loads", type=int, default=10)
    parser.add_argument("--seed", type=int, default=time.time_ns() % 10**6)
    options, _ = parser.parse_known_args()  # `make bench` gives both benchmarks the same ones
    with tempfile.TemporaryDirectory() as folder:
        store, end = Path(folder, "judgewatch.db"), int(time.time() // 3600) * 60
        busy_week.fill(
            store,
            SETTINGS,
            end,
            verdicts=options.verdicts,
            slices=options.slices,
            seed=options.seed,
        )
        with closing(sqlite3.connect(store)) as connection:
            verdicts, tallies = connection.execute(
                "SELECT (SELECT count(*) FROM verdicts), (SELECT count(*) FROM tallies)"
            ).fetchone()
        print(
            f"{verdicts:,} verdicts and {tallies:,} tallies in {options.slices} slices,"
            f" {store.stat().st_size / 1e9:.1f} GB, seed {options.seed}"
        )
        with (
            closing(Broker(folder, log=subprocess.DEVNULL)) as broker,
            closing(ScriptedJudge()) as judge,
        ):
            idle, busy, consumption = measure(folder, broker, judge, end, options)
    print(f"{'Milliseconds':36}{'median':>8}{'slowest':>9}{'median while catching up':>26}")
    for name, times in idle.items():
        loaded = f"{statistics.median(busy[name]):.0f}" if busy[name] else "-"
        print(f"{name:36}{statistics.median(times):8.0f}{max(times):9.0f}{loaded:>26}")
    for name, (rate, least) in consumption.items():
        print(f"{name}: {rate:,.0f} records a second, and {least:,.0f} in the slowest")
    slowest = max(map(max, idle.values()))
    print(f"Target: every page within {MOST_MILLISECONDS} ms. The slowest took {slowest:.0f} ms.")
    sys.exit(slowest > MOST_MILLISECONDS or not all(least for _, least in consumption.values()))


if __name__ == "__main__":
    main()
