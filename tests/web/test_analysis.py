"""States, drops and explanations, on simulated traffic whose truth is known."""

import json
import random
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sampler.config.alerts import Drop
from sampler.web.analysis import reasons
from sampler.web.analysis.drop import find_drop, with_borrowed_past
from sampler.web.analysis.explanation import explain
from sampler.web.analysis.state import assess, rings
from sampler.web.analysis.tallies import pass_rate, points, quick_pass_rate, summed
from scorers.rates import Tally


def tally(passes=0, failures=0, not_evaluated=0, not_applicable=0, weight=1.0):
    made = Tally()
    counts = (passes, failures, not_evaluated, not_applicable)
    for outcome, count in zip(
        ("pass", "fail", "not_evaluated", "not_applicable"), counts, strict=True
    ):
        made[outcome].add(count, weight)
    return made


def drawn(chance, replies, failure_rate):
    """Sampled as the service does: suspect replies more often, and so with less weight."""
    made = Tally()
    for _ in range(replies):
        fails = chance.random() < failure_rate
        probability = 0.8 if chance.random() < (0.7 if fails else 0.1) else 0.2
        if chance.random() < probability:
            made["fail" if fails else "pass"].add(1, 1 / probability)
    return made


def slice_(**labels):
    return json.dumps(labels)


@given(st.integers(0, 5000), st.integers(0, 5000), st.floats(1, 50), st.floats(1, 50))
def test_the_quick_interval_is_within_a_hundredth_of_the_exact(passes, failures, first, second):
    both = summed([tally(passes, weight=first), tally(failures=failures, weight=second)])
    exact = both.pass_rate()
    assert quick_pass_rate(both) == (exact and pytest.approx(exact, abs=0.01))
    assert pass_rate(both) == (exact and pytest.approx(exact, abs=0.0001))


@given(st.lists(st.integers(0, 40), min_size=1, max_size=200), st.integers(1, 200))
def test_a_charts_points_hold_every_step_once(counts, most):
    stretches = points([tally(count) for count in counts], most)
    assert [count for stretch in stretches for count in counts[stretch]] == counts
    assert len(stretches) <= most


def state_of(objective, **by_version):
    """Each version is a function from a minute's age to its tally."""
    by_ring = [
        {slice_(v=v): summed(at(-minute - 1) for minute in ring) for v, at in by_version.items()}
        for ring in rings(0)
    ]
    found = assess(by_ring, objective, {}, Drop())
    return found.state, found.slice and json.loads(found.slice)["v"]


def usual(age):
    return tally(98, 2)


def broken(start, end=0, otherwise=usual):
    return lambda age: tally(50, 50) if end <= age < start else otherwise(age)


def silent(age):
    return tally()


@pytest.mark.parametrize(
    ("objective", "versions", "expected"),
    [
        (0.95, {"a": usual}, ("healthy", None)),
        (None, {"a": lambda age: tally(0, 5)}, ("low", None)),
        (None, {"a": lambda age: tally(80, 20)}, ("low", None)),
        (0.95, {"a": lambda age: tally(9800, 200), "b": broken(3)}, ("collapsed", "b")),
        (None, {"a": usual, "b": broken(10)}, ("dropped", "b")),
        (None, {"a": usual, "b": broken(200, otherwise=silent)}, ("dropped", "b")),
        (
            None,
            {"a": lambda age: tally(9800, 200), "b": lambda age: tally(80, 20)},
            ("healthy", None),
        ),
        (0.95, {"a": usual, "b": broken(60, 20)}, ("recovered", "b")),
        (0.95, {"a": usual, "b": broken(60, 20, silent)}, ("recovered", "b")),
        (0.95, {"a": broken(200, 100, silent)}, ("collapsed", None)),
        (
            0.95,
            {"a": lambda age: tally(0, 0, 100) if age < 10 else usual(age)},
            ("unverified", None),
        ),
        (None, {"a": lambda age: tally(0, 0, 100)}, ("unverified", None)),
        (0.95, {"a": lambda age: tally(1) if age < 12 else tally()}, ("too_few", None)),
        (0.999, {"a": lambda age: tally(1)}, ("too_few", None)),
        (0.95, {"a": lambda age: tally(1, age % 15 == 0)}, ("at_risk", None)),
        (0.95, {"a": lambda age: usual(age) if age > 60 else tally()}, ("no_data", None)),
        (0.95, {"a": lambda age: tally(not_applicable=5)}, ("not_applicable", None)),
        (1.0, {"a": lambda age: tally(1000, age == 30)}, ("collapsed", None)),
        (1.0, {"a": lambda age: tally(1000, age == 100)}, ("recovered", None)),
    ],
)
def test_each_state_is_told_from_the_others(objective, versions, expected):
    assert state_of(objective, **versions) == expected


