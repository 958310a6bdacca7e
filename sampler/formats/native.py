"""The native record: a conversation as `scorers` defines it."""

from sampler.formats import bodies, litellm
from sampler.formats.format import Call, Format, Json
from scorers import Conversation


def _has_its_reply_elsewhere(record: Json) -> bool:
    match record["messages"]:
        case _ if litellm.FORMAT.recognises(record):
            return True
        case [*_, {"role": "assistant"}]:
            return False
    return bodies.api_of_response(record["response"]) is not None


FORMAT = Format(
    "native",
    lambda record: (
        "messages" in record and not ("response" in record and _has_its_reply_elsewhere(record))
    ),
    lambda record: [Call(Conversation.from_record(record), None, record)],
)
