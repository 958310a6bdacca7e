"""Starts the Compose file's services with no Docker engine.

They share one private network, where every service's name is loopback, so no port or address in
their config changes. judgewatch runs in its image. The others are this machine's own builds.
"""

import json
import os
import subprocess
from contextlib import suppress
from graphlib import TopologicalSorter
from pathlib import Path

import psutil

from tests.deploy.tools import ROOT, output, program, run
from tests.services.broker import java
from tests.services.waiting import wait_until

_PROGRAMS = {"prom/prometheus": "prometheus", "prom/alertmanager": "prometheus-alertmanager"}


def compose_config(**variables):
    command = [program("docker-compose"), "-f", ROOT / "deploy/compose.yaml", "config"]
    environment = {"PATH": os.environ["PATH"]} | variables
    # It writes a literal dollar as two, so that its output is a Compose file again.
    return json.loads(output(*command, "--format=json", env=environment).replace("$$", "$"))


class Stack:
    def __init__(self, folder, image):
        self.folder, self._image = folder, image
        self.services = compose_config()["services"]
        self._processes = {}
        self._hosts = folder / "hosts"
        names = ["localhost", os.uname().nodename, *self.services]
        self._hosts.write_text(f"127.0.0.1 {' '.join(names)}\n")
        private = ["--unshare-net", "--dev-bind", "/", "/", "--bind", self._hosts, "/etc/hosts"]
        holder = self._processes["network"] = subprocess.Popen(
            [program("bwrap"), *private, "sh", "-c", "echo $$; exec sleep infinity"],
            stdout=subprocess.PIPE,
        )
        with holder.stdout:
            pid = int(holder.stdout.readline())
        self._enter = ["nsenter", f"--target={pid}", "--net", "--mount"]

    def up(self, but):
        needs = {name: each.get("depends_on", {}) for name, each in self.services.items()}
        for name in TopologicalSorter(needs).static_order():
            if name not in but:
                for other, need in needs[name].items():
                    self._wait_for(other, need["condition"])
                command = [*self._enter, *self._command(name)]
                with (self.folder / f"{name}.log").open("w") as log:
                    self._processes[name] = subprocess.Popen(command, stdout=log, stderr=log)

    def _wait_for(self, name, condition):
        if condition == "service_completed_successfully":
            assert self._processes[name].wait(120) == 0, self.log(name)
        else:
            _, *test = self.services[name]["healthcheck"]["test"]
            self.wait(lambda: run(*self._enter, *test).returncode == 0, f"{name} to be healthy")

    def wait(self, condition, what, seconds=120):
        def holds():
            for name, process in self._processes.items():
                assert not process.poll(), self.log(name)
            return condition()

        return wait_until(holds, what, seconds)

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def mounts(self, name):
        """The source of each target."""
        mounts = {}
        for mount in self.services[name].get("volumes", []):
            source = mounts[mount["target"]] = self.folder / mount["source"]
            if mount["type"] == "volume" and not source.exists():
                self._image.new_volume(source)
        return mounts

    def _command(self, name):
        service, mounts = self.services[name], self.mounts(name)
        arguments, environment = service.get("command") or [], service.get("environment", {})
        if "build" in service:
            command = [*(service.get("entrypoint") or self._image.entrypoint), *arguments]
            return self._image.container(command, mounts | {"/etc/hosts": self._hosts}, environment)
        repository = service["image"].partition(":")[0]
        if repository == "apache/kafka" and arguments:
            assert arguments[0] == "/opt/kafka/bin/kafka-topics.sh"
            return java("org.apache.kafka.tools.TopicCommand", *arguments[1:])
        if repository == "apache/kafka":
            return self._kafka(environment, mounts)
        return self._with_mounts([_PROGRAMS[repository], *arguments], mounts)

    def _kafka(self, environment, mounts):
        """Through the class with which Kafka's image turns its variables into a config."""
        folders = {kind: self.folder / f"kafka-{kind}" for kind in ("default", "mounted", "final")}
        for folder in folders.values():
            folder.mkdir()
        (folders["default"] / "server.properties").touch()
        for name in ("log4j2.yaml", "tools-log4j2.yaml"):
            (folders["default"] / name).write_text(
                "Configuration: {Loggers: {Root: {}, Logger: []}}"
            )
        data = {"KAFKA_LOG_DIRS": str(mounts[environment["KAFKA_LOG_DIRS"]])}
        options = [f"--{kind}-configs-dir={folder}" for kind, folder in folders.items()]
        setup = java("kafka.docker.KafkaDockerWrapper", "setup", *options)
        output(*self._enter, *setup, env={"PATH": os.environ["PATH"]} | environment | data)
        return java("kafka.Kafka", folders["final"] / "server.properties")

    def _with_mounts(self, command, mounts):
        sandbox = [program("bwrap"), "--dev", "/dev"]
        for folder in ("/usr", "/bin", "/lib", "/lib64"):
            sandbox += ["--ro-bind-try", folder, folder]
        for target, source in (mounts | {"/etc/hosts": self._hosts}).items():
            sandbox += ["--bind" if Path(source).is_dir() else "--ro-bind", source, target]
        return [*sandbox, *command]

    def get(self, url, token=""):
        """The status and the body. The status is 0 if nothing answers."""
        header = f"Authorization: Bearer {token}" if token else "Authorization:"
        curl = ["curl", "-s", "--noproxy", "*", "-m", "10", "-w", "%{http_code}", "-H", header, url]
        answer = run(*self._enter, *curl).stdout
        return int(answer[-3:]), answer[:-3]

    def close(self):
        for process in self._processes.values():
            if process.poll() is None:
                for child in psutil.Process(process.pid).children(recursive=True):
                    with suppress(psutil.NoSuchProcess):
                        child.kill()
                process.kill()
                process.wait()
