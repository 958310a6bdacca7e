"""Gemini's generateContent, as REST writes it and as the Python SDK dumps it, in snake case."""

import re
from functools import cache
from typing import Any

from sampler.formats.draft import BLOCKED, STOPS_EARLY, Api, Draft, tool_call
from sampler.formats.format import Json
from scorers.conversation import as_text

_FILTERS = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "IMAGE_SAFETY")
_COUNTS = ("minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties")


@cache
def _snake(name: str) -> str:
    return re.sub("[A-Z]", r"_\g<0>", name).lower()


def _get(body: Json, name: str) -> Any:
    return body[name] if name in body else body.get(_snake(name))


def _listed(value: Any) -> list[Any]:
    """The API takes one item for a list of it."""
    return value if type(value) is list else [] if value is None else [value]


def _read_parts(draft: Draft, content: Any) -> tuple[list[str], list[Json]]:
    """Adds tool results to the draft, and returns the turn's own texts and calls."""
    texts, calls = [], []
    has_parts = type(content) is dict and ("parts" in content or "role" in content)
    for part in _listed(content.get("parts") if has_parts else content):
        if type(part) is str:
            texts.append(part)
        elif (text := part.get("text")) is not None:
            if not part.get("thought"):
                texts.append(text)
        elif call := _get(part, "functionCall"):
            calls.append(tool_call(call.get("id"), call["name"], call.get("args")))
        elif result := _get(part, "functionResponse"):
            draft.add_tool_result(result.get("id"), as_text(result.get("response")))
        elif code := _get(part, "executableCode"):
            draft.add_turn("assistant", "", [tool_call(None, "code_execution", code)])
        elif result := _get(part, "codeExecutionResult"):
            draft.add_tool_result(None, result.get("output"))
        elif _get(part, "inlineData") or _get(part, "fileData"):
            draft.partial_prompt = True
    return texts, calls


def _json_schema(schema: Json) -> Json:
    """From OpenAPI's dialect, with its capitals, its `nullable` and its counts as strings."""
    converted = {key: value for key, value in schema.items() if value is not None}
    if type(kind := converted.get("type")) is str:
        converted["type"] = kind.lower()
    for key in converted.keys() & _COUNTS:
        converted[key] = int(converted[key])
    if properties := converted.get("properties"):
        converted["properties"] = {name: _json_schema(each) for name, each in properties.items()}
    if items := converted.get("items"):
        converted["items"] = _json_schema(items)
    if options := converted.get("anyOf"):
        converted["anyOf"] = list(map(_json_schema, options))
    if converted.get("type") != "string":  # it lists even numbers as strings
        converted.pop("enum", None)
    return {"anyOf": [converted, {"type": "null"}]} if converted.get("nullable") else converted


def _tool(declaration: Json) -> Json:
    schema = _get(declaration, "parametersJsonSchema") or _json_schema(
        declaration.get("parameters") or {}
    )
    description = declaration.get("description")
    return {"name": declaration["name"], "description": description, "parameters": schema}


def _read_request(draft: Draft, request: Json) -> None:
    settings = request.get("config") or request
    if system := _get(settings, "systemInstruction"):
        draft.say("system", "\n".join(_read_parts(draft, system)[0]))
    if _get(settings, "cachedContent"):
        draft.partial_prompt = True
    draft.metadata = draft.metadata or settings.get("labels")
    if tools := settings.get("tools"):
        declared = (_listed(_get(tool, "functionDeclarations")) for tool in _listed(tools))
        draft.tools = [_tool(declaration) for each in declared for declaration in each]
    for content in _listed(request["contents"]):
        before = len(draft.messages)
        texts, calls = _read_parts(draft, content)
        if texts or calls or len(draft.messages) == before:
            role = content.get("role") if type(content) is dict else None
            draft.add_turn(
                "assistant" if role == "model" else role or "user", "\n".join(texts), calls
            )


def _read_grounding(draft: Draft, candidate: Json) -> None:
    grounding = _get(candidate, "groundingMetadata")
    if grounding:
        for chunk in _get(grounding, "groundingChunks") or ():
            if source := _get(chunk, "retrievedContext"):
                draft.add_document(source.get("text") or "", source.get("title"), source.get("uri"))
    # It lists what the reply cites, not all that the model read, and of web pages only titles.
    if grounding or _get(candidate, "urlContextMetadata"):
        draft.partial_prompt = True


def _read_stream(draft: Draft, chunks: list[Json], *, is_whole: bool = False) -> None:
    texts, calls = [], []
    for chunk in chunks:
        candidates = chunk.get("candidates")
        if not candidates and _get(_get(chunk, "promptFeedback") or {}, "blockReason"):
            draft.problem = BLOCKED
            return
        for candidate in candidates or ():
            if candidate.get("index"):
                continue
            if content := candidate.get("content"):
                its_texts, its_calls = _read_parts(draft, content)
                texts += its_texts
                calls += its_calls
            draft.finish_reason = _get(candidate, "finishReason") or draft.finish_reason
            _read_grounding(draft, candidate)
            break
    first = chunks[0]
    draft.id, draft.timestamp = _get(first, "responseId"), _get(first, "createTime")
    draft.model = _get(first, "modelVersion") or draft.model
    if not draft.finish_reason:  # a chunk has the shape of a whole response, but for this
        draft.problem = STOPS_EARLY if texts or calls or not is_whole else None
    elif draft.finish_reason in _FILTERS and not (texts or calls):
        draft.problem = BLOCKED
    else:
        draft.answer("".join(texts), calls)


API = Api(
    "gemini",
    "contents",
    lambda request: "contents" in request,
    lambda response: (
        "candidates" in response or "promptFeedback" in response or "prompt_feedback" in response
    ),
    _read_request,
    lambda draft, response: _read_stream(draft, [response], is_whole=True),
    _read_stream,
    frozenset(["usageMetadata", "modelVersion", "usage_metadata"]),
)
