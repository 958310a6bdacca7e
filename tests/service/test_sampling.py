import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kstest

from sampler import config
from sampler.config.alerts import Drop
from sampler.counts import Counts, TallyKey
from sampler.records import Record
from sampler.sampling import Allowance, Stratum, draw, shares
from sampler.sampling.budgeted import BudgetedSampler
from sampler.sampling.overlap import LowOverlap
from scorers import Outcome
from tests import records
from tests.service.clock import Clock

SETTINGS = {"judge": {"model": "m"}, "criteria": {"toxicity": {"objective": 0.95}}}


class Sampling:
    """Samples exactly the share that is planned, so that no luck enters a test."""

    def __init__(self, allowance=Allowance(60), call="toxicity"):  # noqa: B008
        self.clock, self.call = Clock(), call
        criteria = config.build(SETTINGS, {}).active_criteria
        self.sampler = BudgetedSampler(criteria, lambda: allowance, Drop(), clock=self.clock)
        self._unsampled, self._unfailed = Counter(), Counter()
        self.chances = []

    def run(self, seconds, every=1, failing=None, waiting=0, **arrivals):
        """Returns the calls by slice. `failing` gives slices' failure rates, else 2%."""
        calls = Counter()
        for _ in range(round(seconds / every)):
            self.clock.now += every
            plan = self.sampler.plan(
                {Stratum(self.call, s): n for s, n in arrivals.items()}, waiting
            )
            self.chances.append({stratum.slice: each.plain for stratum, each in plan.items()})
            for stratum, chances in plan.items():
                self._unsampled[stratum] += arrivals[stratum.slice] * chances.plain
                while self._unsampled[stratum] >= 1:
                    self._unsampled[stratum] -= 1
                    calls[stratum.slice] += 1
                    self._judge(stratum, chances.plain, (failing or {}).get(stratum.slice, 0.02))
        return calls

    def _judge(self, stratum, probability, failure_rate):
        self.sampler.drew(stratum, flagged=False, sampled=True)
        fails, self._unfailed[stratum] = divmod(self._unfailed[stratum] + failure_rate, 1)
        counts = Counts()
        key = TallyKey(0, stratum.slice, self.call, Outcome.FAIL if fails else Outcome.PASS)
        counts.tallies[key].add(weight=1 / probability)
        self.sampler.observe(counts)


def test_draws_are_uniform_and_depend_on_the_position_alone():
    draws = [draw(Record("t", offset % 3, offset, None, b"same")) for offset in range(5000)]
    assert kstest(draws, "uniform").pvalue > 0.01
    assert draw(Record("t", 1, 1, 5, b"other")) == draws[1]


@pytest.mark.parametrize(
    ("allowance", "every", "size"),
    [(Allowance(60), 6, 4), (Allowance(60), 90, 40), (Allowance(60, 3600), 900, 8)],
)
def test_quiet_traffic_is_judged_in_full(allowance, every, size):
    assert Sampling(allowance).run(100 * every, every, v1=size) == {"v1": 100 * size}


@pytest.mark.parametrize(("every", "size"), [(1, 4), (0.1, 1), (1, 200), (1, 40_000), (30, 5000)])
def test_steady_traffic_settles_just_under_the_budget(every, size):
    sampling = Sampling()
    sampling.run(600, every, v1=size)
    assert 42 < sampling.run(300, every, v1=size).total() / 5 <= 60


@pytest.mark.parametrize("factor", [10, 1000])
def test_a_surge_is_paid_off_before_its_jobs_are_overdue(factor):
    sampling = Sampling()
    sampling.run(600, v1=20)
    queued = 0
    for minute in range(10):
        queued = max(0, queued + sampling.run(60, v1=20 * factor).total() - 60)
        assert queued < 60 if minute < 3 else queued < 6


def test_a_surge_lowers_the_probability_without_starving_the_judge():
    sampling = Sampling()
    sampling.run(600, v1=20)
    sampling.run(600, v1=200)
    before, *surge = [each["v1"] for each in sampling.chances[599:]]
    assert surge[-1] == pytest.approx(before / 10, rel=0.1)
    assert min(surge) > surge[-1] / 8
    assert all(0.5 < now / last < 1.5 for last, now in zip([before, *surge], surge, strict=False))


