"""When the generated rules would fire on a history. A test holds this equal to promtool."""

import numpy as np

from bench.detection.monitor import FAIL, PASS, WEIGHT
from sampler import evidence
from sampler.config.alerts import Drop
from sampler.evidence import baseline
from scorers.rates import Sums


class Windows:
    """Sums over the trailing windows of a history, whose first axis is time."""

    def __init__(self, history, step_seconds):
        self.steps_per_minute = 60 // step_seconds
        by_sum = np.moveaxis(history, (-2, -1), (0, 1))[[FAIL, PASS]]
        self._before = np.zeros((2, 3, len(history) + 1, *history.shape[1:-2]))
        np.cumsum(by_sum, axis=2, out=self._before[:, :, 1:])

    def sums(self, minutes, steps, *series):
        """Failures and passes in the window that ends with each of `steps`."""
        ends = np.maximum(steps + 1, 0)
        starts = np.maximum(ends - minutes * self.steps_per_minute, 0)
        difference = self._before[:, :, ends, *series] - self._before[:, :, starts, *series]
        return Sums(*difference[FAIL]), Sums(*difference[PASS])

    def evidence(self, minutes, steps, allowed):
        """Skips the arithmetic where the rate is within what is allowed, as it mostly is."""
        weights = self._before[:, WEIGHT]
        starts = np.maximum(steps + 1 - minutes * self.steps_per_minute, 0)
        failures, passes = weights[:, steps + 1] - weights[:, starts]
        allowed = np.broadcast_to(allowed, failures.shape)
        above = np.nonzero(failures * (1 - allowed) > passes * allowed)
        found = np.zeros(failures.shape)
        sums = self.sums(minutes, steps[above[0]], *above[1:])
        found[above] = evidence.evidence(*sums, allowed[above], np)
        return found

    def allowed_by_baseline(self, steps):
        lagged = steps - baseline.LAG_MINUTES * self.steps_per_minute
        return baseline.allowed_by_baseline(*self.sums(baseline.SPAN_MINUTES, lagged), Drop(), np)


def with_overall(history):
    """Adds the sum of the slices as one more."""
    return np.concatenate([history, history.sum(axis=2, keepdims=True)], axis=2)


def is_paging(windows, steps, allowed):
    strongest = np.max(
        [windows.evidence(m, steps, allowed) for m in evidence.WINDOW_MINUTES], axis=0
    )
    return strongest > evidence.PAGE_ABOVE


def episodes(history, step_seconds, allowed):
    """For one series: the first step of each alert, and the step that resolves it or None."""
    windows, steps = Windows(history, step_seconds), np.arange(len(history))
    sums = [windows.sums(minutes, steps) for minutes in evidence.WINDOW_MINUTES]
    rates, ratios = np.stack([evidence.log_likelihood_ratio(*s, allowed, np) for s in sums], axis=1)
    lengths = np.array(evidence.WINDOW_MINUTES)[:, None] * windows.steps_per_minute
    found, resolved = [], -np.inf
    while True:
        counted = (rates > allowed) * ratios * (steps - lengths >= resolved)
        firing = np.flatnonzero(counted.max(axis=0) > evidence.PAGE_ABOVE)
        if not len(firing):
            return found
        is_over = (counted.max(axis=0) <= 0) & (steps > firing[0])
        halfway = (rates[counted.argmax(axis=0), steps] + allowed) / 2
        for minutes in evidence.RECOVERY_MINUTES:
            rate, ratio = evidence.log_likelihood_ratio(*windows.sums(minutes, steps), halfway, np)
            is_since = steps - minutes * windows.steps_per_minute >= firing[0]
            is_over |= is_since & (rate <= allowed) & (ratio > evidence.RECOVERED_ABOVE)
        if not is_over.any():
            return [*found, (firing[0], None)]
        resolved = is_over.argmax()
        found.append((firing[0], resolved))
