"""What the consumer promises, on real Kafka."""

import signal
import sqlite3
import time
from contextlib import closing

import pytest
from kafka import TopicPartition

from sampler.config.kafka import Kafka
from sampler.records import MAX_RECORD_BYTES
from sampler.sources import kafka_client
from sampler.sources.kafka_fetch import fetch
from sampler.sources.kafka_limits import MAX_BATCH_BYTES
from tests import records
from tests.services.broker import Broker
from tests.services.waiting import free_port, wait_until


def test_reads_several_topics_in_every_compression(broker, start_monitor):
    codecs = [None, "gzip", "snappy", "lz4", "zstd"]
    topics = [broker.create_topic(partitions=2) for _ in codecs]
    for topic, codec in zip(topics, codecs, strict=True):
        broker.produce(topic, records.healthy(200), compression_type=codec)

    monitor = start_monitor(topics, "--from-beginning")

    monitor.wait_for_records(1000)
    assert monitor.metric("records_total", by="fate") == {"scored": 1000}


def test_aborted_transactions_are_not_counted_and_leave_no_lag(broker, start_monitor):
    topic = broker.create_topic()
    monitor = start_monitor(topic).wait_until_ready()
    with broker.producer(transactional_id=topic) as producer:
        producer.init_transactions()
        for count, end in [(7, "abort"), (10, "commit"), (5, "abort")]:
            producer.begin_transaction()
            for value in records.healthy(count):
                producer.send(topic, value)
            producer.flush()
            getattr(producer, f"{end}_transaction")()

    group = f"judgewatch-{topic}"
    monitor.wait(lambda: broker.group_offsets(group) == {(topic, 0): 25}, "the last marker")
    assert monitor.metric("records_total") == 10
    assert monitor.metric("lag_records") == 0


def test_a_new_deployment_starts_at_the_end_and_keeps_that_place_through_a_crash(
    broker, start_monitor
):
    topic = broker.create_topic(partitions=2)
    broker.produce(topic, records.healthy(30))
    first = start_monitor(topic)
    first.wait(lambda: first.logs("started"), "the start")
    first.kill()
    broker.produce(topic, records.healthy(4))

    second = start_monitor(topic, "--from-beginning")

    second.wait_for_records(4)
    assert second.stored_records() == 4
    assert second.logs("from_beginning_overruled")


def test_a_new_store_resumes_from_the_groups_offsets(broker, start_monitor):
    topic = broker.create_topic()
    broker.produce(topic, records.healthy(30))
    broker.set_group_offset(f"judgewatch-{topic}", TopicPartition(topic, 0), 20)

    monitor = start_monitor(topic)

    monitor.wait_for_records(10)
    assert monitor.stored_records() == 10


def test_bad_records_get_a_fate_and_a_limited_log_and_block_nothing(broker, start_monitor):
    topic = broker.create_topic()
    million_tokens = records.value(
        "Returns take 30 days.", context=["lorem ipsum dolor " * 300_000]
    )
    bad = [*records.BAD_VALUES, ("too_large", b" " * (MAX_RECORD_BYTES + 1))]
    broker.produce(topic, [*(value for _, value in bad), *[b"junk"] * 500, million_tokens])

    monitor = start_monitor(topic, "--from-beginning")

    monitor.wait_for_records(len(bad) + 501)
    assert monitor.metric("records_total", fate="scored") == 1
    lines = monitor.logs("record_skipped")
    places = [(line["fate"], line["topic"], line["partition"], line["offset"]) for line in lines]
    assert places[: len(bad)] == [(fate, topic, 0, offset) for offset, (fate, _) in enumerate(bad)]
    assert len(lines) < 25


def test_a_batch_that_the_client_cannot_unpack_does_not_block_its_partition(broker, start_monitor):
    class NotUtf8(str):
        def encode(self, *_):
            return b"\xff" * len(self)

    topic = broker.create_topic()
    broker.produce(topic, records.healthy(3))
    with broker.producer() as producer:
        producer.send(topic, records.value("Hi"), headers=[(NotUtf8("key"), b"")]).get(timeout=10)
    broker.produce(topic, records.healthy(3))

    monitor = start_monitor(topic, "--from-beginning")

    monitor.wait_for_records(7)
    assert monitor.metric("records_total", by="fate") == {"scored": 6, "undecodable": 1}