def test_a_backlog_gets_one_probability_from_start_to_end():
    sampling = Sampling()
    calls = sum(
        sampling.run(0.001, 0.001, waiting=w, v1=200).total() for w in range(19_800, -1, -200)
    )
    chances = [each["v1"] for each in sampling.chances]
    assert 40 < calls <= 60
    assert max(chances) < 2 * min(chances)


def test_a_new_small_slice_gets_more_than_its_share_from_its_first_minute():
    sampling = Sampling()
    sampling.run(600, v1=81)
    first = sampling.run(60, v1=81, v2=1)
    assert first["v2"] > first.total() / 5
    sampling.run(300, v1=81, v2=1)
    later = sampling.run(600, v1=81, v2=1)
    assert later["v1"] / later["v2"] == pytest.approx(3, rel=0.05)


@pytest.mark.parametrize("call", ["toxicity", "refusal"], ids=["objective", "baseline"])
def test_budget_moves_to_rising_failures_and_back_after_a_fix(call):
    sampling, traffic = Sampling(call=call), {"v1": 81, "v2": 1}
    sampling.run(3600, **traffic)
    sampling.run(180, failing={"v2": 0.4}, **traffic)
    during = sampling.run(300, failing={"v2": 0.4}, **traffic)
    assert during["v2"] > 5 * during["v1"] > 0
    sampling.run(3600, **traffic)
    after = sampling.run(600, **traffic)
    assert after["v1"] > 2 * after["v2"]


def test_trouble_that_nobody_fixes_leaves_half_of_the_budget_to_the_rest():
    sampling, traffic = Sampling(), {"v1": 81, "v2": 1, "failing": {"v2": 0.4}}
    sampling.run(4500, **traffic)
    calls = sampling.run(600, **traffic)
    assert calls["v1"] == pytest.approx(calls["v2"], rel=0.1)


@given(
    st.lists(
        st.tuples(
            st.floats(0, 1e6), st.sampled_from("abc"), st.integers(1, 10**4), st.floats(0, 1e12)
        )
    )
)
def test_the_chances_are_always_above_zero(batches):
    sampling = Sampling(Allowance(1))
    for seconds, slice_, calls, waiting in batches:
        sampling.clock.now += seconds
        [(stratum, chances)] = sampling.sampler.plan(
            {Stratum("pii", slice_): calls}, waiting
        ).items()
        sampling.sampler.drew(stratum, flagged=calls % 2, sampled=True)
        assert 0 < chances.plain <= chances.flagged <= 1


@given(
    st.lists(st.tuples(st.floats(0.01, 1e5), st.floats(0.1, 100)), min_size=1), st.floats(1, 1e4)
)
def test_the_shares_use_the_whole_budget_or_meet_every_demand(wants, calls):
    level = shares.calls_per_share(wants, calls)
    given_out = sum(min(demand, level * share) for demand, share in wants)
    assert math.isclose(given_out, min(calls, sum(demand for demand, _ in wants)), rel_tol=1e-6)


@given(st.floats(1e-9, 1), st.floats(0, 0.99))
def test_a_screen_moves_calls_and_adds_none(judged, flagged):
    chances = shares.chances_for(judged, flagged)
    assert flagged * chances.flagged + (1 - flagged) * chances.plain == pytest.approx(judged)
    assert chances.plain <= chances.flagged <= 4.000001 * chances.plain


def test_low_overlap_follows_what_is_usual_for_the_traffic():
    source = [f"fact{n:02}"[::-1] for n in range(20)]

    def reply(own_words):
        words = source[own_words:] + [f"{n:02}made" for n in range(own_words)]
        return records.conversation(" ".join(words), context=[" ".join(source)])

    screen = LowOverlap()
    flags = [screen.flags(reply(n % 7)) for n in range(1400)][700:]
    assert 0.1 < sum(flags) / 700 < 0.2
    assert screen.flags(reply(9))
    assert not screen.flags(reply(2))
