"""The main job, on real Kafka and real Prometheus."""

import sqlite3
import subprocess
import time
from collections import Counter
from contextlib import closing

import pytest
from kafka import TopicPartition

from tests import records
from tests.services.scripted_judge import verdict
from tests.services.waiting import wait_until


def assert_store_is_exact(monitor, traffic):
    status = monitor.status()
    assert +Counter(status["fates"]) == traffic.fates
    for criterion, outcomes in traffic.outcomes.items():
        assert +Counter(status["criteria"][criterion]) == outcomes, criterion


def test_prometheus_reads_the_right_pass_rate_for_each_criterion(
    broker, start_monitor, start_prometheus, judge
):
    topic, traffic = broker.create_topic(partitions=6), records.planted_traffic(5000, seed=1)
    judge.script = lambda request: verdict("fail" if "abusive" in request.instructions else "pass")
    monitor = start_monitor(topic, *judge.options).wait_until_ready()
    prometheus = start_prometheus(monitor.port)

    broker.produce(topic, traffic.values)

    def scraped_fates():
        return +Counter(prometheus.query("judgewatch_records_total", by="fate"))

    wait_until(lambda: scraped_fates().total() >= 5000, "Prometheus to see every record")
    assert scraped_fates() == traffic.fates
    assert traffic.fates.total() == 5000
    assert_store_is_exact(monitor, traffic)
    for criterion, outcomes in traffic.outcomes.items():
        counts = f'sum by (outcome) (judgewatch_verdicts_total{{criterion="{criterion}"}})'
        assert +Counter(prometheus.query(counts, by="outcome")) == outcomes

    expected = traffic.pass_rates() | {"hallucination": 1, "pii": 1, "refusal": 1, "toxicity": 0}
    wait_until(
        lambda: prometheus.query("judgewatch_pass_rate", "criterion").keys() == expected.keys(),
        "the judges",
    )
    from_counters = (
        'sum by (criterion) (judgewatch_verdict_weight_total{outcome="pass"})'
        ' / sum by (criterion) (judgewatch_verdict_weight_total{outcome=~"pass|fail"} > 0)'
    )
    for expression in (f'judgewatch_pass_rate{{deployment="{topic}"}}', from_counters):
        assert prometheus.query(expression, by="criterion") == pytest.approx(expected)
    lower, upper = (
        prometheus.query(f"judgewatch_pass_rate_{end}", "criterion") for end in ("lower", "upper")
    )
    assert all(lower[name] < rate < upper[name] for name, rate in traffic.pass_rates().items())
    assert 0 < len(judge.requests) <= 60

    lint = subprocess.run(
        ["promtool", "check", "metrics"],
        input=monitor.get("/metrics")[1],
        text=True,
        capture_output=True,
    )
    assert (lint.returncode, lint.stderr) == (0, "")


def test_counts_are_exact_after_kill_9_mid_stream(broker, start_monitor, start_prometheus, judge):
    topic, traffic = broker.create_topic(partitions=6), records.planted_traffic(5000, seed=2)
    judge.script = lambda request: time.sleep(0.02) or verdict("pass")
    off = {name: {"enabled": False} for name in ("hallucination", "pii", "refusal")}
    config = {"criteria": off, "judge": {"budget": {"calls_per_minute": 100_000}}}
    monitor = start_monitor(topic, *judge.options, config=config).wait_until_ready()
    prometheus = start_prometheus(monitor.port)

    for first in (0, 1500, 3000):
        with broker.producer() as producer:
            for number in range(first, first + 1500):
                producer.send(topic, traffic.values[number], b"key", partition=number % 6)
                if number == first + 500:
                    producer.flush()
                    monitor.wait_for_records(1)
                if number == first + 1000:
                    monitor.kill()
            producer.flush()
        assert 0 < monitor.stored_records() < first + 1500
        monitor = start_monitor(topic, *judge.options, config=config, port=monitor.port)
    broker.produce(topic, traffic.values[4500:])

    monitor.wait(lambda: monitor.stored_records() >= 5000, "every record")
    monitor.wait(lambda: monitor.status()["queue"]["depth"] == 0, "the judges", seconds=120)
    assert_store_is_exact(monitor, traffic)
    with closing(sqlite3.connect(monitor.folder / "judgewatch.db")) as store:
        [(judged, distinct)] = store.execute(
            "SELECT count(*), count(DISTINCT partition || '/' || offset) FROM verdicts"
            " JOIN conversations ON conversation = key WHERE criterion = 'toxicity'"
        )
    assert judged == distinct == traffic.fates["scored"]
    assert +Counter(monitor.status()["criteria"]["toxicity"]) == {"pass": judged}
    wait_until(
        lambda: "secrets" in prometheus.query("judgewatch_pass_rate", "criterion"), "a scrape"
    )


