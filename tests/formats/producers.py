"""One exchange as each producer would log it. The envelopes are those of the samples."""

import json
from base64 import b64encode
from typing import NamedTuple

import orjson
from google.protobuf.json_format import ParseDict
from opentelemetry.proto.logs.v1.logs_pb2 import LogsData
from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

from tests.formats.samples import load

TRACE = "ab" * 16
SECOND = 10**9
START = 1_798_892_990 * SECOND


class Exchange(NamedTuple):
    system: str
    user: str
    reply: str


def text(value):
    return json.dumps(value, ensure_ascii=False)


def sse(events):
    return "".join(f"data: {text(event)}\n\n" for event in events)


def any_value(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": attributes(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": list(map(any_value, value))}}
    if type(value) is int:
        return {"intValue": str(value)}
    return {{str: "stringValue", bool: "boolValue", float: "doubleValue"}[type(value)]: value}


def attributes(values):
    return [{"key": key, "value": any_value(value)} for key, value in values.items()]


def span(number, values, parent=1, trace=TRACE, **others):
    """Spans run one after another, in the order of their numbers."""
    return {
        "traceId": trace,
        "spanId": f"{number:016x}",
        **({"parentSpanId": f"{parent:016x}"} if number != parent else {}),
        "name": "work",
        "startTimeUnixNano": str(START + number * SECOND),
        "endTimeUnixNano": str(START + number * SECOND + 1000),
        "attributes": attributes(values),
        **others,
    }


def event(name, body, tick, in_span=5, values=None):
    return {
        "observedTimeUnixNano": str(START + in_span * SECOND + tick),
        "body": any_value(body) if body is not None else {},
        "attributes": attributes(values or {"gen_ai.system": "openai"}),
        "traceId": TRACE,
        "spanId": f"{in_span:016x}",
        "eventName": name,
    }


_RESOURCE = load("openinference/rag_retriever")["resourceSpans"][0]["resource"]


def traces(*spans):
    return {"resourceSpans": [{"resource": _RESOURCE, "scopeSpans": [{"spans": list(spans)}]}]}


def logs(*events):
    return {"resourceLogs": [{"resource": _RESOURCE, "scopeLogs": [{"logRecords": list(events)}]}]}


def protobuf(record):
    def with_base64_ids(node):
        if isinstance(node, list):
            return list(map(with_base64_ids, node))
        if not isinstance(node, dict):
            return node
        return {
            key: b64encode(bytes.fromhex(value)).decode()
            if key.endswith("Id")
            else with_base64_ids(value)
            for key, value in node.items()
        }

    message = TracesData() if "resourceSpans" in record else LogsData()
    return ParseDict(with_base64_ids(record), message).SerializeToString()


def chat_messages(said):
    return [{"role": "system", "content": said.system}, {"role": "user", "content": said.user}]


def openai_chat(said):
    pair = load("openai_chat/plain")
    pair["request"]["messages"] = chat_messages(said)
    pair["response"]["choices"][0]["message"]["content"] = said.reply
    return pair


def _fragments(reply):
    return [reply[start : start + 4] for start in range(0, len(reply), 4)]  # about a token each


def openai_chat_stream(said):
    pair = openai_chat(said)
    heading = {key: pair["response"][key] for key in ("id", "created", "model", "service_tier")}
    heading |= {"object": "chat.completion.chunk", "system_fingerprint": "fp_d3goumwque"}
    choices = [{"delta": {"content": t}, "finish_reason": None} for t in _fragments(said.reply)]
    choices.append({"delta": {}, "finish_reason": "stop"})
    chunks = [heading | {"choices": [{"index": 0, "logprobs": None, **c}]} for c in choices]
    return pair | {"response": sse(chunks) + "data: [DONE]\n\n"}


def openai_responses(said):
    pair = load("openai_responses/tool_result_final")
    pair["request"] = {"model": "gpt-4.1", "instructions": said.system, "input": said.user}
    pair["response"] |= {"instructions": said.system, "tools": []}
    pair["response"]["output"][0]["content"][0]["text"] = said.reply
    return pair


def anthropic_messages(said):
    pair = load("anthropic_messages/rag_system_blocks")
    pair["request"]["system"][0]["text"] = said.system
    pair["request"]["messages"][0]["content"] = said.user
    pair["response"]["content"][0]["text"] = said.reply
    return pair


def anthropic_events(reply):
    opening = {"id": "msg_1", "type": "message", "model": "claude", "content": []}
    deltas = [{"type": "text_delta", "text": fragment} for fragment in _fragments(reply)]
    return [
        {"type": "message_start", "message": opening},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}},
        {"type": "message_stop"},
    ]


def anthropic_messages_stream(said):
    stream = "".join(f"event: {e['type']}\n{sse([e])}" for e in anthropic_events(said.reply))
    return anthropic_messages(said) | {"response": stream}


def gemini(said):
    pair = load("gemini/rag_with_image")
    pair["request"]["systemInstruction"]["parts"] = [{"text": said.system}]
    pair["request"]["contents"][0]["parts"] = [{"text": said.user}]
    pair["response"]["candidates"][0]["content"]["parts"] = [{"text": said.reply}]
    return pair


