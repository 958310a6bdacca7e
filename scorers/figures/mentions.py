"""The figures that a source gives."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from scorers.figures import FIGURE_OR_NUMBER, Kind, read
from scorers.figures.dates import without_year
from scorers.limits import paced
from scorers.verdict import Span

_FIELD_VALUE = (": ", '":', '": "', '":"', "=")
_COUNTED_THING = re.compile(r" ?[x×*]| [^\W\d]")
_QUANTITY_FIELD = re.compile(r"(?:qty|quantity|count|[x×*])\W{0,4}$", re.IGNORECASE)
_LARGEST_QUANTITY = 1000
# A number with no unit may be any figure, but the 14 of "kb-14", "9:14" or "14 kg" is no price.
_LABEL_BEFORE = re.compile(r"(?:(?<!\\)[A-Za-z][-_]?|\d:)$")
_ANOTHER_UNIT = re.compile(
    r":\d\d| ?(?:[kcm]?m|[km]?g|lbs?|oz|m?l|[kmgt]b|k?w|wh|v|miles?|inch(?:es)?|[ap]m|°[cf]?"
    r"|items?|people|users?|seats?|times|stores?|countries|points?)\b",
    re.IGNORECASE,
)

_DIGITS = re.compile(r"\d+")
_WHOLE_BEFORE = re.compile(r"(?<!\d)(?<!\d[.,])")
_MORE_DIGITS = re.compile(r"[.,]?\d")
_NEARBY_CHARACTERS = 32
_MOST_PLACES_TRIED = 12
_NONZERO = frozenset("123456789")


class Mentions:
    def __init__(self, text: str, spans: list[Span] | None = None) -> None:
        self.values: dict[Kind, list[float]] = defaultdict(list)
        self.fields: list[float] = []  # numbers that a tool gave without a unit
        self.quantities: list[float] = []
        spans = FIGURE_OR_NUMBER.spans(text) if spans is None else spans
        self.count = len(spans)
        for start, end in paced(spans, "figures"):
            figure = read(written := text[start:end])
            if figure.kind is not Kind.NUMBER:
                self.values[figure.kind] += figure.values
                if figure.kind is Kind.DATE:
                    self.values[Kind.DAY_OF_YEAR] += map(without_year, figure.values)
                continue
            self._add_number(figure.values, text[max(0, start - 12) : start], text[end : end + 12])
            if "," in written:  # perhaps a list, as in [10,20]
                for number in paced(written.split(","), "figures"):
                    self.values[Kind.NUMBER] += read(number).values

    def _add_number(self, values: tuple[float, ...], before: str, after: str) -> None:
        if _LABEL_BEFORE.search(before[-3:]) or (before.endswith("[") and after.startswith("]")):
            return
        if _COUNTED_THING.match(after) or _QUANTITY_FIELD.search(before):
            self.quantities += [n for n in values if 1 < n <= _LARGEST_QUANTITY and n % 1 == 0]
        if _ANOTHER_UNIT.match(after):
            return
        self.values[Kind.NUMBER] += values
        if before.endswith(_FIELD_VALUE):
            self.fields += values


# A system prompt comes back in one conversation after another.
cached_mentions = lru_cache(maxsize=64)(Mentions)


def is_copied(written: str, sources: str) -> bool:
    """True if the sources have it as written, and not as the end of 130 or the start of 5.99."""
    start = sources.find(written)
    if start < 0:
        return False
    end = start + len(written)
    return _WHOLE_BEFORE.match(sources, start) is not None and not _MORE_DIGITS.match(sources, end)


def mentions_near(written: str, sources: str) -> Iterator[Mentions]:
    """The first few places with its digits. Most respellings keep them, as "30-day" does."""
    digits = _DIGITS.search(written)
    place, tried = -1, 0
    while digits and tried < _MOST_PLACES_TRIED:
        if (place := sources.find(digits[0], place + 1)) < 0:
            return
        tried += 1
        end = place + len(digits[0])
        if sources[end : end + 1].isdigit() or sources[place - 1 : place] in _NONZERO:
            continue
        at = min(place, _NEARBY_CHARACTERS)
        nearby = sources[place - at : end + _NEARBY_CHARACTERS]
        yield Mentions(nearby, [s for s in FIGURE_OR_NUMBER.spans(nearby) if s[0] <= at < s[1]])
