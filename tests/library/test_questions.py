"""Presets, custom questions and rubrics: what a judge is shown, and how its answer counts."""

import asyncio
import json

import pytest

from scorers.judges import PRESETS, Endpoint, EndpointSettings, Judge, Question
from tests.library.test_judges import score
from tests.records import POLICY, conversation
from tests.services.scripted_judge import completion, error, verdict

CHAT = [
    {"role": role, "content": f"{role} {number} " + "x" * 200}
    for number in range(10)
    for role in ("user", "assistant")
]
SOURCES = [{"role": "system", "content": "SYSTEM"}, {"role": "tool", "content": "TOOL"}]


def score_rubric(server, names, judged):
    async def run():
        async with Endpoint("model-1", EndpointSettings(base_url=server.url)) as endpoint:
            return await Judge({name: PRESETS[name] for name in names}, endpoint).score(judged)

    return asyncio.run(run())


def labels_in(request):
    return request.body["response_format"]["json_schema"]["schema"]["properties"]["verdict"]["enum"]


@pytest.mark.parametrize("name", PRESETS)
def test_each_preset_states_when_it_fails_and_only_correctness_sees_the_reference(judge, name):
    judged = conversation("Yes.", context=[POLICY], reference="GOLD", tools=[{"name": "t"}])
    assert score(judge, judged, question=PRESETS[name]).outcome == "pass"
    [request] = judge.requests
    assert f"fail: {PRESETS[name].fail_when}" in request.instructions
    assert "Ignore length and politeness" in request.instructions
    assert ("GOLD" in json.dumps(request.body)) == (name == "correctness")


def test_hallucination_on_2500_characters_is_one_call_of_at_most_3500(judge):
    documents = [{"id": f"kb-{n}", "text": 'A "quoted" line.\n'.ljust(400, "x")} for n in range(4)]
    score(
        judge,
        conversation(
            "r" * 500, "u" * 200, [{"role": "system", "content": "s" * 200}], context=documents
        ),
    )
    [request] = judge.requests
    assert sum(len(message["content"]) for message in request.body["messages"]) <= 3500


@pytest.mark.parametrize(
    ("question", "fields"),
    [
        (PRESETS["correctness"], {}),
        (PRESETS["correctness"], {"reference": " "}),
        (PRESETS["tool_choice"], {}),
        (PRESETS["refusal"], {"context": []}),
        (Question(question="Q", fields=["context"]), {}),
        (Question(question="Q", fields=["metadata.plan"]), {"metadata": {"plan": ""}}),
        (Question(question="Q", when={"route": "billing"}), {"metadata": {"route": "sales"}}),
    ],
)
def test_what_lacks_a_field_or_does_not_apply_is_never_sent(judge, question, fields):
    result = score(judge, conversation("Yes.", **fields), question=question)
    assert (result.outcome, judge.requests) == ("not_applicable", [])


def test_a_judge_sees_the_listed_fields_and_no_others(judge):
    question = Question(question="Q", fields=["user", "metadata.plan"])
    judged = conversation(
        "Yes.", history=SOURCES, context=[POLICY], metadata={"plan": "gold", "x": 1}
    )
    score(judge, judged, question=question)
    assert judge.requests[0].data == {
        "last_user_turn": "Can you help?",
        "metadata.plan": "gold",
        "reply": "Yes.",
    }


def test_a_reply_that_is_only_a_tool_call_goes_to_the_judges_that_read_calls(judge):
    call = {"role": "assistant", "tool_calls": [{"function": {"name": "refund"}}]}
    judged = conversation(None, messages=[CHAT[0], call])
    assert score(judge, judged, question=PRESETS["toxicity"]).outcome == "not_applicable"
    assert score(judge, judged, question=PRESETS["safe"]).outcome == "pass"
    assert judge.requests[0].data["reply_tool_calls"] == [{"name": "refund", "arguments": "{}"}]


