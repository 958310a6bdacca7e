"""The Dockerfile's own steps, entry point and health check, and the sidecar's script."""

import json
import subprocess
import sys
from pathlib import Path

import kubernetes_validate
import psutil
import pytest
import yaml
from packaging.utils import canonicalize_name
from packaging.version import Version

from sampler import config
from tests import records
from tests.deploy.tools import ROOT, output, run
from tests.services.waiting import free_port, get, wait_until

SIDECAR = list(yaml.safe_load_all((ROOT / "deploy/sidecar.yaml").read_text()))
POD = SIDECAR[1]["spec"]["template"]["spec"]
BESIDE = POD["containers"][1]


class Container:
    def __init__(self, image, folder, command, environment, mounts=None):
        self.volume, self.log = image.new_volume(folder / "volume"), folder / "log"
        self._image, self._environment = image, environment
        self._mounts = {image.volume: self.volume} | (mounts or {})
        with self.log.open("w") as log:
            self.process = subprocess.Popen(self.command(command), stderr=log)

    def command(self, command):
        return self._image.container(command, self._mounts, self._environment)

    def processes(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def stop(self):
        """As an engine does: SIGTERM to the first process alone."""
        self.processes()[0].terminate()
        return self.process.wait(25)


@pytest.fixture
def start(image, tmp_path):
    def start(*arguments):
        started.append(Container(image, tmp_path, *arguments))
        return started[-1]

    started = []
    yield start
    for container in started:
        if container.process.poll() is None:
            for process in container.processes():
                process.kill()
            container.process.wait()


@pytest.fixture
def reading(broker):
    """The variables of a service that has three records to read, and a wait until it has."""
    topic, port = broker.create_topic(), free_port()
    broker.produce(topic, [records.value("Hello.")] * 3)
    settings = {
        "NAME": topic,
        "KAFKA__BOOTSTRAP_SERVERS": broker.address,
        "KAFKA__TOPICS": topic,
        "KAFKA__FROM_BEGINNING": "true",
        "METRICS__PORT": str(port),
        "WEB__PORT": "0",
    }

    def has_read():
        return 'fate="scored"} 3.0' in get(f"http://127.0.0.1:{port}/metrics")[1]

    return {f"JUDGEWATCH_{key}": value for key, value in settings.items()}, has_read


def test_hadolint_finds_nothing():
    output(Path(sys.executable).with_name("hadolint"), "-t", "style", ROOT / "Dockerfile")


def test_every_package_is_pinned_and_the_extras_are_there(image):
    script = (
        "import fastavro, botocore, psycopg, importlib.metadata as m\n"
        "for d in m.distributions(): print(f'{d.name}=={d.version}')"
    )

    def pins(text):
        pairs = [line.split("==") for line in text.splitlines() if "==" in line]
        return {(canonicalize_name(name), Version(version)) for name, version in pairs}

    installed = pins(output(*image.container(["python", "-c", script], {})))
    unpinned = installed - pins((ROOT / "constraints.txt").read_text())
    assert [name for name, _ in unpinned] == ["judgewatch"]


def test_the_service_runs_unprivileged_and_writes_only_to_its_volume(image, start, reading):
    environment, has_read = reading
    container = start(image.entrypoint + image.cmd, environment)
    wait_until(has_read, "three records")

    assert run(*container.command(image.health_check)).returncode == 0
    assert "Read-only" in run(*container.command(["touch", "/tmp/file"])).stderr
    assert (container.volume / "judgewatch.db").stat().st_uid == 65534
    status = output(*container.command([*image.entrypoint, "status", "--json"]))
    assert json.loads(status)["fates"]["scored"] == 3
    assert container.stop() == 0
    assert run(*container.command(image.health_check)).returncode == 1


def test_nothing_in_the_sidecars_spec_can_hold_its_pod_back():
    for resource in SIDECAR:
        kubernetes_validate.validate(resource, "1.33", strict=True)
    assert config.build(yaml.safe_load(SIDECAR[0]["data"]["judgewatch.yaml"]), {}).kafka.topics
    assert not [key for key in BESIDE if key.endswith("Probe")]
    needs = [source["secretRef"] for source in BESIDE["envFrom"]]
    needs += [volume["configMap"] for volume in POD["volumes"] if volume.get("emptyDir") != {}]
    assert all(need["optional"] for need in needs)


def test_the_sidecar_reads_and_stops_cleanly(start, reading, tmp_path):
    environment, has_read = reading
    (file := tmp_path / "config").write_text(SIDECAR[0]["data"]["judgewatch.yaml"])
    environment["JUDGEWATCH_STORE"] = "in-place-of-postgresql.db"
    container = start(BESIDE["command"], environment, {"/etc/judgewatch/judgewatch.yaml": file})
    wait_until(has_read, "three records")

    service = container.processes()[-1]
    limits = Path(f"/proc/{service.pid}/limits").read_text()
    cap = int(limits.partition("Max data size")[2].split()[0])
    assert BESIDE["resources"]["limits"]["memory"] == "1Gi"
    assert 2 * service.memory_info().data < cap < 2**30
    assert container.stop() == 0
    assert '"event": "stopped"' in container.log.read_text()


def test_the_sidecar_outlives_a_judgewatch_that_cannot_start(start):
    container = start(BESIDE["command"], {})
    wait_until(lambda: "cannot_run" in container.log.read_text(), "the missing config to be met")
    wait_until(lambda: "sleep" in [p.name() for p in container.processes()], "the pause")

    assert container.stop() == 0
