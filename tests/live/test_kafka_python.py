"""The kafka-python behaviours that sampler/sources works around, shown on real Kafka.

If one of these fails after an upgrade, its workaround may no longer be needed.
"""

import threading
import time
from contextlib import closing

import pytest
from kafka import (
    ConsumerRebalanceListener,
    KafkaConsumer,
    OffsetAndMetadata,
    TopicPartition,
    errors,
)
from kafka.structs import MemberState

from tests.services.waiting import wait_until


class Listener(ConsumerRebalanceListener):
    def __init__(self, on_assigned=lambda: None):
        self.assignments = 0
        self._on_assigned = on_assigned

    def on_partitions_assigned(self, assigned):
        self.assignments += 1
        self._on_assigned()

    def on_partitions_revoked(self, revoked):
        pass


@pytest.fixture
def partition(broker):
    topic = broker.create_topic()
    broker.produce(topic, [b"value"] * 10)
    return TopicPartition(topic, 0)


@pytest.fixture
def open_consumer(broker, partition, request):
    def open_(listener=None, **settings):
        usual = {
            "group_id": partition.topic,
            "enable_auto_commit": False,
            "auto_offset_reset": "earliest",
        }
        consumer = KafkaConsumer(
            bootstrap_servers=broker.address, heartbeat_interval_ms=200, **usual | settings
        )
        request.addfinalizer(consumer.close)
        consumer.subscribe([partition.topic], listener=listener)
        return consumer

    return open_


def first_offset(consumer):
    [records] = wait_until(lambda: consumer.poll(timeout_ms=2000), "records").values()
    return records[0].offset


def test_a_consumer_creates_topics_even_when_told_not_to(broker):
    settings = {"bootstrap_servers": broker.address, "allow_auto_create_topics": False}
    with closing(KafkaConsumer("unwanted", **settings)) as consumer:
        consumer.poll(timeout_ms=500)
    with broker.admin() as admin:
        assert wait_until(lambda: "unwanted" in admin.list_topics(), "the topic")


def test_listeners_run_on_the_io_thread_where_commit_raises(open_consumer, partition):
    seen = []

    def try_to_commit():
        with pytest.raises(RuntimeError, match="IO thread"):
            consumer.commit({partition: OffsetAndMetadata(1)})
        seen.append(threading.current_thread())

    consumer = open_consumer(Listener(try_to_commit))
    first_offset(consumer)
    assert seen
    assert threading.current_thread() not in seen


def test_a_partition_that_is_given_back_keeps_its_position_and_pause(
    broker, open_consumer, partition
):
    listener = Listener()
    consumer = open_consumer(listener, metadata_max_age_ms=200)
    first_offset(consumer)
    consumer.pause(partition)
    with broker.admin() as admin:
        admin.create_partitions({partition.topic: 2})
    wait_until(
        lambda: not consumer.poll(timeout_ms=3000) and len(consumer.assignment()) == 2,
        "a rebalance",
    )
    assert listener.assignments > 1
    assert consumer.committed(partition) is None
    assert consumer.position(partition) == 10
    assert consumer.paused() == {partition}


def test_a_join_that_finishes_between_polls_is_dropped(open_consumer):
    consumer = open_consumer()
    for _ in range(15):
        consumer.poll(timeout_ms=0)
        time.sleep(0.2)
    assert consumer.group_metadata().generation_id > 0  # the broker has let it in
    assert consumer.group_metadata().state != MemberState.STABLE
    assert first_offset(consumer) == 0


def test_a_member_that_stops_polling_leaves_the_group(open_consumer):
    consumer = open_consumer(max_poll_interval_ms=1000)
    first_offset(consumer)
    assert wait_until(
        lambda: consumer.group_metadata().state == MemberState.UNJOINED, "it to leave"
    )


def test_the_highwater_freezes_while_paused(broker, open_consumer, partition):
    consumer = open_consumer()
    first_offset(consumer)
    consumer.pause(partition)
    broker.produce(partition.topic, [b"value"] * 5)
    consumer.poll(timeout_ms=1000)
    assert consumer.highwater(partition) == 10
    assert consumer.end_offsets([partition]) == {partition: 15}


def test_an_offset_out_of_range_resets_in_silence_unless_there_is_no_policy(
    broker, open_consumer, partition
):
    silent = open_consumer()
    first_offset(silent)
    silent.seek(partition, 99)
    assert first_offset(silent) == 0

    broker.set_group_offset("no-policy", partition, 99)
    with pytest.raises(errors.OffsetOutOfRangeError):
        first_offset(open_consumer(group_id="no-policy", auto_offset_reset="none"))
