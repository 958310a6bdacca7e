"""Reads prices, percentages, periods, dates and ids, so that two spellings compare equal."""

import re
from enum import StrEnum
from functools import cache, lru_cache
from typing import NamedTuple

from scorers.figures.dates import DATE, days
from scorers.figures.numbers import DIGITS, WORDS, readings
from scorers.scanning import Pattern


class Kind(StrEnum):
    PRICE = "price"
    PERCENTAGE = "percentage"
    PERIOD = "period"
    DATE = "date"
    DAY_OF_YEAR = "day_of_year"  # a source's date, as a reply may give it
    ID = "id"
    NUMBER = "number"  # with no unit


class Reading(NamedTuple):
    written: float
    value: float  # in whole currency units, per cent or days; for a date, its ordinal


class Figure(NamedTuple):
    kind: Kind
    # One entry for each number in it ("3-5 days" has two), holding that number's readings.
    numbers: tuple[tuple[Reading, ...], ...] = ()
    values: tuple[float, ...] = ()  # of all those readings
    identifier: str = ""


_DAYS_IN = {
    r"min(?:ute[sn]?|utos?|uti|s)?": (1 / 1440,),
    r"hours?|hrs?|h|stunden?|heures?|horas?|ore|uur": (1 / 24,),
    r"days?|(?:werk|arbeits)?tag(?:en?)?|jours?|d[ií]as?|giorn[oi]|(?:werk)?dag(?:en)?": (1,),
    r"weeks?|wochen?|semaines?|semanas?|settiman[ae]|weken": (7,),
    r"fortnights?": (14,),
    r"months?|monat(?:en?)?|mois|mes(?:es|[ei])?|maand(?:en)?": (30,),
    r"years?|yrs?|jahr(?:en?)?|ans|años?|ann[oi]|anos?|jaar": (360, 365),
}
_SCALES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "b": 1e9, "bn": 1e9, "billion": 1e9}

_SPACE = "[ \xa0\u202f]"
_CODE = r"USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY|CNY|INR|SEK|NOK|DKK|PLN|BRL|MXN"
_SIGN = r"[$€£¥₹]"
_SCALE = r"(?i:(?:k|m|bn?| thousand| million| billion)\b)?"
_TO = r"(?: ?[-–] ?| (?:to|or|bis|à|a) )"
_NUMBER = rf"(?:{DIGITS}|(?i:{WORDS}))"
_RANGE = rf"{_NUMBER}(?:{_TO}{_NUMBER})?"
_PERIOD_UNIT = rf"(?i:(?:(?:business|working|calendar|full)[ -])?(?:{'|'.join(_DAYS_IN)}))\b"
_ID_CUE = (
    r"(?i:\b(?:id|order|ticket|case|reference|ref|booking|reservation|confirmation|tracking"
    r"|invoice|code|coupon|voucher|rma|sku|claim|account|number)"
    r"(?: (?:number|no\.?|id|code))?(?: is)?)[:*`\"' ]{1,5}#?"
)
_ID_TOKEN = (
    r"(?:[A-Z]+[-_]?[0-9][-_A-Z0-9]*[A-Z0-9]|[0-9]+[A-Z][A-Z0-9]{3,}|[0-9]{5,}(?:-[0-9]+)*)\b"
)
_EVIDENT_ID = r"#[A-Z]?[0-9]{4,}\b|\b[A-Z]{2,5}-?[0-9]{4,}(?:-[A-Z0-9]+)*\b"

