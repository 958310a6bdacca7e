"""Decodes one record into its model calls, or says why it cannot be scored."""

import codecs
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from importlib import import_module
from itertools import islice
from typing import Any

import orjson

from sampler.formats import flat, native, otlp, pairs
from sampler.formats.draft import NO_MODEL_CALL
from sampler.formats.format import Call, Format, Json
from sampler.formats.joining import Joiner, Pending, joined
from sampler.formats.screening import TOO_DEEP, screened, unreadable
from sampler.records import MAX_ITEMS, MAX_RECORD_BYTES, MAX_VALUES, Fate, Unscorable
from scorers import Conversation
from scorers.limits import TooLargeError

# Each is a file beside this one. Providers are listed in bodies.py.
_ENVELOPES = (
    "openinference",
    "openllmetry",
    "otel_genai_spans",
    "otel_genai_logs",
    "litellm",
    "bedrock_invocation_log",
    "apisix_kafka_logger",
    "kong_ai_proxy",
)
FORMATS: list[Format] = [
    native.FORMAT,
    *(import_module(f"sampler.formats.{name}").FORMAT for name in _ENVELOPES),
    *pairs.FORMATS,
    flat.FORMAT,
]

_TOMBSTONE = Unscorable(Fate.TOMBSTONE, "the record has no value")
_NO_OBJECT = Unscorable(Fate.INVALID, "the record should be a JSON object")
_TOO_LARGE = Unscorable(Fate.TOO_LARGE, f"the record is over {MAX_RECORD_BYTES >> 20} MiB")
_TOO_MANY_VALUES = Unscorable(Fate.TOO_LARGE, f"the record has over {MAX_VALUES:,} values")
_TOO_MANY_ITEMS = Unscorable(Fate.TOO_LARGE, f"the record has over {MAX_ITEMS:,} spans or calls")
_SEVERAL = Unscorable(
    Fate.INVALID, "the record holds several calls; convert it with `inspect --json`"
)

_FIRST_BYTE_OF_OTLP = 0x0A  # field 1, with a length; in text, a blank line
# One of these comes with each JSON value, and with each protobuf value that is small.
_JSON_MARKS, _PROTOBUF_MARKS = b",[{", bytes(range(32))
# Keys are logged only when they look like a field's name, since a key can be anything.
_FIELD_NAME = re.compile(r"[A-Za-z_]{1,30}")


def parse(value: bytes | Unscorable | None) -> Json | Unscorable:
    """One JSON object."""
    parsed = _parse_json(value)
    return parsed if isinstance(parsed, dict | Unscorable) else _NO_OBJECT


def unpack(value: bytes | Unscorable | None) -> Json | list[Any] | Unscorable:
    """Whatever `calls_in` takes: a JSON object, an array of them, or OTLP in protobuf."""
    if type(value) is bytes and value and value[0] == _FIRST_BYTE_OF_OTLP and b"\x12" in value:
        return _excess(value, _PROTOBUF_MARKS) or _protobuf_parser()(value) or _parse_json(value)
    return _parse_json(value)


def _excess(value: bytes, marks: bytes) -> Unscorable | None:
    if len(value) <= MAX_VALUES:
        return None
    if len(value) > MAX_RECORD_BYTES:
        return _TOO_LARGE
    values = len(value) - len(value.translate(None, marks))
    return _TOO_MANY_VALUES if values > MAX_VALUES else None


@cache
def _protobuf_parser() -> Callable[[bytes], Json | None]:
    from sampler.formats import otlp_protobuf

    return otlp_protobuf.parse


def _parse_json(value: bytes | Unscorable | None) -> Json | list[Any] | Unscorable:
    if not isinstance(value, bytes):
        return value or _TOMBSTONE
    if excess := _excess(value, _JSON_MARKS):
        return excess
    try:
        record = orjson.loads(value.removeprefix(codecs.BOM_UTF8))
    except orjson.JSONDecodeError as error:
        if "depth limit" in error.msg:
            return TOO_DEEP
        # APISIX may cut a body inside a character, which must not cost the rest of its batch.
        if (
            b'"apisix_latency"' in value
            and (whole := value.decode(errors="ignore").encode()) != value
        ):
            return _parse_json(whole)
        return Unscorable(Fate.UNDECODABLE, f"not UTF-8 JSON: {error.msg} at position {error.pos}")
    return record if type(record) is dict or (type(record) is list and record) else _NO_OBJECT


def read(record: Json) -> Conversation | Unscorable:
    """For files that hold one conversation a record, such as those of labels."""
    first, *others = calls_in(record, FORMATS)
    if others:
        return _SEVERAL
    return first if isinstance(first, Unscorable) else first.conversation


def calls_in(record: Json | list[Any], formats: Sequence[Format]) -> list[Call | Unscorable]:
    """Never empty. Never raises: one record must not be able to block its partition."""
    if isinstance(record, list):
        return calls_in_batch(record, partial(calls_in, formats=formats))
    try:
        for _, recognises, read_calls, read_span in formats:
            if recognises(record):
                if read_span:
                    return calls_of(pending_in(record, formats, Joiner()))
                return [screened(call, record) for call in read_calls(record)] or [NO_MODEL_CALL]
    except Exception as error:
        return [unreadable(error)]
    keys = ", ".join(islice(filter(_FIELD_NAME.fullmatch, record), 12))
    remedy = "say where its parts are with `mapping:` in the config"
    return [Unscorable(Fate.UNKNOWN_FORMAT, f"{remedy}; its keys are: {keys}")]


def calls_in_batch(
    items: list[Any], read_item: Callable[[Json], list[Call | Unscorable]]
) -> list[Call | Unscorable]:
    if len(items) > MAX_ITEMS:
        return [_TOO_MANY_ITEMS]
    calls = [
        call
        for item in items
        for call in (read_item(item) if type(item) is dict else [_NO_OBJECT])
        if call is not NO_MODEL_CALL
    ]
    # An array of something else is one fault, however long it is.
    if all(call is _NO_OBJECT or call[0] is Fate.UNKNOWN_FORMAT for call in calls):
        return calls[:1] or [NO_MODEL_CALL]
    return calls


def may_hold_spans(value: object) -> bool:
    """A glance that spares other records from being parsed twice."""
    return type(value) is bytes and (value.find(b'"resource', 0, 100) > 0 or value[:1] == b"\n")


def pending_in(
    record: Json, formats: Sequence[Format], joiner: Joiner
) -> list[Pending | Exception]:
    """Tells the joiner of an OTLP record's spans. Never raises."""
    readers = [each.read_span for each in formats if each.read_span]
    try:
        spans = list(islice(otlp.spans_in(record), MAX_ITEMS + 1))
        if len(spans) > MAX_ITEMS:
            return [TooLargeError(_TOO_MANY_ITEMS.detail)]
        return joiner.remember(spans, readers)
    except Exception as error:
        return [error]


def calls_of(pending: Iterable[Pending | Exception]) -> list[Call | Unscorable]:
    """What `calls_in` gives, with all that the joiner has been told by now."""
    calls: list[Call | Unscorable] = []
    for each in pending:
        try:
            if isinstance(each, Exception):
                calls.append(unreadable(each))
            elif call := joined(each):
                calls.append(screened(call, {}))
        except Exception as error:
            calls.append(unreadable(error))
    return calls or [NO_MODEL_CALL]
