"""A view's query string: read once, and written back into its links."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from sampler.store.findings import Place
from sampler.web import times
from sampler.web.errors import RequestError
from scorers import Outcome

SLICE = "slice."
_LONGEST_TEXT = 200
_KEY = "[0-9a-f]{32}"


@dataclass(frozen=True)
class Query:
    at: float | None = None  # times are in seconds
    start: float | None = None
    end: float | None = None
    last: int | None = None  # minutes
    slices: Mapping[str, str] = field(default_factory=dict)
    outcome: Outcome = Outcome.FAIL
    text: str = ""
    like: str = ""  # the key of a conversation whose reason the others should resemble
    before: Place | None = None

    @property
    def follows_the_present(self) -> bool:
        return self.at is None and self.end is None

    def minutes(self, newest: int, usual_length: int) -> range:
        """`newest` is the minute after the latest data, where a range with no end stops."""
        if self.end is not None:
            stop = math.ceil(self.end / 60)
        else:
            stop = newest if self.at is None else min(newest, int(self.at // 60) + 1)
        if self.start is None:
            return range(max(0, stop - (self.last or usual_length)), max(1, stop))
        start = int(self.start // 60)
        if stop - start > times.MOST_DAYS * 24 * 60:
            raise RequestError(f"A range can be up to {times.MOST_DAYS} days long.")
        return range(start, max(stop, start + 1))

    def encoded(self) -> str:
        """With its "?", or empty."""
        values = {
            "at": None if self.at is None else int(self.at),
            "from": None if self.start is None else times.iso(self.start),
            "to": None if self.end is None else times.iso(self.end),
            "last": self.last and f"{self.last}m",
            **{SLICE + name: value for name, value in self.slices.items()},
            "outcome": None if self.outcome == Outcome.FAIL else self.outcome,
            "q": self.text or None,
            "like": self.like or None,
            "before": self.before and cursor(self.before),
        }
        text = urlencode({k: v for k, v in values.items() if v is not None}, safe=":")
        return text and f"?{text}"


def read_query(pairs: Iterable[tuple[str, str]], *, strict: bool = False) -> Query:
    """Unless `strict`, other parameters are ignored: chat tools and Grafana add their own."""
    values: dict[str, Any] = {}
    slices: dict[str, str] = {}
    for name, text in pairs:
        if name == "slice" and text:  # from a form, where an empty value has to mean "any"
            label, has_value, text = text.partition("=")
            if not has_value:
                raise RequestError("slice should be LABEL=VALUE.")
            name = SLICE + label
        if name.startswith(SLICE):
            if slices.setdefault(name.removeprefix(SLICE), text) != text:
                raise RequestError("A slice label can have only one value.")
        elif name in _READERS and text.strip():
            key, read = _READERS[name]
            try:
                values[key] = read(text)
            except ValueError as error:
                raise RequestError(f"{name} {error}.") from None
        elif strict and name not in (*_READERS, "slice"):
            raise RequestError(f"The parameters are {', '.join(_READERS)} and slice.LABEL.")
    query = Query(**values, slices=slices)
    if query.start is not None and query.end is not None and query.start >= query.end:
        raise RequestError("from should be earlier than to.")
    if query.start is not None and query.last:
        raise RequestError("Give from or last, not both.")
    return query


def cursor(place: Place) -> str:
    return f"{place.event_ms}-{place.conversation}"


def read_key(text: str) -> str:
    if not re.fullmatch(_KEY, text):
        raise ValueError("should be a conversation's key, of 32 hexadecimal digits")
    return text


def _outcome(text: str) -> Outcome:
    if text not in list(Outcome):
        raise ValueError(f"should be one of {', '.join(Outcome)}")
    return Outcome(text)


def _text(text: str) -> str:
    if len(text) > _LONGEST_TEXT or "\0" in text:
        raise ValueError(f"should be text of up to {_LONGEST_TEXT} characters")
    return text.strip()


def _place(text: str) -> Place:
    if not (match := re.fullmatch(f"([0-9]{{1,15}})-({_KEY})", text)):
        raise ValueError("should be the `next` of an earlier answer")
    return Place(int(match[1]), match[2])


_READERS: dict[str, tuple[str, Callable[[str], object]]] = {
    "at": ("at", times.read_time),
    "from": ("start", times.read_time),
    "to": ("end", times.read_time),
    "last": ("last", times.read_minutes),
    "outcome": ("outcome", _outcome),
    "q": ("text", _text),
    "like": ("like", read_key),
    "before": ("before", _place),
}
