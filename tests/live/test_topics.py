"""Reading the topics that users have: formats, Avro, ranges, `init` and `check --connect`."""

import json
import time
from collections import Counter
from contextlib import closing

import pytest

from sampler import config
from tests import records
from tests.formats import samples
from tests.formats.confluent import avro_serializer, serialized
from tests.formats.test_registry import VALUE
from tests.services.registry import StandInRegistry
from tests.services.scripted_judge import error
from tests.services.waiting import free_port


def lines(result):
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def groups(broker):
    with broker.admin() as admin:
        return {group["group_id"] for group in admin.list_groups()}


def test_every_sample_gives_its_values_and_fates_mixed_on_one_topic(broker, start_monitor, cli):
    # A second encoding, or the spans of logs, would be the same calls again.
    chosen = [
        sample
        for sample in samples.SAMPLES
        if (sample.suffix == ".pb" or not sample.with_suffix(".pb").exists())
        and not sample.stem.startswith(("per_message_events_spans", "split_trace"))
    ]
    topic = broker.create_topic()
    broker.produce(topic, [sample.read_bytes() for sample in chosen])
    monitor = start_monitor(topic, "--from-beginning")

    natives = lines(
        cli("inspect", "--json", "--bootstrap-servers", broker.address, "--topic", topic)
    )
    for sample in chosen:
        scored = samples.expected_fates(sample).count("scored")
        samples.assert_replies_match(sample, natives[:scored])
        natives = natives[scored:]
    monitor.wait_for_records(len(chosen))
    fates = Counter(fate for sample in chosen for fate in samples.expected_fates(sample))
    assert natives == []
    assert monitor.metric("calls_total", by="fate") == fates
    assert monitor.metric("records_total") == len(chosen)


def test_a_call_waits_for_its_retriever_and_survives_a_crash_meanwhile(broker, start_monitor):
    retriever, call = (
        (samples.FOLDER / f"openinference/split_trace_{name}.pb").read_bytes()
        for name in ("1_retriever", "2_llm")
    )
    topic = broker.create_topic(partitions=2)
    first = start_monitor(topic).wait_until_ready()
    broker.produce(topic, [call], partition=0)
    time.sleep(2)
    first.kill()
    assert first.stored_records() == 0

    second = start_monitor(topic).wait_until_ready()
    time.sleep(1)
    broker.produce(topic, [retriever], partition=1)

    second.wait_for_records(2)
    assert second.metric("calls_total", by="fate") == {"scored": 1, "no_model_call": 1}
    assert second.metric("verdicts_total", criterion="invented_links", by="outcome") == {"pass": 1}


def test_a_registry_outage_pauses_and_discards_nothing(broker, start_monitor):
    topic = broker.create_topic()
    with closing(StandInRegistry()) as registry:
        value, _ = serialized(avro_serializer(registry), VALUE)
        registry.trouble = (503, {})
        broker.produce(topic, [*records.healthy(2), *[value] * 5])
        settings = {"schema_registry": {"url": registry.url}}
        monitor = start_monitor(topic, "--from-beginning", config=settings)

        monitor.wait(lambda: "registry" in monitor.get("/readyz")[1], "the outage to be reported")
        answers = set()
        monitor.wait(
            lambda: answers.add(monitor.get("/readyz")[0]) or len(registry.requests) > 5,
            "more tries",
        )
        assert answers == {503}  # a moment of health would restart the alert's wait
        assert "source" not in monitor.metric("dependency_up", by="dependency")
        assert monitor.metric("records_total", fate="undecodable") == 0
        registry.trouble = None

        monitor.wait_for_records(7)
        assert monitor.wait_until_ready().metric("records_total", by="fate") == {"scored": 7}


@pytest.fixture
def five_hours(broker):
    """A record for each of the last 300 minutes, named by its age, and one far out of order."""
    topic, now = broker.create_topic(partitions=3), time.time()
    with broker.producer() as producer:
        for place, age in enumerate([*range(300, 200, -1), 0.1, *range(200, 0, -1)]):
            fields = {"id": age, "context": [records.POLICY], "model": f"m{place % 2}"}
            value = records.value("Returns take 30 days.", **fields)
            at = int((now - 60 * age + 30) * 1000) - 60_000 * (age < 1)
            headers = [("X-Tenant", b"ab"[place % 3 // 2 :][:1])]
            producer.send(topic, value, None, headers, place % 3, at)
        producer.flush()
    return ["--bootstrap-servers", broker.address, "--topic", topic]


def test_a_range_is_read_whole_without_a_group_or_a_store(broker, five_hours, cli, tmp_path):
    before = groups(broker)

    def ages(*options):
        return sorted(
            float(r["id"]) for r in lines(cli("inspect", "--json", *five_hours, *options))
        )

    assert len(ages()) == 301
    assert ages("--since", "2h", "--until", "1h") == list(range(61, 121))
    assert ages("--latest", 6) == [1, 2, 3, 4, 5, 6]
    scored = cli("score", *five_hours, "--since", "10m", "--criteria", "finished", "--out", "-")
    assert len(lines(scored)) == 11
    assert "should be before" in cli("score", *five_hours, "--since", "1h", "--until", "2h").stderr
    assert groups(broker) == before
    assert list(tmp_path.iterdir()) == []


def test_init_and_check_take_a_user_from_a_topic_to_a_working_config(
    broker, five_hours, cli, tmp_path, judge
):
    before = groups(broker)
    report = cli("init", *five_hours, *judge.options).stdout
    written = config.load(tmp_path / "judgewatch.yaml")
    checked = cli("check", "--connect")

    assert "Read 301 records" in report
    assert (written.name, written.kafka.topics) == (five_hours[-1], [five_hours[-1]])
    assert written.slices == {"model": "model", "tenant": "header:x-tenant"}
    assert (checked.returncode, checked.stdout.count("\nok  ")) == (0, 3), checked.stdout
    assert len(judge.requests) == 1
    assert groups(broker) == before
    assert [path.name for path in tmp_path.iterdir()] == ["judgewatch.yaml"]


def test_check_names_everything_that_needs_fixing(broker, cli, judge, tmp_path):
    topic = broker.create_topic()
    broker.produce(topic, [b'{"event": "page_view"}'])
    judge.answers(error(401, "no"))
    (tmp_path / "other.db").write_text("not a database, but long enough to be read as one" * 9)
    options = ["check", "--connect", "--topic", topic, "--store", "other.db", *judge.options]

    result = cli(*options, "--bootstrap-servers", broker.address)
    unreachable = cli(*options, "--bootstrap-servers", f"127.0.0.1:{free_port()}")

    assert (result.returncode, result.stdout.count("FAILED")) == (2, 3)
    for remedy in ("its keys are: event", "other.db", "judge.api_key_env"):
        assert remedy in result.stdout
    assert "cannot reach a Kafka broker" in unreachable.stdout
