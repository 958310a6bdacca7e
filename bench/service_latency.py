"""`judgewatch run` on real Kafka: /metrics under load, produce to counter, and idle. Linux only."""

import argparse
import gzip
import random
import re
import statistics
import subprocess
import tempfile
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import cycle, islice

import orjson

from bench.rag_records import rag_record
from bench.stand_in import stand_in
from bench.usage import cpu_seconds
from sampler.slices import MAX_SLICES
from tests.services.broker import Broker
from tests.services.monitor import Monitor

PARTITIONS = 6
DISTINCT_RECORDS = 20_000
AS_PROMETHEUS_ASKS = {
    "Accept": "application/openmetrics-text;version=1.0.0;q=0.5,text/plain;version=0.0.4;q=0.3",
    "Accept-Encoding": "gzip",
}
USUAL_SCRAPE_SECONDS = 15
STEP_SECONDS = 0.1
SCORED = re.compile(rb'^judgewatch_records_total\{.*fate="scored".* (\S+)$', re.M)
CUT_SHORT = re.compile(rb'^judgewatch_verdicts_total\{.*"finished".*"fail".* (\S+)$', re.M)


def traffic(seed):
    chance, values = random.Random(seed), []
    for number in range(DISTINCT_RECORDS):
        record = rag_record(chance, number, 0.01)
        record["metadata"]["tenant"] = f"tenant-{chance.randrange(MAX_SLICES + 20)}"
        values.append(orjson.dumps(record))
    return values


def scrape(monitor):
    """The seconds until the last byte, and the text."""
    url = f"http://127.0.0.1:{monitor.port}/metrics"
    started = time.perf_counter()
    with urllib.request.urlopen(urllib.request.Request(url, headers=AS_PROMETHEUS_ASKS)) as answer:
        body = answer.read()
    return time.perf_counter() - started, gzip.decompress(body)


def total(pattern, text):
    return sum(map(float, pattern.findall(text)))


@contextmanager
def running(broker, topic, judge_url, name, slices):
    options = ["--from-beginning", "--judge-url", judge_url, "--judge-model", "stand-in"]
    with tempfile.TemporaryDirectory() as folder:
        config = {"name": name, "slices": slices}
        monitor = Monitor(folder, broker, [topic], *options, config=config)
        try:
            monitor.wait(lambda: total(SCORED, scrape(monitor)[1]), "the first records")
            yield monitor
        finally:
            monitor.stop()


def catch_up(monitor, records, pause):
    """Each scrape's seconds while there is a backlog, the last text, and the records a second."""
    times, started, first = [], time.perf_counter(), total(SCORED, scrape(monitor)[1])
    while True:
        time.sleep(pause * random.uniform(0.5, 1.5))  # so as not to fall in step with the batches
        seconds, text = scrape(monitor)
        if total(SCORED, text) >= records:
            return times, text, (records - first) / (time.perf_counter() - started)
        times.append(seconds)


def produce_steadily(broker, topic, values, rate, seconds, marked_at):
    """Adds ten replies a second that were cut short. They share a partition, so keep in order."""
    marker = orjson.dumps(orjson.loads(values[0]) | {"finish_reason": "length"})
    endless = zip(cycle(values), cycle(range(PARTITIONS)))
    with broker.producer() as producer:
        started = time.perf_counter()
        for step in range(round(seconds / STEP_SECONDS)):
            time.sleep(max(0, started + step * STEP_SECONDS - time.perf_counter()))
            for value, partition in islice(endless, round(rate * STEP_SECONDS)):
                producer.send(topic, value, partition=partition)
            marked_at.append(time.perf_counter())
            producer.send(topic, marker, partition=0)
        producer.flush()
    return rate * seconds / (time.perf_counter() - started)


def produce_to_counter(monitor, broker, topic, values, rate, seconds):
    """For each marked reply, the seconds until a scrape showed it; and the rate that was sent."""
    marked_at, seen_at = [], []
    assert not total(CUT_SHORT, scrape(monitor)[1]), "only marked replies should fail `finished`"
    with ThreadPoolExecutor(1) as thread:
        sent = thread.submit(produce_steadily, broker, topic, values, rate, seconds, marked_at)
        while not sent.done() or len(seen_at) < len(marked_at):
            time.sleep(STEP_SECONDS)
            counted = int(total(CUT_SHORT, scrape(monitor)[1]))
            seen_at += [time.perf_counter()] * (counted - len(seen_at))
    return [seen - sent for sent, seen in zip(marked_at, seen_at, strict=True)], sent.result()


def idle_share(monitor, seconds):
    monitor.wait(lambda: not monitor.metric("queue_depth"), "the last verdicts", seconds=300)
    started, used = time.perf_counter(), cpu_seconds(monitor.process.pid)
    while time.perf_counter() - started < seconds:
        scrape(monitor)
        time.sleep(USUAL_SCRAPE_SECONDS)
    return (cpu_seconds(monitor.process.pid) - used) / (time.perf_counter() - started)


def spread(seconds):
    p99 = statistics.quantiles(seconds, n=100, method="inclusive")[-1]
    return (
        f"median {statistics.median(seconds) * 1000:,.0f} ms, p99 {p99 * 1000:,.0f} ms"
        f" of {len(seconds)}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=200_000, help="in the backlog")
    parser.add_argument("--seconds", type=float, default=15, help="at half load; twice that idle")
    parser.add_argument("--seed", type=int, default=time.time_ns() % 10**6)
    options = parser.parse_args()
    print(f"A backlog of {options.records:,} records, seed {options.seed}")
    values = traffic(options.seed)
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Broker(folder, log=subprocess.DEVNULL)) as broker,
        stand_in() as judge_url,
    ):
        topic = broker.create_topic(PARTITIONS)
        broker.produce(topic, islice(cycle(values), options.records))
        with running(broker, topic, judge_url, "capped", ["tenant"]) as monitor:
            times, text, rate = catch_up(monitor, options.records, pause=STEP_SECONDS)
            series = sum(not line.startswith(b"#") for line in text.splitlines())
            print(
                f"/metrics at the slice cap ({series:,} series, {rate:,.0f} records/s):"
                f" {spread(times)}. Target: p99 under 250 ms"
            )
        with running(broker, topic, judge_url, "usual", ["model", "prompt_version"]) as monitor:
            *_, full_rate = catch_up(monitor, options.records, pause=0.5)
            delays, rate = produce_to_counter(
                monitor, broker, topic, values, full_rate / 2, options.seconds
            )
            print(
                f"Produce to counter ({rate:,.0f} of {full_rate:,.0f} records/s):"
                f" {spread(delays)}. Target: p99 under 2,000 ms"
            )
            print(
                f"Idle, with a scrape every {USUAL_SCRAPE_SECONDS} s:"
                f" {idle_share(monitor, 2 * options.seconds):.2%} of a core. Target: under 1%"
            )


if __name__ == "__main__":
    main()
