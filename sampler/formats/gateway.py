"""What the logs of API gateways share: an HTTP exchange, which may or may not be a model call."""

import re
from typing import Any

from sampler.formats import bodies
from sampler.formats.draft import NO_MODEL_CALL, Draft
from sampler.formats.format import Json

_MODEL_PATH = re.compile(
    r"(?:/completions|/v1/responses|/v1/messages|[gG]enerateContent|/converse(?:-stream)?)/?$"
)
# These take a chat too, but do not answer it.
_OTHER_PATHS = ("/count_tokens", ":countTokens", "/input_tokens", "/compact", "/tokenize")
_MODEL_IN_PATH = re.compile(r"/(?:models?|deployments)/([^/:]+)")
_SESSION_HEADERS = ("x-session-id", "session-id", "session_id", "x-conversation-id")


def read_exchange(entry: Json, request_body: Any, response_body: Any) -> Draft | None:
    """None if it is no model call. Headers are never kept, since any of them may hold a key."""
    request = entry["request"]
    path = (request.get("uri") or "").partition("?")[0]
    if request.get("method", "POST") != "POST" or path.endswith(_OTHER_PATHS):
        return None
    status = int((entry.get("response") or {}).get("status") or 200)
    body = bodies.parsed(request_body)
    is_known = bodies.is_chat(body) or bool(_MODEL_PATH.search(path))
    try:
        draft = bodies.read(body, response_body, failed=status >= 400)
    except bodies.MALFORMED:
        if is_known:
            raise
        return None
    if draft.problem is NO_MODEL_CALL or not (is_known or draft.is_answered):
        return None
    if not draft.model and (named := _MODEL_IN_PATH.search(path)):
        draft.model = named[1]
    if headers := request.get("headers"):
        draft.session_id = draft.session_id or _header(headers, _SESSION_HEADERS)
        draft.user_id = draft.user_id or _header(headers, ("x-user-id",))
    return draft


def _header(headers: Json, names: tuple[str, ...]) -> Any:
    for name in names:
        if value := headers.get(name):
            return value[0] if type(value) is list else value
    return None


def add_labels(draft: Draft, **labels: Any) -> None:
    draft.metadata = {key: value for key, value in labels.items() if value} | (draft.metadata or {})
