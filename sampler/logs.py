"""Logs on stderr: fixed event names and identifiers, never conversation text."""

import logging
import sys
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass

import structlog

log = structlog.get_logger()


def configure(*, as_json: bool, level: int = logging.INFO) -> None:
    renderer = (
        structlog.processors.JSONRenderer()
        if as_json
        else structlog.processors.LogfmtRenderer(key_order=["level", "event"])
    )
    timestamp = [structlog.processors.TimeStamper(fmt="iso")] if as_json else []
    structlog.configure(
        processors=[structlog.processors.add_log_level, *timestamp, renderer],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        # Looked up for each line, because a live table replaces stderr while it is drawn.
        logger_factory=lambda: structlog.WriteLogger(sys.stderr),
    )
    # Libraries log request bodies and a line per reconnect. Their failures reach us as errors.
    logging.disable(logging.CRITICAL)


@dataclass
class _Allowance:
    renews_at: float = 0.0
    lines_left: int = 0
    suppressed: int = 0


class LimitedLog:
    """At most a few lines a minute of each kind. The next line says how many were left out."""

    def __init__(self, lines_per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._lines_per_minute = lines_per_minute
        self._clock = clock
        self._allowances: dict[Hashable, _Allowance] = {}

    def warning(self, event: str, kind: Hashable = None, /, **fields: object) -> None:
        allowance = self._allowances.setdefault((event, kind), _Allowance())
        if (now := self._clock()) >= allowance.renews_at:
            allowance.renews_at, allowance.lines_left = now + 60, self._lines_per_minute
        if not allowance.lines_left:
            allowance.suppressed += 1
            return
        if allowance.suppressed:
            fields["suppressed"] = allowance.suppressed
        allowance.lines_left -= 1
        allowance.suppressed = 0
        log.warning(event, **fields)
