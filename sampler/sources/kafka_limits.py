"""Bounds on what kafka-python unpacks. It has none, and a megabyte can inflate to gigabytes."""

import gzip
import io
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

import cramjam
import lz4.frame
import zstandard
from kafka import KafkaConsumer, codec
from kafka.record import default_records

from sampler.records import MAX_RECORD_BYTES, Fate, Unscorable

MAX_BATCH_BYTES = MAX_RECORD_BYTES + 8 * 1024 * 1024
_POLL_BYTES = 4 * 1024 * 1024
_XERIAL_MAGIC, _XERIAL_HEADER_BYTES = b"\x82SNAPPY\0", 16

_TOO_LARGE = Unscorable(
    Fate.TOO_LARGE, f"the record's Kafka batch unpacks to over {MAX_BATCH_BYTES >> 20} MiB"
)


class _TooLargeError(Exception):
    pass


def _bounded(open_: Callable[[BinaryIO], Any]) -> Callable[[bytes], bytes]:
    def decode(payload: bytes) -> bytes:
        with open_(io.BytesIO(payload)) as stream:
            data: bytes = stream.read(MAX_BATCH_BYTES + 1)
        if len(data) > MAX_BATCH_BYTES:
            raise _TooLargeError
        return data

    return decode


def _snappy(payload: bytes) -> bytes:
    """Each block states its size."""
    blocks, at = [], _XERIAL_HEADER_BYTES
    while payload.startswith(_XERIAL_MAGIC) and at < len(payload):
        end = at + 4 + int.from_bytes(payload[at : at + 4])
        blocks.append(payload[at + 4 : end])
        at = end
    if sum(map(cramjam.snappy.decompress_raw_len, blocks or [payload])) > MAX_BATCH_BYTES:
        raise _TooLargeError
    return b"".join(map(codec.snappy_decode, blocks or [payload]))


def _records_of(batch: Any) -> Iterator[Any]:
    """A batch that is too large still gives its records, so that each gets a fate."""
    try:
        batch._maybe_uncompress()
    except _TooLargeError:
        first = batch.last_offset - batch.records_count + 1
        return (
            default_records.DefaultRecord(0, offset, batch.max_timestamp, 0, None, _TOO_LARGE, [])
            for offset in range(first, batch.last_offset + 1)
        )
    return iter(batch.__next__, None)


default_records.gzip_decode = _bounded(gzip.open)
default_records.lz4_decode = _bounded(lz4.frame.open)
default_records.snappy_decode = _snappy
default_records.zstd_decode = _bounded(
    lambda stream: zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True)
)
default_records.DefaultRecordBatch.__iter__ = _records_of


def limit_bytes_per_poll(consumer: KafkaConsumer) -> None:
    """kafka-python limits a poll's records, and its fetches' bytes as they are on the wire."""
    append = consumer._fetcher._append
    left = 0

    def within_limit(records: Iterator[Any], part: Any) -> Iterator[Any]:
        limit = part.bytes_read + left
        for record in records:
            yield record
            if part.bytes_read >= limit:
                return

    def append_some(drained: Any, part: Any, most: int, update_offsets: bool) -> int:
        nonlocal left
        left = left if drained else _POLL_BYTES
        records, before = part.record_iterator, part.bytes_read
        part.record_iterator = records and within_limit(records, part)
        try:
            count: int = append(drained, part, most, update_offsets)
        finally:
            part.record_iterator = part.record_iterator and records
        left -= part.bytes_read - before
        return count if left > 0 else most  # as if the poll were full

    consumer._fetcher._append = append_some
