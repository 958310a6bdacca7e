"""The native record: a conversation as `scorers` defines it."""

from sampler.formats.format import Call, Format
from scorers import Conversation

FORMAT = Format(
    "native",
    lambda record: "messages" in record,
    lambda record: [Call(Conversation.from_record(record), None, record)],
)
