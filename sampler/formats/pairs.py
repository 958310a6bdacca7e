"""{"request": ..., "response": ...}, with a provider's own bodies. Also a response on its own."""

from functools import partial

from sampler.formats import bodies
from sampler.formats.draft import NO_REPLY, NOT_CAPTURED, Api
from sampler.formats.format import Call, Format, Json

# Whoever wrote the pair may have put the native record's fields beside it.
_OWN_FIELDS = frozenset(["id", "timestamp", "session_id", "user_id", "context", "reference"])


def _request_in(record: Json) -> Json | None:
    request = record.get("request")
    if type(request) is dict:
        return request
    return record if "messages" in record and "response" in record else None


def _recognises(api: Api, record: Json) -> bool:
    request, response = _request_in(record), record.get("response")
    if request is None:
        return not api.telltale_keys.isdisjoint(record) and api.owns_response(record)
    if api.owns_request(request):
        # Any schema of the user's own may have an `input` or a `prompt`.
        if api.prompt_key not in ("input", "prompt") or "model" in request:
            return True
    elif api.prompt_key not in request:
        return False
    if type(response) is str:
        return api.telltale_text is not None and api.telltale_text in response[:300]
    first = response[0] if response and type(response) is list else response
    return type(first) is dict and api.owns_response(first)


def _read(record: Json) -> list[Call]:
    request = _request_in(record)
    if request is None:
        return [bodies.read(None, record).call()]
    draft = bodies.read(request, record.get("response"), failed=bool(record.get("error")))
    if draft.problem is NOT_CAPTURED:
        draft.problem = NO_REPLY
    if len(record) > 2:
        draft.model = draft.model or record.get("model")  # Gemini has it in the URL
        if type(metadata := record.get("metadata")) is dict:
            draft.metadata = (draft.metadata or {}) | metadata
            draft.session_id = metadata.get("session_id") or draft.session_id
        for key in _OWN_FIELDS.intersection(record):
            if record[key] is not None:
                setattr(draft, key, record[key])
    return [draft.call()]


FORMATS = [Format(api.name, partial(_recognises, api), _read) for api in bodies.APIS]
