"""Where records come from."""

from dataclasses import dataclass, field
from typing import Protocol

from sampler.records import Batch


class SourceUnavailableError(Exception):
    """It cannot be opened now, and is worth waiting for."""


@dataclass
class SourceStatus:
    problem: str | None = None  # why nothing can be read just now
    lag: dict[tuple[str, int], int] = field(default_factory=dict)
    offsets_lost: int = 0


class Source(Protocol):
    """An endless source. One thread calls it, and no call blocks for more than a few seconds."""

    status: SourceStatus

    def poll(self) -> Batch:
        """May raise StoreUnavailableError. Batches are stored in order, and may wait to be."""

    def acknowledge(self, batch: Batch) -> None:
        """The batch is in the store."""

    def resync(self) -> None:
        """The batch was not stored: carry on from where the store is."""

    def wait(self) -> None:
        """Lets about a second pass without reading, and without losing its place."""

    def close(self) -> None: ...
