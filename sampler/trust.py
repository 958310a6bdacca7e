"""What is known of one judge, as metrics, pages and gates all need it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from scorers import Outcome
from scorers.calibration import Confusion, corrected_pass_rate, why_not_correctable
from scorers.rates import PassRate

STALE_AFTER_DAYS = 30
# With no calibration to renew, nothing else would end the alert.
_RENAMED_FOR_SECONDS = 86_400
_UNCALIBRATED = "this version of the judge is not calibrated"
_DRIFTED = "the judge has drifted since it was calibrated"
# With fewer, a kappa of 1 is no evidence of anything.
_FEWEST_TO_GATE = 30
_NOT_RANDOM = "the labels were not drawn at random"
# A judge wavers on a few, in both directions. Drift is a shift one way, or wavering on many.
_LEAST_CHANGES = 3
_SHIFTED_SHARE = 0.1
_CHANGED_SHARE = 0.25


class Anchor(NamedTuple):
    """A labelled conversation that is judged again and again."""

    masked: dict[str, Any]
    outcome: Outcome


class Recheck(NamedTuple):
    at: float
    answered: int
    stricter: int
    laxer: int

    @property
    def shows_drift(self) -> bool:
        shift, changes = abs(self.stricter - self.laxer), self.stricter + self.laxer
        return changes >= _LEAST_CHANGES and (
            shift >= max(_LEAST_CHANGES, _SHIFTED_SHARE * self.answered)
            or changes >= _CHANGED_SHARE * self.answered
        )


@dataclass
class Calibration:
    confusion: Confusion
    is_random: bool
    calibrated_at: float
    labelled_at: float  # the newest random label
    recheck: Recheck | None = None


@dataclass
class Trust:
    version: str
    calibration: Calibration | None = None
    # The names that the server has answered with, and when each was first seen.
    served_as: dict[str, float] = field(default_factory=dict)
    replaced_at: float | None = None  # when this version took over from another

    def drift(self, now: float) -> dict[str, bool]:
        """By what changed."""
        calibration = self.calibration
        since = calibration.calibrated_at if calibration else now - _RENAMED_FOR_SECONDS
        later_names = sorted(at for name, at in self.served_as.items() if name)[1:]
        return {
            "model": any(at > since for at in later_names),
            "verdicts": bool(
                calibration and calibration.recheck and calibration.recheck.shows_drift
            ),
        }

    def why_no_correction(self, now: float) -> str | None:
        if not (known := self.calibration):
            return _UNCALIBRATED
        if any(self.drift(now).values()):
            return _DRIFTED
        return why_no_correction(known.confusion, is_random=known.is_random)

    def why_no_gating(self, least_kappa: float, now: float) -> str | None:
        if not (known := self.calibration):
            return f"{_UNCALIBRATED}, so it has no kappa"
        if any(self.drift(now).values()):
            return _DRIFTED
        return why_no_gating(known.confusion, least_kappa, is_random=known.is_random)

    def corrected(self, raw: PassRate | None, now: float) -> PassRate | None:
        if not (raw and self.calibration) or self.why_no_correction(now):
            return None
        return corrected_pass_rate(raw, self.calibration.confusion)


def why_no_correction(confusion: Confusion, *, is_random: bool) -> str | None:
    return why_not_correctable(confusion) if is_random else _NOT_RANDOM


def why_no_gating(confusion: Confusion, least_kappa: float, *, is_random: bool) -> str | None:
    kappa, labels = confusion.values()["kappa"], confusion.size
    if not is_random:
        return _NOT_RANDOM
    if kappa is None:
        return "its kappa is undefined, since every label and verdict is the same"
    if kappa < least_kappa:
        return f"its kappa of {kappa:.2f} is below judge.min_kappa, {least_kappa:g}"
    return (
        f"its kappa rests on {labels} labels, under {_FEWEST_TO_GATE}"
        if labels < _FEWEST_TO_GATE
        else None
    )
