"""Whether the weighted pass rate and its interval tell the truth while the budget moves."""

import pickle
from dataclasses import replace

import numpy as np

from bench.detection import delay
from bench.detection.monitor import FAIL, PASS
from bench.detection.world import Incident
from sampler.config.schema import Metrics
from scorers import Outcome
from scorers.rates import Sums, Tally


def errors_and_coverage(world, case, runs, seed):
    """For a gauge's window in which the case begins at a random time; None is healthy.

    Returns the estimate less the truth, and whether the interval held the truth: by run, for
    all traffic and for the case's slice.
    """
    random, seconds = np.random.default_rng(seed), Metrics().window_seconds
    slice_, failure_rate = case or (2, world.failure_rate)
    errors, covered = [], []
    for healthy, _ in delay.healthy_starts(world, runs, random):
        monitor = pickle.loads(pickle.dumps(healthy))
        start = monitor.now + random.integers(seconds)
        struck = replace(world, incident=Incident(slice_, failure_rate, start))
        times = monitor.now + np.arange(0, seconds, world.step_seconds)
        truths = 1 - struck.failure_rates(times, 1)[:, 0].mean(axis=0)
        sums = monitor.run(struck, seconds, random)[:, 0].sum(axis=0)
        pairs = [
            (_rate(sums.sum(axis=0)), truths @ world.shares),
            (_rate(sums[slice_]), truths[slice_]),
        ]
        errors.append([rate.value - truth for rate, truth in pairs])
        covered.append([rate.lower <= truth <= rate.upper for rate, truth in pairs])
    return np.array(errors), np.array(covered)


def _rate(sums):
    tally = Tally()
    tally[Outcome.FAIL], tally[Outcome.PASS] = Sums(*sums[FAIL]), Sums(*sums[PASS])
    return tally.pass_rate()
