"""A Prometheus server that scrapes every second."""

import json
import subprocess
from urllib.parse import urlencode

from tests.services.waiting import free_port, get, wait_until


class Prometheus:
    def __init__(self, folder, *target_ports, rule_files=(), alertmanager=None):
        targets = [f"127.0.0.1:{port}" for port in target_ports]
        settings = {
            "global": {"scrape_interval": "1s"},
            "scrape_configs": [
                {"job_name": "judgewatch", "static_configs": [{"targets": targets}]}
            ],
            "rule_files": list(map(str, rule_files)),
        }
        if alertmanager:
            settings["alerting"] = {
                "alertmanagers": [{"static_configs": [{"targets": [alertmanager]}]}]
            }
        config = folder / "prometheus.yml"
        config.write_text(json.dumps(settings))
        self._address = f"127.0.0.1:{free_port()}"
        options = [
            f"--config.file={config}",
            f"--storage.tsdb.path={folder / 'prometheus'}",
            f"--web.listen-address={self._address}",
        ]
        self._process = subprocess.Popen(["prometheus", *options], stderr=subprocess.DEVNULL)
        wait_until(lambda: get(f"http://{self._address}/-/ready")[0] == 200, "Prometheus to start")

    def api(self, path, **parameters):
        status, body = get(f"http://{self._address}/api/v1/{path}?{urlencode(parameters)}")
        assert status == 200, body
        return json.loads(body)["data"]

    def samples(self, expression):
        """Pairs of labels and a value."""
        rows = self.api("query", query=expression)["result"]
        return [(row["metric"], float(row["value"][1])) for row in rows]

    def query(self, expression, by):
        """The value for each value of the label `by`."""
        return {labels[by]: value for labels, value in self.samples(expression)}

    def close(self):
        self._process.kill()
        self._process.wait()
