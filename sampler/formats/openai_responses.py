"""OpenAI's Responses API."""

from typing import Any

from sampler.formats.draft import (
    FAILED,
    NO_REPLY,
    ONE_CHUNK,
    STOPS_EARLY,
    Api,
    Draft,
    tool_call,
)
from sampler.formats.format import Json
from scorers.conversation import as_text

# With one of these, the server adds turns or a template that it has stored.
_STORED = ("previous_response_id", "conversation", "prompt")
# The application runs these, as it does a function. The value starts the type of the tool.
_BUILT_IN_CALLS = {
    "computer_call": "computer",
    "local_shell_call": "local_shell",
    "shell_call": "shell",
    "apply_patch_call": "apply_patch",
    "mcp_approval_request": "mcp",
}
_NO_SOURCES = ("reasoning", "mcp_list_tools", "mcp_approval_response")
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


def _text_of(draft: Draft, content: Any) -> str:
    if type(content) is not list:
        return as_text(content)
    texts = []
    for part in content:
        text = part.get("text", part.get("refusal"))
        if text is None:  # an image or a file
            draft.partial_prompt = True
        else:
            texts.append(text)
    return "\n".join(texts)


def _call_in(draft: Draft, item: Json) -> Json | None:
    kind = item["type"]
    if kind == "function_call":
        return tool_call(item.get("call_id"), item["name"], item.get("arguments"))
    if kind == "custom_tool_call":
        name, text = item["name"], item.get("input")
    elif stem := _BUILT_IN_CALLS.get(kind):
        offered = (tool.get("type", "") for tool in draft.tools or ())
        name = next((each for each in offered if each.startswith(stem)), stem)
        text = item.get("action") or item.get("operation") or item.get("arguments")
    else:
        return None
    return tool_call(item.get("call_id"), name, text) | {"type": "custom"}


def _read_sources(draft: Draft, item: Json) -> None:
    """The result of a tool, whether the application or the server ran it."""
    kind = item["type"]
    if kind.endswith("_call_output"):
        draft.add_tool_result(item.get("call_id"), _text_of(draft, item.get("output")))
    elif kind == "mcp_call":
        draft.add_tool_result(item.get("id"), as_text(item.get("output") or item.get("error")))
    elif kind == "file_search_call" and item.get("results"):
        for result in item["results"]:
            draft.add_document(result.get("text") or "", result.get("filename"))
    elif kind not in _NO_SOURCES:
        draft.partial_prompt = True


def _read_items(draft: Draft, items: list[Json]) -> None:
    for item in items:
        if "role" in item:
            draft.add_turn(item["role"], _text_of(draft, item.get("content")), [])
        elif not item.get("type"):  # a reference to a stored item
            draft.partial_prompt = True
        elif call := _call_in(draft, item):
            draft.add_turn("assistant", "", [call])
        else:
            _read_sources(draft, item)


def _read_settings(draft: Draft, body: Json) -> None:
    """A response repeats these, so they are known even where the request is logged in part."""
    if any(map(body.get, _STORED)):
        draft.partial_prompt = True
        if chat := body.get("conversation"):
            draft.session_id = draft.session_id or (chat["id"] if type(chat) is dict else chat)
    if not draft.tools and (tools := body.get("tools")):
        draft.tools = [each for tool in tools for each in tool.get("tools") or [tool]]
    instructions = body.get("instructions")
    if instructions and type(instructions) is str:
        system = {"role": "system", "content": instructions}
        if not draft.messages or draft.messages[0].get("content") != instructions:
            draft.messages.insert(0, system)


def _read_request(draft: Draft, request: Json) -> None:
    _read_settings(draft, request)
    given = request.get("input")
    if type(given) is list:
        _read_items(draft, given)
    else:
        draft.say("user", given)


def _read_response(draft: Draft, response: Json) -> None:
    if "output" not in response:  # an event
        if response.get("type") in _LAST_EVENTS:
            _read_response(draft, response["response"])
        else:
            draft.problem = ONE_CHUNK if "type" in response else NO_REPLY
        return
    status = response.get("status")
    if status == "failed" or response.get("error"):
        draft.problem = FAILED
        return
    if status in ("queued", "in_progress", "cancelled"):
        draft.problem = NO_REPLY
        return
    _read_settings(draft, response)
    draft.id, draft.timestamp = response.get("id"), response.get("created_at")
    draft.model = response.get("model") or draft.model
    draft.finish_reason = (response.get("incomplete_details") or {}).get("reason") or status
    texts, refusals, calls = [], [], []
    for item in response["output"] or ():
        if item["type"] == "message":
            for part in item["content"]:
                if part.get("type") == "refusal":
                    refusals.append(part["refusal"])
                elif part.get("type") != "reasoning_text":
                    texts.append(part.get("text") or "")
        elif item["type"] == "image_generation_call":
            calls.append(tool_call(item.get("id"), "image_generation", None) | {"type": "custom"})
        elif call := _call_in(draft, item):
            calls.append(call)
        else:
            _read_sources(draft, item)
    draft.answer("\n".join(texts), calls, "\n".join(refusals))


def _read_stream(draft: Draft, events: list[Json]) -> None:
    last = next((event for event in reversed(events) if event.get("type") in _LAST_EVENTS), None)
    if last is None:
        draft.problem = FAILED if events[-1].get("type") == "error" else STOPS_EARLY
        return
    response = last["response"]
    if not response.get("output"):  # some servers do not repeat what they have streamed
        done = [e["item"] for e in events if e.get("type") == "response.output_item.done"]
        response = response | {"output": done}
    _read_response(draft, response)


def _owns_request(request: Json) -> bool:
    if "input" in request:
        return "messages" not in request
    return "previous_response_id" in request or type(request.get("prompt")) is dict


def _owns_response(response: Json) -> bool:
    kind = response.get("type")
    return response.get("object") == "response" or (
        type(kind) is str and kind.startswith("response.")
    )


API = Api(
    "openai_responses",
    "input",
    _owns_request,
    _owns_response,
    _read_request,
    _read_response,
    _read_stream,
    frozenset(["object", "sequence_number"]),
)
