"""What a format is."""

from collections.abc import Callable
from typing import Any, NamedTuple

from sampler.records import Unscorable
from scorers import Conversation


class Call(NamedTuple):
    """One call to a model."""

    conversation: Conversation
    # Why it has no reply to score. Its prompt still shows whether the call was our own.
    problem: Unscorable | None = None
    # What it was read from, where a slice may name any field. By default, the whole record.
    fields: Any = None


class Format(NamedTuple):
    name: str
    recognises: Callable[[dict[str, Any]], bool]
    # Raises pydantic's ValidationError for a value of the wrong type.
    read: Callable[[dict[str, Any]], list[Call]]
