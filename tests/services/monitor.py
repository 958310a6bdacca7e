"""judgewatch itself, started as a user starts it."""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from bench.usage import peak_megabytes
from tests.services.waiting import free_port, get, wait_until

JUDGEWATCH = Path(sys.executable).with_name("judgewatch")


def environment(extra=None):
    """Without the developer's own settings and keys."""
    own = ("JUDGEWATCH_", "OPENAI_")
    return {k: v for k, v in os.environ.items() if not k.startswith(own)} | (extra or {})


def judgewatch(*arguments, cwd, stdin="", env=None):
    command = [JUDGEWATCH, *map(str, arguments)]
    return subprocess.run(
        command,
        cwd=cwd,
        input=stdin,
        env=environment(env),
        capture_output=True,
        text=True,
        timeout=600,
    )


class Monitor:
    """`judgewatch run` in `folder`, where its store is."""

    def __init__(self, folder, broker, topics, *options, config=None, port=None):
        self.folder, self.port = Path(folder), port or free_port()
        settings = {"name": topics[0], "metrics": {"host": "127.0.0.1"}} | (config or {})
        settings["kafka"] = {"session_timeout_seconds": 6} | settings.get("kafka", {})
        settings["web"] = {"port": 0} | settings.get("web", {})
        config_file = self.folder / f"config-{self.port}.yaml"
        config_file.write_text(json.dumps(settings))
        self.log_file = self.folder / f"log-{self.port}.jsonl"
        command = [JUDGEWATCH, "run", "-c", config_file, "--bootstrap-servers", broker.address]
        command += ["--topic", ",".join(topics), "--metrics-port", str(self.port), *options]
        with self.log_file.open("w") as log:
            self.process = subprocess.Popen(command, cwd=folder, stderr=log, env=environment())

    def wait(self, condition, what, seconds=60):
        def holds():
            assert self.process.poll() is None, f"judgewatch exited: {self.log_file.read_text()}"
            return condition()

        return wait_until(holds, what, seconds)

    def get(self, path):
        return get(f"http://127.0.0.1:{self.port}{path}")

    @property
    def web_url(self):
        """Without the last slash."""
        return self.wait(lambda: self.logs("started"), "the start")[0]["drill_down"].rstrip("/")

    def wait_until_ready(self):
        self.wait(lambda: self.get("/readyz")[0] == 200, "judgewatch to be ready")
        return self

    def metric(self, name, by=None, **labels):
        """The sum of the matching samples, or their sums for each value of the label `by`."""
        sums = Counter()
        for family in text_string_to_metric_families(self.get("/metrics")[1]):
            for sample in family.samples:
                if sample.name == f"judgewatch_{name}" and labels.items() <= sample.labels.items():
                    sums[sample.labels.get(by)] += sample.value
        return +sums if by else sums.total()

    def wait_for_records(self, count):
        self.wait(lambda: self.metric("records_total") >= count, f"{count} records")

    def status(self):
        result = judgewatch("status", "--json", cwd=self.folder)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def stored_records(self):
        return sum(self.status()["fates"].values())

    def logs(self, event=None):
        lines = [json.loads(line) for line in self.log_file.read_text().splitlines()]
        return [line for line in lines if event in (None, line["event"])]

    def peak_megabytes(self):
        return peak_megabytes(self.process.pid)

    def stop(self):
        self.process.terminate()
        return self.process.wait(timeout=25)

    def kill(self):
        self.process.kill()
        self.process.wait()
