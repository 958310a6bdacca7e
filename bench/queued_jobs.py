"""A store with conversations waiting in it, and the service's own workers to judge them."""

import tempfile
import threading
import time
from collections import Counter
from contextlib import closing, contextmanager

from sampler import config as configuration
from sampler.judging.workers import JudgeWorkers
from sampler.monitoring.metrics import Metrics
from sampler.pipeline import Pipeline
from sampler.records import Batch, Record
from sampler.sampling import FlatRate
from sampler.sampling.ceiling import Ceiling, Charge
from sampler.store import charges, results
from sampler.store.database import Database
from scorers import Outcome
from scorers.judges import DEFAULT_PRESETS


def _charge_a_busy_minute(database, limits):
    """A short run would otherwise have a shorter ledger to read than a service has."""
    [limit], now = limits, time.time()
    calls = [[Charge(limit.unit, now - tenth / 10, 1)] for tenth in range(600)]
    charges.charge(database, limits, [], calls, now)


@contextmanager
def queued_jobs(url, values, criteria, in_flight):
    """Gives a function that returns once every verdict is stored. The criteria share one call.

    The cache and the budget are on, as by default; the budget is too large to hold a call back.
    """
    judge = {"model": "stand-in", "base_url": url, "api_key_env": None, "concurrency": in_flight}
    settings = {
        "judge": judge | {"budget": {"calls_per_minute": 10**7}},
        "criteria": {n: {"enabled": n in criteria, "rubric": "all"} for n in DEFAULT_PRESETS},
    }
    config = configuration.build(settings, {})
    metrics, outcomes, done = Metrics(config), Counter(), threading.Event()
    expected = len(values) * len(criteria)

    def on_stored(counts):
        metrics.observe(counts)
        for key, sums in counts.tallies.items():
            outcomes[key.cause or key.outcome] += sums.count
        if outcomes.total() >= expected:
            done.set()

    def judge_all():
        workers.start()
        while workers.is_alive() and not done.wait(1):
            pass
        assert outcomes == {Outcome.PASS: expected}, outcomes

    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Database.for_writing(f"{folder}/judgewatch.db", config.name)) as database,
    ):
        pipeline = Pipeline(
            config.active_criteria, slices=config.slices, sampler=FlatRate(1), examples_per_minute=0
        )
        batch = Batch([Record("bench", 0, n, None, value) for n, value in enumerate(values)])
        results.save_batch(database, pipeline.process(batch), [], time.time())
        _charge_a_busy_minute(database, config.judge.budget.limits)
        ceiling = Ceiling(config.judge, config.judge.model, charges.read(database))
        workers = JudgeWorkers(
            config, database, ceiling, metrics.judges, on_stored, lambda _: None, lambda: 1
        )
        try:
            yield judge_all
        finally:
            workers.stop()
