"""Models that take one prompt: Llama, Titan, Mistral, Cohere and early Claude, as on Bedrock."""

from sampler.formats.draft import STOPS_EARLY, Api, Draft
from sampler.formats.format import Json

_LISTS = ("results", "outputs", "generations")
_TEXTS = ("generation", "outputText", "completion", "text")
_REASONS = ("stop_reason", "completionReason", "finish_reason")


def _read_request(draft: Draft, request: Json) -> None:
    draft.say("system", request.get("preamble"))
    for turn in request.get("chat_history") or ():
        draft.say("assistant" if turn["role"] == "CHATBOT" else turn["role"], turn.get("message"))
    draft.say("user", request.get("prompt") or request.get("inputText") or request.get("message"))
    for document in request.get("documents") or ():
        draft.add_document("\n".join(map(str, document.values())))
    if request.get("tool_results"):
        draft.partial_prompt = True


def _first_result(response: Json) -> Json:
    for key in _LISTS:
        match response.get(key):
            case [dict(result), *_]:
                return result
    return response


def _read_stream(draft: Draft, chunks: list[Json]) -> None:
    texts = []
    for result in map(_first_result, chunks):
        texts.append(next(filter(None, map(result.get, _TEXTS)), ""))
        draft.finish_reason = next(filter(None, map(result.get, _REASONS)), draft.finish_reason)
    if draft.finish_reason:
        draft.answer("".join(texts), None)
    else:
        draft.problem = STOPS_EARLY


def _owns_response(response: Json) -> bool:
    result = _first_result(response)
    has_reason = any(key in result for key in (*_REASONS, "is_finished"))
    return has_reason and any(key in result for key in _TEXTS)


API = Api(
    "text_completions",
    "prompt",
    lambda request: "prompt" in request or "inputText" in request or "message" in request,
    _owns_response,
    _read_request,
    lambda draft, response: _read_stream(draft, [response]),
    _read_stream,
)