def litellm(said):
    payload = load("litellm/rag_system_prompt") | {"messages": chat_messages(said)}
    payload["response"]["choices"][0]["message"]["content"] = said.reply
    return payload


def bedrock_invocation_log(said):
    entry = load("bedrock_invocation_log/rag_converse_stream")
    request = entry["input"]["inputBodyJson"]
    request["system"] = [{"text": said.system}]
    request["messages"][0]["content"] = [{"text": said.user}]
    entry["output"]["outputBodyJson"]["output"]["message"]["content"] = [{"text": said.reply}]
    return entry


def through_apisix(pair, uri="/v1/chat/completions"):
    entry = load("apisix_kafka_logger/single_truncated_body")
    response = pair["response"]
    entry["request"] |= {"uri": uri, "body": text(pair["request"])}
    entry["response"]["body"] = response if isinstance(response, str) else text(response)
    return entry


def apisix_kafka_logger(said):
    return through_apisix(openai_chat(said))


def kong_ai_proxy(said):
    entry = load("kong_ai_proxy/rag_system_prompt")
    entry["ai"]["proxy"]["payload"] = {half: text(body) for half, body in openai_chat(said).items()}
    return entry


def genai_heading():
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "openai",
        "gen_ai.request.model": "gpt-4.1",
        "gen_ai.response.model": "gpt-4.1-2025-04-14",
        "gen_ai.response.id": "chatcmpl-1",
        "gen_ai.response.finish_reasons": ["stop"],
        "gen_ai.usage.input_tokens": 108,
        "gen_ai.usage.output_tokens": 37,
    }


def genai_attributes(said, encode=text):
    def message(role, content):
        return {"role": role, "parts": [{"type": "text", "content": content}]}

    return genai_heading() | {
        "gen_ai.input.messages": encode(
            [message("system", said.system), message("user", said.user)]
        ),
        "gen_ai.output.messages": encode([message("assistant", said.reply)]),
    }


def root():
    return span(1, {"http.request.method": "POST", "http.route": "/chat", "session.id": "s-1"})


def otel_genai_spans(said):
    return traces(span(5, genai_attributes(said)), root())


def message_events(said):
    choice = {"index": 0, "finish_reason": "stop", "message": {"content": said.reply}}
    return [
        event("gen_ai.system.message", {"content": said.system}, 1),
        event("gen_ai.user.message", {"content": said.user}, 2),
        event("gen_ai.choice", choice, 900),
    ]


def otel_genai_logs(said):
    return logs(*message_events(said))


def details_event(said):
    name = "gen_ai.client.inference.operation.details"
    return event(name, None, 900, values=genai_attributes(said, encode=list))


def openinference_attributes(said):
    pair = openai_chat(said)
    return {
        "openinference.span.kind": "LLM",
        "llm.system": "openai",
        "llm.model_name": "gpt-4.1-2025-04-14",
        "input.value": text(pair["request"]),
        "input.mime_type": "application/json",
        "output.value": text(pair["response"]),
        "output.mime_type": "application/json",
        "llm.input_messages.0.message.role": "system",
        "llm.input_messages.0.message.content": said.system,
        "llm.input_messages.1.message.role": "user",
        "llm.input_messages.1.message.content": said.user,
        "llm.output_messages.0.message.role": "assistant",
        "llm.output_messages.0.message.content": said.reply,
        "llm.token_count.prompt": 80,
        "llm.token_count.completion": 23,
    }


def openinference(said):
    return traces(span(5, openinference_attributes(said)), root())


def retriever(number, *documents, **others):
    values = {"openinference.span.kind": "RETRIEVER"}
    for place, document in enumerate(documents):
        values[f"retrieval.documents.{place}.document.id"] = f"kb-{number}{place}"
        values[f"retrieval.documents.{place}.document.content"] = document
    return span(number, values, **others)


def openllmetry_attributes(said):
    return {
        "llm.request.type": "chat",
        "gen_ai.system": "openai",
        "gen_ai.request.model": "gpt-4.1",
        "gen_ai.response.model": "gpt-4.1-2025-04-14",
        "gen_ai.prompt.0.role": "system",
        "gen_ai.prompt.0.content": said.system,
        "gen_ai.prompt.1.role": "user",
        "gen_ai.prompt.1.content": said.user,
        "gen_ai.completion.0.role": "assistant",
        "gen_ai.completion.0.content": said.reply,
        "gen_ai.completion.0.finish_reason": "stop",
        "gen_ai.usage.prompt_tokens": 80,
        "gen_ai.usage.completion_tokens": 23,
    }


def openllmetry(said):
    return traces(span(5, openllmetry_attributes(said)), root())


_OTLP = [otel_genai_spans, otel_genai_logs, openinference, openllmetry]
_OTHERS = [
    openai_chat,
    openai_chat_stream,
    openai_responses,
    anthropic_messages,
    anthropic_messages_stream,
    gemini,
    litellm,
    bedrock_invocation_log,
    apisix_kafka_logger,
    kong_ai_proxy,
]
# Each turns an Exchange into a Kafka value.
PRODUCERS = {
    **{f.__name__: lambda said, f=f: orjson.dumps(f(said)) for f in _OTHERS + _OTLP},
    **{f"{f.__name__}.pb": lambda said, f=f: protobuf(f(said)) for f in _OTLP},
}
