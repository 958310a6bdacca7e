"""The values that a written number can stand for."""

import re

_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen"
).split()
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_WORD_VALUES = (
    {word: value for value, word in enumerate(_UNITS)}
    | {word: 10 * value for value, word in enumerate(_TENS, start=2)}
    | {"hundred": 100}
)

# These mean the same to RE2 and to `re`.
DIGITS = "(?:[0-9]{1,3}(?:[ \xa0\u202f'’][0-9]{3})+\\b(?:[.,][0-9]+)?|[0-9]+(?:[.,][0-9]+)*)"
WORDS = (
    rf"\b(?:(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_UNITS[1:10])}))?"
    rf"|{'|'.join(reversed(_UNITS))})\b(?: hundred)?"
)

_GROUPING = re.compile("[ \xa0\u202f'’]")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:([.,])(?:\d{2,3}\1)*\d{3})(?:(?!\1)[.,](\d+))?")
_DECIMAL = re.compile(r"\d+(?:[.,]\d+)?")
_LONGEST_NUMBER = 30


def readings(number: str) -> list[float]:
    """Usually one. "1,299" has two, because countries differ, and "1.2.3" has none."""
    if len(number) > _LONGEST_NUMBER:
        return []
    if number.isdigit():
        return [float(number)]
    if number[0].isalpha():
        *words, last = number.lower().replace("-", " ").split()
        rest = sum(_WORD_VALUES[word] for word in words)
        return [rest * 100 if last == "hundred" else rest + _WORD_VALUES[last]]
    number = _GROUPING.sub("", number)
    values = []
    if grouped := _THOUSANDS.fullmatch(number):
        values.append(float(number.replace(grouped[1], "").replace(",", ".")))
    if _DECIMAL.fullmatch(number):
        values.append(float(number.replace(",", ".")))
    return values
