"""Reads a text as it would be once unescaped, so that masking finds what an escape hides."""

import html
import re
import unicodedata
from bisect import bisect_right
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from scorers.limits import Allowance
from scorers.scanning import Pattern

# Written for both RE2, which says whether a text has any, and `re`, which replaces them.
_ESCAPE = (
    r"%(?:25)?[0-7][0-9A-Fa-f]|&#[0-9]{1,5};|&#[xX][0-9A-Fa-f]{1,4};|&(?:commat|period|nbsp);"
    r"|\\{1,4}u[0-9A-Fa-f]{4}"
    "|[\uff01-\uff5e\u3000\u2009\u202f\u00ad\u200b-\u200d\u2060\ufeff]"  # wide, thin or invisible
)
_GAP = r"(?:[ \t\r\n+_/-]|\\{1,4}n){1,3}"
_ODD_GAP = r"(?:[\t\r\n+_/]|\\{1,4}n|[ -]{2})"
DISGUISE = Pattern(rf"{_ESCAPE}|[0-9]{{4}}[ -]?{_ODD_GAP}[ \r\n-]?[0-9]{{4}}")
_REPLACED = re.compile(rf"(?P<escape>{_ESCAPE})|(?<=[0-9]{{4}}){_GAP}(?=[0-9]{{4}})")


class Plain(NamedTuple):
    text: str
    # From each of these positions in the plain text on, the original is so much further along.
    positions: list[int]
    shifts: list[int]

    def original(self, position: int) -> int:
        return position + self.shifts[bisect_right(self.positions, position) - 1]


def without_disguises(text: str) -> Plain:
    positions, shifts, allowance = [0], [0], Allowance("escapes")

    def replacement(match: re.Match[str]) -> str:
        plain = _unescaped(match[0]) if match["escape"] else " "
        shrinkage = len(match[0]) - len(plain)
        allowance.spend(items=bool(shrinkage))
        if shrinkage:
            shifts.append(shifts[-1] + shrinkage)
            positions.append(match.end() - shifts[-1])
        return plain

    return Plain(_REPLACED.sub(replacement, text), positions, shifts)


@lru_cache(maxsize=4096)
def _unescaped(escape: str) -> str:
    if escape[0] == "\\":
        escape = chr(int(escape[-4:], 16))
    plain = unicodedata.normalize("NFKC", html.unescape(unquote(unquote(escape))))[:1]
    return "" if plain and unicodedata.category(plain) in ("Cf", "Cs") else plain
