"""What the commands that run until they are stopped have in common."""

import gc
import signal
import threading
from collections.abc import Callable

from sampler.errors import CannotRunError
from sampler.logs import log


def stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for signal_number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(signal_number, lambda *_: stop.set())
    return stop


def collect_garbage_seldom() -> None:
    """A batch or a page makes many short-lived objects and few cycles to find."""
    gc.freeze()
    gc.set_threshold(100_000)


def until_stopped(work: Callable[[threading.Event], None]) -> int:
    """Returns the exit status. All that it writes is JSON log lines, errors included."""
    stop = stop_on_signals()
    try:
        work(stop)
    except CannotRunError as error:
        log.error("cannot_run", error=str(error))
        return 2
    except Exception as error:
        from scorers.verdict import describe_exception

        log.error("crashed", error=describe_exception(error))
        return 2
    log.info("stopped")
    return 0
