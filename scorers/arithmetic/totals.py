"""Totals of the prices listed above them, or before them in the same sentence."""

import re
from collections.abc import Iterable, Iterator
from itertools import product

from scorers.arithmetic import SENTENCE_END
from scorers.figures.numbers import readings
from scorers.scanning import Pattern
from scorers.verdict import Span

_CURRENCY = "[$€£¥₹]|USD|EUR|GBP"
_NUMBER = "[0-9]+(?:[.,][0-9]+)*"
_PRICE = rf"(?:{_CURRENCY}) ?({_NUMBER})|({_NUMBER}) ?(?:{_CURRENCY})"
_WORD = "total|gesamt|summe|totale|totaal"
TOTAL = Pattern(
    rf"(?i)\b(?:sub)?(?:{_WORD})[^\n0-9.$€£]{{0,40}}?(?:{_PRICE})", gate=rf"(?i){_WORD}"
)

_A_PRICE = re.compile(_PRICE)
_IS_A_TOTAL = re.compile(_WORD, re.IGNORECASE)
_ITEM_LINE = re.compile(r"\s*(?:[-*•|]|\d+[.)] |[^\n:]{1,60}:)")
_RULE_LINE = re.compile(r"[-=_|:*\s]*")
_SURELY_TAKEN_OFF = re.compile(r"[ :*|(][-−][$€£]\d|^\W*(?:discount|coupon|rabatt)\b", re.I)
_TAKEN_OFF = re.compile(
    r"discount|coupon|promo|credit|refund|off\b|less\b|saving|rabatt|gift|paid|[-−(] ?[$€£]", re.I
)
_QUANTITY = re.compile(r"(?<![\d.,$€£])(\d{1,3})(?![\d.,%]\d|[.)%])\b")
_INEXACT = re.compile(
    r"\d ?(?:[-–+]|to) ?[$€£\d]|\d[kKM+]|illion|about|approx|around|estimat|~|\bper\b|\d/[a-z]",
    re.I,
)
_LINES_READ = 40
_CHARACTERS_READ = 3000
_MOST_COMBINATIONS = 2000
_MOST_PRICES_IN_A_SENTENCE = 6


def checked_totals(text: str, totals: Iterable[Span]) -> Iterator[tuple[Span, bool]]:
    """Where each total stands, and whether it adds up."""
    for start, end in totals:
        above, _, lead = text[max(0, start - _CHARACTERS_READ) : start].rpartition("\n")
        rest = text[end : end + 200].partition("\n")[0]
        if _INEXACT.search(text[start:end] + rest[:12]) or "=" in rest or "%" in lead:
            continue
        sentence = SENTENCE_END.split(lead)[-1]
        if _prices(sentence):
            sums = _sums_of_a_sentence(sentence)
        else:
            sums = (
                set()
                if len(lead) > 30 or _prices(rest)
                else _sums_of_a_list(above.split("\n")[-_LINES_READ:])
            )
        stated = _prices(text[start:end])
        # Far below every sum, the prices above are more likely choices than items.
        if sums and stated and stated[-1] * 2 > min(sums):
            slack = 2 if stated[-1] % 100 else 99  # in cents: a whole total may be rounded
            yield (start, end), any(abs(total - stated[-1]) <= slack for total in sums)


def _prices(text: str) -> list[int]:
    """In cents."""
    values = (readings(before or after) for before, after in _A_PRICE.findall(text))
    return [round(each[0] * 100) for each in values if each]


def _quantities(text: str) -> set[int]:
    return {1, *map(int, _QUANTITY.findall(_A_PRICE.sub(" ", text)))}


def _sums_of_a_sentence(sentence: str) -> set[int]:
    """Prose does not say which prices count or how, so any way of combining them is accepted."""
    prices = _prices(sentence)
    if not 2 <= len(prices) <= _MOST_PRICES_IN_A_SENTENCE or _INEXACT.search(sentence):
        return set()
    if re.search(r"\beach\b|%|=|\b(?:two|three|four|five|six|both)\b", sentence):
        return set()
    factors = {0, -1, *sorted(_quantities(sentence))[:3]}
    return _all_sums([{price * factor for factor in factors} for price in prices])


def _sums_of_a_list(lines: list[str]) -> set[int]:
    """What the items directly above can add up to."""
    items: list[set[int]] = []
    for line in reversed(lines):
        if _RULE_LINE.fullmatch(line):
            if items and not line.strip() and len(items) > 1:
                break
            continue
        prices = _prices(line)
        if not prices or not _ITEM_LINE.match(line):
            # An item with no price, such as "Tax: 8%", leaves the total unknown.
            if _ITEM_LINE.match(line) and (not items or "%" in line) and re.search(r"\d", line):
                return set()
            break
        if _INEXACT.search(line):
            return set()
        amounts = {prices[-1]} if len(prices) > 1 else {prices[0] * n for n in _quantities(line)}
        amounts |= set(prices[:1]) if "(" in line else set()
        if _SURELY_TAKEN_OFF.search(line) and len(prices) == 1:
            amounts = {-amount for amount in amounts}
        elif _TAKEN_OFF.search(line):
            amounts |= {-amount for amount in amounts}
        items.append(amounts | {0} if "incl" in line.lower() else amounts)
        if _IS_A_TOTAL.search(line):  # a subtotal stands for all that is above it
            return _all_sums(items) if len(items) > 1 and "sub" in line.lower() else set()
    return _all_sums(items) if len(items) > 1 else set()


def _all_sums(choices: list[set[int]]) -> set[int]:
    sums = {0}
    for amounts in choices:
        sums = {total + amount for total, amount in product(sums, amounts)}
        if len(sums) > _MOST_COMBINATIONS:
            return set()
    return sums
