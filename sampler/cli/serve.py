"""`judgewatch serve`"""

import threading
from collections.abc import Mapping
from contextlib import closing
from functools import partial
from pathlib import Path

from sampler.cli.daemon import collect_garbage_seldom, until_stopped
from sampler.logs import log


def serve_store(config_file: Path | None, options: Mapping[str, object]) -> int:
    return until_stopped(partial(_serve, config_file, options))


def _serve(config_file: Path | None, options: Mapping[str, object], stop: threading.Event) -> None:
    # Imported only now, so that a SIGTERM during start-up is a clean stop too.
    from sampler import config as configuration
    from sampler.web.server import WebServer

    with closing(WebServer(configuration.load(config_file, options))) as web:
        web.start()
        log.info("started", drill_down=web.url)
        collect_garbage_seldom()
        stop.wait()
