"""OTLP's spans and log records as one plain type, from protobuf or from JSON."""

from base64 import b64decode
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from sampler.formats.draft import Draft
from sampler.formats.format import Json
from sampler.formats.labels import labels_in

# Span events of these names carry attributes that other producers put on the span.
CONTENT_EVENTS = (
    "gen_ai.client.inference.operation.details",
    "gen_ai.content.prompt",
    "gen_ai.content.completion",
)


@dataclass(slots=True)
class Span:
    """Or a log record, which has the ids of the span that it was written in."""

    trace_id: str  # in hex, or empty
    id: str
    parent_id: str
    start: int  # in nanoseconds
    end: int
    attributes: Json
    resource: Json  # its labels
    failed: bool = False
    lacks_attributes: bool = False  # the SDK dropped some, at its limit
    event: str | None = None  # not None for a log record
    body: Any = None


@dataclass(slots=True)
class Retrieval:
    documents: list[Json]


@dataclass(slots=True)
class PromptMessage:
    """One of a call's messages, logged on its own."""

    draft: Draft


@dataclass(slots=True)
class Choice:
    """A call's reply, logged on its own."""

    draft: Draft


# A bare Draft is a whole call. None is for a span that the format does not know.
Finding = Draft | Retrieval | PromptMessage | Choice
SpanReader = Callable[[Span], Finding | None]


def has_spans(record: Json) -> bool:
    return "resourceSpans" in record or "resourceLogs" in record or "resourceMetrics" in record


def spans_in(record: Json) -> Iterator[Span | Exception]:
    """A span that cannot be read gives its error, and costs only itself."""
    for resources, scopes, items, read in (
        ("resourceSpans", "scopeSpans", "spans", _span),
        ("resourceLogs", "scopeLogs", "logRecords", _log_record),
    ):
        groups = record.get(resources)
        if not groups:
            continue
        if callable(groups):  # from protobuf
            yield from groups()
            continue
        for group in groups:
            resource = labels_in(_attributes((group.get("resource") or {}).get("attributes")))
            for scope in group.get(scopes) or ():
                for item in scope.get(items) or ():
                    try:
                        yield read(item, resource)
                    except Exception as error:
                        yield error


def _span(span: Json, resource: Json) -> Span:
    attributes = _attributes(span.get("attributes"))
    for event in span.get("events") or ():
        if event.get("name") in CONTENT_EVENTS:
            attributes |= _attributes(event.get("attributes"))
    status = span.get("status")
    return Span(
        _hex(span.get("traceId"), 32),
        _hex(span.get("spanId"), 16),
        _hex(span.get("parentSpanId"), 16),
        int(span.get("startTimeUnixNano") or 0),
        int(span.get("endTimeUnixNano") or 0),
        attributes,
        resource,
        status.get("code") in (2, "STATUS_CODE_ERROR") if status else False,
        bool(span.get("droppedAttributesCount")),
    )


def _log_record(log: Json, resource: Json) -> Span:
    attributes = _attributes(log.get("attributes"))
    time = int(log.get("timeUnixNano") or 0) or int(log.get("observedTimeUnixNano") or 0)
    ids = _hex(log.get("traceId"), 32), _hex(log.get("spanId"), 16), ""
    event = str(log.get("eventName") or attributes.get("event.name") or "")
    body = _plain(log.get("body"))
    return Span(*ids, time, time, attributes, resource, False, False, event, body)


def _hex(id_: Any, digits: int) -> str:
    """OTLP's JSON has hex, and protobuf's generic JSON has base64."""
    if not id_:
        return ""
    text: str = id_.lower() if len(id_) == digits else b64decode(id_).hex()
    return text


def _attributes(pairs: Any) -> Json:
    attributes = {}
    for pair in pairs or ():
        value = pair.get("value")
        is_text = value and "stringValue" in value
        attributes[pair["key"]] = value["stringValue"] if is_text else _plain(value)
    return attributes


def _plain(value: Any) -> Any:
    if not value:
        return None
    if "stringValue" in value:
        return value["stringValue"]
    if "intValue" in value:
        return int(value["intValue"])
    if "kvlistValue" in value:
        return _attributes(value["kvlistValue"].get("values"))
    if "arrayValue" in value:
        return list(map(_plain, value["arrayValue"].get("values") or ()))
    return value.get("boolValue", value.get("doubleValue"))


def indexed(attributes: Json, prefix: str) -> list[Json]:
    """Gathers `prefix.0.name`, `prefix.1.name` ... into a list, in the order of their numbers."""
    items: dict[int, Json] = {}
    start = len(prefix)
    for key in attributes:
        if prefix in key and key.startswith(prefix):  # the first test is the quicker
            number, _, name = key[start:].partition(".")
            if number.isdecimal():
                items.setdefault(int(number), {})[name] = attributes[key]
    return [items[number] for number in sorted(items)]
