"""`judgewatch run`"""

import threading
from collections.abc import Mapping
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from sampler.cli.daemon import collect_garbage_seldom, until_stopped
from sampler.logs import log


def run_service(config_file: Path | None, options: Mapping[str, object]) -> int:
    return until_stopped(partial(_run, config_file, options))


def _run(config_file: Path | None, options: Mapping[str, object], stop: threading.Event) -> None:
    # Imported only now, so that a SIGTERM during start-up is a clean stop too.
    from sampler import config as configuration
    from sampler.service import Service
    from sampler.sources.kafka import open_source
    from sampler.web.server import WebServer

    config = configuration.load(config_file, options)
    config.require_topics()
    with ExitStack() as stack:
        web = stack.enter_context(closing(WebServer(config)))
        source = partial(open_source, config)
        service = stack.enter_context(closing(Service(config, source)))
        web.start(service)
        log.info(
            "started",
            deployment=config.name,
            group=config.group_id,
            topics=config.kafka.topics,
            criteria=[criterion.name for criterion in config.active_criteria],
            judges="on" if config.has_judges else configuration.JUDGES_ARE_OFF,
            metrics_port=service.metrics_port,
            drill_down=web.url,
        )
        collect_garbage_seldom()
        service.run(stop)
