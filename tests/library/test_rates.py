import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import beta

from scorers import Outcome
from scorers.rates import Tally

counts = st.one_of(st.integers(0, 50), st.integers(0, 10**9))


def tally(weight=1.0, **by_outcome):
    result = Tally()
    for outcome, count in by_outcome.items():
        result[Outcome(outcome.rstrip("_"))].add(count, weight)
    return result


@given(counts, counts, st.floats(1, 1e6))
def test_equal_weights_give_scipys_clopper_pearson_interval(passes, failures, weight):
    rate = tally(weight, pass_=passes, fail=failures).pass_rate()
    if passes + failures == 0:
        assert rate is None
        return
    lower = beta.ppf(0.025, passes, failures + 1) if passes else 0
    upper = beta.ppf(0.975, passes + 1, failures) if failures else 1
    assert rate == pytest.approx((passes / (passes + failures), lower, upper), abs=1e-7)


@given(st.lists(st.tuples(st.booleans(), st.floats(1, 1e5)), min_size=1))
def test_unequal_weights_give_an_interval_around_the_rate(verdicts):
    result = Tally()
    for passed, weight in verdicts:
        result[Outcome.PASS if passed else Outcome.FAIL].add(weight=weight)
    value, lower, upper = result.pass_rate()
    assert 0 <= lower <= value <= upper + 1e-12 <= 1 + 1e-12


def test_the_interval_covers_the_truth_under_unequal_sampling():
    chance, covered = random.Random(7), 0
    for _ in range(300):
        result = Tally()
        for number in range(2000):
            probability, failure_rate = (0.2, 0.3) if number % 10 == 0 else (0.05, 0.02)
            if chance.random() < probability:
                failed = chance.random() < failure_rate
                result[Outcome.FAIL if failed else Outcome.PASS].add(weight=1 / probability)
        rate = result.pass_rate()
        covered += rate.lower <= 1 - (0.1 * 0.3 + 0.9 * 0.02) <= rate.upper
    assert covered >= 0.95 * 300


def test_what_is_unknown_lowers_coverage_and_is_never_a_pass():
    result = tally(pass_=3, fail=1, not_evaluated=4, not_applicable=100)
    assert (result.pass_rate().value, result.coverage()) == (0.75, 0.5)
    assert tally(not_evaluated=4).pass_rate() is None
