"""Files and stdin: JSON Lines, JSON values and arrays, or one OTLP message in protobuf.

Any of them may be gzipped. Memory does not grow with the file.
"""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import BinaryIO, cast

import orjson

from sampler.errors import CannotRunError
from sampler.records import MAX_RECORD_BYTES, Batch, Record

_CHUNK_BYTES = 1024 * 1024
_HEAD_LINES = 20
_BATCH_RECORDS = 500
_BATCH_BYTES = 4 * 1024 * 1024

# Skips all but brackets. It stops early at a string that the buffer holds only the start of.
_UP_TO_A_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|"(?:[^"\\]++|\\.)*+")*+', re.DOTALL)


def read_records(name: str, stream: BinaryIO) -> Iterator[Record]:
    if not isinstance(stream, io.BufferedReader):
        stream = io.BufferedReader(cast(io.RawIOBase, stream))
    # One byte is all that a pipe is sure to show, and no text starts with this one.
    if stream.peek(1).startswith(b"\x1f"):
        stream = cast(BinaryIO, gzip.GzipFile(fileobj=stream))
    try:
        for line, value in _numbered_values(name, stream):
            yield Record(name, None, line, None, value)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise CannotRunError(f"{name}: the gzip data is damaged or cut short: {error}") from None


def _numbered_values(name: str, stream: BinaryIO) -> Iterable[tuple[int, bytes]]:
    head, is_lines = _read_head(stream)
    start = b"".join(head)
    # OTLP opens with the byte of a line end, and its first field 2 is a byte that JSON forbids.
    is_protobuf = start.startswith(b"\n") and b"\x12" in start[:1024]
    if is_protobuf or (start and name.lower().endswith((".pb", ".pb.gz", ".binpb"))):
        return [(1, start + stream.read(max(0, MAX_RECORD_BYTES + 1 - len(start))))]
    if is_lines:
        return _lines(chain(head, iter(lambda: stream.readline(_CHUNK_BYTES), b"")))
    return _values(start, stream)


def in_batches(records: Iterable[Record]) -> Iterator[Batch]:
    batch, size = Batch(), 0
    for record in records:
        batch.records.append(record)
        size += len(record.value or b"")
        if len(batch.records) >= _BATCH_RECORDS or size >= _BATCH_BYTES:
            yield batch
            batch, size = Batch(), 0
    if batch.records:
        yield batch


def _read_head(stream: BinaryIO) -> tuple[list[bytes], bool]:
    """Tells JSON Lines from one document, even when the first lines are damaged.

    Inside a document, a line that holds a whole object follows one that ends in `[`, `,` or `:`.
    """
    head: list[bytes] = []
    lines: list[bytes] = []
    budget = MAX_RECORD_BYTES + _CHUNK_BYTES
    while len(lines) < _HEAD_LINES and budget and (piece := stream.readline(budget)):
        budget -= len(piece)
        head.append(piece if head else piece.removeprefix(codecs.BOM_UTF8))
        if line := head[-1].strip():
            if not (lines and lines[-1].endswith((b"[", b",", b":"))) and _is_object(line):
                return head, True
            lines.append(line)
    return head, not any(line.startswith((b"[", b"{")) for line in lines)


def _is_object(line: bytes) -> bool:
    try:
        return line.startswith(b"{") and orjson.loads(line) is not None
    except orjson.JSONDecodeError:
        return False


def _lines(pieces: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    number, parts, size = 1, [], 0
    for piece in chain(pieces, [b"\n"]):
        if size <= MAX_RECORD_BYTES:  # enough of a longer line is kept to show that it is too large
            parts.append(piece)
            size += len(piece)
        if piece.endswith(b"\n"):
            line = b"".join(parts)
            if not line.isspace():
                yield number, line
            number, parts, size = number + 1, [], 0


def _values(buffer: bytes, stream: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Each top-level value, or each item of a top-level array, with the line that it starts on."""
    line, start, position, depth, in_array = 1, 0, 0, 0, False

    def cut(end: int) -> Iterator[tuple[int, bytes]]:
        nonlocal line, start
        text, start = buffer[start:end], end
        if value := text.strip(b", \t\r\n"):
            yield line + text.count(b"\n", 0, text.index(value[:1])), value
        line += text.count(b"\n")

    while True:
        skipped = _UP_TO_A_BRACKET.match(buffer, position)
        position = skipped.end() if skipped else position
        bracket = buffer[position : position + 1]
        if bracket in (b"", b'"'):
            more = stream.read(max(_CHUNK_BYTES, len(buffer) - start))
            if not more:
                yield from cut(len(buffer))
                return
            buffer, position, start = buffer[start:] + more, position - start, 0
            continue
        if depth == 0:
            yield from cut(position)  # anything between values is a record too, and gets a fate
            if bracket != b"{" and not (bracket == b"[" and in_array):
                in_array, start, position = bracket == b"[", position + 1, position + 1
                continue
        position += 1
        depth += 1 if bracket in b"[{" else -1
        if depth == 0:
            yield from cut(position)
