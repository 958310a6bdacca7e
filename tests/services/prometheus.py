"""A Prometheus server that scrapes one port every second."""

import json
import subprocess
from urllib.parse import urlencode

from tests.services.waiting import free_port, get, wait_until


class Prometheus:
    def __init__(self, folder, target_port):
        job = {
            "job_name": "judgewatch",
            "static_configs": [{"targets": [f"127.0.0.1:{target_port}"]}],
        }
        config = folder / "prometheus.yml"
        config.write_text(
            json.dumps({"global": {"scrape_interval": "1s"}, "scrape_configs": [job]})
        )
        self._address = f"127.0.0.1:{free_port()}"
        options = [
            f"--config.file={config}",
            f"--storage.tsdb.path={folder / 'prometheus'}",
            f"--web.listen-address={self._address}",
        ]
        self._process = subprocess.Popen(["prometheus", *options], stderr=subprocess.DEVNULL)
        wait_until(lambda: get(f"http://{self._address}/-/ready")[0] == 200, "Prometheus to start")

    def query(self, expression, by):
        """The value for each value of the label `by`."""
        status, body = get(
            f"http://{self._address}/api/v1/query?{urlencode({'query': expression})}"
        )
        assert status == 200, body
        return {
            row["metric"][by]: float(row["value"][1]) for row in json.loads(body)["data"]["result"]
        }

    def close(self):
        self._process.kill()
        self._process.wait()
