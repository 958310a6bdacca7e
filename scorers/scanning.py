"""One RE2 pass says which patterns occur in a text; only those are then searched for."""

from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache, partial
from typing import Any

import re2

from scorers.limits import Allowance
from scorers.verdict import Span

_TOO_SHORT_TO_TIME = 4096


def _options() -> Any:
    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    return options


def groups_of(regex: str) -> set[str]:
    """The names in a user's expression. Raises ValueError, with the remedy, if it is not RE2."""
    options = re2.Options()
    options.log_errors = False
    try:
        return set(re2.compile(regex, options).groupindex)
    except re2.error as error:
        problem = error.args[0].decode(errors="replace")
        raise ValueError(f"{problem}; RE2 has no lookaround or backreferences") from None


class Pattern:
    """An RE2 expression, so matching takes linear time.

    `gate` stands in for it in the shared pass and must match wherever it does. Give one to an
    expression with counted repeats, whose states multiply with those of every other pattern.
    """

    def __init__(self, regex: str, *, gate: str | None = None) -> None:
        self.regex = regex
        self.gate = gate or regex

    @cached_property
    def _search(self) -> Callable[[bytes, int, int], list[Span]]:
        # The binding itself: the `re`-like wrapper around it costs twice what a search does.
        compiled = re2.compile(self.regex.encode(), _options())
        return partial(compiled._regexp.Match, re2._Anchor.UNANCHORED)

    def spans(self, text: str, data: bytes | None = None) -> list[Span]:
        """Stops at an empty match. `data` is the text in UTF-8, if the caller has it.

        May raise TooLargeError: each search is linear, but each may read on to the text's end.
        """
        data = data or text.encode(errors="replace")
        search, size, is_ascii = self._search, len(data), len(data) == len(text)
        spans, position, characters = [], 0, 0
        allowance = Allowance("matches") if size > _TOO_SHORT_TO_TIME else None
        while position < size:
            start, end = search(data, position, size)[0]
            if end <= position:  # no match, or an empty one
                break
            if allowance:
                allowance.spend()
            if is_ascii:
                spans.append((start, end))
            else:
                first = characters + len(data[position:start].decode())
                characters = first + len(data[start:end].decode())
                spans.append((first, characters))
            position = end
        return spans

    def first_span(self, text: str) -> Span | None:
        data = text.encode(errors="replace")
        start, end = self._search(data, 0, len(data))[0]
        return None if start < 0 else (len(data[:start].decode()), len(data[:end].decode()))


class Scan:
    """A text, its UTF-8, and the patterns whose gates it matches."""

    __slots__ = ("data", "present", "text")

    def __init__(self, text: str, data: bytes, present: frozenset[Pattern]) -> None:
        self.data = data
        self.text = text
        self.present = present

    def spans(self, pattern: Pattern) -> list[Span]:
        return pattern.spans(self.text, self.data) if pattern in self.present else []


# RE2 reports running out of memory as "nothing matched", which would pass every reply. This always
# matches, so a scan without it has failed, and every pattern is then searched for on its own.
_CANARY = Pattern("^")


class Scanner:
    """Safe to share between threads."""

    def __init__(self, patterns: Iterable[Pattern]) -> None:
        self._patterns = list(dict.fromkeys([_CANARY, *patterns]))
        gates = re2.Set.SearchSet(_options())
        for pattern in self._patterns:
            gates.Add(pattern.gate)
        gates.Compile()
        self._match: Callable[[bytes], list[int]] = gates._set.Match
        self._present = lru_cache(maxsize=1024)(self._patterns_numbered)

    def scan(self, text: str) -> Scan:
        data = text.encode("utf-8", "replace")
        return Scan(text, data, self._present(*self._match(data)))

    def _patterns_numbered(self, *numbers: int) -> frozenset[Pattern]:
        return frozenset([self._patterns[n] for n in numbers] or self._patterns) - {_CANARY}
