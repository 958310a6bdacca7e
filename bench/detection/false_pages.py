"""How often a healthy deployment pages."""

from collections import Counter

import numpy as np

from bench.detection import alerts
from bench.detection.monitor import FAIL, LATE, Monitor, checked
from bench.detection.world import DAY, OBJECTIVE
from sampler import evidence
from scorers.checks import DEFAULT_CHECKS

# Crossings closer than this are one page: an alert is held for at least as long.
_ONE_PAGE_MINUTES = min(evidence.RECOVERY_MINUTES)


def count(world, days, seed):
    """Pages by alert and kind of criterion. Every criterion is held to both limits at once."""
    random = np.random.default_rng(seed)
    monitor, pages, yesterday = Monitor(world), Counter(), None
    for _ in range(days):
        start = monitor.now
        judged = monitor.run(world, DAY, random)
        unverified = judged.copy()
        unverified[..., FAIL, :] += judged[..., LATE, :]
        today = {
            "judges": judged,
            "overdue": unverified,
            "checks": checked(world, start, DAY, len(DEFAULT_CHECKS), random),
        }
        today = {kind: alerts.with_overall(history) for kind, history in today.items()}
        for kind, history in today.items():
            whole = np.concatenate([yesterday[kind], history]) if yesterday else history
            windows = alerts.Windows(whole, world.step_seconds)
            steps = np.arange(len(whole) - len(history), len(whole))
            for limit, allowed in [
                ("objective", 1 - OBJECTIVE),
                ("baseline", windows.allowed_by_baseline(steps)),
            ]:
                paging = alerts.is_paging(windows, steps, allowed)
                pages[kind, limit] += _pages(paging, windows.steps_per_minute)
        yesterday = today
    return pages


def _pages(paging, steps_per_minute):
    """Alertmanager makes one page of a criterion's slices."""
    steps = [np.flatnonzero(criterion) for criterion in paging.any(axis=2).T]
    apart = _ONE_PAGE_MINUTES * steps_per_minute
    return sum(np.count_nonzero(np.diff(s, prepend=-np.inf) > apart) for s in steps)