def test_a_missing_topic_is_one_line_and_is_not_created(broker, cli):
    broker.create_topic(name="conversations")
    result = cli(
        "run", "--bootstrap-servers", broker.address, "--topic", "conversation", "--metrics-port", 0
    )

    [line] = result.stderr.splitlines()
    assert result.returncode == 2
    assert "topic conversation does not exist" in line
    assert "did you mean conversations?" in line
    with broker.admin() as admin:
        assert "conversation" not in admin.list_topics()


def test_an_unreachable_broker_is_one_line(cli):
    address = f"127.0.0.1:{free_port()}"
    result = cli("run", "--bootstrap-servers", address, "--topic", "any", "--metrics-port", 0)

    [line] = result.stderr.splitlines()
    assert result.returncode == 2
    assert f"cannot reach a Kafka broker at {address}" in line


def test_added_partitions_are_read_from_their_start(broker, start_monitor):
    topic = broker.create_topic()
    monitor = start_monitor(topic).wait_until_ready()
    with broker.admin() as admin:
        admin.create_partitions({topic: 3})
    monitor.wait(lambda: broker.partition_count(topic) == 3, "the new partitions")

    broker.produce(topic, records.healthy(30))

    monitor.wait_for_records(30)
    assert monitor.stored_records() == 30


def test_a_recreated_topic_is_read_from_its_start(broker, start_monitor):
    def recreate_with(count):
        with broker.admin() as admin:
            admin.delete_topics([topic])
        broker.create_topic(name=topic)
        broker.produce(topic, records.healthy(count))

    topic = broker.create_topic()
    broker.produce(topic, records.healthy(10))
    first = start_monitor(topic, "--from-beginning")
    first.wait_for_records(10)
    recreate_with(25)  # longer than before, so the stored offset is a valid one
    first.wait_for_records(35)
    assert first.stop() == 0
    recreate_with(40)

    second = start_monitor(topic)

    second.wait_for_records(40)
    assert second.stored_records() == 75
    assert first.logs("topic_recreated")
    assert second.logs("topic_recreated")


def test_offsets_lost_to_retention_are_counted(broker, start_monitor):
    topic = broker.create_topic()
    assert start_monitor(topic).wait_until_ready().stop() == 0
    broker.produce(topic, records.healthy(50))
    with broker.admin() as admin:
        admin.delete_records({TopicPartition(topic, 0): 30})

    monitor = start_monitor(topic)

    monitor.wait_for_records(20)
    assert monitor.metric("offsets_lost_total") == 30
    assert monitor.logs("offsets_lost")[0]["count"] == 30


def test_members_joining_freezing_and_leaving_lose_and_double_nothing(broker, start_monitor):
    topic = broker.create_topic(partitions=4)
    first = start_monitor(topic).wait_until_ready()
    sent = 0
    with broker.producer() as producer:

        def produce_until(condition, what):
            def step():
                nonlocal sent
                for value in records.healthy(20):
                    producer.send(topic, value, partition=sent % 4)
                    sent += 1
                return condition()

            first.wait(step, what)

        def partitions_of(monitor):
            return len(monitor.logs("partitions_assigned")[-1]["partitions"])

        second = start_monitor(topic)
        produce_until(lambda: second.metric("records_total") > 0, "the second member to read")
        second.process.send_signal(signal.SIGSTOP)
        produce_until(lambda: partitions_of(first) == 4, "the frozen member to be dropped")
        second.process.send_signal(signal.SIGCONT)
        produce_until(lambda: partitions_of(first) == 2, "it to come back")
        second.process.terminate()
        produce_until(lambda: partitions_of(first) == 4, "it to leave")
        producer.flush()

    first.wait(lambda: sum(broker.group_offsets(f"judgewatch-{topic}").values()) == sent, "the end")
    assert first.stored_records() == sent


