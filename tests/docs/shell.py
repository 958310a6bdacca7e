"""Runs the manual's shell blocks as written, with the tests' servers at the addresses in them."""

import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

from tests import records
from tests.docs.not_run import NOT_RUN
from tests.services.monitor import JUDGEWATCH, environment
from tests.services.waiting import free_port, get, wait_until

_RUN = {"judgewatch", "curl", "echo", "kafka-acls.sh"}
_SET_UP_THE_SHELL = {"export", "source"}
_SERVERS = {"run", "serve", "demo", "demo-traffic"}
_ADDRESS = re.compile(r"[a-z][\w.-]*:\d{2,5}\b|[\d.]{7,}:\d+|\w+://(?!\S*127\.0\.0\.1:)[^\s'\"]+")


class Shell:
    """A server that a command starts runs until the next one starts, or until `stop`."""

    def __init__(self, folder, judge, broker=None):
        self.folder, self._broker, self._server, self._set_up = folder, broker, None, ""
        self._metrics, self._web = f"127.0.0.1:{free_port()}", f"127.0.0.1:{free_port()}"
        self.names = {
            "localhost:9750": self._metrics,
            "localhost:8750": self._web,
            "--judge-url URL": f"--judge-url {judge.url}",
            "/data/": f"{folder}/",
        }
        # Where a command relies on a default address, that too is one of the tests' own.
        self.variables = {
            "PATH": os.pathsep.join([str(folder), str(JUDGEWATCH.parent), os.environ["PATH"]]),
            "CURL_HOME": str(folder),
            "OPENAI_BASE_URL": judge.url,
            "JUDGEWATCH_METRICS__PORT": self._metrics.partition(":")[2],
            "JUDGEWATCH_WEB__PORT": self._web.partition(":")[2],
        }
        if broker:
            self.variables["JUDGEWATCH_KAFKA__BOOTSTRAP_SERVERS"] = broker.address
            hosts = ["localhost:9092", "127.0.0.1:9092", "kafka:9092", "kafka-1:9093"]
            self.names |= dict.fromkeys(hosts, broker.address)
        (folder / ".curlrc").write_text("fail\n")  # or an HTTP error would pass for success
        (folder / ".venv").symlink_to(sys.prefix)

    def run_block(self, block):
        return "".join(map(self.run, block.commands))

    def run(self, command):
        """Returns its output."""
        words = shlex.split(command.replace("\\\n", ""), comments=True)
        program, *arguments = [word for word in words if not re.match(r"[A-Z_]+=", word)]
        if program in NOT_RUN:
            NOT_RUN[program].check(words, self.folder)
            return ""
        assert program in _RUN | _SET_UP_THE_SHELL, f"run {program} here, or list it in not_run.py"
        command = self._with_our_names(command)
        if program in _SET_UP_THE_SHELL:
            self._set_up += command
            return ""
        if program == "judgewatch" and arguments[0] in _SERVERS:
            return self._start(command, arguments[0])
        process = self._bash(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        output, errors = process.communicate(timeout=300)
        assert process.returncode == 0, f"{command}\n{output}{errors}"
        return output

    def _with_our_names(self, command):
        names = re.compile("|".join(map(re.escape, self.names)))
        strangers = _ADDRESS.findall(names.sub("127.0.0.1:", command.partition(" # ")[0]))
        assert strangers == [], "give these addresses a server of the tests' own"
        return names.sub(lambda name: self.names[name[0]], command)

    def _bash(self, command, **streams):
        # With the trap, bash outlives a SIGTERM and gives the command's own exit status.
        script = f"set -eo pipefail; trap : TERM\n{self._set_up}{command}"
        return subprocess.Popen(
            ["bash", "-c", script],
            cwd=self.folder,
            env=environment(self.variables),
            stdin=subprocess.DEVNULL,
            text=True,
            start_new_session=True,
            **streams,
        )

    @property
    def _log(self):
        return Path(self.folder, "server.log")

    def _start(self, command, name):
        self.stop()
        with self._log.open("w") as log:
            self._server = self._bash(command, stdout=log, stderr=log)

        def wait(condition):
            def holds():
                assert self._server.poll() is None, f"{command}\n{self._log.read_text()}"
                return condition()

            return wait_until(holds, command)

        if name == "run":
            wait(lambda: get(f"http://{self._metrics}/readyz")[0] == 200)
            for topic in ("chat", "llm-conversations"):
                self._broker.produce(topic, records.healthy(1))
            wait(lambda: "judgewatch_pass_rate{" in get(f"http://{self._metrics}/metrics")[1])
        elif name == "serve":
            wait(lambda: get(f"http://{self._web}/api/overview")[0] == 200)
        else:
            sign_of_life = "producing" if name == "demo-traffic" else "http://127.0.0.1:"
            wait(lambda: sign_of_life in self._log.read_text())
        return self._log.read_text()

    def stop(self):
        if server := self._server:
            self._server = None
            if server.poll() is None:
                os.killpg(server.pid, signal.SIGTERM)
            assert server.wait(timeout=30) == 0, self._log.read_text()
