"""Serves /metrics, /healthz and /readyz."""

import socket
import threading
from collections.abc import Callable, Iterable, Mapping
from wsgiref.simple_server import WSGIRequestHandler
from wsgiref.types import StartResponse, WSGIEnvironment

import orjson
from prometheus_client import CollectorRegistry, ProcessCollector, make_wsgi_app
from prometheus_client.exposition import ThreadingWSGIServer
from prometheus_client.registry import Collector

from sampler.errors import CannotRunError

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
        registry = CollectorRegistry()
        registry.register(metrics)
        ProcessCollector(registry=registry)
        self._metrics_app = make_wsgi_app(registry)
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
            exposition: Iterable[bytes] = self._metrics_app(environ, start_response)
            return exposition
        if path in self._probes:
            problems = self._probes[path]()
            status = "503 Service Unavailable" if problems else "200 OK"
        else:
            problems, status = [f"try /metrics, {', '.join(self._probes)}"], "404 Not Found"
        start_response(status, [("Content-Type", "application/json")])
        return [orjson.dumps({"ok": not problems, "problems": problems}) + b"\n"]
