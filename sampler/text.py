"""Rates and users' text, as people are shown them."""

import math
import re

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


def percent(rate: float) -> str:
    # One failure in a million must not read as 100%.
    return f"{math.floor(rate * 1000) / 10 if 0.999 < rate < 1 else rate * 100:.1f}%"


def printable(text: str) -> str:
    """One line, with no escape sequence that a terminal would obey."""
    return _CONTROL.sub(" ", text)


def one_line(text: str) -> str:
    """For a label or a comment: a space for each character that is not printable."""
    return "".join([character if character.isprintable() else " " for character in text])
