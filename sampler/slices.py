"""Which slice of the traffic a conversation belongs to.

A slice is held as the JSON text of its labels, which serves as key and as column.
"""

from functools import lru_cache

import orjson

from sampler.logs import log
from scorers import Conversation, Masker
from scorers.conversation import as_text

MAX_SLICES = 200
OTHER = "(other)"
_LONGEST_VALUE = 64
_LONGEST_MASKED_VALUE = 4096


Labels = tuple[tuple[str, str], ...]


@lru_cache(maxsize=2 * MAX_SLICES)
def labels_of(slice_: str, names: tuple[str, ...]) -> Labels:
    """`names` may differ from the slice's own, if the config changed while a job waited."""
    values = orjson.loads(slice_)
    return tuple((name, values.get(name, "")) for name in names)


class Slicer:
    """Once MAX_SLICES have been seen, new ones are counted together under OTHER."""

    def __init__(self, names: list[str]) -> None:
        self._names = names
        self._slices: dict[tuple[str, ...], str] = {}
        self._other = orjson.dumps(dict.fromkeys(names, OTHER)).decode()

    def slice_of(self, conversation: Conversation) -> str:
        key = tuple(
            [as_text(conversation.field(name))[:_LONGEST_MASKED_VALUE] for name in self._names]
        )
        return self._slices.get(key) or self._admit(key)

    def _admit(self, values: tuple[str, ...]) -> str:
        if len(self._slices) >= MAX_SLICES:
            return self._other
        masked = (Masker().name(value)[:_LONGEST_VALUE] for value in values)
        self._slices[values] = orjson.dumps(dict(zip(self._names, masked, strict=True))).decode()
        if len(self._slices) == MAX_SLICES:
            remedy = f"new ones count as {OTHER}; slice by fields with fewer values"
            log.warning("slice_limit_reached", limit=MAX_SLICES, remedy=remedy)
        return self._slices[values]
