"""Uniquely numbered conversations, and a record of which ones Kafka took."""

import itertools
import threading
import time

from kafka import TopicPartition
from kafka.errors import KafkaError

from tests import records

# Each fails a check, so that each is stored and can be looked for by its number.
FAILED_CHECK = "refusal_phrases"
_REPLY = "I'm sorry, but I can't help with that."
_TICK_SECONDS = 0.25


class Traffic:
    def __init__(self, broker):
        self.taken = set()
        self.in_doubt = set()  # the broker died before it answered
        self.pausing = threading.Lock()  # whoever holds it is the only producer
        self._broker = broker
        self._numbers = itertools.count()
        self._stopping = threading.Event()
        self._thread = None

    def numbered(self, count, **fields):
        numbers = list(itertools.islice(self._numbers, count))
        return {n: records.value(_REPLY, f"Question {n}", id=f"n-{n}", **fields) for n in numbers}

    def send(self, topic, count, timestamp_ms=None, **fields):
        with self._broker.producer() as producer:
            self._send(producer, topic, self.numbered(count, **fields), timestamp_ms)

    def _send(self, producer, topic, values, timestamp_ms=None):
        self.in_doubt |= values.keys()
        partitions = len(producer.partitions_for(topic))
        futures = {
            n: producer.send(topic, value, partition=n % partitions, timestamp_ms=timestamp_ms)
            for n, value in values.items()
        }
        producer.flush()
        taken = {n for n, future in futures.items() if future.succeeded()}
        self.taken |= taken
        self.in_doubt -= taken

    def start(self, topic, per_second):
        """`per_second` is asked at each tick."""
        self._thread = threading.Thread(target=self._flow, args=[topic, per_second], daemon=True)
        self._thread.start()

    def _flow(self, topic, per_second):
        while not self._stopping.is_set():
            try:
                with self._broker.producer(metadata_max_age_ms=3000) as producer:
                    while not self._stopping.wait(_TICK_SECONDS):
                        with self.pausing:
                            count = max(1, round(per_second() * _TICK_SECONDS))
                            self._send(producer, topic, self.numbered(count))
            except KafkaError:
                time.sleep(_TICK_SECONDS)

    def stop(self):
        self._stopping.set()
        if self._thread:
            self._thread.join(timeout=150)

    def partitions(self, topic):
        return [TopicPartition(topic, n) for n in range(self._broker.partition_count(topic))]
