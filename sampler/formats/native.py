"""The native record: a conversation as `scorers` defines it."""

from sampler.formats import bodies, flat, litellm
from sampler.formats.format import Call, Format, Json
from sampler.formats.parts import named
from scorers import Conversation


def _has_its_reply_elsewhere(record: Json) -> bool:
    match record["messages"]:
        case _ if litellm.FORMAT.recognises(record):
            return True
        case [*_, {"role": "assistant"}]:
            return False
    return bodies.api_of_response(record["response"]) is not None


def _read(record: Json) -> list[Call]:
    conversation = Conversation.from_record(record)
    # The turns may be the prompt alone, with the answer beside them.
    if not conversation.has_reply and flat.FORMAT.recognises(record):
        return list(flat.FORMAT.read(record))
    # Turns whose words are under `text` or `parts` would be scored as empty replies.
    if conversation.has_reply and "content" not in record["messages"][-1]:
        turns = [
            turn | {"content": named("turn", turn).get("content")} for turn in record["messages"]
        ]
        conversation = Conversation.from_record(record | {"messages": turns})
    return [Call(conversation, None, record)]


FORMAT = Format(
    "native",
    lambda record: (
        "messages" in record and not ("response" in record and _has_its_reply_elsewhere(record))
    ),
    _read,
)
