"""Replicas on Kafka and PostgreSQL."""

import json
from urllib.parse import urlencode

from tests import records
from tests.conftest import use_store
from tests.services.postgres import PASSWORD
from tests.web.conftest import ONE_JUDGE
from tests.web.site import Site

TOKEN = "a-token-of-the-tests"


def numbered(first, count):
    return [
        records.value(f"Reply {n}.", f"Question {n}?", context=[records.POLICY])
        for n in range(first, first + count)
    ]


def total(replicas, name, **labels):
    return sum(replica.metric(name, **labels) for replica in replicas)


def test_replicas_that_start_together_share_the_queue_the_budget_and_the_pages(
    broker, start_monitor, judge, postgres, tmp_path
):
    topic = broker.create_topic(partitions=2)
    config = {
        "store": use_store(postgres.new_database(), tmp_path),
        "judge": {"budget": {"calls_per_minute": 60}},
        "criteria": ONE_JUDGE,
        "web": {"token": TOKEN},
    }
    replicas = [start_monitor(topic, *judge.options, config=config) for _ in range(3)]
    first, sites = replicas[0], [Site(replica.web_url) for replica in replicas]
    signed_in = sites[0].request("/sign-in", urlencode({"token": TOKEN}))
    session = {"Cookie": signed_in.headers["Set-Cookie"].partition(";")[0]}

    def health():
        return sites[1].request("/api/health", headers=session).json()

    def shares():
        return sorted(each["partitions"] for each in health().get("replicas", ()))

    first.wait(lambda: shares() == [0, 1, 1], "the group to settle", 120)
    assert [replica.wait_until_ready().metric("store_info") for replica in replicas] == [1] * 3
    assert len({key for r in replicas for key in r.metric("store_info", by="store")}) == 1

    broker.produce(topic, numbered(0, 40))
    first.wait(lambda: total(replicas, "records_total") == 40, "the first records")
    broker.produce(topic, numbered(40, 3000))
    first.wait(lambda: total(replicas, "records_total") == 3040, "the burst")

    def counted():
        stored = first.status()
        judged = stored["criteria"].get("hallucination", {}).get("pass")
        exported = total(replicas, "verdicts_total", criterion="hallucination")
        is_done = not stored["queue"]["depth"] or len(judge.requests) == 60
        return is_done and judged == exported == len(judge.requests) and stored

    stored = first.wait(counted, "every call to be counted")
    assert stored["fates"]["scored"] == 3040
    assert len({json.dumps(request.data) for request in judge.requests}) == len(judge.requests)
    assert 20 <= len([r for r in judge.requests if r.at < judge.requests[0].at + 59]) <= 60
    assert len(judge.requests) + stored["queue"]["depth"] < 120  # three budgets would be 180
    first.wait(lambda: health()["judges"]["calls"]["ok"] == len(judge.requests), "the pulses")
    page = sites[2].request("/health", headers=session).text
    assert all(f":{replica.port}<" in page for replica in replicas)


def test_a_database_that_is_down_at_the_start_or_restarts_is_waited_for(
    broker, start_monitor, judge, own_postgres, tmp_path
):
    topic = broker.create_topic(partitions=2)
    config = {
        "store": use_store(own_postgres.new_database(), tmp_path),
        "judge": {"budget": {"calls_per_minute": 100_000}},
        "criteria": ONE_JUDGE,
    }

    def says_so():
        monitor.wait(lambda: "store" in monitor.get("/readyz")[1], "the outage to be reported")
        assert monitor.get("/healthz")[0] == 200
        assert monitor.metric("dependency_up", dependency="store") == 0
        page = site.request("/health")
        assert (page.status, PASSWORD in page.text) == (503, False)

    own_postgres.stop()
    monitor = start_monitor(topic, "--from-beginning", *judge.options, config=config)
    impatient = start_monitor(topic, config=config)
    site = Site(monitor.web_url)
    says_so()
    assert impatient.web_url
    assert impatient.stop() == 0
    for number, outage in enumerate([own_postgres.stop, own_postgres.kill]):
        broker.produce(topic, numbered(number * 300, 300))
        own_postgres.start()
        monitor.wait(lambda n=number: len(judge.requests) > n * 300, "the judges to be at work")
        outage()
        says_so()
    own_postgres.start()

    monitor.wait(lambda: monitor.metric("verdicts_total", criterion="hallucination") >= 600, "all")
    stored = monitor.wait_until_ready().status()
    assert stored["fates"]["scored"] == monitor.metric("records_total") == 600
    assert stored["criteria"]["hallucination"]["pass"] == 600
    assert monitor.metric("verdicts_total", criterion="hallucination") == 600
    assert site.api("/health")["queue"]["depth"] == 0
    assert PASSWORD not in monitor.log_file.read_text()
