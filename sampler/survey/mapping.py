"""Proposes a `mapping` for records in no known format."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import islice
from statistics import fmean
from typing import Any, NamedTuple

from sampler import formats
from sampler.formats import pairs
from sampler.formats.format import Call, Format
from sampler.formats.parts import named, only_names_documents
from sampler.formats.spellings import keys_by_part, plain
from sampler.survey.paths import Place, is_private, places_in
from sampler.survey.sources import share_from

_DETAILS = ("context", "id", "session_id", "user_id", "timestamp", "model", "finish_reason")
_MOST_OBJECTS = 100
_USUAL = 0.5  # of the records
_OWNERS = {"session": "session_id", "conversation": "session_id", "user": "user_id"}
_RETRIEVED = (
    *("docs", "documents", "chunks", "passages", "snippets", "sourcenodes"),
    *("context", "contexts", "ctx", "knowledge"),
)
_SPEAKERS = {
    "question": ("user", "customer", "human", "in", "req", "q", "ask"),
    "answer": ("assistant", "bot", "agent", "ai", "llm", "out", "res", "resp", "result", "a"),
}

_Values = dict[Place, list[Any]]


class Proposal(NamedTuple):
    expressions: dict[str, str]
    guessed: set[str]  # chosen by the look of their text, as their names say nothing


def propose_mapping(records: list[dict[str, Any]]) -> Proposal | None:
    values: _Values = defaultdict(list)
    for record in records:
        for place, value in places_in(record):
            if value is not None:
                values[place].append(value)
    values = {place: seen for place, seen in values.items() if not is_private(place.expression)}
    usual = {place: seen for place, seen in values.items() if len(seen) >= _USUAL * len(records)}
    proposal = _wrapped(usual) or _turns(usual) or _exchange(usual)
    if not proposal:
        return None
    expressions, inner = proposal.expressions, proposal.expressions.get("record")
    for part in _DETAILS:
        # Retrieval need not run for every question.
        places = _named(values if part == "context" else usual, part)
        for place in places:
            is_read = inner and place.expression.startswith(f"{inner}.")
            if not is_read and place.expression not in expressions.values():
                expressions.setdefault(part, place.expression)
    return proposal


def _most(seen: list[Any], holds: Callable[[Any], object]) -> bool:
    return sum(bool(holds(value)) for value in seen) >= _USUAL * len(seen)


def _is_a_call(value: Any, known: Sequence[Format] = formats.FORMATS) -> bool:
    """A response on its own is read too, but its request may stand beside it."""
    calls = formats.calls_in(value, known) if isinstance(value, dict) else []
    return any(isinstance(call, Call) and call.conversation.history for call in calls)


def _wrapped(values: _Values) -> Proposal | None:
    """A known record in an envelope, or a request and its response under other names."""
    objects = {place: seen for place, seen in values.items() if isinstance(seen[0], dict)}
    objects = dict(islice(objects.items(), _MOST_OBJECTS))
    for place, seen in objects.items():
        if _most(seen[:20], _is_a_call):
            return Proposal({"record": place.expression}, set())
    for asked, requests in objects.items():
        for answered, responses in objects.items():
            bodies = {"request": requests[0], "response": responses[0]}
            if asked != answered and _is_a_call(bodies, pairs.FORMATS):
                pair = f"{{request: {asked.expression}, response: {answered.expression}}}"
                return Proposal({"record": pair}, set())
    return None


def _are_turns(value: Any) -> bool:
    turns = value if isinstance(value, list) else []
    found = [named("turn", turn) if isinstance(turn, dict) else {} for turn in turns]
    return bool(found) and all("role" in turn for turn in found) and "content" in found[0]


def _turns(values: _Values) -> Proposal | None:
    place = next((p for p, seen in values.items() if _most(seen, _are_turns)), None)
    if not place:
        return None
    expressions = {"messages": place.expression}
    for part in ("system", "question", "answer"):
        if places := _named(values, part):
            expressions[part] = places[0].expression
    return Proposal(expressions, set())


def _exchange(values: _Values) -> Proposal | None:
    found = {
        part: places[0]
        for part in ("system", "question", "answer")
        if (places := _named(values, part))
    }
    taken = [*found.values(), *_named(values, "context")]
    prose = [place for place, seen in values.items() if place not in taken and _is_prose(seen)]
    prose.sort(key=lambda place: -fmean(len(str(value)) for value in values[place]))
    missing = [part for part in ("question", "answer") if part not in found]
    if len(prose) < len(missing):
        return None
    guessed = set(missing)
    if len(missing) == 2 and _begin_with_documents([values[place] for place in prose]):
        found["context"] = prose.pop(0)
        guessed.add("context")
    # Of the longest texts, the one with more question marks is the user's.
    chosen = sorted(prose[: len(missing)], key=lambda place: -_share_asking(values[place]))
    found |= zip(missing, chosen, strict=True)
    return Proposal({part: place.expression for part, place in found.items()}, guessed)


def _begin_with_documents(columns: list[list[Any]]) -> bool:
    """Of three texts, longest first: the second draws on the first, and the third asks."""
    if len(columns) < 3 or len(columns[0]) != len(columns[1]):
        return False
    documents, answers, questions = ([str(value) for value in each] for each in columns[:3])
    is_drawn_on = fmean(map(share_from, documents, answers)) >= _USUAL
    return is_drawn_on and _share_asking(questions) > _share_asking(answers)


def _is_prose(seen: list[Any]) -> bool:
    varies = len(seen) < 3 or Counter(map(str, seen)).most_common(1)[0][1] < 0.9 * len(seen)
    return varies and _most(seen, lambda text: isinstance(text, str) and text.count(" ") >= 2)


def _share_asking(seen: list[Any]) -> float:
    # Replies end with questions too, but they are longer.
    return fmean(str(text).count("?") / (len(str(text)) + 1) for text in seen)


def _named(values: _Values, part: str) -> list[Place]:
    """Shallowest first."""
    places = [p for p, seen in values.items() if _part_at(p) == part and _fits(part, seen)]
    return sorted(places, key=lambda place: len(place.keys))


def _part_at(place: Place) -> str | None:
    *_, parent, key = map(plain, ("", *".".join(place.keys).split(".")))  # "llm.model" is a path
    if key in ("id", "name") and parent:
        return (_OWNERS.get(parent) if key == "id" else None) or _part_of(parent + key)
    if "content" in keys_by_part("turn", [key]):  # as in answer.text, or bot.message
        speakers = (part for part, names in _SPEAKERS.items() if parent in names)
        return _part_of(parent) or next(speakers, None)
    if key in ("hits", "results", "sources") or key.endswith(_RETRIEVED):
        return "context"
    return _part_of(key)


def _part_of(key: str) -> str | None:
    return next(iter(keys_by_part("record", [key])), None)


def _fits(part: str, seen: list[Any]) -> bool:
    if part == "context":
        found = [value for value in seen if value] or seen
        return _most(found, lambda v: isinstance(v, list | str) and not only_names_documents(v))
    kinds = (str,) if part in ("system", "question", "answer", "model") else (str, int, float)
    return _most(seen, lambda value: isinstance(value, kinds))
