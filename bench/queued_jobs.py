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
from sampler.sampling.ceiling import Ceiling
from sampler.store import results
from sampler.store.database import Database
from scorers import Outcome
from scorers.judges import DEFAULT_PRESETS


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
        ceiling = Ceiling(config.judge, config.judge.model)
        workers = JudgeWorkers(config, database, ceiling, metrics.judges, on_stored, lambda: None)
        try:
            yield judge_all
        finally:
            workers.stop()
