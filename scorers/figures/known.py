"""The figures that a conversation's sources give, and what follows from them by simple sums."""

import re
from collections import Counter, defaultdict
from datetime import date
from functools import lru_cache
from itertools import islice

from scorers.figures import FIGURE_OR_NUMBER, Figure, Kind, Reading, read
from scorers.figures.dates import ANY_YEAR

# With more operands than this nearly any value is some sum, and the search stops being linear.
_MOST_OPERANDS = 400
_MOST_OPERANDS_OF_THREE = 12
_LONGEST_CACHED_TEXT = 4000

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


class _Mentions:
    """The figures of one text."""

    def __init__(self, text: str) -> None:
        self.values: dict[Kind, list[float]] = defaultdict(list)
        self.fields: list[float] = []  # numbers that a tool gave without a unit
        self.quantities: list[float] = []
        for start, end in FIGURE_OR_NUMBER.spans(text):
            figure = read(text[start:end])
            values = [reading.value for number in figure.numbers for reading in number]
            if figure.kind is Kind.NUMBER:
                self._add_number(values, text[max(0, start - 12) : start], text[end : end + 12])
                if "," in text[start:end]:  # perhaps a list, as in [10,20]
                    for number in text[start:end].split(","):
                        self.values[Kind.NUMBER] += _values(number)
            else:
                self.values[figure.kind] += values

    def _add_number(self, values: list[float], before: str, after: str) -> None:
        if _LABEL_BEFORE.search(before) or (before.endswith("[") and after.startswith("]")):
            return
        if _COUNTED_THING.match(after) or _QUANTITY_FIELD.search(before):
            self.quantities += [n for n in values if 1 < n <= _LARGEST_QUANTITY and n % 1 == 0]
        if _ANOTHER_UNIT.match(after):
            return
        self.values[Kind.NUMBER] += values
        if before.endswith(_FIELD_VALUE):
            self.fields += values


def _values(written: str) -> list[float]:
    return [reading.value for number in read(written).numbers for reading in number]


# System prompts and retrieved documents come back in one conversation after another.
_cached_mentions = lru_cache(maxsize=512)(_Mentions)


def _mentions(text: str) -> _Mentions:
    return _cached_mentions(text) if len(text) <= _LONGEST_CACHED_TEXT else _Mentions(text)


class KnownFigures:
    def __init__(self, sources: list[str], reply: str, today: date | None) -> None:
        self._reply = reply
        self._values: dict[Kind, Counter[float]] = defaultdict(Counter)
        self._fields: list[float] = []
        self._quantities: list[float] = []
        for mentions in map(_mentions, sources):
            for kind, values in mentions.values.items():
                self._values[kind].update(values)
            self._fields += mentions.fields
            self._quantities += mentions.quantities
        if today:
            self._values[Kind.DATE].update(today.toordinal() + shift for shift in (-1, 0, 1))
        self._days = {date.fromordinal(int(ordinal)) for ordinal in self._values[Kind.DATE]}
        self._days_of_any_year = {day.replace(year=ANY_YEAR) for day in self._days}

    def states(self, figure: Figure) -> bool:
        """True if the sources give this value, in any spelling."""
        return all(any(self._stated(figure.kind, r) for r in number) for number in figure.numbers)

    def derives(self, figure: Figure) -> bool:
        """True if a simple calculation gives it. It may then be a step in a later one."""
        for number in figure.numbers:
            reading = next(
                (
                    r
                    for r in number
                    if self._stated(figure.kind, r) or self._derived(figure.kind, r.value)
                ),
                None,
            )
            if reading is None:
                return False
            self._values[figure.kind].setdefault(reading.value, 1)
        return True

    def is_near(self, figure: Figure) -> bool:
        """True if it is a fair rounding of a source's value, as "about $20" is of $19.99."""
        return all(
            any(
                abs(known - reading.value) <= 0.1 * known
                for known in self._operands(figure.kind)
                for reading in number
            )
            for number in figure.numbers
        )

    def _stated(self, kind: Kind, reading: Reading) -> bool:
        if kind is Kind.DATE:
            return self._has_day(date.fromordinal(int(reading.value)))
        plain = self._values[Kind.NUMBER]
        if (
            reading.value in self._values[kind]
            or reading.written in plain
            or reading.value in plain
        ):
            return True
        # Tools give prices in cents, and percentages as fractions.
        if kind is Kind.PRICE:
            return reading.value >= 1 and round(reading.value * 100) in plain
        return kind is Kind.PERCENTAGE and round(reading.value / 100, 6) in plain

    def _has_day(self, day: date) -> bool:
        if day.year == ANY_YEAR:
            return day in self._days_of_any_year
        return day in self._days or day.replace(year=ANY_YEAR) in self._days

    def _operands(self, kind: Kind) -> Counter[float]:
        """Distinct values. A policy quoted twice must not make its double a fair sum."""
        latest = list(islice(reversed(self._values[kind]), _MOST_OPERANDS))
        if kind is Kind.PRICE:
            latest += self._fields[-_MOST_OPERANDS:]
        return Counter(latest)

    def _derived(self, kind: Kind, value: float) -> bool:
        if kind is Kind.DATE:
            return self._is_day_plus_period(date.fromordinal(int(value)))
        operands = self._operands(kind)
        if _is_sum(value, operands):
            return True
        if kind is Kind.PERIOD:
            days = self._operands(Kind.DATE)
            return any(day + value in days for day in days) and value > 2
        if kind is Kind.PERCENTAGE:
            return 100 - value in operands
        return self._is_product(value, operands)

    def _is_day_plus_period(self, day: date) -> bool:
        periods = [p for p in self._operands(Kind.PERIOD) if 1 <= p <= 1000]
        years = {known.year for known in self._days} if day.year == ANY_YEAR else {day.year}
        ordinals = [
            date(year, day.month, 1).toordinal() + day.day - 1 for year in islice(years, 10)
        ]
        return any(
            self._has_day(date.fromordinal(ordinal + sign * int(period)))
            for ordinal in ordinals
            for period in periods
            for sign in (-1, 1)
        )

    def _is_product(self, price: float, prices: Counter[float]) -> bool:
        """A price times a quantity, or with a percentage taken of it, added or taken off."""
        shares = [percentage / 100 for percentage in self._operands(Kind.PERCENTAGE)]
        quantities = {
            *self._quantities[-_MOST_OPERANDS:],
            *_mentions(self._reply[:_LONGEST_CACHED_TEXT]).quantities,
        }
        factors = {*quantities, *shares, *(1 + s for s in shares), *(1 - s for s in shares)}
        return any(
            round(price / factor + nudge, 2) in prices
            and abs(round(price / factor + nudge, 2) * factor - price) < 0.0101
            for factor in factors
            if factor > 0
            for nudge in (0, -0.01, 0.01, -0.02, 0.02, -0.03, 0.03, -0.04, 0.04, -0.05, 0.05)
        )


def _is_sum(value: float, operands: Counter[float]) -> bool:
    """The sum or difference of two operands; among a few, also of three, or the total of all."""

    def is_operand(candidate: float, *used: float) -> bool:
        candidate = round(candidate, 6)
        return operands.get(candidate, 0) > used.count(candidate)

    if any(is_operand(value - a, a) or is_operand(value + a, a) for a in operands):
        return True
    if len(operands) > _MOST_OPERANDS_OF_THREE:
        return False
    return round(sum(operands.elements()), 6) == value or any(
        is_operand(value - a - b, a, b) for a in operands for b in operands if a < b
    )
