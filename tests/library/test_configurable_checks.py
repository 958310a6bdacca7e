import asyncio
import sys

import pytest

from scorers import CHECKS, CheckSuite, Outcome, Verdict
from tests.library.checking import run
from tests.records import CARD, EMAIL, conversation

STATUS = {"schema": {"properties": {"status": {"enum": ["open"]}}, "required": ["status"]}}


@pytest.mark.parametrize(
    ("kind", "settings", "good", "bad"),
    [
        ("json_schema", STATUS, '{"status": "open"}', '{"status": "ajar"}'),
        ("json_schema", {}, "[1]", "Here: [1]"),
        ("json_schema", {}, "[1]", "```json\n[1]\n```"),
        ("json_schema", {"allow_code_fence": True}, "```json\n[1]\n```", ""),
        (
            "json_field",
            {"field": "a.0.b", "equals": 1},
            '{"a": [{"b": 1.0}]}',
            '{"a": [{"b": true}]}',
        ),
        ("json_field", {"field": "a", "one_of": ["x", "y"]}, '{"a": "y"}', '{"b": "y"}'),
        ("json_field", {"field": "a", "equals_field": "reference"}, '{"a": 42}', '{"a": 41}'),
        (
            "json_field",
            {"field": "a", "is_date": True},
            '{"a": "2028-02-29"}',
            '{"a": "2027-02-29"}',
        ),
        (
            "json_field",
            {"field": "a", "is_date": True, "equals": "2027-03-12"},
            '{"a": "March 12, 2027"}',
            '{"a": "2027-03-13T10:00:00Z"}',
        ),
        ("length", {"max_characters": 5}, "héllo", "héllo!"),
        ("length", {"max_words": 2}, "one\ntwo", "one two three"),
        ("pattern", {"must_match": r"Ticket \d+$"}, "Filed as Ticket 7", "Ticket 7 is filed"),
        ("pattern", {"must_not_match": ["(?i)acme", r"^\s*$"]}, "Ours is best", "Try ACME"),
        ("pattern", {"must_not_match": r"^\s*$"}, "Hi", ""),
        (
            "pii_patterns",
            {"allow": ["+1 (415) 867-2931"]},
            "Call 415-867-2931",
            "Call 415-867-2932",
        ),
        ("pii_patterns", {"allow": "@Postbox.net"}, EMAIL, f"{EMAIL} {CARD}"),
        ("pii_patterns", {"allow": [EMAIL]}, EMAIL.upper(), f"x{EMAIL}"),
    ],
)
def test_a_configured_check_passes_one_reply_and_fails_another(kind, settings, good, bad):
    check = CHECKS[kind].model_validate(settings)
    assert run(check, good, reference="42").outcome == "pass"
    failure = run(check, bad, reference="42")
    assert failure.outcome == "fail"
    assert failure.reason


def test_a_missing_expected_value_is_not_a_pass():
    check = CHECKS["json_field"](field="a", equals_field="metadata.expected")
    assert run(check, '{"a": null}').cause == "missing_field"


@pytest.mark.parametrize(
    ("fields", "outcome"),
    [
        ({"model": "a", "metadata": {"plan": {"tier": "2"}, "beta": True}}, "fail"),
        ({"model": "b", "metadata": {"plan": {"tier": 2}, "beta": "true"}}, "fail"),
        ({"model": "c", "metadata": {"plan": {"tier": 2}, "beta": True}}, "not_applicable"),
        ({"model": "a"}, "not_applicable"),
    ],
)
def test_a_filter_must_match_on_every_field(fields, outcome):
    check = CHECKS["length"](
        max_words=1, when={"model": ["a", "b"], "metadata.plan.tier": 2, "beta": True}
    )
    assert run(check, "two words", **fields).outcome == outcome


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize(
    ("function", "outcome"),
    [
        (lambda c: c.reply.text == "Hi", "pass"),
        (lambda c: False, "fail"),
        (lambda c: (False, "why"), "fail"),
        (lambda c: Verdict(Outcome.FAIL, "why"), "fail"),
        (lambda c: None, "not_applicable"),
        (lambda c: "fail", "not_evaluated"),
        (lambda c: 1, "not_evaluated"),
        (lambda c: 1 / 0, "not_evaluated"),
        (lambda c: sys.exit(), "not_evaluated"),
    ],
)
def test_the_users_function_decides_and_nothing_vague_passes(function, outcome, is_async):
    async def awaited(scored):
        await asyncio.sleep(0)
        return function(scored)

    assert run(CHECKS["python"](python=awaited if is_async else function), "Hi").outcome == outcome


def test_async_calls_run_together_and_one_that_hangs_times_out_alone():
    barrier = asyncio.Barrier(3)

    async def function(scored):
        await barrier.wait()
        await asyncio.sleep(3600 if scored.reply.text == "hang" else 0)
        return True

    suite = CheckSuite({"it": CHECKS["python"](python=function, timeout_seconds=1)})
    [verdicts] = suite.score_many([conversation(text) for text in ("a", "hang", "b")])
    assert [verdict.cause or verdict.outcome for verdict in verdicts] == ["pass", "timeout", "pass"]
