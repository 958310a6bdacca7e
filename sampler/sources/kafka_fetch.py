"""One poll of a consumer, whatever it meets on the way."""

from kafka import KafkaConsumer, errors

from sampler.records import Fate, Record, Unscorable
from sampler.sources import kafka_client

REQUEST_MS = 3000
_CORRUPT = Unscorable(Fate.UNDECODABLE, "the Kafka batch that holds the record is corrupt")


def fetch(consumer: KafkaConsumer, timeout_ms: int) -> list[Record]:
    """In order within each partition. A record that cannot be unpacked comes with its fate."""
    try:
        fetched = consumer.poll(timeout_ms=timeout_ms)
    except errors.CorruptRecordError:
        partition = kafka_client.abandon_unpacking(consumer)
        offset = consumer.position(partition, timeout_ms=REQUEST_MS) if partition else None
        if partition is None or offset is None:
            raise
        consumer.seek(partition, offset + 1)
        return [Record(partition.topic, partition.partition, offset, None, _CORRUPT)]
    return [
        Record(topic, number, r.offset, r.timestamp, r.value, r.key, r.headers)
        for (topic, number), records in fetched.items()
        for r in records
    ]
