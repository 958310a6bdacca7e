"""An entry of Kong's log serializer, with what its AI Proxy plugin adds under `ai`."""

from sampler.formats import gateway
from sampler.formats.draft import FAILED, NOT_CAPTURED, Draft
from sampler.formats.format import Call, Format, Json

# Other plugins log there too, such as the transformers, but their calls are not the user's.
_PROXIES = ("proxy", "ai-proxy", "ai-proxy-advanced")


def _read(entry: Json) -> list[Call]:
    ai = entry.get("ai") or {}
    proxy: Json = next(filter(None, map(ai.get, _PROXIES)), {})
    payload, meta = proxy.get("payload") or {}, proxy.get("meta") or {}
    request = payload.get("request") or (ai.get("payload") or {}).get("request")
    draft = gateway.read_exchange(entry, request, payload.get("response"))
    if draft is None:
        model = meta.get("request_model") or ""
        if not proxy or payload.get("response") or "embed" in model:
            return []
        has_failed = int((entry.get("response") or {}).get("status") or 200) >= 400
        draft = Draft(problem=FAILED if has_failed else NOT_CAPTURED)
    # Of a stream, Kong logs a response that it makes up itself, from the text alone.
    reply = draft.reply
    if reply and not (draft.id or reply["content"] or reply["tool_calls"] or reply["refusal"]):
        draft.problem = draft.problem or NOT_CAPTURED
    # The logged request may be the client's, from before the documents were put in.
    if "rag-inject" in ai:
        draft.partial_prompt = True
    if meta.get("response_model") not in (None, "", "UNSPECIFIED"):
        draft.model = meta["response_model"]
    draft.id = draft.id or entry["request"].get("id")
    draft.timestamp = entry.get("started_at") or draft.timestamp
    gateway.add_labels(
        draft,
        provider=meta.get("provider_name"),
        route=(entry.get("route") or {}).get("name"),
        service=(entry.get("service") or {}).get("name"),
        consumer=(entry.get("consumer") or {}).get("username"),
    )
    return [draft.call()]


FORMAT = Format(
    "kong_ai_proxy",
    lambda entry: (
        ("ai" in entry or "latencies" in entry)
        and type(entry.get("request")) is dict
        and "uri" in entry["request"]
    ),
    _read,
)
