"""National identity, tax and social insurance numbers."""

import re
from collections.abc import Callable

from stdnum.br import cpf
from stdnum.ca import sin
from stdnum.de import idnr
from stdnum.es import dni, nie
from stdnum.fr import nir
from stdnum.gb import nhs
from stdnum.in_ import aadhaar
from stdnum.it import codicefiscale
from stdnum.nl import bsn
from stdnum.pl import pesel
from stdnum.se import personnummer

from scorers.scanning import Pattern
from scorers.sensitive.cues import Cue, nearest_cue
from scorers.sensitive.found import UNCONFIRMED, Detector, Found, is_hyphenated, is_inside_token

_SSN = re.compile(r"(?!000|666|9)\d{3}(?!00)\d\d(?!0000)\d{4}")
_NINO = re.compile(r"(?!BG|GB|KN|NK|NT|TN|ZZ)[^DFIQUV][^DFIOQUV]\d{6}[A-D]")
_PUNCTUATION = re.compile(r"[ .\-]")

# These layouts are used for little else. Each is paired with its test.
_DISTINCTIVE: dict[str, Callable[[str], object]] = {
    r"\d{3}-\d\d-\d{4}": _SSN.fullmatch,
    r"[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]": _NINO.fullmatch,
    r"\d{8}-?[A-Z]": dni.is_valid,
    r"[XYZ]-?\d{7}-?[A-Z]": nie.is_valid,
    r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]": codicefiscale.is_valid,
    r"\d{3}\.\d{3}\.\d{3}-\d\d": cpf.is_valid,
    r"[12] \d\d \d\d \d[\dAB] \d{3} \d{3} \d\d": nir.is_valid,
}
# These are plain digits, so they also need a word such as "SSN" before them.
_PLAIN: list[Callable[[str], object]] = [
    _SSN.fullmatch,
    *(scheme.is_valid for scheme in (sin, bsn, nhs, personnummer, idnr, pesel, cpf, aadhaar, nir)),
]


def _distinctive(text: str, start: int, end: int) -> Found | None:
    written = text[start:end]
    if is_inside_token(text, start, end):
        return None
    number = _PUNCTUATION.sub("", written)
    valid = any(
        re.fullmatch(layout, written) and is_valid(number)
        for layout, is_valid in _DISTINCTIVE.items()
    )
    if not valid:
        return None
    if nearest_cue(text, start, end) is Cue.OTHER or is_hyphenated(text, start, end):
        return Found(UNCONFIRMED, start, end, number, harmless=True, is_valid=True)
    return Found("NATIONAL_ID", start, end, number)


def plain_national_id(digits: str) -> bool:
    return any(is_valid(digits) for is_valid in _PLAIN)


NATIONAL_ID = Detector(Pattern("|".join(_DISTINCTIVE)), _distinctive)
