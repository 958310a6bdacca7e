"""OpenTelemetry's log events for generative AI: one for a whole call, or one for each message."""

from sampler.formats import bodies, openai_chat, otel_genai_spans
from sampler.formats.draft import NOT_CAPTURED, Draft
from sampler.formats.format import Format, Json
from sampler.formats.otlp import Choice, Finding, PromptMessage, Span, has_spans
from scorers.conversation import as_text

_DETAILS = "gen_ai.client.inference.operation.details"
_ROLES = {
    f"gen_ai.{role}.message": role for role in ("system", "developer", "user", "assistant", "tool")
}


def _has_arguments(calls: list[Json] | None) -> bool:
    """With content capture off, a tool call still has its name."""
    return any((call.get("function") or {}).get("arguments") is not None for call in calls or ())


def _read_message(role: str, body: Json) -> PromptMessage:
    draft, content, calls = Draft(), body.get("content"), body.get("tool_calls")
    if calls and not _has_arguments(calls):
        calls = None
    if role == "tool":
        draft.add_tool_result(body.get("id"), as_text(content))
    else:
        # Instrumentors pass on the provider's own blocks.
        message = {"role": role, "content": content, "tool_calls": calls}
        if type(content) is list:
            bodies.read_request(draft, {"messages": [message]})
        else:
            draft.messages.append(message)
    draft.partial_prompt |= content is None and not calls
    return PromptMessage(draft)


def _read_choice(body: Json) -> Choice:
    draft = Draft(finish_reason=body.get("finish_reason"))
    message = body.get("message") or {}
    content, calls = message.get("content"), message.get("tool_calls") or body.get("tool_calls")
    if content or _has_arguments(calls):
        openai_chat.read_reply(draft, message | {"tool_calls": calls})
    else:
        draft.problem = NOT_CAPTURED
    return Choice(draft)


def _read_span(span: Span) -> Finding | None:
    if span.event is None:  # only the span of a call names its model
        return otel_genai_spans.read_span(span)
    if span.event == _DETAILS:
        body = span.body if type(span.body) is dict else {}
        return otel_genai_spans.read_call(
            {"gen_ai.operation.name": "chat"} | span.attributes | body
        )
    if role := _ROLES.get(span.event):
        return _read_message(role, bodies.parsed(span.body) or {})
    if span.event == "gen_ai.choice":
        body = bodies.parsed(span.body) or {}
        return None if body.get("index") else _read_choice(body)
    return None


FORMAT = Format("otel_genai_logs", has_spans, read_span=_read_span)
