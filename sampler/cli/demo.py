"""`judgewatch demo`"""

import logging
import socket
import tempfile
import threading
import time
import uuid
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

from rich.live import Live

from sampler import config as configuration
from sampler import logs
from sampler.cli import terminal
from sampler.cli.daemon import stop_on_signals
from sampler.cli.demo_screen import DemoScreen
from sampler.config import Config
from sampler.config.schema import Metrics
from sampler.config.web import Web
from sampler.demo.feeds import TOPIC, DirectFeed, KafkaFeed
from sampler.demo.traffic import Traffic
from sampler.service import Service
from sampler.sources.kafka import open_source
from sampler.web.server import WebServer
from scorers.checks import DEFAULT_CHECKS
from scorers.judges import DEFAULT_PRESETS

_OBJECTIVES = {name: 0.95 for name in [*DEFAULT_CHECKS, *DEFAULT_PRESETS] if name != "secrets"}
_REDRAW_SECONDS = 0.5
_REPRINT_SECONDS = 5  # where the table cannot be redrawn, as in a pipe


def run_demo(options: Mapping[str, object], duration: float | None, *, through_kafka: bool) -> None:
    stop = stop_on_signals()
    logs.configure(as_json=False, level=logging.WARNING)
    with ExitStack() as stack:
        config = _config(Path(stack.enter_context(tempfile.TemporaryDirectory())), options)
        web = stack.enter_context(closing(WebServer(config)))
        traffic = Traffic()
        screen = DemoScreen(config, traffic)
        if through_kafka:
            feed = stack.enter_context(closing(KafkaFeed(config.kafka, traffic)))
            service = Service(config, lambda o: open_source(config, o), screen.add)
            feed.start()
        else:
            service = Service(config, lambda _: DirectFeed(traffic), screen.add)
        stack.enter_context(closing(service))
        web.start(service)
        screen.metrics_port, screen.web_url = service.metrics_port, web.url
        running = stack.enter_context(ThreadPoolExecutor(1)).submit(service.run, stop)
        stack.callback(stop.set)
        running.add_done_callback(lambda _: stop.set())
        _show(screen, stop, time.monotonic() + (float("inf") if duration is None else duration))
        stop.set()
        running.result()


def _show(screen: DemoScreen, stop: threading.Event, ends_at: float) -> None:
    out = terminal.console()

    def is_over_after(seconds: float) -> bool:
        return stop.wait(min(seconds, ends_at - time.monotonic())) or time.monotonic() >= ends_at

    if out.is_terminal:
        with Live(screen, console=out, auto_refresh=False) as live:
            while not is_over_after(_REDRAW_SECONDS):
                live.refresh()
        return
    out.print(screen.addresses(), "")
    while not is_over_after(_REPRINT_SECONDS):
        out.print(screen, "")
    out.print(screen)


def _config(folder: Path, options: Mapping[str, object]) -> Config:
    values = {
        "name": "demo",
        "store": str(folder / "demo.db"),
        "kafka": {"topics": [TOPIC], "group_id": f"judgewatch-demo-{uuid.uuid4().hex[:8]}"},
        "metrics": {"host": "127.0.0.1", "port": _if_free(Metrics().port)},
        "web": {"port": _if_free(Web().port)},
        "slices": ["prompt_version", "model"],
        "criteria": {name: {"objective": objective} for name, objective in _OBJECTIVES.items()},
    }
    # The rest of the environment may describe a real deployment, which the demo must not touch.
    taken = {
        key: value
        for key, value in configuration.from_environment().items()
        if key.startswith("judge.") or key == "web.token"
    }
    return configuration.build(values, taken | configuration.given(options))


def _if_free(port: int) -> int:
    try:
        with socket.create_server(("127.0.0.1", port)):
            return port
    except OSError:
        return 0
