"""Opens a kafka-python consumer, and asks it what only its private attributes can tell."""

import difflib
from contextlib import closing

from kafka import KafkaConsumer, TopicPartition
from kafka.errors import BrokerResponseError, GroupAuthorizationFailedError, KafkaError

from sampler.config.kafka import Kafka
from sampler.errors import CannotRunError
from sampler.sources import kafka_limits, kafka_probe
from sampler.sources.kafka_security import client_options

MAX_BATCH_RECORDS = 2000


class MissingTopicError(CannotRunError):
    pass


def cannot_start(settings: Kafka, error: KafkaError) -> CannotRunError:
    """A `BrokerUnreachableError` if waiting may cure it."""
    if error.retriable or not isinstance(error, BrokerResponseError):
        return kafka_probe.unreachable(settings)
    refusal = f"Kafka at {','.join(settings.bootstrap_servers)} refused: {type(error).__name__}"
    if isinstance(error, GroupAuthorizationFailedError):
        refusal += "; allow this user to Read the consumer group, or set kafka.group_id"
    return CannotRunError(refusal)


def connect(settings: Kafka, group_id: str | None) -> KafkaConsumer:
    """Tries once. Raises `BrokerUnreachableError` if waiting may help."""
    kafka_probe.require_access(settings)
    try:
        consumer = KafkaConsumer(
            **client_options(settings),
            client_id="judgewatch",
            group_id=group_id,
            session_timeout_ms=int(settings.session_timeout_seconds * 1000),
            heartbeat_interval_ms=2000,
            enable_auto_commit=False,
            allow_auto_create_topics=False,
            isolation_level="read_committed",
            # Any other policy skips or repeats records and only says so at INFO level.
            auto_offset_reset="none",
            # New partitions and recreated topics show only in metadata.
            metadata_max_age_ms=10_000,
            reconnect_backoff_max_ms=2000,
            # A batch costs one store transaction, so trickling records wait for company.
            fetch_min_bytes=256 * 1024,
            fetch_max_wait_ms=900,
            fetch_max_bytes=3 * 1024 * 1024,
            max_partition_fetch_bytes=1024 * 1024,
            max_poll_records=MAX_BATCH_RECORDS,
            metrics_enabled=False,
        )
    except KafkaError as error:
        raise cannot_start(settings, error) from None
    # 3.0.13 takes the setting above and never passes it on, so it would recreate a deleted topic.
    consumer._cluster.config["allow_auto_create_topics"] = False
    kafka_limits.limit_bytes_per_poll(consumer)
    return consumer


def require_topics(consumer: KafkaConsumer, topics: list[str]) -> None:
    existing = sorted(consumer.topics())
    for topic in topics:
        if topic not in existing:
            close = difflib.get_close_matches(topic, existing, n=1)
            remedy = f"did you mean {close[0]}?" if close else "check --topic, or create it first"
            raise MissingTopicError(f"topic {topic} does not exist or may not be read; {remedy}")


def require_group(settings: Kafka, group_id: str) -> None:
    """Asks for the group's offsets, which takes the right to use it but does not join it."""
    with closing(connect(settings, group_id)) as consumer:
        try:
            consumer.committed(TopicPartition(settings.topics[0], 0), timeout_ms=15_000)
        except KafkaError as error:
            raise cannot_start(settings, error) from None


def refresh_metadata(consumer: KafkaConsumer, timeout_ms: int) -> None:
    consumer._net.run(consumer._manager.wait_for, consumer._cluster.request_update(), timeout_ms)


def exists(consumer: KafkaConsumer, topic: str) -> bool:
    """From cached metadata. The public methods wait for a broker with no time limit."""
    return bool(consumer._cluster.partitions_for_topic(topic))


def topic_id(consumer: KafkaConsumer, topic: str) -> str:
    """Empty if the topic is gone, or the broker is older than Kafka 2.8."""
    return str(consumer._cluster.topic_id(topic) or "")


def abandon_unpacking(consumer: KafkaConsumer) -> TopicPartition | None:
    """Drops half-read fetches: `poll` spins for ever on one that has raised an error.

    Returns the partition that was being read, which such an error does not name.
    """
    fetcher = consumer._fetcher
    current = fetcher._next_partition_records
    partition = current.topic_partition if current else None
    for fetch in filter(None, [current, *fetcher._paused_partition_records.values()]):
        fetch.drain()
    return partition
