"""How strongly one window's verdicts say that a failure rate is not the one supposed.

`recording.py` says the same in PromQL, and a test holds the two equal.
"""

import math
from types import SimpleNamespace
from typing import Any

from scorers.rates import Sums

PAGE_ABOVE = 11.0
WINDOW_MINUTES = (2, 5, 15, 45, 120, 360)
RECOVERED_ABOVE = 3.5
RECOVERY_MINUTES = (10, 15, 45)
# With an objective of 1, an alert lasts this long after each failure.
ZERO_TOLERANCE_MINUTES = 10

# The formulas have no branches, so that the simulations can run them on NumPy's arrays.
Maths = Any
Scalars = SimpleNamespace(log=math.log, maximum=max, minimum=min)
_TINY = 1e-12


def evidence(failures: Sums, passes: Sums, allowed: Any, maths: Maths = Scalars) -> Any:
    """That the failure rate is above `allowed`; 0 if it is not."""
    rate, ratio = log_likelihood_ratio(failures, passes, allowed, maths)
    return (rate > allowed) * ratio


def log_likelihood_ratio(
    failures: Sums, passes: Sums, supposed: Any, maths: Maths = Scalars
) -> tuple[Any, Any]:
    """The failure rate, and how much better it explains the verdicts than `supposed` does."""
    supposed = maths.minimum(maths.maximum(supposed, _TINY), 1 - _TINY)
    # A counter's reset can be seen in the weights and missed in their squares.
    per_failure = maths.maximum(
        failures.weight_squared / (failures.weight + _TINY),
        failures.weight / maths.maximum(failures.count, 1),
    )
    per_pass = passes.weight_squared / (passes.weight + _TINY)
    per_failure, per_pass = (
        per_failure + (failures.weight == 0) * per_pass + _TINY,
        per_pass + (passes.weight == 0) * per_failure + _TINY,
    )
    total = failures.weight + passes.weight + per_pass  # one pass more, so that the rate is below 1
    rate = maths.minimum(maths.maximum(failures.weight / total, _TINY), 1 - _TINY)
    size = total / ((1 - supposed) * per_failure + supposed * per_pass)
    divergence = rate * maths.log(rate / supposed)
    divergence += (1 - rate) * maths.log((1 - rate) / (1 - supposed))
    return rate, size * divergence
