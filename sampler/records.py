"""What sources hand to the pipeline, and the fates that a record can meet there."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from sampler.formats.format import Call

# A context of a million tokens is about 5 MB of JSON, or 10 MB with every character escaped.
MAX_RECORD_BYTES = 16 * 1024 * 1024
MAX_NESTING = 100
# Small values take many times their bytes in memory. A stream of 100,000 tokens has this many.
MAX_VALUES = 1_200_000
MAX_ITEMS = 50_000  # spans, or calls in an array. The Collector batches 8,192


class Fate(StrEnum):
    SCORED = "scored"
    OWN_TRAFFIC = "own_traffic"
    NO_REPLY = "no_reply"
    PROVIDER_ERROR = "provider_error"
    REDACTED = "redacted"
    TRUNCATED = "truncated"
    NOT_CAPTURED = "not_captured"
    NO_MODEL_CALL = "no_model_call"
    TOMBSTONE = "tombstone"
    UNDECODABLE = "undecodable"
    UNKNOWN_FORMAT = "unknown_format"
    INVALID = "invalid"
    TOO_LARGE = "too_large"
    TOO_DEEP = "too_deep"


# Nothing is missing from the pass rates for these.
NOT_CONVERSATIONS = frozenset([Fate.OWN_TRAFFIC, Fate.NO_MODEL_CALL])


class Unscorable(NamedTuple):
    fate: Fate
    detail: str  # logged, so never the record's own text


def fate_of_record(calls: "list[Call | Unscorable]") -> Fate:
    first = calls[0]
    if isinstance(first, Unscorable) and all(isinstance(call, Unscorable) for call in calls):
        return first.fate
    return Fate.SCORED


class Record(NamedTuple):
    """From a file, `topic` is its name, there is no partition, and `offset` is the line."""

    topic: str
    partition: int | None
    offset: int
    timestamp_ms: int | None
    value: bytes | Unscorable | None
    key: bytes | None = None
    headers: Sequence[tuple[str, bytes | None]] = ()
    # Set by the intake, for a record that it has decoded and joined with others.
    calls: "list[Call | Unscorable] | None" = None

    def name(self, call: int) -> str:
        """Of one of its calls, for people."""
        place = ":".join(str(part) for part in self[:3] if part is not None)
        return f"{place}#{call + 1}" if call else place

    def place(self) -> dict[str, str | int]:
        if self.partition is None:
            return {"file": self.topic, "line": self.offset}
        return {"topic": self.topic, "partition": self.partition, "offset": self.offset}


class Checkpoint(NamedTuple):
    """How far a partition has been counted. The id tells a recreated topic from the old one."""

    topic_id: str
    next_offset: int


class Advance(NamedTuple):
    topic: str
    partition: int
    old: Checkpoint
    new: Checkpoint
    lost: int = 0  # offsets between the two that Kafka deleted unread


@dataclass
class Batch:
    records: list[Record] = field(default_factory=list)
    advances: list[Advance] = field(default_factory=list)
    backlog: int = 0  # records known to be waiting behind these
    starts_over: bool = False  # earlier batches that are not stored yet will come again
