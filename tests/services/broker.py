"""One Apache Kafka node in KRaft mode, from Apache's own jars. `make kafka` runs this module."""

import base64
import hashlib
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import uuid
from contextlib import closing, suppress
from pathlib import Path

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, OffsetAndMetadata
from kafka.errors import KafkaError

from tests.services.waiting import free_port, wait_until

POM = Path(__file__).with_name("pom.xml")
CACHE = Path(__file__).parents[2] / ".cache"
COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"


def java(main_class, *arguments):
    """The command that runs one of Kafka's classes. The first use fetches the jars."""
    jars = CACHE / f"kafka-{hashlib.sha256(POM.read_bytes()).hexdigest()[:8]}"
    if not jars.exists():
        print("Fetching Apache Kafka with Maven...", file=sys.stderr)
        partial = jars.with_suffix(".partial")
        options = ["-DincludeScope=runtime", f"-DoutputDirectory={partial}"]
        subprocess.run(["mvn", "-q", "-B", "-f", POM, COPY_JARS, *options], check=True)
        partial.rename(jars)
    quiet = "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"
    return [
        "java",
        "-Xmx768m",
        "-XX:+UseSerialGC",
        quiet,
        "-cp",
        f"{jars}/*",
        main_class,
        *arguments,
    ]


class Broker:
    def __init__(self, folder, port=None, join_delay_ms=0, log=None, overrides=None):
        self.port, controller_port = port or free_port(), free_port()
        self.address = f"127.0.0.1:{self.port}"
        self._log = log
        self._properties = Path(folder) / "server.properties"
        settings = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@127.0.0.1:{controller_port}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"PLAINTEXT://{self.address},CONTROLLER://127.0.0.1:{controller_port}",
            "advertised.listeners": f"PLAINTEXT://{self.address}",
            "log.dirs": Path(folder) / "data",
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "transaction.state.log.num.partitions": 1,
            "group.initial.rebalance.delay.ms": join_delay_ms,
            "message.max.bytes": 64 * 1024 * 1024,
        } | (overrides or {})
        lines = "".join(f"{key}={value}\n" for key, value in settings.items())
        self._properties.write_text(lines, encoding="latin-1")  # as Java reads properties
        cluster_id = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        formatting = ["format", f"--cluster-id={cluster_id}", "-c", self._properties]
        subprocess.run(
            java("kafka.tools.StorageTool", *formatting), check=True, stdout=subprocess.DEVNULL
        )
        self.start()

    def start(self):
        command = java("kafka.Kafka", self._properties)
        self.process = subprocess.Popen(command, stdout=self._log, stderr=self._log)
        wait_until(self._answers, "Kafka to start", seconds=120)

    def _answers(self):
        assert self.process.poll() is None, "Kafka stopped while starting"
        socket.create_connection(("127.0.0.1", self.port)).close()
        with suppress(KafkaError), self.admin() as admin:
            return admin.describe_cluster()["brokers"]

    def close(self):
        self.process.kill()
        self.process.wait()

    def admin(self):
        return closing(KafkaAdminClient(bootstrap_servers=self.address))

    def create_topic(self, partitions=1, name=None):
        name = name or f"topic-{uuid.uuid4().hex[:8]}"
        with self.admin() as admin:
            admin.create_topics({name: {"num_partitions": partitions}}, wait_for_metadata=True)
        return name

    def partition_count(self, topic):
        with self.admin() as admin:
            return len(admin.describe_topics([topic])[0]["partitions"])

    def group_offsets(self, group):
        with self.admin() as admin:
            return {
                place: at.offset for place, at in admin.list_group_offsets(group)[group].items()
            }

    def set_group_offset(self, group, partition, offset):
        with closing(
            KafkaConsumer(bootstrap_servers=self.address, group_id=group, enable_auto_commit=False)
        ) as consumer:
            consumer.commit({partition: OffsetAndMetadata(offset)})

    def producer(self, **settings):
        limits = {"max_request_size": 64 * 1024 * 1024, "batch_size": 256 * 1024, "linger_ms": 20}
        return closing(KafkaProducer(bootstrap_servers=self.address, **limits | settings))

    def produce(self, topic, values, partition=None, **settings):
        """Round robin over the partitions, unless one is named. Returns when all are written."""
        with self.producer(**settings) as producer:
            count = len(producer.partitions_for(topic))
            sent = [
                producer.send(
                    topic,
                    value,
                    b"key",
                    partition=index % count if partition is None else partition,
                )
                for index, value in enumerate(values)
            ]
            producer.flush()
            for future in sent:
                future.get(timeout=0)


def main():
    if not (shutil.which("java") and shutil.which("mvn")):
        sys.exit("Kafka needs Java 17 or newer, and Maven.")
    with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", 9092)):
        sys.exit("Something is listening on 127.0.0.1:9092 already.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        tempfile.TemporaryDirectory() as folder,
        closing(Broker(folder, port=9092, join_delay_ms=3000)) as broker,
    ):
        print(
            f"Kafka is ready on {broker.address}. Ctrl-C stops it and drops its data.", flush=True
        )
        sys.exit(broker.process.wait())


if __name__ == "__main__":
    main()
