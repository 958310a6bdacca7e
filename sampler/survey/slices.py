"""Picks fields that split the traffic into a few parts that could break on their own."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from sampler.config.slices import HEADER, TOPIC, Slices
from sampler.formats.format import Call
from sampler.records import Record
from sampler.survey.paths import is_private, places_in
from scorers.conversation import as_text

_MOST_VALUES = 20
_MOST_CHOSEN = 4
_MOST_COMBINATIONS = 40  # a fifth of the cap, as the sample shows only the commoner ones
_LONGEST_VALUE = 64
# What a release or an experiment changes. These are worth a slice while they have one value.
_RELEASED = re.compile(r"(?:^|_)(?:model|version|variant|experiment|release|arm)$")
_TELLING = re.compile(
    r"route|feature|intent|topic|tenant|lang|locale|channel|service|app|agent|env|region|prompt"
)
# Results of the call, or about one person or request.
_USELESS = re.compile(
    r"(?:^|_)(?:tokens?|usage|cost|latency|duration|ms|time|timestamp|date|created|count|score"
    r"|finish|stop|status|error|user|customer|session|conversation|thread|trace|span|key|secret"
    r"|password|authorization|cookie|ip|email|phone|fingerprint|sdk|schema|feedback|rating"
    r"|labels?|traceparent|pod|host|hostname|instance)(?:_|$)|^id$"
)
_SETTING: TypeAdapter[dict[str, str]] = TypeAdapter(Slices)


class Candidate(NamedTuple):
    label: str
    source: str
    values: list[str]  # one for each call

    def commonest(self) -> list[tuple[str, int]]:
        return Counter(self.values).most_common()


def propose_slices(calls: list[tuple[Record, Call]]) -> tuple[list[Candidate], list[Candidate]]:
    """Those to use, and others that would do."""
    columns: defaultdict[str, list[str]] = defaultdict(lambda: [""] * len(calls))
    for row, (record, call) in enumerate(calls):
        for source, value in _fields(record, call):
            columns[source][row] = value
    candidates = [Candidate(_label(source), source, values) for source, values in columns.items()]
    chosen: list[Candidate] = []
    others: list[Candidate] = []
    for candidate in sorted(filter(_is_useful, candidates), key=_rank):
        if any(_repeats(candidate, earlier) for earlier in chosen + others):
            continue
        combinations = set(zip(candidate.values, *(c.values for c in chosen), strict=True))
        fits = len(chosen) < _MOST_CHOSEN and len(combinations) <= _MOST_COMBINATIONS
        (chosen if fits else others).append(candidate)
    return chosen, others


def _fields(record: Record, call: Call) -> Iterator[tuple[str, str]]:
    conversation = call.conversation
    yield "model", conversation.model or ""
    said = {message.text for message in conversation.messages}
    for holder in (conversation.metadata, call.fields):
        for place, value in places_in(holder):
            is_reachable = "from_json(" not in place.expression and place.keys[0] != "metadata"
            if is_reachable and isinstance(value, str | int) and value not in said:
                yield ".".join(place.keys), as_text(value)
    for name, value in record.headers:
        yield HEADER + name.lower(), (value or b"").decode(errors="replace")
    if record.partition is not None:
        yield TOPIC, record.topic


def _words(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()).strip("_")


def _label(source: str) -> str:
    *_, parent, name = "", *map(_words, source.rpartition(":")[2].split("."))
    label = name.removeprefix("x_")
    if label in ("name", "id", "version", "type") and parent:
        label = f"{parent}_{label}"
    return label if _is_a_slice(label, "model") else f"by_{label}"


def _is_a_slice(label: str, source: str) -> bool:
    try:
        _SETTING.validate_python({label: source})
    except ValidationError:
        return False
    return True


def _is_useful(candidate: Candidate) -> bool:
    given = [value for value in candidate.values if value]
    distinct = set(given)
    if len(given) < len(candidate.values) / 2 or len(distinct) > _MOST_VALUES:
        return False
    is_released = bool(_RELEASED.search(candidate.label))
    recurs = 1 < len(distinct) <= len(given) / 3
    is_numeric = all(value.isdigit() for value in distinct)
    return (
        (is_released or (recurs and not is_numeric))
        and not _USELESS.search(_words(candidate.source))
        and all(len(value) <= _LONGEST_VALUE and value.count(" ") < 4 for value in distinct)
        and not any(map(is_private, [candidate.source, *distinct]))
        and _is_a_slice(candidate.label, candidate.source)
    )


def _rank(candidate: Candidate) -> tuple[bool, bool, int]:
    label = candidate.label
    return not _RELEASED.search(label), not _TELLING.search(label), len(candidate.source)


def _repeats(candidate: Candidate, earlier: Candidate) -> bool:
    return candidate.label == earlier.label or candidate.values == earlier.values
