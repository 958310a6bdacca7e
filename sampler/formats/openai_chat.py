"""An OpenAI Chat Completions call, as {"request": ..., "response": ...}."""

from collections import defaultdict
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator

from sampler.formats.event_stream import event_data, is_event_stream
from sampler.formats.format import Call, Format
from sampler.records import Fate, Unscorable
from scorers import Conversation
from scorers.conversation import Content, Identifier, Message, Timestamp


class _Request(BaseModel):
    messages: list[Message]
    model: Identifier | None = None
    tools: list[dict[str, Any]] | None = None
    metadata: dict[str, Any] | None = None
    user: Identifier | None = None
    safety_identifier: Identifier | None = None


def _as_reply(message: object) -> object:
    if not isinstance(message, dict):
        return message
    reply = message | {"role": "assistant"}
    if not reply.get("content") and isinstance(audio := reply.get("audio"), dict):
        reply["content"] = audio.get("transcript")
    if not reply.get("tool_calls") and reply.get("function_call"):  # the deprecated form
        reply["tool_calls"] = [{"function": reply["function_call"]}]
    return reply


class _Choice(BaseModel):
    index: int = 0
    message: Annotated[Message, BeforeValidator(_as_reply)]
    finish_reason: str | None = None


class _Envelope(BaseModel):
    id: Identifier | None = None
    created: Timestamp = None
    model: Identifier | None = None
    error: Any = None


class _Response(_Envelope):
    choices: list[_Choice] | None = None
    is_unfinished_stream: bool = False


class _FunctionDelta(BaseModel):
    name: str | None = None
    arguments: str | None = None


class _ToolCallDelta(BaseModel):
    index: int = 0
    id: str | None = None
    function: _FunctionDelta | None = None


class _Delta(BaseModel):
    content: Content = ""
    refusal: str | None = None
    tool_calls: list[_ToolCallDelta] | None = None


class _ChunkChoice(BaseModel):
    index: int = 0
    delta: _Delta | None = None
    finish_reason: str | None = None


class _Chunk(_Envelope):
    choices: list[_ChunkChoice] | None = None


def _assembled(response: object) -> object:
    """A streamed response, as one string or as a list of chunks, in the shape of a whole one."""
    if isinstance(response, list):
        chunks, ended = [_Chunk.model_validate(chunk) for chunk in response], False
    elif isinstance(response, str) and is_event_stream(response):
        events = [data for data in event_data(response) if data.strip()]
        chunks = [_Chunk.model_validate_json(data) for data in events if data.strip() != "[DONE]"]
        ended = len(chunks) < len(events)
    else:
        return _Response.model_validate_json(response) if isinstance(response, str) else response
    # Azure opens with a chunk whose id and model are empty.
    whole = {
        key: next((value for chunk in chunks if (value := getattr(chunk, key))), None)
        for key in _Envelope.model_fields
    }
    first_choice = [c for chunk in chunks for c in chunk.choices or () if c.index == 0]
    if not first_choice:
        return whole
    reason = next((c.finish_reason for c in first_choice if c.finish_reason), None)
    message = _joined([choice.delta for choice in first_choice if choice.delta])
    choices = [{"message": message, "finish_reason": reason}]
    return whole | {"choices": choices, "is_unfinished_stream": not reason and not ended}


def _joined(deltas: list[_Delta]) -> dict[str, Any]:
    fragments: defaultdict[int, list[_ToolCallDelta]] = defaultdict(list)
    for delta in deltas:
        for fragment in delta.tool_calls or ():
            fragments[fragment.index].append(fragment)
    tool_calls = []
    for parts in fragments.values():
        functions = [part.function for part in parts if part.function]
        name = next((function.name for function in functions if function.name), "")
        arguments = "".join(function.arguments or "" for function in functions)
        tool_calls.append({"id": parts[0].id, "function": {"name": name, "arguments": arguments}})
    return {
        "content": "".join(delta.content for delta in deltas),
        "refusal": "".join(delta.refusal or "" for delta in deltas) or None,
        "tool_calls": tool_calls or None,
    }


class _Pair(BaseModel):
    request: _Request
    response: Annotated[_Response | None, BeforeValidator(_assembled)] = None


_OWN_FIELDS = ("id", "timestamp", "session_id", "user_id", "context", "reference")


def _read(record: dict[str, Any]) -> list[Call]:
    pair = _Pair.model_validate(record)
    request, response = pair.request, pair.response or _Response()
    choice = min(response.choices or (), key=lambda choice: choice.index, default=None)
    metadata = request.metadata or {}
    if isinstance(record.get("metadata"), dict):
        metadata = metadata | record["metadata"]
    fields = {
        "id": response.id,
        "timestamp": response.created,
        "session_id": metadata.get("session_id"),
        "user_id": request.user or request.safety_identifier,
        "model": response.model or request.model,
        "messages": [*request.messages, choice.message] if choice else request.messages,
        "tools": request.tools,
        "finish_reason": choice and choice.finish_reason,
        "metadata": metadata or None,
    }
    # Whoever wrote the pair may have put the native record's fields beside it.
    conversation = Conversation.from_record(
        fields | {key: record[key] for key in _OWN_FIELDS if key in record}
    )
    if response.error or record.get("error"):
        return [Call(conversation, Unscorable(Fate.PROVIDER_ERROR, "the model call failed"))]
    if choice is None or response.is_unfinished_stream:
        detail = "the logged stream stops early" if choice else "the response has no choices"
        return [Call(conversation, Unscorable(Fate.NO_REPLY, detail))]
    return [Call(conversation)]


def _recognises(record: dict[str, Any]) -> bool:
    request, response = record.get("request"), record.get("response")
    # Anthropic's requests have `messages` too.
    is_anthropic = isinstance(response, dict) and response.get("type") == "message"
    return isinstance(request, dict) and "messages" in request and not is_anthropic


FORMAT = Format("openai_chat", _recognises, _read)
