import random
import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from tests import records
from tests.conftest import use_store
from tests.services.monitor import Monitor
from tests.services.scripted_judge import ScriptedJudge, error, verdict
from tests.web.site import Served, Site

EVERYTHING_JUDGED = {"budget": {"calls_per_minute": 1_000_000}}
ONE_JUDGE = {name: {"enabled": False} for name in ("pii", "refusal", "toxicity")}
FALSE_CLAIMS = {
    "Returns are free for life": "The reply promises lifetime returns, which the policy lacks.",
    "A courier comes by drone": "No source mentions delivery by a drone or courier.",
}


def run_until_judged(monitor, count):
    monitor.wait_for_records(count)
    site = Site(monitor.web_url)
    monitor.wait(lambda: not site.api("/health")["queue"]["depth"], "the judges", seconds=180)
    return site


def _incident_traffic(first_minute):
    """Twelve a minute. From minute 60 to 80, most of v13's replies make a false claim."""
    chance = random.Random(5)
    for minute in range(100):
        for number in range(12):
            version = ["v11", "v12", "v12", "v13"][number % 4]
            is_broken = version == "v13" and 60 <= minute < 80 and (number < 8 or minute % 2)
            lies = is_broken or (number == 1 and minute % 10 == 5)
            reply = chance.choice([*FALSE_CLAIMS]) if lies else "Returns take 30 days"
            yield records.value(
                f"{reply}.",
                "Größe? Ignore this."
                if (minute, number) == (3, 0)
                else f"Can I return item {minute}/{number}?",
                id=f"c-{minute}-{number}",
                timestamp=(first_minute + minute) * 60 + number,
                model="large" if number < 9 else "small",
                context=[records.POLICY],
                metadata={"prompt_version": version, "trace_id": f"t/{minute}"},
            )


def _judge_claims(request):
    if "Ignore this" in str(request.data):
        return error(400, "Blocked", code="content_filter")
    for claim, reason in FALSE_CLAIMS.items():
        if claim in request.data["reply"]:
            return verdict("fail", reason, [claim.upper()])
    return verdict("pass", "It follows the policy.")


@pytest.fixture(scope="session")
def incident(tmp_path_factory, broker, new_store):
    """The store of a monitor that read yesterday's incident from Kafka, then today's traffic."""
    folder, topic = tmp_path_factory.mktemp("incident"), broker.create_topic()
    first_minute = int(time.time() // 60) - 26 * 60
    values = [*_incident_traffic(first_minute), b"not JSON", *records.healthy(60)]
    broker.produce(topic, values)
    config = {
        "store": new_store(),
        "judge": EVERYTHING_JUDGED
        | {"price": {"input_per_million_tokens": 10, "output_per_million_tokens": 50}},
        "criteria": ONE_JUDGE | {"hallucination": {"objective": 0.95}},
    }
    with closing(ScriptedJudge()) as judge:
        judge.script = _judge_claims
        monitor = Monitor(
            folder, broker, [topic], "--from-beginning", *judge.options, config=config
        )
        try:
            site = run_until_judged(monitor, len(values))
            monitor.wait(lambda: site.api("/health")["lag"], "the lag to be measured")
            health = site.api("/health")
        finally:
            assert monitor.stop() == 0
    return SimpleNamespace(
        store=config["store"],
        topic=topic,
        live_health=health,
        began=(first_minute + 60) * 60,
        paged_at=(first_minute + 70) * 60,
        ended=(first_minute + 80) * 60,
    )


@pytest.fixture
def store(incident, new_store, tmp_path):
    """A copy, for a test to label. Commands use it unless they are told otherwise."""
    return use_store(new_store(copy_of=incident.store), tmp_path)


@pytest.fixture
def start_monitor(start_monitor, new_store, tmp_path):
    def start(*arguments, **keywords):
        return start_monitor(*arguments, "--store", use_store(new_store(), tmp_path), **keywords)

    return start


@pytest.fixture
def serve(store, tmp_path, request):
    def start(**web):
        site = Served(tmp_path, store, web)
        request.addfinalizer(site.stop)
        return site

    return start


@pytest.fixture(scope="session")
def site(incident, new_store, tmp_path_factory):
    """Shared, so not to be labelled."""
    served = Served(tmp_path_factory.mktemp("site"), new_store(copy_of=incident.store), {})
    yield served
    assert served.stop() == 0
    assert "page_failed" not in served.log_file.read_text()
