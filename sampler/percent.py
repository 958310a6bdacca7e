"""A pass rate as people read it."""

import math


def percent(rate: float) -> str:
    # One failure in a million must not read as 100%.
    return f"{math.floor(rate * 1000) / 10 if 0.999 < rate < 1 else rate * 100:.1f}%"
