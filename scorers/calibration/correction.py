"""The pass rate that people would have given, from a judge's and from its measured errors.

A judge that catches the share s of failures and flags the share a of passes flags
f·s + (1 − f)·a of traffic in which f fails. That is solved for f (Rogan and Gladen, 1978). The
interval holds each f that the three rates' own intervals, added in quadrature, leave possible.
"""

import math
from collections.abc import Callable

from scorers.calibration.agreement import Confusion
from scorers.rates import PassRate, Sums, Tally
from scorers.verdict import Outcome

# Below this gap between s and a, correcting more than triples every error in the raw rate.
_LEAST_GAP = 0.3


def _flagged_share(flagged: Sums, others: Sums) -> PassRate | None:
    tally = Tally()
    tally[Outcome.PASS], tally[Outcome.FAIL] = flagged, others
    return tally.pass_rate()


def _error_rates(confusion: Confusion) -> tuple[PassRate, PassRate] | str:
    catches = _flagged_share(confusion.caught, confusion.missed)
    alarms = _flagged_share(confusion.false_alarms, confusion.cleared)
    if not (catches and alarms):
        return f"the labels hold no {'pass' if catches else 'failure'}"
    gap = catches.value - alarms.value
    if gap < _LEAST_GAP:
        return (
            f"the judge is too weak: it flags {catches.value:.0%} of failures and"
            f" {alarms.value:.0%} of passes"
        )
    if gap <= math.hypot(catches.value - catches.lower, alarms.upper - alarms.value):
        return "the labels are too few to show that the judge is better than chance"
    return catches, alarms


def why_not_correctable(confusion: Confusion) -> str | None:
    rates = _error_rates(confusion)
    return rates if isinstance(rates, str) else None


def corrected_pass_rate(raw: PassRate, confusion: Confusion) -> PassRate | None:
    """`confusion` must come from labels that were drawn without regard to the verdicts."""
    rates = _error_rates(confusion)
    if isinstance(rates, str):
        return None
    catches, alarms = rates

    def excess(f: float) -> float:
        return 1 - raw.value - f * catches.value - (1 - f) * alarms.value

    def is_too_low(f: float) -> bool:
        slack = f * (catches.upper - catches.value), (1 - f) * (alarms.upper - alarms.value)
        return excess(f) > math.hypot(raw.upper - raw.value, *slack)

    def is_not_too_high(f: float) -> bool:
        slack = f * (catches.value - catches.lower), (1 - f) * (alarms.value - alarms.lower)
        return -excess(f) <= math.hypot(raw.value - raw.lower, *slack)

    failing = min(1.0, max(0.0, excess(0) / (catches.value - alarms.value)))
    least, most = _last(is_too_low, 0, failing), _last(is_not_too_high, failing, 1)
    return PassRate(1 - failing, 1 - most, 1 - least)


def _last(holds: Callable[[float], bool], low: float, high: float) -> float:
    for _ in range(30):
        middle = (low + high) / 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low