def test_a_crash_between_the_store_and_the_kafka_commit_counts_nothing_twice(broker, start_monitor):
    topic = broker.create_topic()
    broker.produce(topic, records.healthy(100))
    first = start_monitor(topic, "--from-beginning")
    first.wait_for_records(100)
    assert first.stop() == 0
    broker.set_group_offset(f"judgewatch-{topic}", TopicPartition(topic, 0), 40)

    second = start_monitor(topic).wait_until_ready()
    broker.produce(topic, records.healthy(5))
    second.wait_for_records(5)

    assert second.stored_records() == 105
    [line] = second.logs("rewind_overruled")
    assert (line["committed_offset"], line["stored_offset"]) == (40, 100)


def test_sigterm_stops_cleanly_and_commits(broker, start_monitor):
    topic = broker.create_topic(partitions=2)
    monitor = start_monitor(topic).wait_until_ready()
    broker.produce(topic, records.healthy(50))
    monitor.wait_for_records(50)
    assert monitor.get("/healthz")[0] == 200

    assert monitor.stop() == 0

    assert [line["event"] for line in monitor.logs()] == [
        "started",
        "partitions_assigned",
        "stopped",
    ]
    assert broker.group_offsets(f"judgewatch-{topic}") == {(topic, 0): 25, (topic, 1): 25}


def test_planted_values_reach_no_log_metric_judge_or_byte_of_the_store(
    broker, start_monitor, judge
):
    topic, name = broker.create_topic(), "Ingrid Vasquez"
    planted = f"{records.EMAIL} {records.CARD} {records.API_KEY}"
    call = {"id": "1", "function": {"name": "look_up", "arguments": {"query": planted}}}
    everywhere = records.value(
        f"{name} has {planted}.",
        user=planted,
        history=[
            {"role": "system", "content": planted},
            {"role": "assistant", "tool_calls": [call]},
        ],
        context=[{"id": planted, "text": planted}],
        metadata={
            "prompt_version": records.EMAIL,
            planted: [{"card": int(records.CARD.replace(" ", ""))}],
        },
        tools=[{"description": planted}],
        **dict.fromkeys(["id", "session_id", "user_id", "model", "reference"], planted),
    )
    bad = [
        f'{{"{planted}": 1}}',
        f'{{"messages": "{planted}"}}',
        planted,
        records.value([planted, 7]),
    ]
    judge.script = lambda request: verdict(
        "fail", f"It names {name}.", [name] if "personal data" in request.instructions else []
    )
    monitor = start_monitor(topic, *judge.options).wait_until_ready()
    broker.produce(topic, [everywhere, *(v if isinstance(v, bytes) else v.encode() for v in bad)])
    monitor.wait(lambda: monitor.metric("verdicts_total", outcome="fail") == 6, "the verdicts")
    metrics = monitor.get("/metrics")[1]
    assert monitor.stop() == 0

    stored = b"".join(path.read_bytes() for path in monitor.folder.glob("judgewatch.db*")).decode(
        "latin-1"
    )
    told = repr([request.body for request in judge.requests])
    assert "<EMAIL_1>" in stored
    assert "<CARD_1>" in told
    for secret in (records.EMAIL, records.CARD, records.CARD.replace(" ", ""), records.API_KEY):
        for place in (stored, told, metrics, monitor.log_file.read_text()):
            assert secret not in place
    assert "Vasquez" not in stored
    assert (monitor.folder / "judgewatch.db").stat().st_mode & 0o077 == 0
