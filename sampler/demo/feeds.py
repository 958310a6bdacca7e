"""Two ways for the demo's traffic to reach the pipeline: directly, or through a broker."""

import threading
import time
from contextlib import closing, suppress

from kafka import KafkaAdminClient, KafkaProducer, errors

from sampler.config.kafka import Kafka
from sampler.demo.traffic import Traffic
from sampler.records import Batch, Record
from sampler.sources import SourceStatus, kafka_client, kafka_probe
from sampler.sources.kafka_security import client_options

TOPIC = "judgewatch-demo"
_TICK_SECONDS = 0.2


class DirectFeed:
    """A source with no log behind it, and so no place to keep."""

    def __init__(self, traffic: Traffic) -> None:
        self.status = SourceStatus()
        self._traffic = traffic
        self._offset = 0

    def poll(self) -> Batch:
        self.wait()
        numbered = enumerate(self._traffic.due(), self._offset)
        records = [Record(TOPIC, 0, offset, None, value) for offset, value in numbered]
        self._offset += len(records)
        return Batch(records)

    def wait(self) -> None:
        time.sleep(_TICK_SECONDS)

    def acknowledge(self, batch: Batch) -> None:
        pass

    def resync(self) -> None:
        pass

    def close(self) -> None:
        pass


class KafkaFeed(threading.Thread):
    """Creates the demo's own topic, and produces to it from `start` until `close`."""

    def __init__(self, settings: Kafka, traffic: Traffic) -> None:
        super().__init__(name="demo-producer", daemon=True)
        self._traffic = traffic
        self._stopping = threading.Event()
        client = client_options(settings)
        kafka_probe.require_access(settings)
        try:
            with (
                closing(KafkaAdminClient(**client)) as admin,
                suppress(errors.TopicAlreadyExistsError),
            ):
                admin.create_topics({TOPIC: {"num_partitions": 3}}, wait_for_metadata=True)
            self._producer = KafkaProducer(**client, compression_type="lz4", max_block_ms=1000)
        except errors.KafkaError as error:
            raise kafka_client.cannot_start(settings, error) from None

    def run(self) -> None:
        while not self._stopping.wait(_TICK_SECONDS):
            with suppress(errors.KafkaError):  # the consumer reports an outage
                for value in self._traffic.due():
                    self._producer.send(TOPIC, value)

    def close(self) -> None:
        self._stopping.set()
        if self.is_alive():
            self.join()
        self._producer.close(timeout=2)
