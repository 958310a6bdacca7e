"""Puts together what a trace says of one model call in several spans, log events and records."""

from collections import OrderedDict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from sampler.formats.draft import FAILED, Draft
from sampler.formats.format import Call, Json
from sampler.formats.labels import labels_in
from sampler.formats.otlp import Choice, Finding, PromptMessage, Retrieval, Span, SpanReader
from sampler.records import Unscorable

MAX_REMEMBERED_BYTES = 64 * 1024 * 1024
# Roughly what Python takes for each, beside its text.
_BYTES_PER_PIECE = 500
_BYTES_PER_LABEL = 150
# These bound the work for a call, even if a faulty producer gives everything the same id.
_MOST_RETRIEVALS = 50
_MOST_EVENTS = 2000
_MOST_ANCESTORS = 30

_SESSION_KEYS = (
    "session.id",
    "gen_ai.conversation.id",
    "traceloop.association.properties.session_id",
    "langfuse.session.id",
    "session_id",
)
_USER_KEYS = (
    "user.id",
    "enduser.id",
    "traceloop.association.properties.user_id",
    "langfuse.user.id",
    "gen_ai.user",
    "llm.user",
    "user_id",
)
# The earlier wins.
_ID_KEYS = {key: rank for rank, key in enumerate([*_SESSION_KEYS, *_USER_KEYS])}


@dataclass(slots=True)
class _Heading:
    """What the span of a call knows that its log events do not."""

    id: Any
    model: Any
    problem: Unscorable | None


@dataclass(slots=True)
class _Node:
    """What is remembered of any span."""

    parent_id: str
    start: int
    end: int
    labels: Json
    heading: _Heading | None


@dataclass(slots=True)
class _Event:
    time: int
    message: Draft | None  # None for a choice, which ends a prompt
    opens_record: bool


@dataclass(slots=True)
class _Trace:
    """Each of these is by span id."""

    nodes: dict[str, _Node] = field(default_factory=dict)
    retrievals: dict[str, tuple[int, int, list[Json]]] = field(default_factory=dict)
    events: dict[str, dict[Any, _Event]] = field(default_factory=dict)
    logged: set[str] = field(default_factory=set)  # calls that a log record stands for
    # The hash of the reply of a call in a span directly beneath this one.
    beneath: dict[str, int | None] = field(default_factory=dict)
    # Whether the call was scored from a log record or from its span.
    scored_from_log: dict[str, bool] = field(default_factory=dict)
    size: int = 0


class Pending(NamedTuple):
    """A call that later records may add to. It keeps its trace from being forgotten."""

    span: Span
    draft: Draft
    labels: Json
    needs_prompt: bool
    reply_hash: int | None
    trace: _Trace


class Joiner:
    """Remembers the most recently seen traces. It has no clock and does no I/O."""

    def __init__(self, max_bytes: int = MAX_REMEMBERED_BYTES) -> None:
        self._traces: OrderedDict[str, _Trace] = OrderedDict()
        self._max_bytes = max_bytes
        self._size = 0

    def remember(
        self, spans: Iterable[Span | Exception], readers: Sequence[SpanReader]
    ) -> list[Pending | Exception]:
        """Takes one record's spans. Returns its calls as they began, then its errors."""
        calls: list[Pending] = []
        errors: list[Exception] = []
        resource = None
        for span in spans:
            if isinstance(span, Exception):
                errors.append(span)
                continue
            # The Collector packs several producers' batches into one record.
            opens_record, resource = span.resource is not resource, span.resource
            try:
                found = None
                for read in readers:
                    if (found := read(span)) is not None:
                        break
                if call := self._note(span, found, opens_record):
                    calls.append(call)
            except Exception as error:
                errors.append(error)
        while self._size > self._max_bytes:
            self._size -= self._traces.popitem(last=False)[1].size
        calls.sort(key=attrgetter("span.start"))
        return [*calls, *errors]

    def _trace_of(self, span: Span) -> _Trace:
        trace = self._traces.get(span.trace_id)
        if trace is not None:
            self._traces.move_to_end(span.trace_id)
        elif span.trace_id.strip("0"):
            trace = self._traces[span.trace_id] = _Trace(size=2 * _BYTES_PER_PIECE)
            self._size += trace.size
        return trace or _Trace()

    def _note(self, span: Span, found: Finding | None, opens_record: bool) -> Pending | None:
        is_log = span.event is not None
        if is_log and found is None:
            return None
        trace = self._trace_of(span)
        labels = {} if isinstance(found, PromptMessage) else labels_in(span.attributes)
        size = _BYTES_PER_PIECE + _BYTES_PER_LABEL * len(labels)
        draft = None
        if found is None:
            pass
        elif isinstance(found, Retrieval):
            size += _note_retrieval(trace, span, found)
        elif isinstance(found, PromptMessage):
            size += _note_event(trace, span, found.draft, opens_record)
        elif isinstance(found, Choice):
            draft = found.draft
            _note_event(trace, span, None, opens_record)
        else:
            draft = found
        heading = reply = None
        if draft:
            if span.failed or span.attributes.get("error.type"):
                draft.problem = FAILED
            if draft.reply and not draft.problem:
                reply = hash(str(draft.reply["content"]))
            if is_log:
                trace.logged.add(span.id)
            else:
                heading = _Heading(draft.id, draft.model, draft.problem)
                if trace.beneath.get(span.parent_id) is None:
                    trace.beneath[span.parent_id] = reply
        if not is_log:
            trace.nodes[span.id] = _Node(span.parent_id, span.start, span.end, labels, heading)
        if span.trace_id in self._traces:
            trace.size += size
            self._size += size
        return (
            Pending(span, draft, labels, isinstance(found, Choice), reply, trace) if draft else None
        )