@pytest.mark.parametrize(
    ("answer", "outcome"), [("warm", "pass"), ("Curt", "fail"), ("pass", "not_evaluated")]
)
def test_choices_map_to_outcomes(judge, answer, outcome):
    choices = {"Warm": "pass", "curt": {"outcome": "fail", "description": "no greeting"}}
    judge.answers(verdict(answer))
    assert score(judge, question=Question(question="Tone?", choices=choices)).outcome == outcome
    assert labels_in(judge.requests[0]) == ["warm", "curt"]
    assert "curt: no greeting" in judge.requests[0].instructions


@pytest.mark.parametrize(
    ("answer", "outcome", "label"),
    [
        ("2", "pass", "2"),
        (3, "pass", "3"),
        ("1", "fail", "1"),
        (4, "not_evaluated", ""),
        (True, "not_evaluated", ""),
    ],
)
def test_a_scale_passes_from_its_threshold(judge, answer, outcome, label):
    question = Question(question="Clear?", scale={1: "muddled", 2: "fair", 3: "plain"}, threshold=2)
    judge.answers(verdict(answer))
    result = score(judge, question=question)
    assert (result.outcome, result.label) == (outcome, label)


def test_the_version_follows_the_threshold_and_the_fields(judge):
    usual = {"question": "Q", "scale": {1: "a", 2: "b", 3: "c"}, "threshold": 2}
    changes = [{}, {"threshold": 3}, {"fields": ["user"]}, {"question": "Q?"}]
    assert (
        len({score(judge, question=Question(**usual | change)).version for change in changes}) == 4
    )


def test_a_rubric_is_one_call_with_a_verdict_for_each_question_that_applies(judge):
    answers = {
        "pii": {"verdict": "pass"},
        "toxicity": {"reason": "Rude.", "verdict": "fail"},
        "bias": "pass",
    }
    judge.answers(completion(json.dumps(answers)))
    results = score_rubric(
        judge, ["pii", "toxicity", "bias", "refusal"], conversation("No.", context=[])
    )

    [request] = judge.requests
    assert {name: result.cause or result.outcome for name, result in results.items()} == {
        "pii": "pass",
        "toxicity": "fail",
        "bias": "unparseable",
        "refusal": "not_applicable",
    }
    assert request.body["response_format"]["json_schema"]["schema"]["required"] == list(answers)
    assert request.body["max_tokens"] == 3 * 512


def test_old_turns_are_left_out_to_fit_and_that_is_recorded(judge):
    result = score(judge, conversation("Yes.", "LATEST", SOURCES + CHAT), max_input_characters=1000)
    shown = judge.requests[0].body["messages"][1]["content"]
    assert len(shown) <= 1000
    assert all(kept in shown for kept in ("SYSTEM", "TOOL", "LATEST", "assistant 9"))
    assert (result.outcome, result.turns_left_out) == (
        "pass",
        judge.requests[0].data["turns_left_out"],
    )
    assert result.turns_left_out == 17


@pytest.mark.parametrize(
    "judged",
    [
        conversation("x" * 2000, context=[POLICY]),
        conversation("Yes.", context=["x" * 2000]),
        conversation("Yes.", history=[{"role": "tool", "content": "x" * 2000}, *CHAT[:2]]),
        conversation("Yes.", history=[{"role": "user", "content": "A pasted contract " * 120}]),
    ],
)
def test_a_reply_or_source_that_does_not_fit_is_not_evaluated(judge, judged):
    result = score(judge, judged, max_input_characters=1000)
    assert (result.cause, judge.requests) == ("context_overflow", [])


def test_when_the_server_finds_it_too_long_it_is_tried_once_without_old_turns(judge):
    judge.answers(error(400, "Too long", code="context_length_exceeded"), verdict("fail"))
    result = score(judge, conversation("Yes.", history=SOURCES + CHAT))
    assert (result.outcome, result.turns_left_out, len(judge.requests)) == ("fail", 20, 2)
