"""Reads a request and its response, whichever provider's they are. Envelopes call this."""

from importlib import import_module
from typing import Any

import orjson

from sampler.formats.draft import (
    CUT,
    FAILED,
    NO_MODEL_CALL,
    NO_REPLY,
    NOT_CAPTURED,
    STOPS_EARLY,
    Api,
    Draft,
)
from sampler.formats.event_stream import chunks_of, is_event_stream
from sampler.records import Fate, Unscorable

# The first that owns a body reads it.
_PROVIDERS = (
    "gemini",
    "openai_responses",
    "bedrock_converse",
    "anthropic_messages",
    "openai_chat",
    "text_completions",
)
APIS: list[Api] = [import_module(f"sampler.formats.{name}").API for name in _PROVIDERS]

# What readers raise for a value of the wrong type. ValueError includes pydantic's and orjson's.
MALFORMED = (AttributeError, LookupError, TypeError, ValueError)
_NO_BODY = Unscorable(Fate.INVALID, "the response is neither JSON nor an event stream")
_OPENING_CHUNKS = 5


def parsed(body: Any) -> Any:
    """A body that may be JSON in a string. None if that is cut short, or is no JSON."""
    if type(body) is not str:
        return body
    try:
        return orjson.loads(body)
    except orjson.JSONDecodeError:
        return None


def api_of_request(request: Any) -> Api | None:
    if type(request) is dict:
        for api in APIS:
            if api.owns_request(request):
                return api
    return None


def api_of_response(response: Any) -> Api | None:
    if type(response) is dict:
        for api in APIS:
            if api.owns_response(response):
                return api
    return None


def is_chat(request: Any) -> bool:
    """`input` and `prompt` do not tell: embeddings, speech and images take them too."""
    if type(request) is not dict:
        return False
    match request.get("messages") or request.get("contents"):
        case [dict(first), *_]:
            return "role" in first or "parts" in first
    return False


def read(request: Any, response: Any, *, failed: bool = False) -> Draft:
    """Each may be an object, JSON text or None, and the response also a stream or its chunks."""
    draft, request = Draft(), parsed(request)
    try:
        read_request(draft, request)
    except MALFORMED:
        # A malformed request is a common reason to fail.
        if not (failed or _is_error(parsed(response))):
            raise
    if failed:
        draft.problem = FAILED
        return draft
    read_response(draft, response)
    if draft.problem is NO_MODEL_CALL and is_chat(request):
        draft.problem = NO_REPLY
    return draft


def read_request(draft: Draft, request: Any) -> None:
    api = api_of_request(request)
    if api is None:
        draft.partial_prompt = True
        return
    draft.model = request.get("model")
    draft.user_id = request.get("user") or request.get("safety_identifier")
    draft.metadata = request.get("metadata")
    api.read_request(draft, request)
    if metadata := draft.metadata:
        draft.session_id = metadata.get("session_id") or draft.session_id
        draft.user_id = draft.user_id or metadata.get("user_id")


def read_response(draft: Draft, response: Any) -> None:
    if type(response) is str and response:
        is_stream = is_event_stream(response)
        try:
            response = chunks_of(response) if is_stream else orjson.loads(response)
        except orjson.JSONDecodeError:
            is_cut = is_stream or response.lstrip().startswith(("{", "["))
            draft.problem = CUT if is_cut else _NO_BODY
            return
    if not response:
        draft.problem = NOT_CAPTURED
    elif _is_error(response):
        draft.problem = FAILED
    elif type(response) is list:
        api = next(filter(None, map(api_of_response, response[:_OPENING_CHUNKS])), None)
        if api:
            api.read_stream(draft, response)
        else:
            draft.problem = STOPS_EARLY
    elif api := api_of_response(response):
        api.read_response(draft, response)
    else:
        draft.problem = NO_MODEL_CALL if type(response) is dict else _NO_BODY


def _is_error(response: Any) -> bool:
    if type(response) is list:
        return any(map(_is_error, response[-3:]))  # an error ends its stream
    return type(response) is dict and (
        bool(response.get("error"))
        or response.get("type") == "error"
        or response.get("object") == "error"  # vLLM's
    )