def test_consumption_pauses_while_the_store_is_locked(broker, start_monitor):
    topic = broker.create_topic()
    monitor = start_monitor(topic).wait_until_ready()
    with closing(sqlite3.connect(monitor.folder / "judgewatch.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        broker.produce(topic, records.healthy(20))
        monitor.wait(lambda: "store" in monitor.get("/readyz")[1], "the store to be reported")
        assert monitor.get("/healthz")[0] == 200
        assert monitor.metric("records_total") == 0
        assert broker.group_offsets(f"judgewatch-{topic}") == {(topic, 0): 0}
    broker.produce(topic, records.healthy(5))

    monitor.wait_for_records(25)
    assert monitor.wait_until_ready().stored_records() == 25


def test_a_broker_outage_is_reported_and_outlived(tmp_path, start_monitor):
    with (tmp_path / "kafka.log").open("w") as log, closing(Broker(tmp_path, log=log)) as own:
        topic = own.create_topic(partitions=2)
        monitor = start_monitor(topic, on=own).wait_until_ready()
        own.produce(topic, records.healthy(10))
        monitor.wait_for_records(10)

        own.close()
        monitor.wait(lambda: monitor.get("/readyz")[0] == 503, "the outage to be reported")
        assert monitor.get("/healthz")[0] == 200
        assert monitor.metric("dependency_up", by="dependency") == {"store": 1}
        own.start()
        own.produce(topic, records.healthy(10))
        monitor.wait_for_records(20)
        assert monitor.wait_until_ready().stored_records() == 20

        own.close()
        time.sleep(1)
        assert monitor.stop() == 0


@pytest.mark.parametrize("codec", ["gzip", "snappy", "lz4", "zstd"])
def test_highly_compressed_batches_are_read_a_little_at_a_time_or_refused(broker, codec):
    padded = records.value("Hi.")[:-1] + b" " * 2**20 + b"}"
    assert 21 < MAX_BATCH_BYTES / 2**20 < 40
    topic = broker.create_topic()
    for count in (20, 20, 40, 1):
        one_batch = {"batch_size": 2**26, "linger_ms": 20_000}
        broker.produce(topic, [padded] * count, compression_type=codec, **one_batch)

    settings = Kafka(bootstrap_servers=[broker.address])
    with closing(kafka_client.connect(settings, None)) as consumer:
        consumer.assign([TopicPartition(topic, 0)])
        consumer.seek(TopicPartition(topic, 0), 0)
        polls = []
        wait_until(lambda: polls.append(fetch(consumer, 200)) or sum(map(len, polls)) >= 81, "all")

    read = [record for poll in polls for record in poll]
    assert [record.offset for record in read] == list(range(81))
    assert [r.value == padded or r.value.fate for r in read] == [
        *[True] * 40,
        *["too_large"] * 40,
        True,
    ]
    assert max(sum(record.value == padded for record in poll) for poll in polls) <= 5


def test_a_member_with_no_partition_is_ready(broker, start_monitor):
    topic = broker.create_topic()
    members = [start_monitor(topic) for _ in range(2)]

    def owners():
        assert all(member.process.poll() is None for member in members)
        ready = all(member.get("/readyz")[0] == 200 for member in members)
        return ready and sorted("lag_records{" in member.get("/metrics")[1] for member in members)

    wait_until(lambda: owners() == [False, True], "both to be ready, and one to have the partition")


def test_a_first_start_waits_for_its_topic_only_if_told_to(broker, start_monitor):
    monitor = start_monitor(
        "not-yet", "--from-beginning", config={"kafka": {"wait_at_start": True}}
    )
    monitor.wait(lambda: "does not exist" in monitor.get("/readyz")[1], "the topic to be missed")
    assert monitor.get("/healthz")[0] == 200

    broker.produce(broker.create_topic(name="not-yet"), records.healthy(3))

    monitor.wait_for_records(3)
