"""Reads the times and durations that links and options hold, and chooses a range from them."""

import math
import re
from datetime import UTC, datetime

_MINUTES_IN = {"m": 1, "h": 60, "d": 24 * 60}
MOST_DAYS = 366
_LATEST = datetime(3000, 1, 1, tzinfo=UTC).timestamp()
# No time in seconds is so large, and none in milliseconds since 1973 is so small.
_MILLISECONDS_FROM = 1e11
_STEPS = (1, 10, 60, 180, 360, 720, 24 * 60, 72 * 60)
MOST_POINTS = 180


def read_time(text: str) -> float:
    """Seconds since 1970, from Unix seconds or milliseconds, or ISO 8601 (UTC unless it says)."""
    # A "+" that was not escaped arrives as a space, in an exponent or before an offset.
    text = re.sub(r"(\d[eE]|T[\d:.]+) (?=\d)", r"\1+", text.strip())
    try:
        seconds = float(text)
        seconds /= 1000 if seconds >= _MILLISECONDS_FROM else 1
    except ValueError:
        try:
            time = datetime.fromisoformat(text)
            seconds = time.replace(tzinfo=time.tzinfo or UTC).timestamp()
        except ValueError:
            seconds = math.nan
    if not 0 <= seconds < _LATEST:
        raise ValueError(
            "should be Unix seconds or milliseconds, or a time such as 2027-01-02T03:15Z,"
            " between 1970 and 3000"
        )
    return seconds


def read_minutes(text: str) -> int:
    match = re.fullmatch(r"([0-9]{1,7}) ?([mhd])", text.strip())
    minutes = int(match[1]) * _MINUTES_IN[match[2]] if match else 0
    if not 0 < minutes <= MOST_DAYS * _MINUTES_IN["d"]:
        raise ValueError(f"should be a length such as 30m, 6h or 7d, up to {MOST_DAYS}d")
    return minutes


def in_steps(minutes: range, most: int = MOST_POINTS) -> range:
    """The range widened to whole steps, of which it has about `most` or fewer."""
    step = next((step for step in _STEPS if len(minutes) <= step * most), _STEPS[-1])
    return range(minutes.start // step * step, math.ceil(minutes.stop / step) * step, step)


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def in_words(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{max(0, seconds):.0f} s"
