"""Which slice of the traffic a conversation belongs to.

A slice is held as the JSON text of its labels, which serves as key and as column.
"""

from collections import OrderedDict
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Any

import orjson

from sampler.config.slices import HEADER, KEY, TOPIC
from sampler.logs import LimitedLog
from sampler.records import Record
from sampler.text import one_line
from scorers import Conversation, Masker
from scorers.conversation import as_text, value_at

MAX_SLICES = 200
# At the cap, a slice that has been idle this long gives its place to a new one.
REPLACEABLE_AFTER_SECONDS = 600
OTHER = "(other)"
_LONGEST_VALUE = 64
_LONGEST_MASKED_VALUE = 4096

Labels = tuple[tuple[str, str], ...]
_Reader = Callable[[Record, dict[str, Any], Conversation], str]


@lru_cache(maxsize=2 * MAX_SLICES)
def labels_of(slice_: str, names: tuple[str, ...]) -> Labels:
    """`names` may differ from the slice's own, if the config changed while a job waited."""
    values = orjson.loads(slice_)
    return tuple((name, values.get(name, "")) for name in names)


def _field(path: str, _: Record, parsed: dict[str, Any], conversation: Conversation) -> str:
    value = conversation.field(path)
    if value is None:
        value = value_at(parsed, path)
    try:
        return as_text(value)
    except orjson.JSONEncodeError:  # nested too deeply, in a field that no format reads
        return OTHER


def _header(name: str, record: Record, *_: object) -> str:
    values = [value for key, value in record.headers if key.lower() == name]
    return _text(values[-1] if values else None)


def _text(value: bytes | None) -> str:
    return (value or b"").decode(errors="replace")


def _reader(source: str) -> _Reader:
    if source == KEY:
        return lambda record, _, __: _text(record.key)
    if source == TOPIC:
        return lambda record, _, __: record.topic
    if source.startswith(HEADER):
        return partial(_header, source.removeprefix(HEADER).lower())
    return partial(_field, source)


def _label_value(text: str) -> str:
    return one_line(Masker().name(text)[:_LONGEST_VALUE])


class Slicer:
    """While MAX_SLICES are in use, further ones are counted together under OTHER."""

    def __init__(self, sources: Mapping[str, str]) -> None:
        self._names = list(sources)
        self._readers = list(map(_reader, sources.values()))
        self._slice_for = lru_cache(maxsize=5 * MAX_SLICES)(self._masked)
        self._last_seen: OrderedDict[str, float] = OrderedDict()  # longest idle first
        self._other = orjson.dumps(dict.fromkeys(sources, OTHER)).decode()
        self._log = LimitedLog(lines_per_minute=1)

    def slice_of(
        self, record: Record, parsed: dict[str, Any], conversation: Conversation, now: float
    ) -> str:
        slice_ = self._slice_for(
            *[read(record, parsed, conversation)[:_LONGEST_MASKED_VALUE] for read in self._readers]
        )
        if slice_ in self._last_seen:
            self._last_seen.move_to_end(slice_)
        elif not self._make_room(now):
            return self._other
        self._last_seen[slice_] = now
        return slice_

    def _masked(self, *values: str) -> str:
        return orjson.dumps(dict(zip(self._names, map(_label_value, values), strict=True))).decode()

    def _make_room(self, now: float) -> bool:
        if len(self._last_seen) < MAX_SLICES:
            return True
        if now - next(iter(self._last_seen.values())) >= REPLACEABLE_AFTER_SECONDS:
            self._last_seen.popitem(last=False)
            return True
        remedy = f"new ones count as {OTHER}; slice by fields with fewer values"
        self._log.warning("slice_limit_reached", limit=MAX_SLICES, remedy=remedy)
        return False