def _note_retrieval(trace: _Trace, span: Span, retrieval: Retrieval) -> int:
    """One that lists no text adds nothing. In particular it never means that nothing was found,
    since its documents may be unlogged, or the trace's other retrievers on another partition."""
    documents = [
        {"id": None if each["id"] is None else str(each["id"]), "text": each["text"]}
        for each in retrieval.documents
        if type(each["text"]) is str and each["text"].strip()
    ]
    if documents:
        trace.retrievals[span.id] = (span.start, span.end, documents)
        if len(trace.retrievals) > _MOST_RETRIEVALS:
            del trace.retrievals[next(iter(trace.retrievals))]
    return sum(_BYTES_PER_PIECE + len(each["text"] or "") for each in documents)


def _note_event(trace: _Trace, span: Span, message: Draft | None, opens_record: bool) -> int:
    events = trace.events.setdefault(span.id, {})
    size = 0
    said: list[Any] = []
    for each in message.messages if message else ():
        content, calls = each.get("content"), each.get("tool_calls")
        text = content if type(content) is str and not calls else str((content, calls))
        said += (each["role"], hash(text))
        size += _BYTES_PER_PIECE + len(text)
    if len(events) < _MOST_EVENTS:  # the key makes a record that is read twice count once
        events.setdefault((span.start, *said), _Event(span.start, message, opens_record))
    return size


def joined(pending: Pending) -> Call | None:
    """The call with all that is known by now. None if another span or event stands for it."""
    span, draft, labels, needs_prompt, _, trace = pending
    if _is_counted_elsewhere(pending):
        return None
    own = trace.nodes.get(span.id)
    if needs_prompt or (not draft.messages and span.id in trace.events):
        _add_prompt(draft, trace.events.get(span.id, {}), span.end)
    start, end = span.start, span.end
    if span.event is not None and own and own.heading:
        start, end, labels = own.start, own.end, own.labels | labels
        draft.id, draft.model = draft.id or own.heading.id, draft.model or own.heading.model
        if own.heading.problem is FAILED:  # a stream that broke still logs a choice
            draft.problem = FAILED
    if not draft.is_answered:
        return draft.call()
    if trace.retrievals:
        _add_documents(draft, trace, start, end)
    parent_id = span.parent_id if span.event is None else span.id
    for _ in range(_MOST_ANCESTORS):
        if not (parent := trace.nodes.get(parent_id)):
            break
        labels, parent_id = parent.labels | labels, parent.parent_id
    metadata = span.resource | labels
    if draft.metadata:
        metadata |= draft.metadata
    for key in sorted(metadata.keys() & _ID_KEYS.keys(), key=_ID_KEYS.__getitem__, reverse=True):
        if value := metadata.pop(key):
            setattr(draft, "session_id" if key in _SESSION_KEYS else "user_id", str(value))
    if span.trace_id:
        metadata["trace_id"] = span.trace_id
    draft.id, draft.timestamp, draft.metadata = draft.id or span.id, start / 1e9, metadata
    return draft.call(span.attributes)


def _is_counted_elsewhere(pending: Pending) -> bool:
    span, trace = pending.span, pending.trace
    is_log, reply = span.event is not None, pending.reply_hash
    if not span.id:
        return False
    if not is_log:
        if reply is None and span.id in trace.logged:
            return True
        # A framework and the SDK under it each trace the call. The inner span says more.
        if span.id in trace.beneath:
            inner = trace.beneath[span.id]
            if reply is None or reply == inner:
                return True
    if reply is None:
        own = trace.nodes.get(span.id)
        return bool(is_log and own and own.heading and not own.heading.problem)
    return trace.scored_from_log.setdefault(span.id, is_log) != is_log


def _add_prompt(draft: Draft, events: dict[Any, _Event], until: int) -> None:
    prompt: list[_Event] = []
    for event in sorted(events.values(), key=attrgetter("time")):
        if event.time > until:
            break
        if event.message:
            prompt.append(event)
        elif event.time < until:  # an earlier call's choice, logged under the same span
            prompt = []
    for event in prompt:
        assert event.message
        draft.take_prompt(event.message)
    # Events are not numbered, so a lost one shows only at the ends of the prompt.
    if (
        not draft.messages
        or len(events) >= _MOST_EVENTS
        or draft.messages[-1]["role"] not in ("user", "tool")
        or (prompt[0].opens_record and draft.messages[0]["role"] not in ("system", "developer"))
    ):
        draft.partial_prompt = True


def _add_documents(draft: Draft, trace: _Trace, start: int, end: int) -> None:
    """Of the retrievals that came before the call."""
    documents = {
        (document["id"], document["text"]): document
        for began, ended, found in sorted(trace.retrievals.values(), key=itemgetter(0))
        if began <= start and ended <= end
        for document in found
    }
    if documents:
        draft.context = [*documents.values(), *(draft.context or ())]
