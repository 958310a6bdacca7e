"""Cuts a text into plain and highlighted pieces. The template escapes each of them."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

LONGEST_SHOWN = 20_000
_ELLIPSIS = re.compile(r"\.\.\.|…")
_AROUND_A_QUOTE = " \n\"'“”‘’"
_MOST_MARKS = 50


class Piece(NamedTuple):
    text: str
    is_marked: bool


def pieces(
    text: str,
    spans: Iterable[Sequence[int]] = (),
    quotes: Iterable[str] = (),
    longest: int = LONGEST_SHOWN,
) -> list[Piece]:
    """Of a longer text, the part around its first highlight, with "…" where it was cut."""
    marks = sorted([*((a, b) for a, b in spans if a < min(b, len(text))), *_located(text, quotes)])
    first = marks[0][0] if marks else 0
    start = max(0, min(first - longest // 3, len(text) - longest))
    stop = min(len(text), start + longest)
    result, position = [Piece("…" * (start > 0), False)], start
    for begins, ends in marks[:_MOST_MARKS]:
        begins, ends = max(begins, position), min(ends, stop)
        if begins < ends:
            result += [Piece(text[position:begins], False), Piece(text[begins:ends], True)]
            position = ends
    result.append(Piece(text[position:stop] + "…" * (stop < len(text)), False))
    return [piece for piece in result if piece.text]


def _located(text: str, quotes: Iterable[str]) -> list[tuple[int, int]]:
    """Judges change the case and spacing of what they quote, and leave out its middle."""
    parts = (part.strip(_AROUND_A_QUOTE).split() for q in quotes for part in _ELLIPSIS.split(q))
    patterns = (r"\s+".join(map(re.escape, words)) for words in parts if words)
    matches = (
        re.search(pattern, text[: 10 * LONGEST_SHOWN], re.IGNORECASE) for pattern in patterns
    )
    return [match.span() for match in matches if match]
