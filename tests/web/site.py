"""A client of the drill-down, and the link that an alert gives."""

import http.client
import json
import subprocess
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from tests.services.monitor import JUDGEWATCH, environment
from tests.services.waiting import wait_until


def alert_link(public_url, criterion, at, **labels):
    query = {"at": at} | {f"slice.{label}": value for label, value in labels.items()}
    return f"{public_url}/criteria/{criterion}?{urlencode(query)}"


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str

    def json(self):
        return json.loads(self.text)


class Site:
    """Follows no redirect, and sends the headers that it is given."""

    def __init__(self, url):
        self.url = url

    def request(self, path, body=None, headers=None):
        connection = http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=30)
        connection.request("GET" if body is None else "POST", path, body, headers or {})
        with connection.getresponse() as response:
            answer = Answer(response.status, response.headers, response.read().decode())
        connection.close()
        return answer

    def api(self, path, body=None, **query):
        data = None if body is None else json.dumps(body)
        answer = self.request(f"/api{path}?{urlencode(query)}".rstrip("?"), data)
        assert answer.status == 200, answer.text
        return answer.json()


class Served(Site):
    """`judgewatch serve` on a store."""

    def __init__(self, folder, store, web):
        config, self.log_file = folder / "serve.yaml", folder / "serve.log"
        config.write_text(json.dumps({"web": web}))
        command = [JUDGEWATCH, "serve", "-c", config, "--store", store, "--web-port", "0"]
        with self.log_file.open("w") as log:
            self.process = subprocess.Popen(command, stderr=log, env=environment())
        line = wait_until(self.log_file.read_text, "serve to start")
        assert json.loads(line)["event"] == "started", line
        super().__init__(json.loads(line)["drill_down"].rstrip("/"))

    def stop(self):
        self.process.terminate()
        return self.process.wait(timeout=25)
