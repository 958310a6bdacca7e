import json
from dataclasses import asdict
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sampler.formats import decode
from sampler.records import Unscorable
from tests import records

SAMPLES = Path(__file__).parents[1] / "samples" / "openai_chat"
SCENARIOS = sorted(path.name.split(".")[0] for path in SAMPLES.glob("*.expected.json"))


def decoded(record):
    return decode(json.dumps(record).encode())


def stream(*deltas, end="data: [DONE]\n\n"):
    events = "".join(
        f"data: {json.dumps({'choices': [d]}, ensure_ascii=False)}\r\n\r\n" for d in deltas
    )
    return {"request": {"messages": []}, "response": events + end}


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_openai_chat_samples_give_their_expected_values(scenario):
    [expected] = json.loads((SAMPLES / f"{scenario}.expected.json").read_bytes())
    result = decode((SAMPLES / f"{scenario}.json").read_bytes())
    if expected["reply_text"] is None and not expected["tool_calls"]:
        assert result.fate == "provider_error"
        return
    calls = [call.function for call in result.reply.tool_calls or ()]
    sources = "\n".join(result.texts_of("system") + result.texts_of("tool"))
    assert expected == {
        "model": result.model,
        "last_user_text": result.texts_of("user")[-1],
        "reply_text": result.reply.text or None,
        "tool_calls": [
            {"name": call.name, "arguments": json.loads(call.arguments)} for call in calls
        ],
        "context_contains": [text for text in expected["context_contains"] if text in sources],
        "finish_reason": result.finish_reason,
    }
    assert decoded(result.to_record()) == result


@pytest.mark.parametrize(
    "message",
    [
        {"tool_calls": [{"type": "custom", "custom": {"name": "run", "input": "ls"}}]},
        {"function_call": {"name": "run", "arguments": "ls"}},
    ],
)
def test_custom_and_deprecated_tool_calls_are_read(message):
    pair = {"request": {"messages": []}, "response": {"choices": [{"message": message}]}}
    assert asdict(decoded(pair).reply.tool_calls[0].function) == {
        "name": "run",
        "arguments": "ls",
    }


def test_a_stream_is_joined_from_its_fragments():
    def call(**function):
        return {"delta": {"tool_calls": [{"index": 0, "function": function}]}}

    other_choice = {"index": 1, "delta": {"content": "no"}}
    text = [{"delta": {"content": "a\u2028"}}, other_choice, {"delta": {"content": "b"}}]
    reply = decoded(stream(*text, call(name="f", arguments='{"x"'), call(arguments=": 1}"))).reply
    assert reply.text == "a\u2028b"
    assert asdict(reply.tool_calls[0].function) == {"name": "f", "arguments": '{"x": 1}'}


@pytest.mark.parametrize(
    ("record", "fate"),
    [
        (stream({"delta": {"content": "Hal"}}, end=""), "no_reply"),
        (
            stream({"delta": {"content": "Hal"}}, end='data: {"error": {"code": 500}}'),
            "provider_error",
        ),
        (stream({"delta": {"content": "Hal"}}, end='data: {"choi'), "invalid"),
        ({"request": {"messages": []}, "response": {"choices": []}}, "no_reply"),
        ({"request": {"messages": []}}, "no_reply"),
        ({"messages": []}, "no_reply"),
        ({"messages": None}, "invalid"),
        ({"messages": [{"role": "narrator", "content": "x"}]}, "invalid"),
        (records.record("x", context=[7]), "invalid"),
        (records.record("x", metadata=json.loads('{"a":' * 150 + "1" + "}" * 150)), "too_deep"),
        ([], "invalid"),
        (None, "invalid"),
    ],
)
def test_what_cannot_be_scored_gets_its_fate(record, fate):
    assert decoded(record).fate == fate


def test_the_detail_names_the_field_or_the_keys():
    assert decoded(records.record(7)).detail.startswith("messages.1.content: ")
    assert decoded({"prompt": "x", records.EMAIL: 1}).detail.endswith("its keys are: prompt")


def test_other_spellings_of_a_native_record_read_the_same():
    clean = records.record(
        "Yes.", id="7", timestamp="2027-01-02T10:00:00Z", context=[{"text": "Doc"}]
    )
    parts = [{"type": "text", "text": "Yes."}, {"type": "image_url", "image_url": {}}]
    messages = [
        {"role": "Human", "content": "Can you help?"},
        {"role": "ASSISTANT", "content": parts},
    ]
    for time in ("2027-01-02 10:00:00", "2027-01-02T11:00:00+01:00", 1798884000, 1798884000000):
        for context in (["Doc"], "Doc"):
            other = {
                "id": 7,
                "timestamp": time,
                "context": context,
                "messages": messages,
                "extra": 1,
            }
            assert decoded(other) == decoded(clean)


def test_no_context_differs_from_empty_context():
    assert "context" not in decoded(records.record("x")).to_record()
    assert decoded(records.record("x", context=[])).to_record()["context"] == []


def test_an_unreadable_timestamp_does_not_cost_the_reply():
    assert decoded(records.record("x", timestamp="last Tuesday")).timestamp is None


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["text", "type", "a"]), inner)
    ),
    max_leaves=4,
)


@settings(max_examples=500)
@given(st.sampled_from(SCENARIOS), st.data())
def test_a_sample_with_any_value_replaced_is_read_or_refused_cleanly(scenario, data):
    node = record = json.loads((SAMPLES / f"{scenario}.json").read_bytes())
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (isinstance(node[key], dict | list) and node[key] and data.draw(st.integers(0, 4))):
            break
        node = node[key]
    node[key] = data.draw(json_values)
    result = decoded(record)
    assert (
        "reader failed" not in result.detail if isinstance(result, Unscorable) else result.has_reply
    )
