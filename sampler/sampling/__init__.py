"""Which conversations a judge reads."""

from collections.abc import Mapping
from hashlib import blake2b
from typing import NamedTuple, Protocol

from sampler.counts import Counts
from sampler.records import Record


def draw(record: Record, call: int = 0) -> float:
    """A number in [0, 1) from the record's position: users' ids may be missing or repeated."""
    place = f"{record.topic}/{record.partition}/{record.offset}"
    position = (f"{place}/{call}" if call else place).encode(errors="replace")
    return int.from_bytes(blake2b(position, digest_size=6).digest()) / 2**48


class Stratum(NamedTuple):
    """Replies that share their chances: one judge call's, in one slice."""

    call: str
    slice: str


class Chances(NamedTuple):
    """Of being judged. Both are above zero, and `flagged` is never the smaller."""

    plain: float
    flagged: float


class Allowance(NamedTuple):
    """The calls that the budget buys, and the time over which they may be bunched."""

    calls: float
    seconds: float = 60


class Sampler(Protocol):
    def plan(self, arrived: Mapping[Stratum, int], calls_waiting: float) -> dict[Stratum, Chances]:
        """For replies that have just arrived, with `calls_waiting` known to be behind them."""

    def drew(self, stratum: Stratum, *, flagged: bool, sampled: bool) -> None:
        """Told of each reply whose draw was below its `flagged` chance."""

    def observe(self, counts: Counts) -> None:
        """Told of verdicts once they are stored. Any thread may call it."""


class FlatRate:
    def __init__(self, rate: float) -> None:
        self._chances = Chances(rate, rate)

    def plan(self, arrived: Mapping[Stratum, int], calls_waiting: float) -> dict[Stratum, Chances]:
        return dict.fromkeys(arrived, self._chances)

    def drew(self, stratum: Stratum, *, flagged: bool, sampled: bool) -> None:
        pass

    def observe(self, counts: Counts) -> None:
        pass
