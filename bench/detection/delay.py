"""How soon an incident pages, beside the baseline at the same number of judge calls."""

import pickle
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.stats import gmean

from bench.detection import alerts, flat_sample
from bench.detection.monitor import COUNT, LATE, Monitor
from bench.detection.world import DAY, OBJECTIVE, Incident

# The slice, by its place in a world's shares, and the failure rate that it jumps to.
CASES = ((0, 0.3), (0, 0.1), (1, 0.3), (1, 0.1), (2, 0.6), (2, 0.3), (2, 0.1))
_WARM_UP_SECONDS = 6 * 3600
_APART_SECONDS = 600
_LONGEST_SECONDS = 12 * 3600
_BASELINE_RUNS = 400


class Delays(NamedTuple):
    """Medians in minutes, for each of CASES."""

    ours: np.ndarray
    baseline: np.ndarray
    calls_per_minute: float
    overdue_share: float

    @property
    def times_sooner(self):
        return gmean(self.baseline) / gmean(self.ours)


def healthy_starts(world, runs, random):
    """Yields a monitor and its recent history, at moments spread over a healthy run."""
    monitor = Monitor(world)
    history = monitor.run(world, _WARM_UP_SECONDS, random)
    apart = max(_APART_SECONDS, DAY // runs // 60 * 60) if world.night else _APART_SECONDS
    for _ in range(runs):
        history = np.concatenate([history, monitor.run(world, apart, random)])[-len(history) :]
        yield monitor, history


def until_paged(monitor, world, history, random):
    """Runs on until the slice or the whole pages. Returns the delay and the new history."""
    before, seconds = len(history), 120
    while monitor.now - world.incident.start < _LONGEST_SECONDS:
        known = len(history)
        history = np.concatenate([history, monitor.run(world, seconds, random)])
        own = history[:, 0, world.incident.slice]
        steps = np.arange(known, len(history))
        paging = alerts.is_paging(alerts.Windows(own, world.step_seconds), steps, 1 - OBJECTIVE)
        if paging.any():
            return (steps[paging.argmax()] + 1 - before) * world.step_seconds, history
        seconds = min(seconds + 120, 3600)
    return _LONGEST_SECONDS, history


def measure(world, runs, seed, lag_seconds=0):
    """`lag_seconds` is added to both sides' delays."""
    random = np.random.default_rng(seed)
    ours, calls, late, minutes = [], 0, 0, 0
    for slice_, failure_rate in CASES:
        if world.canary or not ours:
            quiet = replace(world, incident=Incident(slice_, 0, np.inf))
            starts = [(pickle.dumps(m), h) for m, h in healthy_starts(quiet, runs, random)]
        delays = []
        for frozen, history in starts:
            monitor = pickle.loads(frozen)
            struck = replace(world, incident=Incident(slice_, failure_rate, monitor.now))
            delay, longer = until_paged(monitor, struck, history, random)
            delays.append(delay)
            calls += longer[..., :LATE, COUNT].sum()
            late += longer[..., LATE, COUNT].sum()
            minutes += len(longer) * world.step_seconds / 60
        ours.append(np.median(delays))
    baseline = _baseline(world, calls / minutes, random)
    return Delays(
        (np.array(ours) + lag_seconds) / 60,
        (baseline + lag_seconds) / 60,
        calls / minutes,
        late / calls,
    )


def _baseline(world, calls_per_minute, random):
    """Each slice gets the window that is best for its cases."""
    medians = np.array(
        [
            [
                np.median(
                    flat_sample.delays(
                        replace(world, incident=Incident(*case, 0)),
                        calls_per_minute,
                        minutes,
                        _LONGEST_SECONDS,
                        _BASELINE_RUNS,
                        random,
                    )
                )
                for minutes in flat_sample.WINDOW_MINUTES
            ]
            for case in CASES
        ]
    )
    slices = np.array([slice_ for slice_, _ in CASES])
    best = {s: gmean(medians[slices == s]).argmin() for s in set(slices)}
    return medians[np.arange(len(CASES)), [best[s] for s in slices]]
