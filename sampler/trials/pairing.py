"""Finds, for each reply in one file, its rival in the other."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from typing import Literal, NamedTuple
from unicodedata import normalize

from sampler.errors import CannotRunError
from sampler.trials.rows import Row
from scorers.judges.pairwise import SIDES, Pair

PairBy = Literal["request", "id"]
_Key = Callable[[Row], Hashable]  # falsy where a row has none


class Match(NamedTuple):
    a: Row
    b: Row  # the same row as `a`, if that holds both replies
    preferred: str | None = None  # by whoever labelled that row

    @property
    def pair(self) -> Pair:
        return Pair(self.a.conversations[0], self.b.conversations[-1])


def _id(row: Row) -> str | None:
    return row.conversations[0].id


def _request(row: Row) -> tuple[str, ...]:
    turns = row.conversations[0].texts_of("user")
    return tuple(" ".join(normalize("NFC", text).split()) for text in turns)


def _id_and_request(row: Row) -> Hashable:
    return _id(row) and (_id(row), _request(row))


def match(a: list[Row], b: list[Row], by: PairBy) -> tuple[list[Match], list[Row], list[Row]]:
    """The matches in A's order, and the rows of each file that were left over.

    An id alone is not trusted unless asked for: two runs may number other requests alike.
    """
    for row in (*a, *b):
        if len(row.conversations) > 1:
            raise CannotRunError(f"{row.place}: holds both replies, so give its file alone")
    keys: list[_Key] = [_id_and_request, _request]
    if by == "id":
        _require_unique_ids(a)
        _require_unique_ids(b)
        keys = [_id]
    rival_of: dict[int, int] = {}
    for key in keys:
        taken = set(rival_of.values())
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for index, row in enumerate(b):
            if index not in taken and (value := key(row)):
                waiting[value].append(index)
        for index, row in enumerate(a):
            if index not in rival_of and (rivals := waiting.get(key(row))):
                rival_of[index] = rivals.popleft()
    taken = set(rival_of.values())
    return (
        [Match(a[index], b[rival]) for index, rival in sorted(rival_of.items())],
        [row for index, row in enumerate(a) if index not in rival_of],
        [row for index, row in enumerate(b) if index not in taken],
    )


def within_rows(rows: list[Row]) -> list[Match]:
    for row in rows:
        if len(row.conversations) < 2:
            raise CannotRunError(
                f"{row.place}: needs two replies, `a` and `b`; or compare two files of replies"
            )
    return [Match(row, row, row.word(row.raw.get("preferred"), "preferred", SIDES)) for row in rows]


def _require_unique_ids(rows: list[Row]) -> None:
    seen: dict[str, Row] = {}
    for row in rows:
        if not (own_id := _id(row)):
            raise CannotRunError(f"{row.place}: has no id to pair by")
        if seen.setdefault(own_id, row) is not row:
            raise CannotRunError(f"{row.place}: has the same id as {seen[own_id].place}")
