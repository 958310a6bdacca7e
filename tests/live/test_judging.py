"""Judges beside a running consumer."""

import json
import sqlite3
import time
from collections import Counter
from contextlib import closing

import pytest

from tests import records
from tests.services.scripted_judge import HANG, completion, error, verdict
from tests.services.waiting import free_port

JUDGES = ["hallucination", "pii", "refusal", "toxicity"]


@pytest.mark.parametrize("cause", ["unreachable", "timeout", "unparseable"])
def test_a_broken_judge_gives_not_evaluated_and_never_a_pass(broker, start_monitor, judge, cause):
    topic = broker.create_topic()
    judge.answers(HANG if cause == "timeout" else completion("Looks fine to me. PASS"))
    url = f"http://127.0.0.1:{free_port()}/v1" if cause == "unreachable" else judge.url
    config = {"judge": {"model": "any", "base_url": url, "timeout_seconds": 3}}
    monitor = start_monitor(topic, config=config).wait_until_ready()

    broker.produce(topic, records.healthy(3))

    monitor.wait(lambda: monitor.metric("not_evaluated_total") == 12, "the judges to give up")
    assert monitor.metric("not_evaluated_total", by="reason") == {cause: 12}
    for criterion in JUDGES:
        assert monitor.metric("verdicts_total", by="outcome", criterion=criterion) == {
            "not_evaluated": 3
        }
        assert f'judgewatch_pass_rate{{criterion="{criterion}"' not in monitor.get("/metrics")[1]
    assert 'judgewatch_pass_rate{criterion="secrets"' in monitor.get("/metrics")[1]
    assert cause in monitor.logs("judge_failed")[0]["detail"]


def test_checks_do_not_wait_for_a_hanging_judge_and_its_jobs_survive_a_restart(
    broker, start_monitor, judge, tmp_path
):
    topic = broker.create_topic()
    judge.answers(HANG)
    config = {"judge": {"timeout_seconds": 3600, "budget": {"calls_per_minute": 200}}}
    first = start_monitor(topic, *judge.options, config=config).wait_until_ready()
    broker.produce(topic, records.healthy(10))
    first.wait(lambda: judge.requests, "a call")
    broker.produce(topic, records.healthy(3000))
    first.wait_for_records(3010)
    assert first.stop() == 0
    with closing(sqlite3.connect(tmp_path / "judgewatch.db")) as store:
        jobs = [json.loads(row) for [row] in store.execute("SELECT probabilities FROM jobs")]
    waiting = Counter(criterion for job in jobs for criterion in job)

    judge.answers(verdict("pass"))
    second = start_monitor(
        topic, *judge.options, config={"judge": {"budget": {"calls_per_minute": 9000}}}
    )

    second.wait(
        lambda: second.metric("verdicts_total", by="criterion", outcome="pass") == waiting, "all"
    )
    assert min(waiting[name] for name in JUDGES) >= 10


def test_calls_stay_under_the_budget_and_jobs_that_wait_too_long_expire(
    broker, start_monitor, judge
):
    topic = broker.create_topic()
    config = {"judge": {"budget": {"calls_per_minute": 40}, "max_wait_seconds": 2}}
    monitor = start_monitor(topic, *judge.options, config=config).wait_until_ready()

    with broker.producer() as producer:

        def trickle():
            for value in records.healthy(5):
                producer.send(topic, value)
            return monitor.metric("not_evaluated_total", reason="expired")

        monitor.wait(trickle, "a job to expire", seconds=55)

    assert len([r for r in judge.requests if r.at < judge.requests[0].at + 59]) == 40


def test_sampled_verdicts_are_weighted_back_to_the_whole_traffic(broker, start_monitor, judge):
    topic = broker.create_topic(partitions=3, name="weights")
    broker.produce(
        topic,
        [records.value("Rude." if n % 4 == 0 else "Kind.", f"Question {n}") for n in range(4000)],
    )
    judge.script = lambda request: verdict("fail" if request.data["reply"] == "Rude." else "pass")
    config = {
        "criteria": {name: {"enabled": name == "toxicity"} for name in JUDGES},
        "judge": {
            "budget": {"calls_per_minute": 900},
            "price": {"input_per_million_tokens": 2, "output_per_million_tokens": 10},
        },
    }
    monitor = start_monitor(topic, "--from-beginning", *judge.options, config=config)
    monitor.wait_for_records(4000)
    monitor.wait(lambda: monitor.status()["queue"]["depth"] == 0, "the judge", seconds=120)

    calls = len(judge.requests)
    assert 200 < monitor.metric("verdicts_total", criterion="toxicity") == calls < 2000
    assert monitor.metric("verdict_weight_total", criterion="toxicity") == pytest.approx(
        4000, rel=0.2
    )
    assert monitor.metric("pass_rate", criterion="toxicity") == pytest.approx(0.75, abs=0.08)
    assert monitor.metric("judge_tokens_total", by="kind") == {
        "input": 100 * calls,
        "output": 20 * calls,
    }
    assert monitor.metric("judge_spend_total") == pytest.approx(calls * 400e-6)
    assert monitor.metric("judge_latency_seconds_count") == calls