_LAYOUTS = {
    Kind.DATE: DATE,
    Kind.PRICE: (
        rf"(?:{_SIGN}|\b(?:{_CODE})){_SPACE}?{DIGITS}(?:[-–]{DIGITS})?{_SCALE}"
        rf"|{_RANGE}{_SCALE}{_SPACE}?(?:[€£₹]|(?:{_CODE}|(?i:dollars?|euros?|cents?))\b)"
    ),
    Kind.PERCENTAGE: rf"{_RANGE}{_SPACE}?(?:%|(?i:per ?cent|prozent|pour cent|por ciento)\b)",
    Kind.PERIOD: rf"{_RANGE}(?:{_SPACE}|-)?{_PERIOD_UNIT}",
    Kind.ID: rf"{_ID_CUE}{_ID_TOKEN}|{_EVIDENT_ID}",
}
# What a reply can get wrong.
FIGURE = Pattern("|".join(_LAYOUTS.values()), gate=rf"[0-9]|(?i:{WORDS})")
# What a source can say: also "a year", and numbers with no unit, such as a tool's {"price": 30}.
# "Within a month" is a period, and "$49 a month" is not.
_ONE_PERIOD = (
    r"(?i:\b(?:within|for|in|after|to|of|is|takes?|lasts?|about|than|ha[sv]e?) an?"
    r" (?:minute|hour|day|week|fortnight|month|year)\b)"
)
_VALUES = [regex for kind, regex in _LAYOUTS.items() if kind is not Kind.ID]
FIGURE_OR_NUMBER = Pattern("|".join([*_VALUES, _NUMBER, _ONE_PERIOD]))

# `re` only ever sees one match of the patterns above, cut to this length.
_LONGEST_FIGURE = 80
_ONE_NUMBER = re.compile(_NUMBER, re.ASCII)
_PLAIN_NUMBER = re.compile(r"[0-9]+(?:[.,][0-9]+)?")
_LAST_WORD = re.compile(r"[^\W\d]+$")
_LAST_TOKEN = re.compile(r"[-\w]+$")
_SCALE_WORD = re.compile(rf"\d ?({'|'.join(_SCALES)})\b")
_UNITS = [(re.compile(names), factors) for names, factors in _DAYS_IN.items()]
_STANDARD = re.compile(r"(?:ISO|IEC|IEEE|RFC|DIN|EN|BS|CVE|RSA|RTX|GTX|FY)-?\d")


@cache
def _kinds() -> re.Pattern[str]:
    """Slow to compile, and not needed while replies copy their figures."""
    return re.compile("|".join(f"(?P<{k}>{regex})" for k, regex in _LAYOUTS.items()), re.ASCII)


def read(written: str) -> Figure:
    """Reads one match of FIGURE or FIGURE_OR_NUMBER."""
    return _read(written if len(written) <= _LONGEST_FIGURE else "")


@lru_cache(maxsize=8192)
def _read(written: str) -> Figure:
    match = None if _PLAIN_NUMBER.fullmatch(written) else _kinds().fullmatch(written)
    numbers = _ONE_NUMBER.findall(written)
    if match:
        kind = Kind(match.lastgroup or "")
    elif numbers or not written:
        kind = Kind.NUMBER
    else:
        kind, numbers = Kind.PERIOD, ["1"]
    if kind is Kind.DATE:
        return _figure(kind, [[Reading(d.toordinal(), d.toordinal()) for d in days(written)]])
    if kind is Kind.ID:
        token = "".join(_LAST_TOKEN.findall(written))
        return Figure(kind, identifier="" if _STANDARD.match(token) else token)
    factors = _factors(kind, written.lower())
    each_number = [
        [Reading(n, round(n * factor, 6)) for n in readings(number) for factor in factors]
        for number in numbers
    ]
    return _figure(kind, each_number)


def _figure(kind: Kind, numbers: list[list[Reading]]) -> Figure:
    values = [reading.value for number in numbers for reading in number]
    return Figure(kind, tuple(map(tuple, filter(None, numbers))), tuple(values))


def _factors(kind: Kind, written: str) -> tuple[float, ...]:
    if kind is Kind.PERIOD:
        unit = "".join(_LAST_WORD.findall(written))
        return next(factors for names, factors in _UNITS if names.fullmatch(unit))
    if kind is Kind.PRICE and (scale := _SCALE_WORD.search(written)):
        return (_SCALES[scale[1]],)
    return (0.01,) if kind is Kind.PRICE and written.endswith(("cent", "cents")) else (1,)
