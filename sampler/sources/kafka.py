"""A member of a Kafka consumer group, whose place in each partition is kept in the store."""

import time
from collections.abc import Iterable
from contextlib import suppress

from kafka import ConsumerRebalanceListener, OffsetAndMetadata, TopicPartition, errors
from kafka.structs import MemberState

from sampler.config import Config
from sampler.config.kafka import Kafka
from sampler.logs import LimitedLog, log
from sampler.records import Advance, Batch, Checkpoint, Record
from sampler.sources import SourceStatus, SourceUnavailableError, kafka_client, kafka_positions
from sampler.sources.kafka_fetch import REQUEST_MS, fetch
from sampler.sources.kafka_security import BrokerUnreachableError
from sampler.sources.registry import Registry, RegistryUnavailableError
from sampler.store.offsets import OffsetConflictError, Offsets

_POLL_MS = 1000
# kafka-python drops a join that finishes between two polls, so joins get long polls. That only
# narrows the race, and losing it can stall the member for good: hence the limit on a rebalance.
_JOINING_POLL_MS = 2500
_LONGEST_REBALANCE_SECONDS = 60
_PROBE_SECONDS = 5

_LOST_OUR_PLACE = (
    errors.NoOffsetForPartitionError,
    errors.OffsetOutOfRangeError,
    errors.LogTruncationError,
    OffsetConflictError,
)


class _Listener(ConsumerRebalanceListener):  # type: ignore[misc]
    """Runs on the client's IO thread, where nothing may block: it only leaves a note."""

    in_place = False

    def on_partitions_assigned(self, assigned: object) -> None:
        self.in_place = False

    def on_partitions_revoked(self, revoked: object) -> None:
        self.in_place = False


