"""OpenAI Chat Completions, and the many servers that speak it."""

from collections import defaultdict
from typing import Any

from sampler.formats.draft import FAILED, ONE_CHUNK, STOPS_EARLY, Api, Draft, tool_call
from sampler.formats.event_stream import END
from sampler.formats.format import Json

_TEXT_PARTS = ("text", "input_text", "output_text", "refusal", "thinking", "reasoning")


def read_messages(draft: Draft, messages: list[Json]) -> None:
    """They are native already."""
    draft.messages += messages
    for message in messages:
        content = message.get("content")
        if type(content) is list and any(
            type(part) is dict and part.get("type", "text") not in _TEXT_PARTS for part in content
        ):
            draft.partial_prompt = True


def _read_request(draft: Draft, request: Json) -> None:
    read_messages(draft, request["messages"])
    draft.tools = request.get("tools") or request.get("functions")
    # The server searches, and does not say what it read. The second is Azure's.
    if request.get("web_search_options") is not None or request.get("data_sources"):
        draft.partial_prompt = True


def read_reply(draft: Draft, message: Json) -> None:
    text, calls = message.get("content"), message.get("tool_calls")
    if not text and (audio := message.get("audio")):
        text = audio.get("transcript")
    if not calls and (function := message.get("function_call")):  # the deprecated form
        calls = [{"function": function}]
    if message.get("annotations"):  # citations of pages that the server searched
        draft.partial_prompt = True
    draft.answer(text or "", calls, message.get("refusal"))


def _read_heading(draft: Draft, response: Json) -> None:
    draft.id, draft.timestamp = response.get("id"), response.get("created")
    draft.model = response.get("model") or draft.model
    if response.get("citations") or response.get("search_results"):  # Perplexity's
        draft.partial_prompt = True


def _read_response(draft: Draft, response: Json) -> None:
    _read_heading(draft, response)
    choices = response["choices"]
    if not choices:
        return
    choice = choices[0] if len(choices) == 1 else min(choices, key=lambda c: c.get("index") or 0)
    draft.finish_reason = choice.get("finish_reason")
    if choice.get("error"):  # OpenRouter's
        draft.problem = FAILED
    elif (message := choice.get("message")) is not None:
        read_reply(draft, message)
    elif "delta" in choice or ("text" in choice and not draft.finish_reason):
        draft.problem = ONE_CHUNK
    elif "text" in choice:  # the older Completions API
        draft.answer(choice["text"], None)


def _read_stream(draft: Draft, chunks: list[Json]) -> None:
    # Azure opens with a chunk whose id and model are empty.
    _read_heading(draft, next((chunk for chunk in chunks if chunk.get("id")), chunks[0]))
    texts, others = [], []
    for chunk in chunks:
        for choice in chunk.get("choices") or ():
            if choice.get("index"):
                continue
            if reason := choice.get("finish_reason"):
                draft.finish_reason = reason
            delta = choice.get("delta")
            if not delta:
                texts.append(choice.get("text") or "")
            elif text := delta.get("content"):
                texts.append(text if type(text) is str else _text_of(text))
                if len(delta) > 1:
                    others.append(delta)
            else:
                others.append(delta)
    if not draft.finish_reason and chunks[-1] is not END:
        draft.problem = STOPS_EARLY
    elif texts or others:
        texts += [audio.get("transcript") or "" for d in others if (audio := d.get("audio"))]
        refusal = "".join([delta.get("refusal") or "" for delta in others])
        draft.partial_prompt |= any(delta.get("annotations") for delta in others)
        draft.answer("".join(texts), _joined_calls(others), refusal)


def _text_of(parts: list[Json]) -> str:
    return "".join([part["text"] for part in parts if part.get("type") == "text"])


def _joined_calls(deltas: list[Json]) -> list[Json]:
    fragments: defaultdict[Any, list[Json]] = defaultdict(list)
    ids: dict[Any, Any] = {}
    for delta in deltas:
        if function := delta.get("function_call"):
            fragments[0, None].append({"function": function})
        for fragment in delta.get("tool_calls") or ():
            # Some servers give every call index 0, or none, and only a new id tells them apart.
            index = fragment.get("index") or 0
            body = fragment.get("function") or fragment.get("custom") or {}
            if fragment.get("id") and body.get("name"):
                ids[index] = fragment["id"]
            fragments[index, ids.get(index)].append(fragment)
    calls = []
    for parts in fragments.values():
        bodies = [part.get("function") or part.get("custom") or {} for part in parts]
        name = next((body["name"] for body in bodies if body.get("name")), "")
        arguments = "".join([body.get("arguments") or body.get("input") or "" for body in bodies])
        kind = parts[0].get("type") or "function"
        calls.append(tool_call(parts[0].get("id"), name, arguments) | {"type": kind})
    return calls


API = Api(
    "openai_chat",
    "messages",
    lambda request: "messages" in request,
    lambda response: "choices" in response,
    _read_request,
    _read_response,
    _read_stream,
    frozenset(["object"]),
)
