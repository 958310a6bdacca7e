"""`judgewatch run`"""

import gc
import signal
import threading
from collections.abc import Mapping
from contextlib import closing
from functools import partial
from pathlib import Path

from sampler.errors import CannotRunError
from sampler.logs import log


def stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for signal_number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(signal_number, lambda *_: stop.set())
    return stop


def run_service(config_file: Path | None, options: Mapping[str, object]) -> int:
    """Returns the exit status. All that it writes is JSON log lines, errors included."""
    stop = stop_on_signals()
    # Imported only now, so that a SIGTERM during start-up is a clean stop too.
    from sampler import config as configuration
    from sampler.service import Service
    from sampler.sources.kafka import KafkaSource
    from scorers.verdict import describe_exception

    try:
        config = configuration.load(config_file, options)
        if not config.kafka.topics:
            raise CannotRunError("there is no topic to read; pass --topic or set kafka.topics")
        with closing(
            Service(config, partial(KafkaSource, config.kafka, config.group_id))
        ) as service:
            log.info(
                "started",
                deployment=config.name,
                group=config.group_id,
                topics=config.kafka.topics,
                criteria=[criterion.name for criterion in config.active_criteria],
                judges="on" if config.has_judges else configuration.JUDGES_ARE_OFF,
                metrics_port=service.metrics_port,
            )
            # A batch makes many short-lived objects and no cycles, so collections find nothing.
            gc.freeze()
            gc.set_threshold(100_000)
            service.run(stop)
    except CannotRunError as error:
        log.error("cannot_run", error=str(error))
        return 2
    except Exception as error:
        log.error("crashed", error=describe_exception(error))
        return 2
    log.info("stopped")
    return 0
