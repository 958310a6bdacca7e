"""One RE2 pass says which patterns occur in a text; only those are then searched for."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import Any

import re2

from scorers.verdict import Span


def _options() -> Any:
    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    return options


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
        """Stops at an empty match. `data` is the text in UTF-8, if the caller has it."""
        data = data or text.encode(errors="replace")
        search, size, is_ascii = self._search, len(data), len(data) == len(text)
        spans, position, characters = [], 0, 0
        while position < size:
            start, end = search(data, position, size)[0]
            if end <= position:  # no match, or an empty one
                break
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
    """A text, and the patterns whose gates it matches."""

    __slots__ = ("_data", "present", "text")

    def __init__(self, text: str, data: bytes, present: set[Pattern]) -> None:
        self._data = data
        self.text = text
        self.present = present

    def spans(self, pattern: Pattern) -> list[Span]:
        return pattern.spans(self.text, self._data) if pattern in self.present else []


# RE2 reports running out of memory as "nothing matched", which would pass every reply. This always
# matches, so a scan without it has failed, and every pattern is then searched for on its own.
_CANARY = Pattern("^")


class Scanner:
    """Safe to share between threads."""

    def __init__(self, patterns: Iterable[Pattern]) -> None:
        self._patterns = list(dict.fromkeys([_CANARY, *patterns]))
        self._set = re2.Set.SearchSet(_options())
        for pattern in self._patterns:
            self._set.Add(pattern.gate)
        self._set.Compile()

    def scan(self, text: str) -> Scan:
        matched = self._set.Match(data := text.encode(errors="replace"))
        present = map(self._patterns.__getitem__, matched) if matched else self._patterns[1:]
        return Scan(text, data, set(present))
