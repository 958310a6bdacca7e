"""OpenInference's spans, as Arize Phoenix reads them."""

from contextlib import suppress
from typing import Any

from sampler.formats import bodies
from sampler.formats.draft import CUT, NOT_CAPTURED, REDACTED, Draft, tool_call
from sampler.formats.format import Format, Json
from sampler.formats.labels import labels_in
from sampler.formats.otlp import Finding, Retrieval, Span, has_spans, indexed

_HIDDEN = "__REDACTED__"


def _text_and_calls(draft: Draft, message: Json) -> tuple[str, list[Json]]:
    texts = [message["message.content"]] if message.get("message.content") else []
    if len(message) <= 2 and texts:
        return texts[0], []
    for part in indexed(message, "message.contents."):
        kind = part.get("message_content.type", "text")
        if kind == "text" and (text := part.get("message_content.text")) not in (None, *texts[:1]):
            texts.append(text)
        elif kind not in ("text", "reasoning", "tool_use"):
            draft.partial_prompt = True
    calls = [
        tool_call(
            call.get("tool_call.id"),
            call["tool_call.function.name"],
            call.get("tool_call.function.arguments"),
        )
        for call in indexed(message, "message.tool_calls.")
    ]
    if name := message.get("message.function_call_name"):
        calls.append(tool_call(None, name, message.get("message.function_call_arguments_json")))
    return _HIDDEN if _HIDDEN in texts else "\n".join(texts), calls


def _read_flat_prompt(draft: Draft, span: Span) -> None:
    for message in indexed(span.attributes, "llm.input_messages."):
        text, calls = _text_and_calls(draft, message)
        if call_id := message.get("message.tool_call_id"):  # Anthropic's have the role `user`
            draft.add_tool_result(call_id, text)
        else:
            draft.add_turn(message.get("message.role") or "user", text, calls)
    if not draft.messages:
        prompts = indexed(span.attributes, "llm.prompts.")
        listed = span.attributes.get("llm.prompts") or [None]
        draft.say("user", prompts[0].get("prompt.text") if prompts else listed[0])
    settings = span.attributes.get("llm.invocation_parameters") or ""
    if not draft.messages or span.lacks_attributes or '"previous_response_id": "' in settings:
        draft.partial_prompt = True


def _read_flat_reply(draft: Draft, attributes: Json) -> None:
    text: str | None = attributes.get("llm.choices.0.completion.text")
    calls = []
    messages = indexed(attributes, "llm.output_messages.")
    # They are choices, or the items of one response, of which only one has text.
    for message in messages:
        its_text, its_calls = _text_and_calls(draft, message)
        if its_text and text:
            break
        text = text or its_text
        calls += its_calls
    if not messages and not text and attributes.get("output.mime_type") != "application/json":
        text = attributes.get("output.value")
    if text or calls:
        draft.answer(text or "", calls)
    else:
        draft.problem = REDACTED if attributes.get("output.value") == _HIDDEN else NOT_CAPTURED


def _hides_text(attributes: Json) -> bool:
    return _HIDDEN in attributes.values() and any(
        value == _HIDDEN and not key.endswith(".url") for key, value in attributes.items()
    )


def _from_request(attributes: Json, request: Any) -> Draft | None:
    is_responses = type(request) is dict and "input" in request and "model" in request
    if not (is_responses or bodies.is_chat(request)):
        return None
    draft = Draft()
    try:
        bodies.read_request(draft, request)
    except bodies.MALFORMED:  # a framework's own objects
        return None
    return draft if draft.messages and _same_opening(draft, attributes) else None


def _read_call(span: Span) -> Draft:
    """The provider's own bodies say more than the attributes, where the span has them."""
    attributes = span.attributes
    # Text that was hidden on purpose may still be in the bodies, and is not taken from there.
    hides_text = _hides_text(attributes)
    request, request_cut_at = (None, 0) if hides_text else _body(attributes, "input")
    response, response_cut_at = (None, 0) if hides_text else _body(attributes, "output")
    draft = _from_request(attributes, request)
    if draft is None:
        _read_flat_prompt(draft := Draft(), span)
    if bodies.api_of_response(response):
        with suppress(*bodies.MALFORMED):
            bodies.read_response(draft, response)
    if not draft.reply:
        draft.problem = None
        _read_flat_reply(draft, attributes)
    if hides_text:
        draft.drop_marked(_HIDDEN.__eq__, REDACTED)
    # The SDK's limit cuts every value at one length, with no marker. JSON shows what it is.
    if limit := request_cut_at or response_cut_at:
        draft.drop_marked(lambda text: len(text) == limit, CUT)
    if not (draft.tools or span.lacks_attributes) and "llm.tools.0.tool.json_schema" in attributes:
        tools = [
            bodies.parsed(t.get("tool.json_schema")) for t in indexed(attributes, "llm.tools.")
        ]
        draft.tools = tools if all(map(_is_named, tools)) else None
    draft.model = attributes.get("llm.model_name") or draft.model
    draft.finish_reason = draft.finish_reason or attributes.get("llm.finish_reason")
    if metadata := attributes.get("metadata"):
        draft.metadata = labels_in(bodies.parsed(metadata)) | (draft.metadata or {})
    return draft


def _body(attributes: Json, side: str) -> tuple[Any, int]:
    """Parsed, or None with the length that it was cut at. A reply that is JSON is text/plain."""
    text = attributes.get(f"{side}.value")
    if not text or attributes.get(f"{side}.mime_type") != "application/json":
        return None, 0
    body = bodies.parsed(text)
    return body, len(text) if body is None else 0


def _same_opening(draft: Draft, attributes: Json) -> bool:
    """Some instrumentors leave the system prompt out of `input.value`."""
    has_system = attributes.get("llm.input_messages.0.message.role") == "system"
    return not has_system or draft.messages[0].get("role") in ("system", "developer")


def _is_named(tool: object) -> bool:
    return type(tool) is dict and ("function" in tool or "name" in tool or "type" in tool)


def _read_span(span: Span) -> Finding | None:
    kind = span.attributes.get("openinference.span.kind")
    if kind is None:
        return None
    if kind.upper() == "LLM":
        draft = _read_call(span)
        is_genai = draft.problem is NOT_CAPTURED and "gen_ai.output.messages" in span.attributes
        return None if is_genai else draft
    if kind.upper() == "RETRIEVER":
        documents = [
            {"id": document.get("document.id"), "text": document.get("document.content")}
            for document in indexed(span.attributes, "retrieval.documents.")
        ]
        return Retrieval([document for document in documents if document["text"] != _HIDDEN])
    return None


FORMAT = Format("openinference", has_spans, read_span=_read_span)
