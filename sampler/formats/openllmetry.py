"""OpenLLMetry's spans. Recent ones follow OpenTelemetry; older ones number their attributes."""

from sampler.formats import bodies, otel_genai_spans
from sampler.formats.draft import NOT_CAPTURED, Draft, tool_call
from sampler.formats.format import Format, Json
from sampler.formats.otlp import Finding, Span, has_spans, indexed

_BLOCKS = (
    "text",
    "image_url",
    "image",
    "input_audio",
    "file",
    "document",
    "thinking",
    "tool_use",
    "tool_result",
)


def _calls_in(message: Json) -> list[Json]:
    calls = indexed(message, "tool_calls.") if "tool_calls.0.name" in message else []
    if name := message.get("function_call.name"):
        calls.append({"name": name, "arguments": message.get("function_call.arguments")})
    return [tool_call(call.get("id"), call["name"], call.get("arguments")) for call in calls]


def _read_message(draft: Draft, message: Json) -> None:
    role, content, calls = message.get("role") or "user", message.get("content"), _calls_in(message)
    if role == "tool":
        draft.add_tool_result(message.get("tool_call_id"), content)
    elif not calls and (blocks := _blocks_in(content)):
        part = Draft()
        bodies.read_request(part, {"messages": [{"role": role, "content": blocks}]})
        draft.take_prompt(part)
    else:
        draft.add_turn(role, content or "", calls)
    if content is None and not calls:
        draft.partial_prompt = True


def _blocks_in(content: object) -> list[Json] | None:
    """A provider's list of blocks is written as JSON, which a person's text may look like too."""
    if type(content) is str and content.startswith('[{"'):
        blocks: list[Json] | None = bodies.parsed(content)
        if blocks and blocks[0].get("type") in _BLOCKS:
            return blocks
    return None


def _read_numbered(span: Span) -> Draft:
    attributes = span.attributes
    draft = otel_genai_spans.read_heading(attributes)
    prompt = indexed(attributes, "gen_ai.prompt.")
    for message in prompt:
        _read_message(draft, {"content": message["user"]} if "user" in message else message)
    draft.partial_prompt |= not prompt or span.lacks_attributes
    if "llm.request.functions.0.name" in attributes and not span.lacks_attributes:
        draft.tools = [
            {
                **function,
                "parameters": bodies.parsed(
                    function.get("parameters") or function.get("input_schema")
                ),
            }
            for function in indexed(attributes, "llm.request.functions.")
        ]
    choices = indexed(attributes, "gen_ai.completion.")
    reply = next((choice for choice in choices if choice.get("role") != "thinking"), {})
    draft.finish_reason = reply.get("finish_reason") or draft.finish_reason
    calls = _calls_in(reply)
    if reply.get("content") or reply.get("refusal") or calls:
        draft.answer(reply.get("content") or "", calls, reply.get("refusal"))
    else:
        draft.problem = NOT_CAPTURED
    return draft


def _read_span(span: Span) -> Finding | None:
    attributes = span.attributes
    if span.event is not None:
        return None
    if output := attributes.get("traceloop.entity.output"):
        match bodies.parsed(output) if output.startswith('{"documents"') else None:
            case {"documents": documents, "count": _}:  # of a LangChain retriever
                return otel_genai_spans.retrieval_of(documents)
    kind = attributes.get("llm.request.type")
    if kind is None and not (
        "gen_ai.completion.0.role" in attributes or "gen_ai.completion.0.content" in attributes
    ):
        return otel_genai_spans.read_span(span)
    if kind not in (None, "chat", "completion", "acompletion"):
        return None
    if "gen_ai.output.messages" in attributes:
        return otel_genai_spans.read_call(attributes)
    return _read_numbered(span)


FORMAT = Format("openllmetry", has_spans, read_span=_read_span)
