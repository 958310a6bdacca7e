"""Groups reasons that say the same thing in different words or figures."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice

_PARTICULARS = re.compile(
    r"\(characters \d+-\d+\)|; and \d+ more|https?://\S+|\"[^\"]{0,200}\"|“[^”]{0,200}”|\S*\d\S*"
)
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\d_]{2,}")  # Chinese and Japanese by sign
_COMMON = frozenset(
    "a an and any are as at be but by does do for from has have in is it its no not of on or"
    " that the their there this to was were which while with reply response assistant".split()
)
_STEM_LETTERS = 6
_LONGEST_READ = 400
_SMALLEST_OVERLAP = 0.4
_MOST_COMPARED = 60  # a common reason will have turned up before so many others


@lru_cache(maxsize=2048)
def gist(reason: str) -> frozenset[str]:
    """The stems of its telling words, without figures, links and quotes."""
    words = _WORD.findall(_PARTICULARS.sub(" ", reason[:_LONGEST_READ]).casefold())
    return frozenset([word[:_STEM_LETTERS] for word in words if word not in _COMMON])


def are_alike(first: frozenset[str], second: frozenset[str]) -> bool:
    shared = len(first & second)
    return shared >= _SMALLEST_OVERLAP * (len(first) + len(second) - shared)


def group(reasons: Sequence[str], weights: Sequence[float], most: int) -> list[list[int]]:
    """Indexes of the heaviest groups, heaviest first. Each member is like its group's first."""
    groups: dict[frozenset[str], list[int]] = {}
    leaders: dict[frozenset[str], frozenset[str]] = {}
    for index, reason in enumerate(reasons):
        own = gist(reason)
        if own not in leaders:
            earliest = islice(groups, _MOST_COMPARED)
            leaders[own] = next((leader for leader in earliest if are_alike(own, leader)), own)
        groups.setdefault(leaders[own], []).append(index)

    def heaviness(members: Iterable[int]) -> float:
        return sum(weights[index] for index in members)

    return sorted(groups.values(), key=heaviness, reverse=True)[:most]
