"""Alertmanager on a generated config, with a webhook in place of each receiver that notifies."""

import json
import subprocess
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import yaml

from tests.services.waiting import free_port, get, wait_until


class _Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received.append(
            json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        )
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


class Alertmanager:
    def __init__(self, folder, generated):
        self._webhook = ThreadingHTTPServer(("127.0.0.1", 0), _Webhook)
        self.notifications = self._webhook.received = []
        threading.Thread(target=self._webhook.serve_forever, daemon=True).start()
        settings = yaml.safe_load(generated)
        for receiver in settings["receivers"]:
            if receiver["name"] != "judgewatch-nobody":
                receiver["webhook_configs"] = [
                    {"url": f"http://127.0.0.1:{self._webhook.server_port}"}
                ]
        config = folder / "alertmanager.yml"
        config.write_text(json.dumps(settings))
        self.address = f"127.0.0.1:{free_port()}"
        options = [
            f"--config.file={config}",
            f"--storage.path={folder / 'alertmanager'}",
            f"--web.listen-address={self.address}",
            "--cluster.listen-address=",
        ]
        self._process = subprocess.Popen(
            ["prometheus-alertmanager", *options], stderr=subprocess.DEVNULL
        )
        wait_until(lambda: get(f"http://{self.address}/-/ready")[0] == 200, "Alertmanager to start")

    def post(self, *labels):
        body = json.dumps([{"labels": each} for each in labels]).encode()
        request = urllib.request.Request(
            f"http://{self.address}/api/v2/alerts", body, {"Content-Type": "application/json"}
        )
        urllib.request.urlopen(request, timeout=10).close()

    def alerts(self):
        return json.loads(get(f"http://{self.address}/api/v2/alerts")[1])

    def close(self):
        self._process.kill()
        self._process.wait()
        self._webhook.shutdown()
        self._webhook.server_close()
