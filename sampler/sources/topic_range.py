"""Reads part of a topic without joining a group, so that the live monitor notices nothing."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from kafka import KafkaConsumer, TopicPartition, errors

from sampler.config.kafka import Kafka
from sampler.errors import CannotRunError
from sampler.records import Record
from sampler.sources import kafka_client
from sampler.sources.kafka_fetch import fetch

_REQUEST_MS = 15_000
_LONGEST_SILENCE_SECONDS = 30
# Timestamps need not rise with offsets, so one late record does not show that the range is over.
_LATER_RECORDS_IN_A_ROW = 5000


class Range(NamedTuple):
    """Of Kafka's own timestamps, in seconds. It ends at what the topic held when it was opened."""

    since: float | None = None
    until: float | None = None
    latest: int | None = None  # only about this many, from the end


def read_topics(settings: Kafka, wanted: Range) -> Iterator[Record]:
    with closing(kafka_client.connect(settings, group_id=None)) as consumer:
        try:
            kafka_client.require_topics(consumer, settings.topics)
            yield from _records(consumer, _offsets(consumer, settings.topics, wanted), wanted)
        except errors.OffsetOutOfRangeError:
            raise CannotRunError("Kafka deleted records of the range while it was read") from None
        except errors.KafkaError as error:
            raise kafka_client.cannot_start(settings, error) from None


def _offsets(
    consumer: KafkaConsumer, topics: list[str], wanted: Range
) -> dict[TopicPartition, range]:
    partitions = [TopicPartition(t, n) for t in topics for n in consumer.partitions_for_topic(t)]
    ends = consumer.end_offsets(partitions, timeout_ms=_REQUEST_MS)

    def first_from(seconds: float) -> dict[TopicPartition, int]:
        times = dict.fromkeys(partitions, int(seconds * 1000))
        found = consumer.offsets_for_times(times, timeout_ms=_REQUEST_MS)
        return {p: at.offset if (at := found.get(p)) else ends[p] for p in partitions}

    if wanted.since is None:
        starts = consumer.beginning_offsets(partitions, timeout_ms=_REQUEST_MS)
    else:
        starts = first_from(wanted.since)
    if wanted.latest and wanted.until:
        ends = first_from(wanted.until)
    offsets = {p: range(starts[p], ends[p]) for p in partitions if starts[p] < ends[p]}
    return _latest(offsets, wanted.latest) if wanted.latest else offsets


def _latest(offsets: dict[TopicPartition, range], most: int) -> dict[TopicPartition, range]:
    """Evenly from each partition. What a short one lacks, the longer ones make up."""
    latest = {}
    shortest_first = sorted(offsets, key=lambda partition: len(offsets[partition]))
    for done, partition in enumerate(shortest_first):
        if share := min(most // (len(offsets) - done), len(offsets[partition])):
            latest[partition] = offsets[partition][-share:]
            most -= share
    return latest


def _records(
    consumer: KafkaConsumer, unread: dict[TopicPartition, range], wanted: Range
) -> Iterator[Record]:
    if not unread:
        return
    consumer.assign(list(unread))
    for partition, offsets in unread.items():
        consumer.seek(partition, offsets.start)
    since, until = (wanted.since or 0) * 1000, (wanted.until or float("inf")) * 1000
    later: Counter[tuple[str, int | None]] = Counter()
    heard_at = time.monotonic()
    while unread:
        for record in fetch(consumer, timeout_ms=500):
            place = TopicPartition(record.topic, record.partition)
            # A corrupt record has no time, and must not go unmentioned.
            stamp = since if record.timestamp_ms is None else max(0, record.timestamp_ms)
            later[place] = later[place] + 1 if stamp >= until else 0
            if record.offset in unread.get(place, ()) and since <= stamp < until:
                yield record
        for partition, offsets in list(unread.items()):
            # The position also passes transaction markers, which no poll delivers.
            position = consumer.position(partition, timeout_ms=_REQUEST_MS) or offsets.start
            if position > offsets.start:
                unread[partition], heard_at = range(position, offsets.stop), time.monotonic()
            if position >= offsets.stop or later[partition] >= _LATER_RECORDS_IN_A_ROW:
                consumer.pause(partition)
                del unread[partition]
        if time.monotonic() - heard_at > _LONGEST_SILENCE_SECONDS:
            raise CannotRunError("Kafka stopped answering before the range was read to its end")
