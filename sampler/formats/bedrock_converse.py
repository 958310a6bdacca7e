"""Amazon Bedrock's Converse API, whose bodies Nova models also use for InvokeModel."""

from collections import defaultdict

from sampler.formats.draft import FAILED, ONE_CHUNK, STOPS_EARLY, Api, Draft, tool_call
from sampler.formats.format import Json
from scorers.conversation import as_text

_NO_SOURCES = frozenset(["reasoningContent", "cachePoint"])
_EVENTS = frozenset(["messageStart", "contentBlockStart", "contentBlockDelta", "messageStop"])


def _read_blocks(draft: Draft, blocks: list[Json]) -> tuple[str, list[Json]]:
    """Adds tool results and documents to the draft, and returns the turn's own text and calls."""
    texts, calls, separator = [], [], "\n"
    for block in blocks:
        if "text" in block:
            texts.append(block["text"])
        elif "json" in block:
            texts.append(as_text(block["json"]))
        elif use := block.get("toolUse"):
            call = tool_call(use.get("toolUseId"), use["name"], use.get("input"))
            if use.get("type") == "server_tool_use":
                draft.partial_prompt = True
            else:
                calls.append(call)
        elif result := block.get("toolResult"):
            text = _read_blocks(draft, result.get("content") or [])[0]
            draft.add_tool_result(result.get("toolUseId"), text)
        elif cited := block.get("citationsContent"):  # they split a sentence into blocks
            texts.append(_read_blocks(draft, cited["content"])[0])
            separator = ""
        elif guarded := block.get("guardContent", {}).get("text"):
            texts.append(guarded["text"])
        elif found := block.get("searchResult"):
            text = _read_blocks(draft, found["content"])[0]
            draft.add_document(text, found.get("title"), found.get("source"))
        elif text := block.get("document", {}).get("source", {}).get("text"):
            draft.add_document(text, block["document"].get("name"))
        elif _NO_SOURCES.isdisjoint(block):
            draft.partial_prompt = True
    return separator.join(texts), calls


def _read_request(draft: Draft, request: Json) -> None:
    draft.say("system", _read_blocks(draft, request.get("system") or [])[0])
    draft.model = draft.model or request.get("modelId")
    draft.metadata = draft.metadata or request.get("requestMetadata")
    if request.get("promptVariables"):  # of a template that Bedrock stores
        draft.partial_prompt = True
    if config := request.get("toolConfig"):
        draft.tools = [
            {
                "name": spec["name"],
                "description": spec.get("description"),
                "parameters": spec.get("inputSchema", {}).get("json"),
            }
            for tool in config.get("tools") or ()
            if (spec := tool.get("toolSpec"))
        ]
    for message in request.get("messages") or ():
        before = len(draft.messages)
        text, calls = _read_blocks(draft, message["content"])
        if text or calls or len(draft.messages) == before:
            draft.add_turn(message["role"], text, calls)


def _read_response(draft: Draft, response: Json) -> None:
    if "output" not in response:
        draft.problem = ONE_CHUNK
    elif message := response["output"].get("message"):
        draft.finish_reason = response.get("stopReason")
        draft.answer(*_read_blocks(draft, message["content"]))


def _read_stream(draft: Draft, events: list[Json]) -> None:
    texts: defaultdict[int, list[str]] = defaultdict(list)
    uses: dict[int, Json] = {}
    for event in events:
        if step := event.get("contentBlockDelta"):
            delta = step["delta"]
            text = delta.get("text") or delta.get("toolUse", {}).get("input")
            texts[step.get("contentBlockIndex", 0)].append(text or "")
        elif step := event.get("contentBlockStart"):
            if use := step["start"].get("toolUse"):
                uses[step.get("contentBlockIndex", 0)] = use
        elif stop := event.get("messageStop"):
            draft.finish_reason = stop["stopReason"]
        elif any(key.endswith("Exception") for key in event):
            draft.problem = FAILED
            return
    if not draft.finish_reason:
        draft.problem = STOPS_EARLY
        return
    blocks = [
        {"toolUse": use | {"input": "".join(texts.pop(index, []))}} for index, use in uses.items()
    ]
    text = "".join([fragment for fragments in texts.values() for fragment in fragments])
    draft.answer(text, _read_blocks(draft, blocks)[1])


def _owns_request(request: Json) -> bool:
    """Its blocks alone have no `type`."""
    match request.get("messages"):
        case [{"content": [dict(block), *_]}, *_]:
            return "type" not in block
    return "promptVariables" in request


API = Api(
    "bedrock_converse",
    "messages",
    _owns_request,
    lambda response: (
        ("stopReason" in response and "output" in response) or not _EVENTS.isdisjoint(response)
    ),
    _read_request,
    _read_response,
    _read_stream,
    frozenset(["stopReason"]),
)
