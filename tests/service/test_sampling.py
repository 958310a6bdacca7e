import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kstest

from sampler.records import Record
from sampler.sampling import draw
from sampler.sampling.budgeted import BudgetedSampler
from sampler.sampling.ceiling import CallCeiling
from tests.service.clock import Clock


def planned_calls(calls_each_second, budget=60):
    """For each minute."""
    clock = Clock()
    sampler, planned = BudgetedSampler(budget, clock=clock), []
    for calls in calls_each_second:
        clock.now += 1
        planned.append(calls * sampler.probability(calls, 0))
    return [sum(planned[start : start + 60]) for start in range(0, len(planned), 60)]


def test_draws_are_uniform_and_depend_on_the_position_alone():
    draws = [draw(Record("t", offset % 3, offset, None, b"same")) for offset in range(5000)]
    assert kstest(draws, "uniform").pvalue > 0.01
    assert draw(Record("t", 1, 1, 5, b"other")) == draws[1]


def test_quiet_traffic_is_judged_in_full():
    assert planned_calls([4 * (second % 6 == 0) for second in range(600)]) == [40] * 10


@pytest.mark.parametrize("calls_per_second", [4, 200, 40_000])
def test_steady_traffic_settles_just_under_the_budget(calls_per_second):
    assert all(50 < calls <= 60 for calls in planned_calls([calls_per_second] * 900)[-5:])


def test_a_surge_is_paid_off_well_before_its_jobs_could_expire():
    minutes = planned_calls([20] * 600 + [20_000] * 600)[10:]
    assert max(sum(minutes[:end]) - 60 * end for end in range(1, 11)) < 3 * 60


def test_a_backlog_gets_one_probability_from_start_to_end():
    sampler = BudgetedSampler(60, clock=Clock())
    probabilities = [sampler.probability(200, waiting) for waiting in range(19_800, -1, -200)]
    assert 40 < 200 * sum(probabilities) <= 60
    assert max(probabilities) < 2 * min(probabilities)


@given(st.lists(st.tuples(st.floats(0, 1e6), st.integers(0, 10**4), st.floats(0, 1e12))))
def test_the_probability_is_always_above_zero(batches):
    clock = Clock()
    sampler = BudgetedSampler(1, clock=clock)
    for seconds, calls, waiting in batches:
        clock.now += seconds
        assert 0 < sampler.probability(calls, waiting) <= 1


def test_the_ceiling_frees_each_call_a_minute_after_it():
    clock = Clock()
    ceiling, available = CallCeiling(3, clock), []
    for seconds in (0, 30, 29):
        clock.now += seconds
        asyncio.run(ceiling.take())
    for seconds in (0, 1, 30, 29):
        clock.now += seconds
        available.append(ceiling.available())
    assert available == [0, 1, 2, 3]
