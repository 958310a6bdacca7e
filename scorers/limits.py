"""How much is read, so that no record holds up the others or exhausts memory.

Sizes are about twice a reply of 128,000 tokens and a context of a million. Past a limit, a check
is `not_evaluated` and masking refuses.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextvars import ContextVar
from time import thread_time
from typing import TypeVar

LONGEST_REPLY = 1_000_000
LONGEST_CONVERSATION = 10_000_000
MOST_ITEMS = 250_000
# For text that is within the other limits and still slow. Waiting for the processor does not count.
MOST_CPU_SECONDS = 3.0
# What each check still gets once others have used up the record's time.
_LEAST_CPU_SECONDS = 0.2

_TOO_FEW_TO_TIME = 8  # reading the clock costs as much as a search
_WHOLE_WORDS = re.compile(r".{1,65536}\S*", re.DOTALL)

_Item = TypeVar("_Item")
_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)


class TooLargeError(Exception):
    """The message names the limit, and quotes no text."""


class TimeLimit:
    """Makes every Allowance inside it share MOST_CPU_SECONDS. It may be entered again."""

    def __init__(self) -> None:
        self._seconds_left = MOST_CPU_SECONDS

    def __enter__(self) -> None:
        self._ends = thread_time() + max(self._seconds_left, _LEAST_CPU_SECONDS)
        self._token = _deadline.set(self._ends)

    def __exit__(self, *_: object) -> None:
        _deadline.reset(self._token)
        self._seconds_left = self._ends - thread_time()


class Allowance:
    """For one pass over matches, fields or the like, on one thread."""

    def __init__(self, what: str) -> None:
        self._what = what
        self._steps = 0
        self._items = 0
        self._characters = 0
        self._deadline = _deadline.get() or thread_time() + MOST_CPU_SECONDS

    def spend(self, items: int = 1, characters: int = 0) -> None:
        self._steps += 1
        self._items += items
        self._characters += characters
        if self._items > MOST_ITEMS:
            raise TooLargeError(f"there are over {MOST_ITEMS:,} {self._what}")
        if self._characters > LONGEST_CONVERSATION:
            raise _too_long()
        if self._steps % _TOO_FEW_TO_TIME == 0 and thread_time() > self._deadline:
            raise TooLargeError(f"the record takes over {MOST_CPU_SECONDS:g} s to read")

    def each(self, items: Iterable[_Item]) -> Iterator[_Item]:
        """What the caller does with an item is timed too."""
        for item in items:
            self.spend()
            yield item


def paced(items: Sequence[_Item], what: str) -> Iterable[_Item]:
    """For a loop whose length the text decides."""
    return items if len(items) <= _TOO_FEW_TO_TIME else Allowance(what).each(items)


def joined(texts: list[str]) -> str:
    """Earlier turns or sources as one text to search."""
    if len(texts) > MOST_ITEMS:
        raise TooLargeError(f"there are over {MOST_ITEMS:,} texts")
    if sum(map(len, texts)) > LONGEST_CONVERSATION:
        raise _too_long()
    return "\n".join(texts)


def in_words(text: str) -> Iterator[list[str]]:
    """`text.split()` a part at a time: a list of short words is twenty times the text's size."""
    return (part[0].split() for part in _WHOLE_WORDS.finditer(text))


def _too_long() -> TooLargeError:
    return TooLargeError(f"the conversation is over {LONGEST_CONVERSATION:,} characters")
