"""The floor: kafka-python and orjson, and nothing else. Prints its CPU seconds per record."""

import sys
import time

import orjson
from kafka import KafkaConsumer


def main(address, topic, count):
    # No client metrics, and the product's own batch sizes.
    consumer = KafkaConsumer(
        topic,
        bootstrap_servers=address,
        auto_offset_reset="earliest",
        metrics_enabled=False,
        max_poll_records=2000,
        max_partition_fetch_bytes=1024 * 1024,
        fetch_max_bytes=3 * 1024 * 1024,
    )
    started, read = time.process_time(), 0
    while read < count:
        for records in consumer.poll(timeout_ms=1000).values():
            for record in records:
                orjson.loads(record.value)
            read += len(records)
    print((time.process_time() - started) / count)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
