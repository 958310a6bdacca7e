"""Decides where each partition is read from, given the store, the group and the log."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from kafka import KafkaConsumer, TopicPartition

from sampler.logs import log
from sampler.records import Advance, Checkpoint
from sampler.sources.kafka_client import topic_id
from sampler.store.offsets import Offsets


class _BrokerView(NamedTuple):
    topic_id: str
    first: int
    end: int
    committed: int | None


def _ask_broker(
    consumer: KafkaConsumer, partitions: Collection[TopicPartition], timeout_ms: int
) -> dict[TopicPartition, _BrokerView]:
    first = consumer.beginning_offsets(list(partitions), timeout_ms=timeout_ms)
    end = consumer.end_offsets(list(partitions), timeout_ms=timeout_ms)
    return {
        partition: _BrokerView(
            topic_id(consumer, partition.topic),
            first[partition],
            end[partition],
            consumer.committed(partition, timeout_ms=timeout_ms),
        )
        for partition in partitions
    }


def pin_new_topics(
    consumer: KafkaConsumer,
    offsets: Offsets,
    topics: list[str],
    from_beginning: bool,
    timeout_ms: int,
) -> None:
    """Stores where every partition of a new topic starts, before the group is joined.

    Whatever is produced from now on is then read, however long the join takes and even if we crash
    before the first record. A partition with no stored start is one that was added later.
    """
    known = {topic for topic, _ in offsets.read()}
    partitions = [
        TopicPartition(topic, number)
        for topic in topics
        if topic not in known
        for number in consumer.partitions_for_topic(topic)
    ]
    views = _ask_broker(consumer, partitions, timeout_ms) if partitions else {}
    starts = {}
    for partition, view in views.items():
        start = view.first if from_beginning else view.end
        starts[partition] = Checkpoint(
            view.topic_id, start if view.committed is None else view.committed
        )
    offsets.add_missing(starts)
    resumed = known.intersection(topics) | {p.topic for p, view in views.items() if view.committed}
    if from_beginning and resumed:
        log.warning(
            "from_beginning_overruled",
            topics=sorted(resumed),
            remedy="this deployment resumes where it stopped; to read it all again, use a new name"
            " and a new store",
        )


def resume(
    consumer: KafkaConsumer,
    offsets: Offsets,
    held: Mapping[TopicPartition, Checkpoint],
    ends: Mapping[TopicPartition, Checkpoint],
    timeout_ms: int,
) -> tuple[dict[TopicPartition, Checkpoint], int]:
    """Seeks every assigned partition. Returns where, and how many offsets were lost unread.

    `ends` is how far each partition was last known to reach.
    """
    assigned = consumer.assignment()
    if not assigned:
        return {}, 0
    views = _ask_broker(consumer, assigned, timeout_ms)
    offsets.add_missing({p: Checkpoint(view.topic_id, view.first) for p, view in views.items()})
    stored = offsets.read()
    starts, lost = {}, {}
    for partition, view in views.items():
        if held.get(partition) == stored[partition]:
            view = view._replace(committed=None)  # it is our own, and may have been lost on the way
        wanted = _wanted_offset(partition, stored[partition], view)
        missed = max(0, view.first - wanted)
        old, end = stored[partition], ends.get(partition)
        if end and end.topic_id == old.topic_id and view.topic_id not in ("", old.topic_id):
            missed += max(0, end.next_offset - old.next_offset)  # went with the old topic
        lost[partition] = missed
        if missed:
            log.error("offsets_lost", **partition._asdict(), offset=wanted, count=missed)
        starts[partition] = Checkpoint(view.topic_id, max(wanted, view.first))
    offsets.advance(
        [
            Advance(p.topic, p.partition, stored[p], start, lost[p])
            for p, start in starts.items()
            if start != stored[p]
        ]
    )
    for partition, start in starts.items():
        # A partition that was revoked and given back keeps its old position, and its pause.
        consumer.seek(partition, start.next_offset)
    consumer.resume(*assigned)
    return starts, sum(lost.values())


def _wanted_offset(partition: TopicPartition, stored: Checkpoint, view: _BrokerView) -> int:
    place = {**partition._asdict(), "stored_offset": stored.next_offset}
    can_tell = stored.topic_id and view.topic_id
    if (stored.topic_id != view.topic_id) if can_tell else (stored.next_offset > view.end):
        log.warning("topic_recreated", **place)
        return 0
    if stored.next_offset > view.end:
        log.error("log_truncated", **place, end_offset=view.end)
        return view.end
    if view.committed is not None and view.committed < stored.next_offset:
        log.warning(
            "rewind_overruled",
            **place,
            committed_offset=view.committed,
            remedy="the store has counted these records already, as is usual after a crash; to"
            " score them again, use a new store",
        )
    return min(max(stored.next_offset, view.committed or 0), view.end)
