"""One RE2 pass says which patterns occur in a text; only those are then searched for."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import re2

from scorers.verdict import Span


def _options() -> Any:
    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    return options


class Pattern:
    """An RE2 expression, so matching takes linear time whatever the text.

    `gate` stands in for it in the shared pass and must match wherever it does. Give one to an
    expression with counted repeats, whose states multiply with those of every other pattern.
    """

    def __init__(self, regex: str, *, gate: str | None = None) -> None:
        self.regex = regex
        self.gate = gate or regex

    @cached_property
    def _compiled(self) -> Any:
        return re2.compile(self.regex.encode(), _options())

    def spans(self, text: str) -> list[Span]:
        # Searching bytes is twice as fast as letting re2 convert each offset.
        data = text.encode(errors="replace")
        byte_spans: list[Span] = [match.span() for match in self._compiled.finditer(data)]
        if len(data) == len(text):
            return byte_spans
        spans, bytes_seen, chars_seen = [], 0, 0
        for byte_start, byte_end in byte_spans:
            start = chars_seen + len(data[bytes_seen:byte_start].decode())
            chars_seen = start + len(data[byte_start:byte_end].decode())
            bytes_seen = byte_end
            spans.append((start, chars_seen))
        return spans

    def occurs_in(self, text: str) -> bool:
        return self._compiled.search(text.encode(errors="replace")) is not None


class Scan:
    """A text, and the patterns whose gates it matches."""

    __slots__ = ("present", "text")

    def __init__(self, text: str, present: set[Pattern]) -> None:
        self.text = text
        self.present = present

    def spans(self, pattern: Pattern) -> list[Span]:
        return pattern.spans(self.text) if pattern in self.present else []


# RE2 reports running out of memory as "nothing matched", which would pass every reply.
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
        matched = self._set.Match(text.encode(errors="replace"))
        if not matched:
            raise MemoryError("RE2 could not finish the scan")
        patterns = self._patterns
        return Scan(text, {patterns[index] for index in matched})
