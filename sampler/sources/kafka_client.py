"""Opens a kafka-python consumer, and holds all uses of its private attributes."""

import difflib

from kafka import KafkaConsumer, TopicPartition
from kafka.errors import BrokerResponseError, KafkaError

from sampler.config.kafka import Kafka
from sampler.errors import CannotRunError

CONNECT_TIMEOUT_MS = 8000
MAX_BATCH_RECORDS = 2000


def cannot_start(settings: Kafka, error: KafkaError) -> CannotRunError:
    brokers = ",".join(settings.bootstrap_servers)
    if isinstance(error, BrokerResponseError):
        return CannotRunError(f"Kafka at {brokers} refused: {type(error).__name__}")
    return CannotRunError(
        f"cannot reach a Kafka broker at {brokers}; check --bootstrap-servers, and that the"
        " broker's advertised address can be reached from here"
    )


def connect(settings: Kafka, group_id: str) -> KafkaConsumer:
    try:
        consumer = KafkaConsumer(
            bootstrap_servers=settings.bootstrap_servers,
            bootstrap_timeout_ms=CONNECT_TIMEOUT_MS,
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
            fetch_max_wait_ms=400,
            fetch_max_bytes=3 * 1024 * 1024,
            max_partition_fetch_bytes=1024 * 1024,
            max_poll_records=MAX_BATCH_RECORDS,
            metrics_enabled=False,
        )
    except KafkaError as error:
        raise cannot_start(settings, error) from None
    # 3.0.13 takes the setting above and never passes it on, so it would recreate a deleted topic.
    consumer._cluster.config["allow_auto_create_topics"] = False
    return consumer


def require_topics(consumer: KafkaConsumer, topics: list[str]) -> None:
    existing = sorted(consumer.topics())
    for topic in topics:
        if topic not in existing:
            close = difflib.get_close_matches(topic, existing, n=1)
            remedy = f"did you mean {close[0]}?" if close else "check --topic, or create it first"
            raise CannotRunError(f"topic {topic} does not exist or may not be read; {remedy}")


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
