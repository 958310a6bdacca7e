"""LiteLLM's StandardLoggingPayload."""

from typing import Any

from sampler.formats import bodies
from sampler.formats.draft import CUT, NO_MODEL_CALL, NO_REPLY, REDACTED
from sampler.formats.format import Call, Format, Json
from sampler.formats.labels import labels_in

_HIDDEN = "redacted-by-litellm"
_CUT_FIELD = "...truncated by litellm, this logger does not support large content"
_CUT_TEXT = "(litellm_truncated skipped "
_NO_MESSAGES = "default-message-value"

# The key that each call type's API gives the prompt. An asynchronous call has an "a" in front.
_PROMPT_KEYS = {
    prefix + call_type: key
    for prefix in ("", "a")
    for call_type, key in {
        "completion": "messages",
        "anthropic_messages": "messages",
        "text_completion": "messages",
        "responses": "input",
        "generate_content": "messages",
        "generate_content_stream": "messages",
    }.items()
}
_SETTINGS = (
    "tools",
    "functions",
    "user",
    "instructions",
    "previous_response_id",
    "web_search_options",
)
_LABELS = {
    "custom_llm_provider": "provider",
    "model_group": "model_group",
    "request_tags": "tags",
    "cache_hit": "cache_hit",
}
_KEY_LABELS = {"user_api_key_alias": "key_alias", "user_api_key_team_alias": "team"}


def _request_in(record: Json) -> Json | None:
    messages, key = record.get("messages"), _PROMPT_KEYS.get(record["call_type"], "messages")
    match messages:
        case str() if messages.endswith(_CUT_FIELD):
            return None
        case str():
            messages = [{"role": "user", "content": messages}]
        case [{"parts": _}, *_]:
            key = "contents"
        case [str(), *_]:  # the prompts of a text completion
            messages = [{"role": "user", "content": messages[0]}]
        case None | []:
            return None
    settings = record.get("model_parameters") or {}
    return {name: settings[name] for name in _SETTINGS if name in settings} | {key: messages}


def _labels(record: Json, metadata: Json) -> Json:
    labels = {name: record[key] for key, name in _LABELS.items() if record.get(key)}
    labels |= {name: metadata[key] for key, name in _KEY_LABELS.items() if metadata.get(key)}
    if prompt := metadata.get("prompt_management_metadata"):
        labels["prompt_id"] = prompt.get("prompt_id")
    for key in ("spend_logs_metadata", "requester_metadata"):
        if given := metadata.get(key):
            labels |= labels_in(given)
    return labels


def _read(record: Json) -> list[Call]:
    response: Any = record.get("response")
    call_type, metadata = record["call_type"], record.get("metadata") or {}
    is_chat = call_type in _PROMPT_KEYS
    if not (is_chat or ("pass" in call_type and bodies.api_of_response(response))):
        return []
    draft = bodies.read(_request_in(record), response, failed=record.get("status") == "failure")
    if type(response) is str and response.endswith(_CUT_FIELD):
        draft.problem = CUT
    elif response in (_HIDDEN, {"text": _HIDDEN}):
        draft.problem = REDACTED
    elif draft.problem is NO_MODEL_CALL:
        draft.problem = NO_REPLY
    draft.drop_marked((_HIDDEN, _NO_MESSAGES).__contains__, REDACTED)
    draft.drop_marked(lambda text: _CUT_TEXT in text or text.endswith(_CUT_FIELD), CUT)
    # For these, `messages` is not all that the model was given.
    if not is_chat or "generate" in call_type or metadata.get("vector_store_request_metadata"):
        draft.partial_prompt = True
    draft.id = record.get("id") or draft.id
    draft.timestamp = record.get("startTime") or draft.timestamp
    draft.model = draft.model or record.get("model")
    draft.session_id = record.get("session_id") or record.get("trace_id")
    draft.user_id = (
        record.get("end_user") or draft.user_id or metadata.get("user_api_key_end_user_id")
    )
    draft.metadata = _labels(record, metadata)
    return [draft.call()]


FORMAT = Format(
    "litellm",
    lambda record: "call_type" in record and ("startTime" in record or "hidden_params" in record),
    _read,
)