class KafkaSource:
    def __init__(
        self, settings: Kafka, group_id: str, offsets: Offsets, registry: Registry
    ) -> None:
        self.status = SourceStatus(problem="joining the consumer group")
        self._settings = settings
        self._registry = registry
        self._registry_problem: str | None = None
        self._offsets = offsets
        self._listener = _Listener()
        self._stored: dict[TopicPartition, Checkpoint] = {}
        self._read: dict[TopicPartition, Checkpoint] = {}  # ahead by the batches in hand
        self._ends: dict[TopicPartition, Checkpoint] = {}
        self._log = LimitedLog(lines_per_minute=2)
        self._stable_at = time.monotonic()
        self._next_probe = 0.0
        self._consumer = kafka_client.connect(settings, group_id)
        try:
            kafka_client.require_topics(self._consumer, settings.topics)
            self._consumer.subscribe(settings.topics, listener=self._listener)
            kafka_positions.pin_new_topics(
                self._consumer, offsets, settings.topics, settings.from_beginning, REQUEST_MS * 5
            )
        except errors.KafkaError as error:
            self.close()
            raise kafka_client.cannot_start(settings, error) from None
        except BaseException:
            self.close()
            raise

    def poll(self) -> Batch:
        try:
            return self._poll()
        except _LOST_OUR_PLACE:
            self.resync()
        except RegistryUnavailableError as error:
            self.status.problem = self._registry_problem = str(error)
            self._log.warning("registry_unavailable", problem=str(error))
            self.wait()
        except errors.KafkaError as error:
            self._report(f"Kafka is failing: {type(error).__name__}")
            self.wait()  # polls, so that the group can move on from a deleted topic
        return Batch()

    def _poll(self) -> Batch:
        if not self._is_stable():
            self._keep_joining()
            return Batch()
        if not self._listener.in_place:
            self._resume()
            return Batch(starts_over=True)
        if time.monotonic() >= self._next_probe and (skipped := self._probe()):
            return Batch(advances=skipped)
        records = fetch(self._consumer, _POLL_MS)
        if records:
            # A fetch names its topic, and so would read a recreated one as if it were the old.
            kafka_client.refresh_metadata(self._consumer, REQUEST_MS)
        if not self._listener.in_place or self._topic_was_recreated():
            self.resync()  # what was fetched may start at the wrong offset
            return Batch()
        records = self._registry.unframed(records)
        if records and self._registry_problem:  # an empty poll has not asked it
            self._registry_problem, self._next_probe = None, 0.0
        return self._batch(records)

    def _is_stable(self) -> bool:
        if self._consumer.group_metadata().state != MemberState.STABLE:
            return False
        self._stable_at = time.monotonic()
        return True

    def _keep_joining(self) -> None:
        self.resync()
        if time.monotonic() - self._stable_at > _LONGEST_REBALANCE_SECONDS:
            self._report("the consumer group's rebalance is not finishing")
            self._stable_at = time.monotonic()
            self._consumer.unsubscribe()
            self._consumer.subscribe(self._settings.topics, listener=self._listener)
        self._idle(_JOINING_POLL_MS)

    def _idle(self, timeout_ms: int) -> None:
        """Polls only to stay in the group. `_resume` seeks back over anything that is fetched."""
        self._consumer.pause(*self._consumer.assignment())
        self._consumer.poll(timeout_ms=timeout_ms)

    def _resume(self) -> None:
        kafka_client.abandon_unpacking(self._consumer)
        previous = self._stored
        self._stored, lost = kafka_positions.resume(
            self._consumer, self._offsets, previous, self._ends, REQUEST_MS
        )
        self._read = dict(self._stored)
        self._listener.in_place = True
        self.status.offsets_lost += lost
        self._next_probe = 0.0
        self._commit(self._stored)
        if self._stored.keys() != previous.keys():
            self._registry_problem = None  # the records that needed it may be another's now
            log.info("partitions_assigned", partitions=sorted(f"{t}-{p}" for t, p in self._stored))

    def _probe(self) -> list[Advance]:
        """Measures lag, which also shows whether the broker is there: a poll just comes back empty.

        Returns the advances over transaction markers and aborted records, which no poll delivers.
        """
        self._next_probe = time.monotonic() + _PROBE_SECONDS
        partitions = list(self._read)
        ends = self._consumer.end_offsets(partitions, timeout_ms=REQUEST_MS) if partitions else {}
        positions = {partition: self._position(partition) for partition in partitions}
        self.status.lag = {p: max(0, ends[p] - positions[p]) for p in partitions}
        missing = [t for t in self._settings.topics if not kafka_client.exists(self._consumer, t)]
        if missing:
            self._report(f"topic {missing[0]} no longer exists")
        else:
            self.status.problem = self._registry_problem
        return [
            self._advance(partition, position)
            for partition, position in positions.items()
            if position > self._read[partition].next_offset
        ]

    def _position(self, partition: TopicPartition) -> int:
        position: int | None = self._consumer.position(partition, timeout_ms=REQUEST_MS)
        return position or self._read[partition].next_offset

    def _topic_was_recreated(self) -> bool:
        known = {(partition.topic, at.topic_id) for partition, at in self._read.items()}
        return any(kafka_client.topic_id(self._consumer, t) not in ("", was) for t, was in known)

    def _batch(self, records: list[Record]) -> Batch:
        batch = Batch(records)
        for place, last in {record[:2]: record.offset for record in records}.items():
            partition = TopicPartition(*place)
            batch.advances.append(self._advance(partition, last + 1))
            end = self._consumer.highwater(partition) or 0
            self._ends[partition] = self._read[partition]._replace(next_offset=end)
            self.status.lag[partition] = max(0, end - last - 1)
        batch.backlog = sum(self.status.lag.values())
        return batch

    def _advance(self, partition: TopicPartition, next_offset: int) -> Advance:
        old = self._read[partition]
        new = self._read[partition] = Checkpoint(old.topic_id, next_offset)
        return Advance(partition.topic, partition.partition, old, new)

    def acknowledge(self, batch: Batch) -> None:
        moved = {TopicPartition(a.topic, a.partition): a.new for a in batch.advances}
        self._stored |= moved
        self._commit(moved)

    def _commit(self, checkpoints: dict[TopicPartition, Checkpoint]) -> None:
        # A lost commit costs nothing: the store has the offsets, and the next commit covers it.
        if checkpoints:
            with suppress(errors.KafkaError):
                self._consumer.commit_async(_as_offsets(checkpoints.items()))

    def resync(self) -> None:
        self._listener.in_place = False

    def wait(self) -> None:
        self.resync()
        try:
            self._idle(1000 if self._is_stable() else _JOINING_POLL_MS)
        except errors.KafkaError:
            time.sleep(1)

    def _report(self, problem: str) -> None:
        self.status.problem = problem
        self._log.warning("kafka_unavailable", problem, problem=problem)

    def close(self) -> None:
        if self._listener.in_place and self._stored:
            with suppress(errors.KafkaError):
                self._consumer.commit(_as_offsets(self._stored.items()), timeout_ms=REQUEST_MS)
        self._consumer.close(timeout_ms=REQUEST_MS)


def open_source(config: Config, offsets: Offsets) -> KafkaSource:
    """On a first start, a missing broker or topic is likelier a typo than an outage."""
    try:
        return KafkaSource(config.kafka, config.group_id, offsets, Registry(config.schema_registry))
    except (BrokerUnreachableError, kafka_client.MissingTopicError) as error:
        known = {topic for topic, _ in offsets.read()}
        if config.kafka.wait_at_start or known.issuperset(config.kafka.topics):
            raise SourceUnavailableError(str(error)) from None
        raise


def _as_offsets(
    checkpoints: Iterable[tuple[TopicPartition, Checkpoint]],
) -> dict[TopicPartition, OffsetAndMetadata]:
    return {partition: OffsetAndMetadata(at.next_offset) for partition, at in checkpoints}
