"""Spans that follow OpenTelemetry's conventions for generative AI."""

from typing import Any

from sampler.formats import bodies, openai_chat
from sampler.formats.draft import CUT, NOT_CAPTURED, Draft, tool_call
from sampler.formats.format import Format, Json
from sampler.formats.otlp import Finding, Retrieval, Span, has_spans
from scorers.conversation import as_text

# An agent's span repeats the messages of the calls beneath it, so it is not one of these.
_CALLS = ("chat", "text_completion", "generate_content", "completion")
_NO_SOURCES = ("reasoning", "thinking", "server_tool_call")


def _read_parts(draft: Draft, parts: list[Json]) -> tuple[str, list[Json], str]:
    """Adds tool results to the draft, and returns the turn's own text, calls and refusal."""
    texts, calls, refusal = [], [], ""
    for part in parts:
        kind = part.get("type")
        if kind == "text":
            texts.append(part.get("content") or part.get("text") or "")
        elif kind == "tool_call":
            calls.append(tool_call(part.get("id"), part["name"], part.get("arguments")))
        elif kind == "tool_call_response":
            draft.add_tool_result(part.get("id"), as_text(part.get("response", part.get("result"))))
        elif kind == "refusal":
            refusal = part.get("content") or part.get("refusal") or ""
        elif kind not in _NO_SOURCES:
            draft.partial_prompt = True
    return "\n".join(texts), calls, refusal


def _read_prompt(draft: Draft, attributes: Json) -> None:
    if system := attributes.get("gen_ai.system_instructions"):
        parts = bodies.parsed(system)
        if type(parts) is list:
            draft.say("system", _read_parts(draft, parts)[0])
        else:  # plain text, or a list that was cut short
            draft.say("system", system)
            draft.partial_prompt |= system.startswith("[")
    messages = bodies.parsed(
        attributes.get("gen_ai.input.messages") or attributes.get("gen_ai.prompt")
    )
    if not messages or type(messages) is not list:
        draft.partial_prompt = True
        return
    for message in messages:
        parts = message.get("parts")
        if parts is None:
            openai_chat.read_messages(draft, [message])
            continue
        before = len(draft.messages)
        text, calls, refusal = _read_parts(draft, parts)
        if text or calls or refusal or len(draft.messages) == before:
            draft.add_turn(message["role"], text or refusal, calls)
        if not parts:  # the producer could not express one of them, and dropped them all
            draft.partial_prompt = True


def _read_reply(draft: Draft, attributes: Json) -> None:
    logged = attributes.get("gen_ai.output.messages") or attributes.get("gen_ai.completion")
    messages = bodies.parsed(logged)
    if not messages:
        draft.problem = CUT if logged and messages is None else NOT_CAPTURED
        return
    # They should be choices. But some producers write a message for each item of one response.
    is_one_response = attributes.get("openai.api.type") == "responses" or str(draft.id).startswith(
        "resp_"
    )
    messages = messages if is_one_response else messages[:1]
    draft.finish_reason = messages[-1].get("finish_reason") or draft.finish_reason
    if "parts" not in messages[0]:
        openai_chat.read_reply(draft, messages[0])
    elif parts := [part for message in messages for part in message["parts"] or ()]:
        draft.answer(*_read_parts(draft, parts))
    else:
        draft.problem = NOT_CAPTURED


def read_heading(attributes: Json) -> Draft:
    reasons = attributes.get("gen_ai.response.finish_reasons")
    return Draft(
        id=attributes.get("gen_ai.response.id"),
        model=attributes.get("gen_ai.response.model") or attributes.get("gen_ai.request.model"),
        finish_reason=reasons[0] if reasons and type(reasons) is list else reasons,
        # The server adds the earlier turns.
        partial_prompt="gen_ai.request.previous_response.id" in attributes,
    )


def read_call(attributes: Json) -> Draft | None:
    operation = attributes.get("gen_ai.operation.name")
    if operation not in _CALLS and (operation or "gen_ai.output.messages" not in attributes):
        return None
    draft = read_heading(attributes)
    _read_prompt(draft, attributes)
    _read_reply(draft, attributes)
    tools = bodies.parsed(attributes.get("gen_ai.tool.definitions"))
    if type(tools) is list and all(type(tool) is dict for tool in tools):
        draft.tools = tools
    return draft


def retrieval_of(documents: Any) -> Retrieval:
    """The conventions ask only for an id and a score, so the text has many names, or is absent."""
    found = []
    for document in documents if type(documents) is list else ():
        if type(document) is dict:
            text = document.get("content") or document.get("text") or document.get("page_content")
            found.append({"id": document.get("id"), "text": text})
        else:
            found.append({"id": None, "text": document})
    return Retrieval(found)


def read_span(span: Span) -> Finding | None:
    if span.event is not None:
        return None
    if documents := span.attributes.get("gen_ai.retrieval.documents"):
        return retrieval_of(bodies.parsed(documents))
    return read_call(span.attributes)


FORMAT = Format("otel_genai_spans", has_spans, read_span=read_span)
