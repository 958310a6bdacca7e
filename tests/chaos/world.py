"""The services and replicas that faults are done to."""

import subprocess
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psycopg
from kafka import KafkaConsumer
from kafka.errors import KafkaError

from scorers.judges import DEFAULT_PRESETS
from tests.chaos.traffic import Traffic
from tests.services.broker import Broker
from tests.services.monitor import Monitor
from tests.services.postgres import Postgres
from tests.services.scripted_judge import ScriptedJudge
from tests.services.small_disk import SmallDisk
from tests.services.waiting import wait_until

TOPIC, SMALL_TOPIC = "conversations", "recreated"
REPLICAS = 3
JUDGED, JUDGED_SHARE = "toxicity", 0.05
RECOVERY_SECONDS = 180


class World:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.replicas = []
        self.deleted_unread = set()  # the numbers that retention took, read or not
        with ExitStack() as self._open:

            def running(service):
                return self._open.enter_context(closing(service))

            log = self._open.enter_context((self.folder / "kafka.log").open("w"))
            self.broker = running(Broker(self.folder, log=log))
            self.disk = running(SmallDisk(megabytes=4096))
            self.postgres = running(Postgres())
            self.judge = running(ScriptedJudge())
            # The tables alone are on the disk that fills. A server whose log has no room stops.
            self.postgres.give(self.disk.path)
            self.postgres.execute(f"CREATE TABLESPACE small LOCATION '{self.disk.path}'")
            self.postgres.execute("CREATE DATABASE chaos TABLESPACE small")
            self.store = self.postgres.url("chaos")
            self.broker.create_topic(6, TOPIC)
            self.broker.create_topic(3, SMALL_TOPIC)
            self.traffic = Traffic(self.broker)
            self._open.callback(self.traffic.stop)
            self._open.callback(lambda: [replica.kill() for replica in self.replicas])
            for _ in range(REPLICAS):
                self.add_replica()
            self.wait_until_ready()
            self._open = self._open.pop_all()

    def close(self):
        self._open.close()

    def add_replica(self):
        off = {name: {"enabled": False} for name in DEFAULT_PRESETS if name != JUDGED}
        judge = {"budget": {"rate": JUDGED_SHARE}, "timeout_seconds": 3, "max_wait_seconds": 30}
        config = {
            "store": self.store,
            "judge": judge,
            "criteria": off,
            "retention": {"examples_per_minute": 10**9, "max_megabytes": 10**5},
        }
        topics = [TOPIC, SMALL_TOPIC]
        options = ["--from-beginning", *self.judge.options]
        self.replicas.append(Monitor(self.folder, self.broker, topics, *options, config=config))
        return self.replicas[-1]

    def wait_until_ready(self):
        for replica in self.replicas:
            replica.wait(
                lambda r=replica: r.get("/readyz")[0] == 200, "readiness", RECOVERY_SECONDS
            )

    def query(self, statement):
        return self.postgres.execute(statement, self.store)

    def ends(self):
        partitions = [p for topic in (TOPIC, SMALL_TOPIC) for p in self.traffic.partitions(topic)]
        with closing(KafkaConsumer(bootstrap_servers=self.broker.address)) as consumer:
            return consumer.end_offsets(partitions, timeout_ms=10_000)

    def catch_up(self):
        """Until the store has counted everything that Kafka holds now. Returns the seconds."""
        started = time.monotonic()

        def asked():
            with suppress(KafkaError):
                return self.ends()

        def counted():
            for replica in self.replicas:
                assert replica.process.poll() is None, replica.log_file.read_text()
            with suppress(psycopg.OperationalError):
                rows = self.query("SELECT topic, partition, next_offset FROM offsets")
                stored = {(topic, number): offset for topic, number, offset in rows}
                return all(stored.get(partition, 0) >= end for partition, end in ends.items())

        ends = wait_until(asked, "Kafka to answer")
        wait_until(counted, "the replicas to catch up", RECOVERY_SECONDS)
        return time.monotonic() - started

    def run_java(self, command):
        with (self.folder / "java.log").open("a") as log:
            subprocess.run(command, stdout=log, stderr=log, check=True, timeout=RECOVERY_SECONDS)
