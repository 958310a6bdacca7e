"""The native record: a conversation as `scorers` defines it."""

from sampler.formats.format import Format
from scorers import Conversation

FORMAT = Format(lambda record: "messages" in record, Conversation.from_record)
