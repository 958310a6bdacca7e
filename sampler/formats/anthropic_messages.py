"""Anthropic's Messages API."""

from collections import defaultdict
from typing import Any

from sampler.formats.draft import ONE_CHUNK, STOPS_EARLY, Api, Draft, tool_call
from sampler.formats.format import Json
from scorers.conversation import as_text

_OWN_BLOCKS = ("tool_use", "tool_result", "document", "search_result", "image", "server_tool_use")
_NO_SOURCES = ("thinking", "redacted_thinking", "tool_reference")
_RESPONSES = (
    "message",
    "error",
    "message_start",
    "message_delta",
    "message_stop",
    "content_block_start",
    "content_block_delta",
    "content_block_stop",
)


def _text_of(draft: Draft, content: Any) -> str:
    """Of a system prompt, a document or a tool's result."""
    if type(content) is not list:
        return as_text(content)
    texts = []
    for block in content:
        kind = block.get("type")
        if kind == "text":
            texts.append(block["text"])
        elif kind in ("document", "search_result"):
            texts.append(_document_text(draft, block))
        elif kind not in _NO_SOURCES:
            draft.partial_prompt = True
    return "\n".join(texts)


def _document_text(draft: Draft, block: Json) -> str:
    source = block["source"]
    if block["type"] == "search_result":
        lines = [block.get("title"), source, _text_of(draft, block["content"])]
    elif source["type"] in ("text", "content"):
        text = _text_of(draft, source.get("data") or source.get("content"))
        lines = [block.get("title"), block.get("context"), text]
    else:  # a PDF, or a stored file
        draft.partial_prompt = True
        return ""
    return "\n".join(filter(None, lines))


def _read_blocks(draft: Draft, blocks: list[Json]) -> tuple[str, list[Json]]:
    """Adds tool results and documents to the draft, and returns the turn's own text and calls."""
    texts, calls, separator = [], [], "\n"
    for block in blocks:
        kind = block["type"]
        if kind == "text":
            texts.append(block["text"])
            if block.get("citations"):  # they split a sentence into blocks
                separator = ""
        elif kind == "tool_use":
            calls.append(tool_call(block.get("id"), block["name"], block.get("input")))
        elif kind in ("server_tool_use", "mcp_tool_use"):
            ran = tool_call(block.get("id"), block["name"], block.get("input"))
            draft.add_turn("assistant", "", [ran])
            if texts:
                texts[-1] += "" if texts[-1].endswith((" ", "\n")) else " "
        elif kind == "web_search_tool_result":  # the pages' text is encrypted
            draft.partial_prompt = True
        elif kind == "web_fetch_tool_result" and (page := block["content"].get("content")):
            draft.add_document(_document_text(draft, page), url=block["content"].get("url"))
        elif kind.endswith("tool_result"):
            draft.add_tool_result(block.get("tool_use_id"), _text_of(draft, block.get("content")))
        elif kind in ("document", "search_result"):
            draft.add_document(_document_text(draft, block))
        elif kind not in _NO_SOURCES:
            draft.partial_prompt = True
    return separator.join(texts), calls


def _read_request(draft: Draft, request: Json) -> None:
    draft.say("system", _text_of(draft, request.get("system")))
    draft.tools = request.get("tools")
    # The tools of an MCP server are offered without being listed.
    if request.get("mcp_servers"):
        draft.tools = None
    for message in request["messages"]:
        content = message.get("content")
        if type(content) is not list:
            draft.messages.append(message)
            continue
        before = len(draft.messages)
        text, calls = _read_blocks(draft, content)
        if text or calls or len(draft.messages) == before:
            draft.add_turn(message["role"], text, calls)


def _read_response(draft: Draft, response: Json) -> None:
    if response["type"] != "message":
        draft.problem = ONE_CHUNK
        return
    draft.id, draft.model = response.get("id"), response.get("model") or draft.model
    draft.finish_reason = response.get("stop_reason")
    if draft.finish_reason != "pause_turn":  # the reply comes in the call that resumes it
        draft.answer(*_read_blocks(draft, response["content"]))


def _read_stream(draft: Draft, events: list[Json]) -> None:
    message, reason = None, None
    blocks: dict[int, Json] = {}
    fragments: defaultdict[int, list[str]] = defaultdict(list)
    for event in events:
        kind = event.get("type")
        if kind == "content_block_delta":
            delta = event["delta"]
            if text := delta.get("text") or delta.get("partial_json"):
                fragments[event["index"]].append(text)
            elif delta.get("citation") and event["index"] in blocks:
                blocks[event["index"]]["citations"] = True
        elif kind == "content_block_start":
            blocks[event["index"]] = dict(event["content_block"])
        elif kind == "message_start":
            message = event["message"]
        elif kind == "message_delta":
            reason = event["delta"].get("stop_reason") or reason
    if not (message and reason and fragments.keys() <= blocks.keys()):
        draft.problem = STOPS_EARLY
        return
    for index, texts in fragments.items():
        blocks[index]["text" if blocks[index]["type"] == "text" else "input"] = "".join(texts)
    whole = {"type": "message", "content": list(blocks.values()), "stop_reason": reason}
    _read_response(draft, message | whole)


def _owns_request(request: Json) -> bool:
    """A request with none of these signs reads the same as one for Chat Completions."""
    messages = request.get("messages")
    if type(messages) is not list:
        return False
    if "system" in request or "anthropic_version" in request:
        return True
    for message in messages:
        if type(message) is dict and type(content := message.get("content")) is list:
            for block in content:
                if type(block) is dict and block.get("type") in _OWN_BLOCKS:
                    return True
    return False


API = Api(
    "anthropic_messages",
    "messages",
    _owns_request,
    lambda response: response.get("type") in _RESPONSES,
    _read_request,
    _read_response,
    _read_stream,
    frozenset(["stop_reason", "delta", "content_block"]),
    "msg_",
)
