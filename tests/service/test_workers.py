"""The judge workers, on a real store."""

import queue
import time

from sampler import config
from sampler.judging import workers
from sampler.monitoring.metrics import Metrics
from sampler.pipeline import Pipeline
from sampler.records import Batch, Record
from sampler.sampling import FlatRate
from sampler.sampling.ceiling import Ceiling
from sampler.store import results
from tests import records
from tests.services.scripted_judge import HANG, verdict
from tests.services.waiting import wait_until


def test_after_a_lull_a_verdict_is_stored_without_waiting_for_slower_ones(
    database, judge, monkeypatch
):
    monkeypatch.setattr(workers, "_LULL_AFTER_SECONDS", 0.2)
    monkeypatch.setattr(workers, "_LULL_POLL_SECONDS", 0.2)
    monkeypatch.setattr(workers, "_DRAIN_SECONDS", 0)
    judge.script = lambda request: verdict("pass") if request.data["reply"] == "Quick" else HANG
    settings = {"model": "m", "base_url": judge.url, "concurrency": 64}
    loaded, stored = config.build({"judge": settings}, {}), queue.Queue()
    ceiling, metrics = Ceiling(loaded.judge, "m"), Metrics(loaded).judges
    judges = workers.JudgeWorkers(
        loaded, database, ceiling, metrics, stored.put, lambda _: None, lambda: 1
    )
    pipeline = Pipeline(
        loaded.active_criteria, slices={}, sampler=FlatRate(1), examples_per_minute=0
    )
    replies = ["Quick", *(f"Slow {n}" for n in range(9))]
    batch = Batch([Record("t", 0, n, None, records.value(text)) for n, text in enumerate(replies)])
    judges.start()
    try:
        wait_until(judges._is_in_a_lull, "a lull")
        results.save_batch(database, pipeline.process(batch), [], time.time())
        counted = stored.get(timeout=30).by_criterion()
    finally:
        judges.stop()
    assert {name: tally["pass"].count for name, tally in counted.items()} == dict.fromkeys(
        ["hallucination", "pii", "refusal", "toxicity"], 1
    )
    assert not judges.is_alive()
