"""Times as applications log them, respelled as pydantic reads them."""

import re
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime

_NUMBER = re.compile(r"\d{9,}(?:\.\d+)?")
_YEAR_FIRST = re.compile(r"(\d{4})[/.](\d\d)[/.](\d\d)")
_ZONE = re.compile(r"\s*(?:UTC|GMT|Z)?\s*([+-]\d\d(?::?\d\d)?)?(?:\s+[A-Z]{3,5}|\[[\w/+-]+\])?$")
_LATEST_SECONDS = 1e11
_LONGEST = 64


def usual_spelling(value: object) -> object:
    """A date whose day and month could be swapped is left unread, as is a zone such as CST."""
    if isinstance(value, dict):  # MongoDB's and protobuf's
        keys = ("$date", "$numberLong", "seconds", "_seconds")
        return usual_spelling(next((value[key] for key in keys if key in value), ""))
    if isinstance(value, str) and len(value) <= _LONGEST:
        value = value.strip()
        if not _NUMBER.fullmatch(value):
            return _written_out(value)
        value = float(value)
    if isinstance(value, int | float):
        # Milliseconds, microseconds or nanoseconds.
        return next((s for unit in (1, 1e3, 1e6, 1e9) if (s := value / unit) < _LATEST_SECONDS), "")
    return value


def _written_out(text: str) -> object:
    with suppress(ValueError):
        if not text[:4].isdigit():
            time = parsedate_to_datetime(text)
            return time if time.tzinfo or text[-1].isdigit() else ""
        zone = _ZONE.search(text, 16)
        if zone and zone[0].strip().isalpha() and zone[0].strip() not in ("UTC", "GMT", "Z"):
            return ""
        bare = text[: zone.start()] + (zone[1] or "") if zone else text
        return datetime.fromisoformat(_YEAR_FIRST.sub(r"\1-\2-\3", bare, count=1))
    return text