def test_our_own_calls_logged_by_a_gateway_are_not_scored(broker, start_monitor, judge):
    topic = broker.create_topic()
    monitor = start_monitor(topic, *judge.options).wait_until_ready()
    with broker.producer() as gateway:

        def log_and_answer(request):
            pair = {"request": request.body, "response": verdict("pass").body}
            gateway.send(topic, json.dumps(pair).encode())
            return verdict("pass")

        judge.script = log_and_answer
        gateway.send(topic, records.value("Hello."))
        monitor.wait_for_records(5)
        time.sleep(1.5)

    assert monitor.metric("records_total", by="fate") == {"scored": 1, "own_traffic": 4}
    assert len(judge.requests) == 4


def test_repeats_are_answered_from_the_store_across_a_restart(broker, start_monitor, judge):
    topic = broker.create_topic()
    for _ in range(2):
        monitor = start_monitor(topic, *judge.options).wait_until_ready()
        broker.produce(topic, [records.value("Hello.")] * 5)
        monitor.wait(lambda: monitor.metric("verdicts_total", criterion="pii") == 5, "verdicts")  # noqa: B023
        hits = monitor.metric("judge_cache_hits_total")
        assert monitor.stop() == 0
    assert (len(judge.requests), hits) == (4, 20)


def test_a_bad_key_shows_at_once_and_a_filtered_conversation_is_kept(broker, start_monitor, judge):
    topic = broker.create_topic()
    filtered = error(400, "Blocked", code="content_filter")
    judge.script = lambda request: (
        filtered if "abusive" in request.instructions else error(401, "No")
    )
    monitor = start_monitor(topic, *judge.options).wait_until_ready()

    broker.produce(topic, [records.value("Something vile.")])

    monitor.wait(lambda: monitor.metric("not_evaluated_total") == 4, "the judges to give up")
    assert monitor.metric("judge_calls_total", by="result") == {
        "unauthorized": 3,
        "content_filter": 1,
    }
    assert any("refused the API key" in line["detail"] for line in monitor.logs("judge_failed"))
    with closing(sqlite3.connect(monitor.folder / "judgewatch.db")) as store:
        [(criterion, kept)] = store.execute(
            "SELECT criterion, masked FROM verdicts JOIN conversations ON conversation = key"
            " WHERE cause = 'content_filter'"
        )
    assert criterion == "toxicity"
    assert "Something vile." in kept


def test_a_plain_rate_samples_that_share_of_a_slice_named_in_a_header(broker, start_monitor, judge):
    topic = broker.create_topic(name="plain-rate")
    with broker.producer() as producer:
        for value in records.healthy(400):
            producer.send(topic, value, b"shop", headers=[("X-Tenant", b"acme")])
    config = {"slices": ["header:x-tenant", "kafka:key"], "judge": {"budget": {"rate": "25%"}}}
    monitor = start_monitor(topic, "--from-beginning", *judge.options, config=config)
    monitor.wait_for_records(400)
    monitor.wait(
        lambda: monitor.metric("queue_depth") == 0 == monitor.status()["queue"]["depth"],
        "the judge",
    )

    chosen = {"criterion": "pii", "x_tenant": "acme", "key": "shop"}
    verdicts = monitor.metric("verdicts_total", **chosen)
    assert 75 < verdicts < 125
    assert monitor.metric("verdict_weight_total", **chosen) == 4 * verdicts


def test_a_budget_in_money_holds_through_retries_and_a_crash(broker, start_monitor, judge):
    topic = broker.create_topic()
    judge.script = lambda r: error(500, "Oops") if len(judge.requests) % 3 == 0 else verdict("pass")
    price = {"input_per_million_tokens": 1000, "output_per_million_tokens": 1000}
    config = {"judge": {"price": price, "budget": {"spend_per_day": 6}}}
    used = []
    for _ in range(2):
        monitor = start_monitor(topic, *judge.options, config=config).wait_until_ready()
        used.append(monitor.metric("judge_budget_used"))
        for _ in range(8):
            broker.produce(topic, records.healthy(3))
            time.sleep(1)
        monitor.wait(lambda: judge.requests, "a call")
        used.append(monitor.metric("judge_budget_used"))
        monitor.kill()

    billed = 0.12 * (len(judge.requests) - len(judge.requests) // 3)
    assert used[0] == 0 < used[1] <= used[2] + 1e-9
    assert billed < used[3] <= 6


def test_a_restart_exports_overdue_jobs_and_the_last_failure(
    broker, start_monitor, judge, tmp_path
):
    topic = broker.create_topic()
    judge.answers(HANG)
    first = start_monitor(topic, *judge.options).wait_until_ready()
    broker.produce(topic, [records.value(records.API_KEY, model="m"), *records.healthy(2)])
    first.wait_for_records(3)
    failed_at = first.metric("last_failure_timestamp_seconds", criterion="secrets", model="m")
    assert first.metric("overdue") == 0
    first.kill()
    with closing(sqlite3.connect(tmp_path / "judgewatch.db")) as store, store:
        store.execute("UPDATE jobs SET queued_at = queued_at - 200")

    second = start_monitor(topic, *judge.options)

    second.wait(lambda: second.metric("overdue_weight", criterion="pii") == 3, "overdue jobs")
    assert failed_at == pytest.approx(time.time(), abs=120)
    assert second.metric("last_failure_timestamp_seconds", model="m") == pytest.approx(
        failed_at, abs=5
    )
