"""How many failures a criterion's own past allows."""

from typing import Any

from sampler.config.alerts import Drop
from sampler.evidence import Maths, Scalars
from scorers.rates import Sums

SPAN_MINUTES = 24 * 60
# The baseline ends this long ago, so that a drop is not compared with itself.
LAG_MINUTES = 10
# There is no baseline before this: a first minute or two may not be typical.
FIRST_AFTER_MINUTES = 20
# A slice is held to its criterion's baseline for as long as the longest window.
NEW_FOR_MINUTES = 6 * 60
# Slices that appear this soon after their criterion were there from the start, and are not new.
FOUNDING_MINUTES = 5
# After this long an alerting level starts to count as the baseline.
ACCEPTED_AFTER_MINUTES = 12 * 60
# Added to what was seen, so that a short or lucky past does not set a strict limit.
SPARE_FAILURES = 3


def allowed_by_baseline(failures: Sums, passes: Sums, drop: Drop, maths: Maths = Scalars) -> Any:
    """The failure rate above which a drop is material. Near 1 if there is no past."""
    total = failures.weight + passes.weight + 1e-9
    spare = SPARE_FAILURES * (failures.weight_squared + passes.weight_squared + 1) / total
    rate = (failures.weight + spare) / (total + spare)
    material = maths.maximum(rate * drop.factor, rate + drop.difference)
    # Above a third, failures cannot double in practice: there it is enough that passes halve.
    return maths.minimum(material, 1 - (1 - rate) / drop.factor)
