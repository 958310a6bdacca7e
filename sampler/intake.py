"""Holds batches back until the rest of their traces has had time to arrive.

Batches wait whole and in order, before anything of them is stored or committed, so a crash loses
no call and counts none twice. It can lose only what earlier records would have added to a call.
"""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from sampler import formats
from sampler.decoding import Decoder
from sampler.formats.format import Call
from sampler.formats.joining import Joiner, Pending
from sampler.records import Batch, Record, Unscorable

# OpenTelemetry's SDKs export spans every five seconds, and logs sooner.
WAIT_SECONDS = 7.0
MAX_HELD_BYTES = 32 * 1024 * 1024
_BYTES_PER_RECORD = 300


class _Held(NamedTuple):
    batch: Batch
    pending: dict[int, list[Pending | Exception]]  # by the record's place in the batch
    due: float
    size: int


class Intake:
    """For one thread. A batch with no OTLP call in it, and none before it, is ready at once.

    Nothing in a trace says that it is whole, so a call waits out its time even if it has
    found a retriever: there may be a second.
    """

    def __init__(
        self,
        decoder: Decoder,
        wait_seconds: float = WAIT_SECONDS,
        clock: Callable[[], float] = time.monotonic,
        max_bytes: int = MAX_HELD_BYTES,
    ) -> None:
        self._decoder = decoder
        self._wait_seconds = wait_seconds
        self._clock = clock
        self._max_bytes = max_bytes
        self._joiner = Joiner()
        self._held: deque[_Held] = deque()
        self._size = 0

    def __len__(self) -> int:
        """The batches that are held."""
        return len(self._held)

    def add(self, batch: Batch) -> None:
        """Call `ready` after each, since that is what keeps memory bounded."""
        if batch.starts_over:
            self.clear()
        if not (batch.records or batch.advances):
            return
        pending = {}
        for place, record in enumerate(batch.records):
            if formats.may_hold_spans(record.value):
                calls = self._decoder.pending_calls(record, self._joiner)
                if calls is not None:
                    pending[place] = calls
        waits = any(isinstance(call, Pending) for calls in pending.values() for call in calls)
        size = 0
        if waits or self._held:
            size = _BYTES_PER_RECORD * (1 + len(batch.records))
            size += sum(len(record.value or b"") for record in batch.records)
        due = self._clock() + self._wait_seconds if waits else -math.inf
        self._held.append(_Held(batch, pending, due, size))
        self._size += size

    def ready(self, flush: bool = False) -> Iterator[Batch]:
        """Oldest first. `clear` may be called between two of them."""
        while self._held and (
            flush or self._size > self._max_bytes or self._held[0].due <= self._clock()
        ):
            batch, pending, _, size = self._held.popleft()
            self._size -= size
            if pending:
                batch = replace(batch, records=list(batch.records))
                for place, calls in pending.items():
                    record = batch.records[place]
                    batch.records[place] = record._replace(calls=formats.calls_of(calls))
            yield batch

    def clear(self) -> None:
        """Drops what is held, for the source to read again. What was learnt of traces stays."""
        self._held.clear()
        self._size = 0


def joined(batches: Iterable[Batch], decoder: Decoder) -> Iterator[Batch]:
    """For input that ends, where only memory bounds the wait."""
    intake = Intake(decoder, math.inf)
    for batch in batches:
        intake.add(batch)
        yield from intake.ready()
    yield from intake.ready(flush=True)


def calls_of(
    records: Iterable[Record], decoder: Decoder
) -> Iterator[tuple[Record, list[Call | Unscorable]]]:
    # One at a time, so that a pipe's records show as they come.
    for batch in joined((Batch([record]) for record in records), decoder):
        [record] = batch.records
        yield record, decoder.decode(record)