def test_the_start_of_a_drop_is_found_to_within_minutes():
    errors = []
    for seed in range(100):
        chance = random.Random(seed)
        start = chance.randrange(20, 100)
        drop = find_drop([drawn(chance, 60, 0.3 if n >= start else 0.03) for n in range(120)])
        errors.append(abs(drop.steps.start - start) + 120 - drop.steps.stop)
    assert sum(error <= 3 for error in errors) >= 90


def test_steady_traffic_seldom_shows_a_drop():
    chance = random.Random(1)
    found = [find_drop([drawn(chance, 60, 0.03) for _ in range(120)]) for _ in range(200)]
    assert sum(map(bool, found)) <= 4
    assert find_drop([tally(97_000, 3000)] * 60 + [tally(96_700, 3300)] * 60) is None


def test_a_slice_that_was_broken_from_birth_dropped_when_it_appeared():
    own = [tally()] * 50 + [tally(2, 2)] * 20
    overall = [summed([usual(0), each]) for each in own]
    assert find_drop(own) is None
    assert find_drop(with_borrowed_past(own, overall)).steps == range(50, 70)


def ranked(seed, shares_before, shares_during, failure_rate):
    """The values that stand out. v13 runs on one model only, and one region always fails more."""
    chance = random.Random(seed)

    def period(shares, replies, is_during):
        return {
            slice_(
                version=v, region=r, model="new" if v in ("v12", "v13") else "old", app="shop"
            ): drawn(
                chance, int(replies * share / 2), failure_rate(v, is_during) + 0.1 * (r == "south")
            )
            for (v, share), r in product(shares.items(), ("north", "south"))
        }

    suspects = explain(period(shares_during, 8000, True), period(shares_before, 16_000, False))
    return [suspect.value for suspect in suspects if suspect.stands_out]


def v13_breaks(version, is_during):
    return 0.6 if is_during and version == "v13" else 0.02


@pytest.mark.parametrize(
    ("before", "during"),
    [
        ({"v11": 0.5, "v12": 0.48, "v13": 0.02},) * 2,
        ({"v11": 0.03, "v12": 0.03, "v13": 0.94},) * 2,
        ({"v11": 0.5, "v12": 0.5}, {"v11": 0.5, "v12": 0.45, "v13": 0.05}),
        ({"v12": 1}, {"v13": 1}),
    ],
    ids=["small", "nearly all traffic", "a canary", "a release to all"],
)
def test_the_broken_version_is_ranked_first(before, during):
    assert [ranked(seed, before, during, v13_breaks)[0] for seed in range(10)] == ["v13"] * 10


def test_no_value_is_blamed_for_a_drop_that_all_share():
    before, during = {"v11": 0.7, "v13": 0.3}, {"v11": 0.3, "v13": 0.7}
    blamed = [
        ranked(seed, before, during, lambda _, now: 0.3 if now else 0.02) for seed in range(30)
    ]
    assert sum(map(bool, blamed)) <= 1


def test_reasons_are_grouped_whatever_their_particulars_and_ordered_by_weight():
    texts = [
        "$79 is in no source (characters 3-6)",
        'The reply promises a refund within "two days", which the policy does not offer.',
        "$5 is in no source (characters 10-12); 7% is in no source (characters 20-22)",
        "It promises refunds that the policy never offers.",
        "回答承诺了政策中没有的退款",
        "回答承诺了政策中不存在的退款",
        "",
    ]
    assert reasons.group(texts, [1, 5, 1, 5, 2, 2, 1], most=9) == [[1, 3], [4, 5], [0, 2], [6]]
