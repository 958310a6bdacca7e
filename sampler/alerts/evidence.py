"""How strongly one window's verdicts say that more replies fail than is allowed."""

import math

from scorers.rates import Sums

PAGE_ABOVE = 11.0
WINDOW_MINUTES = (2, 5, 15, 45, 120, 360)


def evidence(failures: Sums, passes: Sums, allowed: float) -> float:
    """A log-likelihood ratio on the effective sample size. `allowed` is above 0 and below 1."""
    if not failures.weight:
        return 0.0
    failure_weight = max(
        failures.weight_squared / failures.weight, failures.weight / failures.count
    )
    pass_weight = passes.weight_squared / passes.weight if passes.weight else failure_weight
    total = failures.weight + passes.weight + pass_weight  # one pass more, so that p < 1
    p = failures.weight / total
    if p <= allowed:
        return 0.0
    size = total / ((1 - allowed) * failure_weight + allowed * pass_weight)
    return size * (p * math.log(p / allowed) + (1 - p) * math.log((1 - p) / (1 - allowed)))
