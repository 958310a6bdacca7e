"""Several replicas' samplers, which hear of each other through the store."""

from collections import Counter

import pytest

from sampler.store.news import Newsfeed
from tests.service.test_sampling import Sampling


class Replicas:
    def __init__(self, database, count):
        self.each = [Sampling() for _ in range(count)]
        self._feeds = [Newsfeed(database, replica.clock) for replica in self.each]
        for _ in range(2):
            self._exchange()

    def _exchange(self):
        for replica, feed in zip(self.each, self._feeds, strict=True):
            replica.sampler.exchange(feed)

    def run(self, seconds, *arrivals, **keywords):
        calls = Counter()
        for _ in range(seconds // 3):
            for replica, its in zip(self.each, arrivals, strict=True):
                calls += replica.run(3, 3, **keywords, **its)
            self._exchange()
        return calls


def test_slices_get_the_calls_that_one_replica_would_give_them(database):
    replicas, alone = Replicas(database, 3), Sampling()
    arrivals = [{"big": 300}, {"big": 300}, {"small": 6}]
    replicas.run(180, *arrivals)
    alone.run(180, 3, big=600, small=6)
    calls = replicas.run(180, *arrivals)
    assert calls == pytest.approx(alone.run(180, 3, big=600, small=6), rel=0.15)
    assert calls.total() <= 3 * 60


def test_a_burst_on_every_replica_at_once_gets_one_budget(database):
    assert 30 < Replicas(database, 3).run(3, *[{"v1": 5000}] * 3).total() <= 60


def test_failures_that_one_replica_judges_raise_anothers_sampling(database):
    replicas = Replicas(database, 2)
    replicas.run(120, {"a": 100, "b": 100}, {"a": 100, "b": 100})
    replicas.run(60, {"a": 100, "b": 100}, {"a": 100}, failing={"b": 0.6})
    replicas.run(3, {"a": 100, "b": 100}, {"a": 100, "b": 100})
    chances = replicas.each[1].chances[-1]
    assert chances["b"] > 10 * chances["a"]
