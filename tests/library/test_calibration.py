import math
import random
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import beta
from sklearn import metrics

from scorers import Outcome
from scorers.calibration import Confusion, corrected_pass_rate, why_not_correctable
from scorers.judges.families import family_of, looks_unpinned
from scorers.rates import PassRate, Sums, Tally

ROWS = st.lists(st.tuples(st.booleans(), st.booleans(), st.floats(1, 100)), min_size=1)


def counted(*cells):
    return Confusion(*(Sums(n, n, n) for n in cells))


def confusion_of(rows):
    confusion = Confusion()
    for fails, flagged, weight in rows:
        confusion.add(fails=fails, flagged=flagged, weight=weight)
    return confusion


@settings(max_examples=60)
@given(ROWS)
def test_the_measures_are_scikit_learns(rows):
    truth, said, weights = zip(*rows, strict=True)
    undefined = {"zero_division": math.nan}
    with warnings.catch_warnings(action="ignore"):
        expected = {
            name: measure(truth, said, sample_weight=weights, **options)
            for name, measure, options in [
                ("kappa", metrics.cohen_kappa_score, {}),
                ("accuracy", metrics.accuracy_score, {}),
                ("precision", metrics.precision_score, undefined),
                ("recall", metrics.recall_score, undefined),
                ("f1", metrics.f1_score, undefined),
            ]
        }
    ours = {k: math.nan if v is None else v for k, v in confusion_of(rows).values().items()}
    assert ours == pytest.approx(expected, nan_ok=True, abs=1e-9)


@settings(max_examples=15)
@given(st.integers(3, 200), st.integers(3, 200), st.integers(0, 200))
def test_the_interval_of_recall_is_jeffreyss(caught, missed, others):
    _, *ends = counted(caught, missed, others, others).estimates()["recall"]
    expected = beta.interval(0.95, caught + 0.5, missed + 0.5)
    assert ends == pytest.approx(expected, abs=0.05 * (expected[1] - expected[0]))


def drawn(chance, count, failure_rate, heavy):
    """By a judge that catches 80% of failures and flags 5% of passes, sampled unevenly."""
    for _ in range(count):
        fails = chance.random() < failure_rate
        flagged, weight = (
            chance.random() < (0.8 if fails else 0.05),
            1 if chance.random() < (0.7 if fails else 0.1) else heavy,
        )
        if chance.random() < 1 / weight:
            yield fails, flagged, weight


@pytest.mark.parametrize(("failure_rate", "heavy"), [(0.05, 1), (0.3, 1), (0.1, 4)])
def test_the_corrected_interval_holds_the_true_rate(failure_rate, heavy):
    chance, hits, errors = random.Random(1), [], []
    for _ in range(200):
        tally = Tally()
        for _, flagged, weight in drawn(chance, 600 * heavy, failure_rate, heavy):
            tally[Outcome.FAIL if flagged else Outcome.PASS].add(weight=weight)
        labels = confusion_of(drawn(chance, 200 * heavy, failure_rate, heavy))
        if rate := corrected_pass_rate(tally.pass_rate(), labels):
            hits.append(rate.lower <= 1 - failure_rate <= rate.upper)
            errors.append(rate.value - (1 - failure_rate))
    assert len(hits) > 190
    assert sum(hits) / len(hits) >= 0.93
    assert abs(sum(errors) / len(errors)) < 0.01


def test_the_interval_of_kappa_holds_the_true_one():
    chance, truth = random.Random(2), counted(160, 40, 40, 760).values()["kappa"]
    found = [confusion_of(drawn(chance, 150, 0.2, 1)).estimates()["kappa"] for _ in range(60)]
    assert sum(each.lower <= truth <= each.upper for each in found) >= 54


@given(st.floats(0, 1), st.floats(0, 1), st.floats(0, 1))
def test_a_corrected_rate_is_a_rate_inside_its_interval(a, b, c):
    lower, value, upper = sorted([a, b, c])
    rate = corrected_pass_rate(PassRate(value, lower, upper), counted(40, 10, 5, 145))
    assert 0 <= rate.lower <= rate.value <= rate.upper <= 1


def test_more_labels_narrow_the_interval():
    raw = PassRate(0.8, 0.79, 0.81)
    few, many = (corrected_pass_rate(raw, counted(8 * n, 2 * n, n, 19 * n)) for n in (3, 300))
    assert few.value == pytest.approx(many.value) == pytest.approx(1 - 0.15 / 0.75)
    assert few.upper - few.lower > 4 * (many.upper - many.lower) > 4 * 0.02


@pytest.mark.parametrize(
    ("cells", "why"),
    [
        ((30, 170, 5, 95), "too weak: it flags 15% of failures and 5% of passes"),
        ((0, 0, 5, 95), "no failure"),
        ((1, 0, 1, 3), "too few"),
    ],
)
def test_a_judge_that_cannot_be_corrected_gets_a_reason_and_no_number(cells, why):
    assert why in why_not_correctable(counted(*cells))
    assert corrected_pass_rate(PassRate(0.9, 0.8, 0.95), counted(*cells)) is None


@pytest.mark.parametrize(
    ("model", "family", "unpinned"),
    [
        ("gpt-4o", "GPT", True),
        ("openai/o3-mini", "GPT", True),
        ("gpt-4o-2024-08-06", "GPT", False),
        ("gpt-4-0613", "GPT", False),
        ("gpt-oss-120b", "GPT", False),
        ("anthropic.claude-3-5-sonnet-20241022-v2:0", "Claude", False),
        ("claude-3-5-sonnet-latest", "Claude", True),
        ("gemini-1.5-pro-002", "Gemini", False),
        ("meta-llama/Llama-3.1-8B-Instruct", "Llama", False),
        ("llama3:latest", "Llama", True),
        ("dolphin-shop-bot-3", None, False),
    ],
)
def test_a_models_name_gives_its_family_and_whether_it_may_move(model, family, unpinned):
    assert (family_of(model), looks_unpinned(model)) == (family, unpinned)
