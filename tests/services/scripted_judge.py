"""An OpenAI-compatible server that answers as a test tells it to. It judges nothing."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Reply(NamedTuple):
    body: object
    status: int = 200
    headers: dict | None = None


HANG = object()
HANG_UP = object()


def completion(content, finish_reason="stop", prompt_tokens=100, **message):
    choice = {"message": {"role": "assistant", "content": content, **message}}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 20}
    return Reply({"choices": [choice | {"finish_reason": finish_reason}], "usage": usage})


def verdict(label, reason="As scripted.", evidence=()):
    return completion(json.dumps({"reason": reason, "evidence": list(evidence), "verdict": label}))


def error(status, message, headers=None, **fields):
    return Reply({"error": {"message": message, **fields}}, status, headers)


class Request(NamedTuple):
    at: float
    path: str
    headers: dict
    body: dict

    @property
    def instructions(self):
        return self.body["messages"][0]["content"]

    @property
    def data(self):
        return json.loads(self.body["messages"][-1]["content"])


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(time.monotonic(), self.path, headers, body)
        self.server.requests.append(request)
        reply = self.server.script(request)
        if reply is HANG:
            self.server.closing.wait()
        if reply is HANG or reply is HANG_UP:
            self.close_connection = True
            return
        data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        usual = {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in (usual | (reply.headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class ScriptedJudge(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.options = ["--judge-url", self.url, "--judge-model", "scripted"]
        self.requests = []
        self.script = lambda request: verdict("pass")
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def answers(self, *replies):
        """In order; the last one repeats."""
        self.script = lambda request: replies[min(len(self.requests), len(replies)) - 1]

    def handle_error(self, *_):
        pass  # a client that gave up

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()
