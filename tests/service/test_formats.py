import json
from dataclasses import asdict

import pytest

from tests import records
from tests.formats.reading import decode


def decoded(record):
    return decode(json.dumps(record).encode())


def stream(*deltas, end="data: [DONE]\n\n"):
    events = "".join(
        f"data: {json.dumps({'choices': [d]}, ensure_ascii=False)}\r\n\r\n" for d in deltas
    )
    return {"request": {"messages": []}, "response": events + end}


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
        (stream({"delta": {"content": "Hal"}}, end=""), "truncated"),
        (
            stream({"delta": {"content": "Hal"}}, end='data: {"error": {"code": 500}}'),
            "provider_error",
        ),
        (stream({"delta": {"content": "Hal"}}, end='data: {"choi'), "truncated"),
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
