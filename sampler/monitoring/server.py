"""Serves /metrics, /healthz and /readyz."""

import gzip
import socket
import threading
from collections.abc import Callable, Iterable, Mapping
from wsgiref.simple_server import WSGIRequestHandler
from wsgiref.types import StartResponse, WSGIEnvironment

import orjson
from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.exposition import (
    CONTENT_TYPE_PLAIN_0_0_4,
    ThreadingWSGIServer,
    gzip_accepted,
)
from prometheus_client.registry import Collector

from sampler.errors import CannotRunError
from sampler.monitoring.families import exposition

Probe = Callable[[], list[str]]  # returns what is wrong


class _Handler(WSGIRequestHandler):
    timeout = 10  # an idle connection must not hold a thread for good

    def log_message(self, *_: object) -> None:
        pass


class MonitoringServer(ThreadingWSGIServer):
    def __init__(
        self, host: str, port: int, metrics: Collector, probes: Mapping[str, Probe]
    ) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Handler)
        except OSError as error:
            raise CannotRunError(
                f"cannot serve metrics on {host}:{port}: {error.strerror}; set --metrics-port"
            ) from None
        self._registry = CollectorRegistry()
        self._registry.register(metrics)
        ProcessCollector(registry=self._registry)
        self._probes = probes
        self.set_app(self._route)
        threading.Thread(target=self.serve_forever, name="monitoring", daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, *_: object) -> None:
        """A client that hangs up is not worth a traceback among the JSON logs."""

    def _route(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if path == "/metrics":
            return self._metrics(environ, start_response)
        if path in self._probes:
            problems = self._probes[path]()
            status = "503 Service Unavailable" if problems else "200 OK"
        else:
            problems, status = [f"try /metrics, {', '.join(self._probes)}"], "404 Not Found"
        start_response(status, [("Content-Type", "application/json")])
        return [orjson.dumps({"ok": not problems, "problems": problems}) + b"\n"]

    def _metrics(self, environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
        body = exposition(self._registry.collect())
        headers = [("Content-Type", CONTENT_TYPE_PLAIN_0_0_4)]
        if gzip_accepted(environ.get("HTTP_ACCEPT_ENCODING", "")):
            body = gzip.compress(body, compresslevel=1, mtime=0)  # level 9 takes six times as long
            headers.append(("Content-Encoding", "gzip"))
        start_response("200 OK", headers)
        return [body]
