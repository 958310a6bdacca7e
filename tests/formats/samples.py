"""The sample payloads, and how what was read from one is compared with its expected values.

A sample is one Kafka value. Its `.expected.json` has an entry for each model call, in order.
"""

import json
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "samples"
SAMPLES = sorted(path for path in FOLDER.glob("*/*") if not path.name.endswith(".expected.json"))

# Of the calls that have no reply to score. A sample has at most one kind.
_FATES = {
    "batch_mixed": "provider_error",
    "batch_rag_stream_error": "provider_error",
    "content_capture_off": "not_captured",
    "image_and_refusal_dropped": "not_captured",
    "message_logging_off": "redacted",
    "per_message_events_spans": "not_captured",
    "prompt_blocked": "provider_error",
    "provider_error": "provider_error",
    "single_truncated_body": "truncated",
}
_SAME_REASON = {
    "end_turn": "stop",
    "completed": "stop",
    "max_tokens": "length",
    "max_output_tokens": "length",
    "tool_use": "tool_calls",
    "tool_call": "tool_calls",
}


def name_of(sample):
    return f"{sample.parent.name}/{sample.name}"


def load(name):
    return json.loads((FOLDER / f"{name}.json").read_bytes())


def _expected(sample):
    return json.loads(sample.with_suffix(".expected.json").read_bytes())


def _has_reply(call):
    return call["reply_text"] is not None or bool(call["tool_calls"])


def expected_fates(sample):
    """One for each call, when the sample is read on its own."""
    fates = ["scored" if _has_reply(call) else _FATES[sample.stem] for call in _expected(sample)]
    return fates or ["no_model_call"]


def assert_replies_match(sample, conversations):
    """`conversations` are the native records of its scored calls, in order."""
    expected = list(filter(_has_reply, _expected(sample)))
    assert len(conversations) == len(expected), name_of(sample)
    for call, conversation in zip(expected, conversations, strict=True):
        wanted = call | {"finish_reason": _usual(call["finish_reason"])}
        assert _summary(conversation, call["context_contains"]) == wanted, name_of(sample)


def _usual(reason):
    return reason and _SAME_REASON.get(reason.lower(), reason.lower())


def _summary(conversation, wanted_sources):
    *history, reply = conversation["messages"]
    sources = [message["content"] for message in history if message["role"] in ("system", "tool")]
    sources += [document["text"] for document in conversation.get("context", ())]
    typed = [message["content"] for message in history if message["role"] == "user"]
    functions = [call["function"] for call in reply.get("tool_calls", ())]
    return {
        "model": conversation.get("model"),
        "last_user_text": typed[-1] if typed else None,
        "reply_text": reply["content"] or reply.get("refusal"),
        "tool_calls": [
            {"name": function["name"], "arguments": json.loads(function["arguments"])}
            for function in functions
        ],
        "context_contains": [text for text in wanted_sources if text in "\n".join(sources)],
        "finish_reason": _usual(conversation.get("finish_reason")),
    }
