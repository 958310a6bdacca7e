"""A member of a Kafka consumer group, whose place in each partition is kept in the store."""

import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from kafka import ConsumerRebalanceListener, OffsetAndMetadata, TopicPartition, errors
from kafka.structs import MemberState

from sampler.config.kafka import Kafka
from sampler.logs import LimitedLog, log
from sampler.records import Advance, Batch, Checkpoint, Fate, Record, Unscorable
from sampler.sources import SourceStatus, kafka_client, kafka_positions
from sampler.store.offsets import OffsetConflictError, Offsets

_POLL_MS = 500
# kafka-python drops a join that finishes between two polls, so joins get long polls. That only
# narrows the race, and losing it can stall the member for good: hence the limit on a rebalance.
_JOINING_POLL_MS = 2500
_LONGEST_REBALANCE_SECONDS = 60
_REQUEST_MS = 3000
_PROBE_SECONDS = 5

_LOST_OUR_PLACE = (
    errors.NoOffsetForPartitionError,
    errors.OffsetOutOfRangeError,
    errors.LogTruncationError,
    OffsetConflictError,
)
_CORRUPT = Unscorable(Fate.UNDECODABLE, "the Kafka batch that holds the record is corrupt")


class _Listener(ConsumerRebalanceListener):  # type: ignore[misc]
    """Runs on the client's IO thread, where nothing may block: it only leaves a note."""

    in_place = False

    def on_partitions_assigned(self, assigned: object) -> None:
        self.in_place = False

    def on_partitions_revoked(self, revoked: object) -> None:
        self.in_place = False


class KafkaSource:
    def __init__(self, settings: Kafka, group_id: str, offsets: Offsets) -> None:
        self.status = SourceStatus(problem="joining the consumer group")
        self._settings = settings
        self._offsets = offsets
        self._listener = _Listener()
        self._checkpoints: dict[TopicPartition, Checkpoint] = {}
        self._log = LimitedLog(lines_per_minute=2)
        self._stable_at = time.monotonic()
        self._next_probe = 0.0
        self._consumer = kafka_client.connect(settings, group_id)
        try:
            kafka_client.require_topics(self._consumer, settings.topics)
            self._consumer.subscribe(settings.topics, listener=self._listener)
            kafka_positions.pin_new_topics(
                self._consumer, offsets, settings.topics, settings.from_beginning, _REQUEST_MS * 5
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
        if time.monotonic() >= self._next_probe and (skipped := self._probe()):
            return Batch(advances=skipped)
        try:
            fetched = self._consumer.poll(timeout_ms=_POLL_MS)
        except errors.CorruptRecordError:
            return self._step_over_corruption()
        if not self._listener.in_place or self._topic_was_recreated():
            self.resync()  # what was fetched may start at the wrong offset
            return Batch()
        return self._batch(fetched)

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
        previous = self._checkpoints
        self._checkpoints, lost = kafka_positions.resume(
            self._consumer, self._offsets, previous, _REQUEST_MS
        )
        self._listener.in_place = True
        self.status.offsets_lost += lost
        self._next_probe = 0.0
        self._commit(self._checkpoints)
        if self._checkpoints.keys() != previous.keys():
            log.info(
                "partitions_assigned", partitions=sorted(f"{t}-{p}" for t, p in self._checkpoints)
            )

    def _probe(self) -> list[Advance]:
        """Measures lag, which also shows whether the broker is there: a poll just comes back empty.

        Returns the advances over transaction markers and aborted records, which no poll delivers.
        """
        self._next_probe = time.monotonic() + _PROBE_SECONDS
        partitions = list(self._checkpoints)
        ends = self._consumer.end_offsets(partitions, timeout_ms=_REQUEST_MS) if partitions else {}
        positions = {partition: self._position(partition) for partition in partitions}
        self.status.lag = {p: max(0, ends[p] - positions[p]) for p in partitions}
        missing = [t for t in self._settings.topics if not kafka_client.exists(self._consumer, t)]
        if missing:
            self._report(f"topic {missing[0]} no longer exists")
        else:
            self.status.problem = None
        return [
            self._advance(partition, position)
            for partition, position in positions.items()
            if position > self._checkpoints[partition].next_offset
        ]

    def _position(self, partition: TopicPartition) -> int:
        position: int | None = self._consumer.position(partition, timeout_ms=_REQUEST_MS)
        return position or self._checkpoints[partition].next_offset

    def _topic_was_recreated(self) -> bool:
        known = {(partition.topic, at.topic_id) for partition, at in self._checkpoints.items()}
        return any(kafka_client.topic_id(self._consumer, t) not in ("", was) for t, was in known)

    def _batch(self, fetched: dict[TopicPartition, list[Any]]) -> Batch:
        batch = Batch()
        for partition, records in fetched.items():
            topic, number = partition
            batch.records += [
                Record(topic, number, r.offset, r.timestamp, r.value, r.key, r.headers)
                for r in records
            ]
            next_offset = records[-1].offset + 1
            batch.advances.append(self._advance(partition, next_offset))
            self.status.lag[partition] = max(
                0, (self._consumer.highwater(partition) or 0) - next_offset
            )
        batch.backlog = sum(self.status.lag.values())
        return batch

    def _step_over_corruption(self) -> Batch:
        partition = kafka_client.abandon_unpacking(self._consumer)
        if partition is None:
            raise errors.CorruptRecordError
        if not self._listener.in_place:
            return Batch()
        offset = self._position(partition)
        self._consumer.seek(partition, offset + 1)
        record = Record(partition.topic, partition.partition, offset, None, _CORRUPT)
        return Batch([record], [self._advance(partition, offset + 1)])

    def _advance(self, partition: TopicPartition, next_offset: int) -> Advance:
        old = self._checkpoints[partition]
        return Advance(
            partition.topic, partition.partition, old, Checkpoint(old.topic_id, next_offset)
        )

    def acknowledge(self, batch: Batch) -> None:
        moved = {TopicPartition(a.topic, a.partition): a.new for a in batch.advances}
        self._checkpoints |= moved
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
        if self._listener.in_place and self._checkpoints:
            with suppress(errors.KafkaError):
                self._consumer.commit(
                    _as_offsets(self._checkpoints.items()), timeout_ms=_REQUEST_MS
                )
        self._consumer.close(timeout_ms=_REQUEST_MS)


def _as_offsets(
    checkpoints: Iterable[tuple[TopicPartition, Checkpoint]],
) -> dict[TopicPartition, OffsetAndMetadata]:
    return {partition: OffsetAndMetadata(at.next_offset) for partition, at in checkpoints}
