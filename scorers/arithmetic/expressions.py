"""Reads the two sides of a written calculation, such as "3 nights × $120 = $360"."""

import operator
import re
from collections.abc import Iterator
from typing import NamedTuple

_OPERATORS = {
    **dict.fromkeys(["+", "plus"], "+"),
    **dict.fromkeys(["-", "−", "–", "minus"], "-"),
    **dict.fromkeys(["*", "×", "x", "·", "times", "of", "multiplied by"], "*"),
    **dict.fromkeys(["/", "÷", "divided by"], "/"),
}
_APPLY = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_SWAPPED_MARKS = str.maketrans(".,", ",.")
_WITH_DECIMAL_POINT = re.compile(r"(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d+)(?:\.\d+)?")
_LONGEST_NUMBER = 30
_SCALES = {"k": 1e3, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}

_OPERATOR = (
    r"[-+−–*×·/÷]|x(?= |[$€£\d])|(?<=% )of\b|(?:plus|minus|times|multiplied by|divided by)\b"
)
_NOT_A_UNIT = r"(?!(?:x|plus|minus|times|of|divided|multiplied|is|equals|makes|and|to|or)\b)"
_TOKEN = re.compile(
    r"(?P<number>(?P<currency>[$€£¥₹] ?)?(?P<digits>\d+(?:[.,]\d+)*)"
    rf"(?P<scale>k\b| (?:{'|'.join(_SCALES)})\b)?(?P<percent> ?%)?(?P<currency_after> ?[€£])?"
    rf"(?P<unit>(?: {_NOT_A_UNIT}[^\W\d]{{2,}}|/[^\W\d]+){{1,3}})?"
    r"(?: \([^\W\d][^()\d]{0,40}\))?)"  # a note, as in "$20 (shipping)"
    rf"|(?P<operator>{_OPERATOR})|(?P<bracket>[()])"
    rf"|(?P<other>(?:[^\W\d]+|\S)(?:[ .,]+(?!{_OPERATOR})[^\W\d]+)*)"  # prose is one token
)


class Operand(NamedTuple):
    digits: str
    scale: float
    is_percentage: bool
    is_money: bool
    unit: str


class Token(NamedTuple):
    start: int
    end: int
    value: Operand | str  # an operator or bracket, or "" for anything else


def tokens(text: str, start: int = 0) -> Iterator[Token]:
    for match in _TOKEN.finditer(text, start):
        value: Operand | str = ""
        if match["number"]:
            value = Operand(
                match["digits"],
                _SCALES.get((match["scale"] or "").strip(), 1),
                bool(match["percent"]),
                bool(match["currency"] or match["currency_after"]),
                (match["unit"] or "").strip().lower().removesuffix("s"),
            )
        elif not match["other"]:
            value = _OPERATORS.get(match[0], match[0])
        yield Token(match.start(), match.end(), value)


class Interval(NamedTuple):
    """What a side can stand for, given that its decimals may have been rounded."""

    low: float
    high: float


class NotArithmeticError(ValueError):
    pass


class Side:
    """Evaluates by recursive descent. `decimal_mark` settles numbers such as 1,299."""

    def __init__(
        self, parts: list[Operand | str], decimal_mark: str, *, relative_percent: bool
    ) -> None:
        self._parts = parts[::-1]
        self._decimal_mark = decimal_mark
        self._relative_percent = relative_percent  # 200 + 10% is 220

    def evaluate(self) -> Interval:
        value = self._sum()
        if self._parts:
            raise NotArithmeticError
        return value

    def _sum(self) -> Interval:
        value = self._product()
        while self._next_is("+", "-"):
            sign, upcoming = str(self._parts.pop()), self._parts[-1:]
            remaining = len(self._parts)
            term = self._product()
            is_lone_percentage = remaining - len(self._parts) == 1 and getattr(
                upcoming[0], "is_percentage", False
            )
            if self._relative_percent and is_lone_percentage:
                term = _combined(value, "*", term)
            value = _combined(value, sign, term)
        return value

    def _product(self) -> Interval:
        value = self._factor()
        while self._next_is("*", "/"):
            value = _combined(value, str(self._parts.pop()), self._factor())
        return value

    def _factor(self) -> Interval:
        part = self._parts.pop() if self._parts else ""
        if isinstance(part, Operand):
            return self._operand(part)
        if part == "-":
            return _combined(Interval(0, 0), "-", self._factor())
        if part == "(":
            value = self._sum()
            if self._next_is(")"):
                self._parts.pop()
                return value
        raise NotArithmeticError

    def _next_is(self, *symbols: str) -> bool:
        return bool(self._parts) and self._parts[-1] in symbols

    def _operand(self, operand: Operand) -> Interval:
        value = value_of(operand.digits, self._decimal_mark)
        # Prices are exact to the cent, and whole numbers are exact.
        is_exact = operand.is_money or value % 1 == 0
        doubt = 0 if is_exact else last_place(operand.digits, value) / 2
        scale = operand.scale / (100 if operand.is_percentage else 1)
        return Interval((value - doubt) * scale, (value + doubt) * scale)


def value_of(digits: str, decimal_mark: str) -> float:
    usual = digits if decimal_mark == "." else digits.translate(_SWAPPED_MARKS)
    if len(usual) > _LONGEST_NUMBER or not _WITH_DECIMAL_POINT.fullmatch(usual):
        raise NotArithmeticError
    return float(usual.replace(",", ""))


def last_place(digits: str, value: float) -> float:
    """What the last digit that was written is worth: 0.01 for 12.50."""
    tail = digits.replace(",", ".").rpartition(".")[2]
    is_whole = value == float(digits.replace(",", "").replace(".", ""))
    return 1 if is_whole else 10.0 ** -len(tail)


def _combined(left: Interval, symbol: str, right: Interval) -> Interval:
    if symbol == "/" and right.low <= 0 <= right.high:
        raise NotArithmeticError
    corners = [_APPLY[symbol](a, b) for a in left for b in right]
    return Interval(min(corners), max(corners))
