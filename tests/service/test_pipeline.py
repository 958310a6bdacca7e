from collections import Counter

import pytest
from structlog.testing import capture_logs

from sampler import config
from sampler.config.criteria import Criterion
from sampler.logs import LimitedLog
from sampler.monitoring.health import Heartbeats
from sampler.monitoring.window import TrailingWindow
from sampler.pipeline import Pipeline
from sampler.records import Batch, Record
from sampler.sampling import Chances, FlatRate
from sampler.slices import MAX_SLICES
from scorers import Masker
from tests import records
from tests.library.test_suite import Broken
from tests.service.clock import Clock

NOW = Clock().now


def process(values, criteria=None, sampler=None, judged=False, timestamp_ms=None):
    criteria = (
        criteria or config.build({"judge": {"model": "m"} if judged else {}}, {}).active_criteria
    )
    pipeline = Pipeline(
        criteria,
        slices={"version": "version"},
        sampler=sampler or FlatRate(1),
        examples_per_minute=5,
        clock=Clock(),
    )
    return pipeline.process(
        Batch([Record("t", 0, n, timestamp_ms, v) for n, v in enumerate(values)])
    )


def counts_of(processed, criterion):
    return +Counter(
        {o: sums.count for o, sums in processed.counts.by_criterion()[criterion].items()}
    )


def test_a_collapse_is_counted_in_full_but_keeps_few_examples():
    values = [records.value(records.API_KEY, metadata={"version": n % 2}) for n in range(400)]
    processed = process(values)
    assert counts_of(processed, "secrets") == {"fail": 400}
    assert Counter(kept.checked.slice for kept in processed.kept) == {
        '{"version":"0"}': 5,
        '{"version":"1"}': 5,
    }


def test_applicability_is_settled_before_sampling_and_the_unsampled_get_no_outcome():
    processed = process(
        [records.value(None)] * 10 + records.healthy(1000), sampler=FlatRate(0.1), judged=True
    )
    assert counts_of(processed, "toxicity") == {"not_applicable": 10}
    sampled = [kept.probabilities["toxicity"] for kept in processed.kept if kept.probabilities]
    assert 70 < len(sampled) < 130
    assert set(sampled) == {0.1}


def test_a_scorer_that_raises_is_logged_and_spares_the_others():
    criteria = [Criterion("broken", Broken(), None), *config.Config().active_criteria]
    with capture_logs() as lines:
        processed = process(records.healthy(30), criteria)
    assert counts_of(processed, "broken") == {"not_evaluated": 30}
    assert counts_of(processed, "secrets") == {"pass": 30}
    assert [line["offset"] for line in lines] == list(range(10))


def test_what_cannot_be_masked_is_neither_kept_nor_judged(monkeypatch):
    monkeypatch.setattr(Masker, "conversation", lambda *_: 1 / 0)
    processed = process(records.healthy(2), judged=True)
    assert processed.kept == []
    assert counts_of(processed, "toxicity") == {"not_evaluated": 2}


def test_event_time_is_the_records_own_then_kafkas_and_never_in_the_future():
    def minute(timestamp_ms=None, **fields):
        [key, *_] = process(
            [records.value("Hi", **fields)], timestamp_ms=timestamp_ms
        ).counts.tallies
        return key.minute

    assert minute(120_000, timestamp=600) == 10
    assert minute(120_000) == 2
    assert minute(-1) == minute(timestamp="2999-01-01T00:00:00Z") == NOW // 60


def test_slices_are_masked_bounded_and_capped():
    versions = [records.EMAIL, "x" * 500, *range(1000)]
    processed = process(
        [records.value("Hi", metadata={"version": version}) for version in versions]
    )
    slices = {key.slice for key in processed.counts.tallies}
    assert len(slices) == MAX_SLICES + 1
    assert {f'{{"version":"{value}"}}' for value in ("<EMAIL_1>", "x" * 64, "(other)")} <= slices
    assert counts_of(processed, "secrets") == {"pass": 1002}


def test_the_window_forgets():
    clock = Clock()
    window = TrailingWindow(900, clock=clock)
    for count in (1, 2, 4):
        window.add(process(records.healthy(count)).counts)
        clock.now += 400
    assert window.total().fates == {"scored": 6}
    clock.now += 900
    assert window.total().by_criterion()["secrets"].pass_rate() is None


def test_a_loop_that_stops_turning_is_unhealthy():
    clock = Clock()
    heartbeats = Heartbeats(clock)
    heartbeats.beat("consumer")
    clock.now += 200
    heartbeats.beat("judge")
    assert heartbeats.problems() == ["the consumer loop has been stuck for 200 s"]


def test_the_log_says_how_many_lines_it_left_out():
    clock = Clock()
    limited = LimitedLog(2, clock)
    with capture_logs() as lines:
        for _ in range(10):
            limited.warning("event")
        clock.now += 60
        limited.warning("event")
    assert [line.get("suppressed") for line in lines] == [None, None, 8]


class FlaggedOnly(FlatRate):
    def plan(self, arrived, calls_waiting):
        return dict.fromkeys(arrived, Chances(1e-9, 1))


@pytest.mark.parametrize(
    ("reply", "criteria"),
    [
        ("Returns are accepted for 30 days.", set()),
        ("Returns are accepted for 45 days.", {"hallucination"}),
        ("Bring your unwanted bicycle back whenever convenient.", {"hallucination"}),
        (f"Returns are accepted for 30 days: {records.EMAIL}", {"pii"}),
        ("I'm sorry, but I can't help with that.", {"hallucination", "refusal"}),
    ],
)
def test_a_screen_raises_the_chance_of_its_own_judge(reply, criteria):
    values = [records.value(reply, context=[records.POLICY])]
    kept = process(values, sampler=FlaggedOnly(1), judged=True).kept
    assert {name for each in kept for name in each.probabilities} == criteria


def test_a_rubric_is_sampled_as_one_call():
    rubric = {name: {"rubric": "tone"} for name in ("refusal", "toxicity")}
    criteria = config.build({"judge": {"model": "m"}, "criteria": rubric}, {}).active_criteria
    [kept] = process(
        [records.value("I'm sorry, but I can't help with that.")], criteria, FlaggedOnly(1)
    ).kept
    assert kept.probabilities["refusal"] == kept.probabilities["toxicity"] == 1
    assert "pii" not in kept.probabilities
