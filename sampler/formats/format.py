"""What a format is."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from sampler.records import Unscorable
from scorers import Conversation

if TYPE_CHECKING:
    from sampler.formats.otlp import SpanReader

Json = dict[str, Any]


class Call(NamedTuple):
    """One call to a model."""

    conversation: Conversation
    # Why it has no reply to score. Its system prompt still shows whether the call was our own.
    problem: Unscorable | None = None
    # What it was read from, where a slice may name any field. By default, the whole record.
    fields: Any = None


class Format(NamedTuple):
    name: str
    recognises: Callable[[Json], bool]
    # May raise for a value of the wrong type, which makes the record `invalid`.
    read: Callable[[Json], Sequence[Call]] = lambda record: ()
    # OTLP formats have this instead, since one record may mix them and one call may span records.
    read_span: "SpanReader | None" = None
