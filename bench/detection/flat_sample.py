"""The baseline: a uniform sample, and a threshold on its mean in one window."""

from functools import cache

import numpy as np
from scipy.stats import poisson

WINDOW_MINUTES = (5, 10, 15, 20, 30, 45, 60, 90, 120, 180, 240)
_MINUTES_BETWEEN_FALSE_PAGES = 2520 * 1440
# A mean that hovers at its threshold crosses it several times for one page.
_CROSSINGS_PER_PAGE = 3


@cache
def threshold(per_minute, minutes, failure_rate, at_least):
    """The lowest that is crossed seldom enough, in a window with `at_least` verdicts."""
    expected = per_minute * minutes
    failures = np.arange(poisson.isf(1e-15, expected * failure_rate) + 2)[:, None]
    passes = np.arange(*poisson.interval(1 - 1e-15, expected * (1 - failure_rate)))[None, :]
    likelihood = poisson.pmf(failures, expected * failure_rate)
    likelihood = likelihood * poisson.pmf(passes, expected * (1 - failure_rate))
    low, high = failure_rate, 1.0
    for _ in range(20):
        limit = (low + high) / 2
        # A failure arrives, a pass arrives, or a pass leaves the window.
        crossings = per_minute * failure_rate * _is_above(failures + 1, passes, limit, at_least)
        crossings += per_minute * _is_above(failures, passes + 1, limit, at_least)
        crossings += passes / minutes * _is_above(failures, passes - 1, limit, at_least)
        rate = (likelihood * crossings)[~_is_above(failures, passes, limit, at_least)].sum()
        if rate * _MINUTES_BETWEEN_FALSE_PAGES > _CROSSINGS_PER_PAGE:
            low = limit
        else:
            high = limit
    return high


def _is_above(failures, passes, limit, at_least):
    return (failures > limit * (failures + passes)) & (failures + passes >= at_least)


def delays(world, calls_per_minute, minutes, longest_seconds, runs, random):
    """Seconds from the incident's start to the page, in each run."""
    incident, step = world.incident, world.step_seconds
    length = minutes * 60 // step
    times = incident.start + step * np.arange(-length, longest_seconds // step)
    traffic = world.conversations(times)
    shares = traffic[:, incident.slice] / traffic.sum(axis=1)
    sampled = np.minimum(
        shares * calls_per_minute / world.judges * step / 60, traffic[:, incident.slice]
    )
    failing = sampled * world.failure_rates(times, 1)[:, 0, incident.slice]
    sums = random.poisson([failing, sampled - failing], (runs, 2, len(times))).cumsum(axis=2)
    failures, passes = np.moveaxis(sums[..., length:] - sums[..., :-length], 1, 0)
    per_minute = round(calls_per_minute / world.judges * world.shares[incident.slice], 2)
    # Without a least count, a canary's first failure would be a mean of 100%.
    at_least = poisson.ppf(1e-9, per_minute * minutes) if world.canary else 0
    limit = threshold(per_minute, minutes, world.failure_rate, at_least)
    paged = _is_above(failures, passes, limit, at_least)
    return np.where(paged.any(axis=1), (paged.argmax(axis=1) + 1) * step, longest_seconds)
