"""How far a scorer agrees with people, and what that means for the rates that it gives."""

from scorers.calibration.agreement import Confusion, Estimate
from scorers.calibration.correction import corrected_pass_rate, why_not_correctable

__all__ = ["Confusion", "Estimate", "corrected_pass_rate", "why_not_correctable"]
