"""What detectors report, and how they look at the text around a match."""

from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import NamedTuple

from scorers.limits import paced
from scorers.scanning import Pattern, Scan


class Found(NamedTuple):
    kind: str  # also the stem of its placeholder
    start: int
    end: int
    value: str  # the same for every spelling
    # A documentation value, role address or the like: checks let it pass, masking does not.
    harmless: bool = False
    # An UNCONFIRMED number that is valid in itself, and only doubted for the words around it.
    is_valid: bool = False


# Shaped like a card, phone or national id, with nothing to confirm that it is one.
UNCONFIRMED = "NUMBER"
_START = attrgetter("start")


class Detector(NamedTuple):
    pattern: Pattern
    validate: Callable[[str, int, int], Found | None]


def detect(scan: Scan, detectors: Iterable[Detector]) -> list[Found]:
    """In text order, without overlaps. Earlier detectors win, and any wins over UNCONFIRMED."""
    text, taken = scan.text, bytearray(len(scan.text))
    candidates = [
        (validate, span)
        for pattern, validate in detectors
        if pattern in scan.present
        for span in scan.spans(pattern)
    ]
    kept, unconfirmed = [], []
    for validate, (start, end) in paced(candidates, "matches"):
        if taken.find(0, start, end) >= 0 and (item := validate(text, start, end)):
            if item.kind == UNCONFIRMED:
                unconfirmed.append(item)
            elif _claims(item, taken):
                kept.append(item)
    if unconfirmed:
        kept += [item for item in unconfirmed if _claims(item, taken)]
    kept.sort(key=_START)
    return kept


def _claims(item: Found, taken: bytearray) -> bool:
    if taken.find(1, item.start, item.end) >= 0:
        return False
    taken[item.start : item.end] = b"\1" * (item.end - item.start)
    return True


def words_before(text: str, start: int, characters: int = 48) -> str:
    return text[max(0, start - characters) : start].lower()


def digits_of(text: str) -> str:
    return "".join(filter(str.isdigit, text))


def is_inside_token(text: str, start: int, end: int) -> bool:
    """True for digits that belong to a longer word, hash or decimal."""
    before, after = text[max(0, start - 2) : start].rjust(2), text[end : end + 2].ljust(2)
    follows_escape = before[0] == "\\"  # as in "\n4111", inside JSON text
    return (
        (_is_word_character(before[1]) and not follows_escape)
        or _is_word_character(after[0])
        or (before[1] == "." and before[0].isdigit())
        or (after[0] == "." and after[1].isdigit())
    )


def is_hyphenated(text: str, start: int, end: int) -> bool:
    """True for digits that are one part of an id such as ORD-1234567890 or a UUID."""
    before, after = text[max(0, start - 2) : start].rjust(2), text[end : end + 2].ljust(2)
    return (before[1] in "-_" and before[0].isalnum()) or (after[0] in "-_" and after[1].isalnum())


def _is_word_character(character: str) -> bool:
    # Chinese and Japanese put no space between a word and a number.
    return character.isascii() and character.isalnum()
