"""Whether a figure is one that the sources give, or follows from theirs by a simple sum."""

from collections.abc import Collection, Iterator, Mapping
from datetime import date
from functools import cached_property
from itertools import combinations, islice
from math import remainder

from scorers.figures import Figure, Kind, Reading
from scorers.figures.dates import ANY_YEAR, without_year
from scorers.figures.mentions import Mentions, cached_mentions
from scorers.limits import Allowance
from scorers.scanning import Pattern

# With more operands than this nearly any value is some sum, and the search stops being linear.
_MOST_OPERANDS = 400
_MOST_OPERANDS_OF_THREE = 12
_MOST_FACTORS = 10
_MOST_REPLY_READ = 4000
_KINDS = tuple(Kind)
_CACHED_LENGTHS = range(1000, 30_000)
_HALF_A_CENT = 0.00501

_YEARLY = Pattern(r"(?i)(?:\ba|per|/) ?year|annual|yearly")

_Values = Mapping[Kind, Collection[float]]


def is_stated(figure: Figure, values: _Values) -> bool:
    """True if `values` has this one, in any spelling."""
    for number in figure.numbers:
        for reading in number:
            if _has(values, figure.kind, reading):
                break
        else:
            return False
    return True


def _has(values: _Values, kind: Kind, reading: Reading) -> bool:
    if reading.value in values[kind]:
        return True
    if kind is Kind.DATE:
        if date.fromordinal(int(reading.value)).year != ANY_YEAR:
            return without_year(reading.value) in values[kind]
        return reading.value in values[Kind.DAY_OF_YEAR]
    plain = values[Kind.NUMBER]
    if reading.written in plain or reading.value in plain:
        return True
    # Tools give prices in cents, and percentages as fractions.
    if kind is Kind.PRICE:
        return reading.value >= 1 and round(reading.value * 100) in plain
    return kind is Kind.PERCENTAGE and round(reading.value / 100, 6) in plain


class KnownFigures:
    def __init__(self, sources: list[str], reply: str, today: date | None) -> None:
        self._reply = reply
        # Dicts as ordered sets: a policy quoted twice must not make its double a fair sum.
        self.values: dict[Kind, dict[float, None]] = {kind: {} for kind in _KINDS}
        self._fields: list[float] = []
        self._quantities: list[float] = []
        allowance = Allowance("figures")
        for mentions in _mentions_in(sources):
            allowance.spend(mentions.count)
            for kind, values in mentions.values.items():
                self.values[kind] |= dict.fromkeys(values)
            self._fields += mentions.fields
            self._quantities += mentions.quantities
        if today and 5 < today.year < 9000:
            days = [today.toordinal() + shift for shift in (-1, 0, 1)]
            self.values[Kind.DATE] |= dict.fromkeys(days)
            self.values[Kind.DAY_OF_YEAR] |= dict.fromkeys(map(without_year, days))

    def derives(self, figure: Figure) -> bool:
        """True if a simple calculation gives it. It may then be a step in a later one."""
        kind = figure.kind
        for number in figure.numbers:
            for reading in number:
                if _has(self.values, kind, reading) or self._is_derived(kind, reading.value):
                    self.values[kind][reading.value] = None
                    break
            else:
                return False
        return True

    def is_near(self, figure: Figure) -> bool:
        """True if it is a fair rounding of a source's value, as "about $20" is of $19.99."""
        operands = self._operands(figure.kind)
        return all(
            any(abs(known - r.value) <= 0.1 * known for known in operands for r in number)
            for number in figure.numbers
        )

    def _operands(self, kind: Kind) -> list[float]:
        latest = list(islice(reversed(self.values[kind]), _MOST_OPERANDS))
        return latest + self._fields[-_MOST_OPERANDS:] if kind is Kind.PRICE else latest

    def _is_derived(self, kind: Kind, value: float) -> bool:
        if kind is Kind.DATE:
            return self._is_day_plus_period(value)
        operands = self._operands(kind)
        if _is_sum(value, operands):
            return True
        if kind is Kind.PERIOD:
            days = self.values[Kind.DATE]
            return value > 2 and any(day + value in days for day in self._operands(Kind.DATE))
        if kind is Kind.PERCENTAGE:
            return 100 - value in operands
        if _is_product(value, operands, self._shares):
            return True
        # Few values are any whole multiple, and only then is the reply read for quantities.
        divisors = [a for a in operands if not a or abs(remainder(value, a)) < 2 * _HALF_A_CENT]
        return bool(divisors) and _is_product(value, divisors, self._counts)

    def _is_day_plus_period(self, ordinal: float) -> bool:
        periods = {period for period in self._operands(Kind.PERIOD) if period >= 1}
        wanted = date.fromordinal(int(ordinal))
        for known in map(int, self._operands(Kind.DATE)):
            start = date.fromordinal(known)
            if ANY_YEAR not in (wanted.year, start.year):
                gaps = [wanted.toordinal() - known]
            else:
                # Counted in whichever year is given; the wanted day may fall in the next one.
                year = max(wanted.year, start.year)
                gap = _in_year(wanted, year) - _in_year(start, year)
                gaps = [gap, gap + 365]
            if not periods.isdisjoint(map(abs, gaps)):
                return True
        return False

    @cached_property
    def _shares(self) -> list[float]:
        """What a percentage makes of a price: that part of it, or it with that added or off."""
        shares = [each / 100 for each in self._operands(Kind.PERCENTAGE)[:_MOST_FACTORS]]
        return [factor for share in shares for factor in (share, 1 + share, 1 - share)]

    @cached_property
    def _counts(self) -> list[float]:
        """What a price may be multiplied by: a quantity, or a year's months."""
        quantities = [
            *Mentions(self._reply[:_MOST_REPLY_READ]).quantities,
            *reversed(self._quantities),
        ]
        counts = list(dict.fromkeys(quantities))[:_MOST_FACTORS]
        return [*counts, 12] if _YEARLY.first_span(self._reply) else counts


def _mentions_in(sources: list[str]) -> Iterator[Mentions]:
    yield from (cached_mentions(text) for text in sources if len(text) in _CACHED_LENGTHS)
    yield Mentions("\n".join([text for text in sources if len(text) not in _CACHED_LENGTHS]))


def _in_year(day: date, year: int) -> int:
    return date(year, day.month, 1).toordinal() + day.day - 1


def _is_product(value: float, operands: list[float], factors: list[float]) -> bool:
    return any(abs(a * factor - value) < _HALF_A_CENT for factor in factors for a in operands)


def _is_sum(value: float, operands: list[float]) -> bool:
    """The sum or difference of two operands; among a few, also of three, or the total of all."""
    wanted, earlier = round(value * 1e6), set[int]()
    whole = [round(operand * 1e6) for operand in operands]
    for a in whole:
        if wanted - a in earlier or wanted + a in earlier or a - wanted in earlier:
            return True
        earlier.add(a)
    if len(whole) > _MOST_OPERANDS_OF_THREE:
        return False
    return wanted == sum(whole) or wanted in map(sum, combinations(whole, 3))
