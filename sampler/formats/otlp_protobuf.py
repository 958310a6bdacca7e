"""OTLP in protobuf. It is imported only when such a record is met, since that takes a while."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from google.protobuf.message import DecodeError
from opentelemetry.proto.logs.v1.logs_pb2 import LogsData
from opentelemetry.proto.trace.v1.trace_pb2 import Status, TracesData

from sampler.formats.format import Json
from sampler.formats.labels import labels_in
from sampler.formats.otlp import CONTENT_EVENTS, Span

_ERROR = Status.STATUS_CODE_ERROR


def parse(value: bytes) -> Json | None:
    """An object that `otlp.spans_in` reads, or None if this is no OTLP.

    Nothing says whether it holds traces or logs, and either may parse as the other. But only a
    span starts with a trace id and a span id.
    """
    traces = _parsed(TracesData, value)
    if traces:
        scopes = (scope for group in traces.resource_spans for scope in group.scope_spans)
        first = next((scope.spans[0] for scope in scopes if scope.spans), None)
        if first and len(first.trace_id) == 16 and len(first.span_id) == 8:
            return {"resourceSpans": partial(_spans, traces)}
    logs = _parsed(LogsData, value)
    if logs and any(group.scope_logs for group in logs.resource_logs):
        return {"resourceLogs": partial(_log_records, logs)}
    return None


def _parsed(kind: Any, value: bytes) -> Any:
    try:
        return kind.FromString(value)
    except DecodeError:
        return None


def _spans(traces: TracesData) -> Iterator[Span]:
    for group in traces.resource_spans:
        resource = labels_in(_attributes(group.resource.attributes))
        for scope in group.scope_spans:
            for span in scope.spans:
                attributes = _attributes(span.attributes)
                for event in span.events:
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
    for group in logs.resource_logs:
        resource = labels_in(_attributes(group.resource.attributes))
        for scope in group.scope_logs:
            for log in scope.log_records:
                attributes = _attributes(log.attributes)
                time = log.time_unix_nano or log.observed_time_unix_nano
                ids = log.trace_id.hex(), log.span_id.hex(), ""
                event = str(log.event_name or attributes.get("event.name") or "")
                body = _plain(log.body)
                yield Span(*ids, time, time, attributes, resource, False, False, event, body)


def _attributes(pairs: Any) -> Json:
    return {pair.key: (value := pair.value).string_value or _plain(value) for pair in pairs}


def _plain(value: Any) -> Any:
    kind = value.WhichOneof("value")
    if kind == "kvlist_value":
        return _attributes(value.kvlist_value.values)
    if kind == "array_value":
        return list(map(_plain, value.array_value.values))
    return None if kind in (None, "bytes_value") else getattr(value, kind)
