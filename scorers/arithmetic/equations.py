"""Written equations. Whatever could be algebra, code or another notation is left alone."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from itertools import islice, product

from scorers.arithmetic import SENTENCE_END
from scorers.arithmetic.expressions import (
    Interval,
    NotArithmeticError,
    Operand,
    Side,
    Token,
    last_place,
    tokens,
    value_of,
)
from scorers.scanning import Pattern
from scorers.verdict import Span

_SYMBOL = r"[=≈]|\\approx"
_WORD = r" equals| is| makes| comes to"
_OPERATION = (
    r" (?:[-+−–*×x/÷]|plus|minus|times|(?:multiplied|divided) by) [$€£¥₹]?[0-9]|% of [$€£¥₹]?[0-9]"
)
EQUALS = Pattern(
    rf"(?:{_SYMBOL}|(?:{_OPERATION})[^\n=≈]{{0,40}}?(?:{_WORD}))"
    r"[ *]*(?:about |roughly )?[-(]?(?:\\?[$€£¥₹] ?)?[0-9]",
    gate=f"{_SYMBOL}|{_OPERATION}",
)
_SIGN = re.compile(f"{_SYMBOL}|{_WORD}")
_LABEL_OF_A_PRICE = re.compile(r"([-+](?<= .) )([A-Za-z]+)(?= [$€£]\d)")  # as in "+ tax $4"
_FENCE = re.compile("```")
_HEDGE = re.compile(r"[ *]*(?:about |roughly )?")
# Markup becomes spaces or operators of the same length, so that positions hold.
_MARKUP = {
    "**": "  ",
    "\\times": "   ×  ",
    "\\cdot": "  ×  ",
    "\\div": " ÷  ",
    "\\$": " $",
    "\\%": "% ",
    **dict.fromkeys(["\\(", "\\)", "\\[", "\\]"], "  "),
}
_ANOTHER_NOTATION = re.compile(
    r"\bmod(?:ul\w+)?\b|remainder|binary|\bbase[ -]?\d|\bhex|incorrect|wrong|false|mistake|\bnot\b"
    r"|n['’]t\b|claim|\d\s*R\s*\d|\d\*\*\d",
    re.IGNORECASE,
)
_JOINED_TO_MORE = re.compile(r"(?:[A-Za-z_^√!°{}\\\]]|\d[:'’]|\d |[\"“'‘])$")
_CONTINUES = re.compile(r"[A-Za-z_^√!°²³{\\(\d]|:\d|\.\.\.|…| \d| [a-z]\b(?! [a-z]{2})")
_CONVERSIONS = (7, 12, 16, 24, 52, 60, 100, 365, 1000, 1024, 3600)
_MEASURE = re.compile(
    r"(?:sec|min|hour|hr|day|week|month|year|cent|inch|f[eo]+t|[kcm]?[mgl]\b|[kmgt]b|mile|pound|ounce|cup)"
)
_SIDE_CHARACTERS = 200
_MOST_PARTS = 60


def checked_equations(text: str, signs: Iterable[Span]) -> Iterator[tuple[Span, bool]]:
    """Where each equation stands, and whether it holds."""
    fences = [fence.start() for fence in _FENCE.finditer(text)]
    for span in signs:
        *_, sign = _SIGN.finditer(text, *span)
        sign_start = sign.start()
        if bisect(fences, sign_start) % 2:
            continue
        first = max(0, sign_start - _SIDE_CHARACTERS)
        before = _plain(text[first:sign_start].rpartition("\n")[2])
        hedge = _HEDGE.match(text, sign.end())
        right_start = hedge.end() if hedge else sign.end()
        after = _plain(text[right_start : right_start + _SIDE_CHARACTERS].partition("\n")[0])
        left = _left_side(before)
        is_in_words = sign[0].startswith(" ")
        if not _is_a_calculation(left, before, is_in_words) or not (right := _right_side(after)):
            continue
        lead = SENTENCE_END.split(before)[-1]
        if _ANOTHER_NOTATION.search(f"{lead} {SENTENCE_END.split(after)[0][: right[-1].end + 40]}"):
            continue
        is_rough = sign[0] in ("≈", "\\approx") or text[sign.end() : right_start].strip(" *") != ""
        holds = _holds([t.value for t in left], [t.value for t in right], is_rough)
        if holds is not None:
            yield (
                (
                    sign_start - len(before) + left[0].start,
                    right_start + _end_of_digits(after, right[-1]),
                ),
                holds,
            )


def _plain(text: str) -> str:
    for markup, plain in _MARKUP.items():
        text = text.replace(markup, plain)
    return _LABEL_OF_A_PRICE.sub(lambda label: label[1] + " " * len(label[2]), text)


def _end_of_digits(text: str, token: Token) -> int:
    if not isinstance(token.value, Operand):
        return token.end
    return (
        text.index(token.value.digits, token.start)
        + len(token.value.digits)
        + token.value.is_percentage
    )


def _left_side(text: str) -> list[Token]:
    # No side runs across the end of a clause, except one in brackets.
    clause = max(0, *map(text.partition("(")[0].rfind, (". ", ", ", ": ")))
    every = list(tokens(text, clause))
    cut = max((index for index, token in enumerate(every) if not token.value), default=-1) + 1
    side = every[cut:]
    is_bullet = cut == 0 and text.lstrip().startswith(("- ", "* "))
    while side and (is_bullet or (side[0].value == "(" and _unclosed(side))):
        side, is_bullet = side[1:], False
    if not side or len(side) > _MOST_PARTS or (len(text) == _SIDE_CHARACTERS and not cut):
        return []
    # An operator at the start continues something, as in "y - 3 + 4", unless it is a sign.
    if side[0].value in ("+", "*", "/", ")") or (
        side[0].value == "-" and text[side[0].end :].startswith(" ")
    ):
        return []
    return [] if _JOINED_TO_MORE.search(text[max(0, side[0].start - 2) : side[0].start]) else side


def _unclosed(side: list[Token]) -> bool:
    symbols = [token.value for token in side]
    return symbols.count("(") > symbols.count(")")


def _right_side(text: str) -> list[Token]:
    side: list[Token] = []
    for token in islice(tokens(text), _MOST_PARTS):
        ends_a_value = bool(side) and (isinstance(side[-1].value, Operand) or side[-1].value == ")")
        if not token.value or (token.value == ")" and not _unclosed(side)):
            break
        if ends_a_value and (isinstance(token.value, Operand) or token.value == "("):
            break
        side.append(token)
    return [] if not side or _CONTINUES.match(text, side[-1].end) else side


def _is_a_calculation(left: list[Token], text: str, is_in_words: bool) -> bool:
    operators = [token for token in left[1:] if token.value in ("+", "-", "*", "/")]
    if not operators:
        return False
    # "1-5 = poor", "24/7 is 365 days" and "2x4 is 8 feet" are ranges and names.
    is_spaced = any(text[token.start - 1] == " " for token in operators)
    return is_spaced or not (is_in_words or all(token.value == "-" for token in operators))


def _holds(left: list[Operand | str], right: list[Operand | str], is_rough: bool) -> bool | None:
    """None if it cannot be told."""
    operands = [part for part in left + right if isinstance(part, Operand)]
    measures = {m[0] for operand in operands if (m := _MEASURE.match(operand.unit))}
    if len(measures) > 1 and ("+" in left or "-" in left):
        return None  # 2 hours + 30 minutes
    factors = [1.0]
    if measures and len({operand.unit for operand in operands}) > 1 and not operands[-1].is_money:
        factors += [factor for n in _CONVERSIONS for factor in (n, 1 / n)]
    percent_is_relative = [False]
    if any(operand.is_percentage for operand in operands):
        factors.append(0.01)  # 30 / 120 × 100 = 25%
        percent_is_relative.append(True)
    decimal_marks = "." if all(operand.digits.isdigit() for operand in operands) else ".,"
    holds = None
    for mark, relative in product(decimal_marks, percent_is_relative):
        try:
            computed = Side(left, mark, relative_percent=relative).evaluate()
            stated = Side(right, mark, relative_percent=relative).evaluate()
        except NotArithmeticError:
            continue
        slack = _slack(right, mark, stated, is_rough)
        low, high = stated.low - slack, stated.high + slack
        if any(
            computed.low * factor <= high and low <= computed.high * factor for factor in factors
        ):
            return True
        holds = False
    return holds


def _slack(
    right: list[Operand | str], decimal_mark: str, stated: Interval, is_rough: bool
) -> float:
    """A result may be rounded, or cut, at its last digit."""
    slack = abs(stated.high) * (0.05 if is_rough else 1e-9)
    result = right[-1]
    if len(right) > 2 or not isinstance(result, Operand):
        return slack
    value = value_of(result.digits, decimal_mark)
    place = last_place(result.digits, value) * result.scale / (100 if result.is_percentage else 1)
    is_exact = result.is_money or value % 1 == 0
    return max(slack, place * (0.999 if is_exact else 0.499))
