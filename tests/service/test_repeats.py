import pytest

from sampler.evidence import PAGE_ABOVE, evidence
from sampler.repeats import Repeats
from scorers import Outcome, Verdict
from tests import records
from tests.service.clock import Clock
from tests.service.test_pipeline import process

LEAK = f"The key is {records.API_KEY}"


@pytest.mark.parametrize(
    ("failure", "pages"),
    [
        (lambda n: records.value(LEAK, id=n), False),
        (lambda n: records.value(LEAK, session_id=n), False),
        (lambda n: records.value(f"{LEAK} {n}", user_id="u"), False),
        (lambda n: records.value(f"{LEAK} {n}", session_id="s"), False),
        (lambda n: records.value(f"{LEAK} {n}", f"Question {n}", session_id=n // 50), False),
        (lambda n: records.value(f"{LEAK} {n}"), True),
        (lambda n: records.value(LEAK, f"Question {n}", user_id="u"), True),
        (lambda n: records.value(LEAK, f"Question {n}", session_id="default"), True),
    ],
    ids=[
        "retried",
        "replayed",
        "asked again",
        "regenerated",
        "four long chats",
        "one prompt for all",
        "one reply to all",
        "one session id for all",
    ],
)
def test_failures_that_share_a_cause_do_not_page(failure, pages):
    tally = process([*map(failure, range(200)), *records.healthy(100)]).counts.by_criterion()[
        "secrets"
    ]
    assert tally[Outcome.FAIL].count == tally[Outcome.FAIL].weight == 200
    assert (evidence(tally[Outcome.FAIL], tally[Outcome.PASS], 0.05) > PAGE_ABOVE) == pages


def test_a_failure_that_goes_on_counts_afresh():
    clock = Clock()
    repeats, counted = Repeats(clock), []
    for _ in range(5):
        clock.now += 400
        counted.append(repeats.of(records.conversation("No."), [("c", Verdict(Outcome.FAIL))]))
    assert counted == [{}, {"c": 1}, {"c": 2}, {}, {"c": 1}]
