"""What a format is."""

from collections.abc import Callable
from typing import Any, NamedTuple

from sampler.records import Unscorable
from scorers import Conversation


class FailedCall(NamedTuple):
    """A model call that gave no reply. Its prompt still shows whether the call was our own."""

    conversation: Conversation
    outcome: Unscorable


class Format(NamedTuple):
    recognises: Callable[[dict[str, Any]], bool]
    # Raises pydantic's ValidationError for a value of the wrong type.
    read: Callable[[dict[str, Any]], Conversation | FailedCall]
