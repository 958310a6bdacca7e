import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from sampler.config.alerts import Drop
from sampler.evidence import evidence
from sampler.evidence.baseline import allowed_by_baseline
from scorers.rates import Sums

COUNTS, ALLOWED = st.integers(0, 10**6), st.floats(0.0001, 0.9)


def sums(count, weight=1.0):
    return Sums(count, count * weight, count * weight**2)


@given(COUNTS, COUNTS, ALLOWED)
def test_unweighted_evidence_is_the_binomial_likelihood_ratio(failures, passes, allowed):
    size = failures + passes + 1
    ratio = binom.logpmf(failures, size, failures / size) - binom.logpmf(failures, size, allowed)
    expected = ratio if failures / size > allowed else 0
    assert evidence(sums(failures), sums(passes), allowed) == pytest.approx(expected, abs=1e-4)


@given(COUNTS, COUNTS, ALLOWED, st.floats(1, 1e6))
def test_sampling_less_does_not_change_what_the_same_verdicts_prove(failures, passes, allowed, w):
    assert evidence(sums(failures, w), sums(passes, w), allowed) == pytest.approx(
        evidence(sums(failures), sums(passes), allowed), abs=1e-4
    )


@given(COUNTS, COUNTS)
def test_a_baseline_allows_more_than_it_saw_and_less_than_everything(failures, passes):
    allowed = allowed_by_baseline(sums(failures), sums(passes + 1), Drop())
    assert failures / (failures + passes + 1) < allowed < 1
