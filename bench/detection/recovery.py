"""Whether an alert ends soon after a fix, and only then."""

import pickle
from dataclasses import replace

import numpy as np

from bench.detection import alerts, delay
from bench.detection.world import OBJECTIVE, Incident

_FIXED_AFTER_SECONDS = (300, 3600)
_WATCHED_SECONDS = 2 * 3600
_BURNS_FOR_SECONDS = 6 * 3600


def _paged(world, cases, runs, random):
    """Yields the monitor, the world and the history of each run, as it first pages."""
    for number, (healthy, history) in enumerate(delay.healthy_starts(world, runs, random)):
        monitor = pickle.loads(pickle.dumps(healthy))
        struck = replace(world, incident=Incident(*cases[number % len(cases)], monitor.now))
        yield monitor, struck, len(history), delay.until_paged(monitor, struck, history, random)[1]


def _episodes(world, history, since):
    series = history[:, 0, world.incident.slice]
    found = alerts.episodes(series, world.step_seconds, 1 - OBJECTIVE)
    return [(start, end) for start, end in found if start >= since]


def minutes_to_resolve(world, runs, seed):
    """From the fix until the last alert has ended, in each run."""
    random, minutes = np.random.default_rng(seed), []
    for monitor, struck, since, history in _paged(world, delay.CASES, runs, random):
        unfixed = random.integers(*_FIXED_AFTER_SECONDS)
        history = np.concatenate([history, monitor.run(struck, unfixed, random)])
        fixed_at = len(history)
        history = np.concatenate([history, monitor.run(world, _WATCHED_SECONDS, random)])
        if found := _episodes(struck, history, since):
            minutes.append(((found[-1][1] or np.inf) - fixed_at) * world.step_seconds / 60)
    return np.array(minutes)


def pages_in_a_slow_burn(world, runs, seed):
    """In each run of the cases at twice the allowed rate, over six hours from the first page."""
    random = np.random.default_rng(seed)
    slow = [case for case in delay.CASES if case[1] <= 0.1]
    return np.array(
        [
            len(
                _episodes(
                    struck,
                    np.concatenate([history, monitor.run(struck, _BURNS_FOR_SECONDS, random)]),
                    since,
                )
            )
            for monitor, struck, since, history in _paged(world, slow, runs, random)
        ]
    )
