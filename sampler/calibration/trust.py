"""What is known of one judge, as metrics, pages and gates all need it."""

from dataclasses import dataclass, field

from sampler.calibration import measure
from sampler.calibration.anchors import Recheck
from scorers.calibration import Confusion, corrected_pass_rate
from scorers.rates import PassRate

STALE_AFTER_DAYS = 30
# With no calibration to renew, nothing else would end the alert.
_RENAMED_FOR_SECONDS = 86_400
_UNCALIBRATED = "this version of the judge is not calibrated"
_DRIFTED = "the judge has drifted since it was calibrated"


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
        return measure.why_no_correction(known.confusion, is_random=known.is_random)

    def why_no_gating(self, least_kappa: float, now: float) -> str | None:
        if not (known := self.calibration):
            return f"{_UNCALIBRATED}, so it has no kappa"
        if any(self.drift(now).values()):
            return _DRIFTED
        return measure.why_no_gating(known.confusion, least_kappa, is_random=known.is_random)

    def corrected(self, raw: PassRate | None, now: float) -> PassRate | None:
        if not (raw and self.calibration) or self.why_no_correction(now):
            return None
        return corrected_pass_rate(raw, self.calibration.confusion)
