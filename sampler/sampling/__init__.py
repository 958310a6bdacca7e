"""Which conversations a judge reads."""

from hashlib import blake2b
from typing import Protocol

from sampler.records import Record


def draw(record: Record) -> float:
    """A number in [0, 1) from the record's position: users' ids may be missing or repeated."""
    position = f"{record.topic}/{record.partition}/{record.offset}".encode(errors="replace")
    return int.from_bytes(blake2b(position, digest_size=6).digest()) / 2**48


class Sampler(Protocol):
    def probability(self, calls: int, calls_waiting: float) -> float:
        """For a batch that would take `calls` to judge in full. Always above zero."""


class Everything:
    def probability(self, calls: int, calls_waiting: float) -> float:
        return 1.0
