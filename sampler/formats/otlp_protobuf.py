"""OTLP in protobuf. It is imported only when such a record is met, since that takes a while.

Repeated fields are sliced before a loop, because iterating over one ends in a slow exception.
"""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any

from google.protobuf.message import DecodeError
from opentelemetry.proto.logs.v1.logs_pb2 import LogsData
from opentelemetry.proto.resource.v1.resource_pb2 import Resource
from opentelemetry.proto.trace.v1.trace_pb2 import Status, TracesData

from sampler.formats.format import Json
from sampler.formats.labels import labels_in
from sampler.formats.otlp import CONTENT_EVENTS, Span

_ERROR = Status.STATUS_CODE_ERROR
_LARGEST_REMEMBERED = 16 * 1024


def parse(value: bytes) -> Json | None:
    """An object that `otlp.spans_in` reads, or None if this is no OTLP.

    Nothing says whether it holds traces or logs, and either may parse as the other. But only a
    span starts with a trace id and a span id.
    """
    traces = _parsed(TracesData, value)
    if traces and _starts_with_a_span(traces):
        return {"resourceSpans": partial(_spans, traces)}
    logs = _parsed(LogsData, value)
    if logs and any(group.scope_logs for group in logs.resource_logs[:]):
        return {"resourceLogs": partial(_log_records, logs)}
    return None


def _starts_with_a_span(traces: TracesData) -> bool:
    for group in traces.resource_spans:
        for scope in group.scope_spans:
            for span in scope.spans:
                return len(span.trace_id) == 16 and len(span.span_id) == 8
    return False


def _parsed(kind: Any, value: bytes) -> Any:
    try:
        return kind.FromString(value)
    except DecodeError:
        return None


def _spans(traces: TracesData) -> Iterator[Span]:
    for group in traces.resource_spans[:]:
        resource = _resource_labels(group.resource)
        for scope in group.scope_spans[:]:
            for span in scope.spans[:]:
                attributes = _attributes(span.attributes)
                for event in span.events or ():
                    if event.name in CONTENT_EVENTS:
                        attributes |= _attributes(event.attributes)
                yield Span(
                    span.trace_id.hex(),
                    span.span_id.hex(),
                    span.parent_span_id.hex(),
                    span.start_time_unix_nano,
                    span.end_time_unix_nano,
                    attributes,
                    resource,
                    span.status.code == _ERROR,
                    span.dropped_attributes_count > 0,
                )


def _log_records(logs: LogsData) -> Iterator[Span]:
    for group in logs.resource_logs[:]:
        resource = _resource_labels(group.resource)
        for scope in group.scope_logs[:]:
            for log in scope.log_records[:]:
                attributes = _attributes(log.attributes)
                time = log.time_unix_nano or log.observed_time_unix_nano
                ids = log.trace_id.hex(), log.span_id.hex(), ""
                event = str(log.event_name or attributes.get("event.name") or "")
                body = _plain(log.body)
                yield Span(*ids, time, time, attributes, resource, False, False, event, body)


def _resource_labels(resource: Resource) -> Json:
    """A process sends the same resource each time. The copy tells one group from the next."""
    encoded = resource.SerializeToString()
    read = _labels_of if len(encoded) <= _LARGEST_REMEMBERED else _labels_of.__wrapped__
    return dict(read(encoded))


@lru_cache(maxsize=256)
def _labels_of(resource: bytes) -> Json:
    return labels_in(_attributes(Resource.FromString(resource).attributes))


def _attributes(pairs: Any) -> Json:
    return {pair.key: (value := pair.value).string_value or _plain(value) for pair in pairs[:]}


def _plain(value: Any) -> Any:
    kind = value.WhichOneof("value")
    if kind == "kvlist_value":
        return _attributes(value.kvlist_value.values)
    if kind == "array_value":
        return list(map(_plain, value.array_value.values[:]))
    return None if kind in (None, "bytes_value") else getattr(value, kind)
