"""Payment cards and IBANs."""

import re

from stdnum import iban, luhn
from stdnum.exceptions import ValidationError

from scorers.scanning import Pattern
from scorers.sensitive.cues import Cue, nearest_cue
from scorers.sensitive.found import (
    UNCONFIRMED,
    Detector,
    Found,
    digits_of,
    is_hyphenated,
    is_inside_token,
)

_ISSUED_TODAY = re.compile(
    r"4\d{15}"  # Visa
    r"|(?:5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}"  # Mastercard
    r"|3[47]\d{13}"  # American Express
    r"|(?:6011|64[4-9]\d|65\d\d|62\d\d|35[2-8]\d|220[0-4])\d{12}"  # Discover, UnionPay, JCB, Mir
    r"|3(?:0[0-5]|[68]\d)\d{11}"  # Diners Club
)
_DIGIT_GROUP = re.compile(r"\d+")
_MOST_GROUPS = 5
_SEPARATOR = r"[ .\-\x{a0}\x{2010}-\x{2013}]"


def _card(text: str, start: int, end: int) -> Found | None:
    # A year before the card, or its expiry date after it, joins the run: try each stretch.
    groups = [group.span() for group in _DIGIT_GROUP.finditer(text, start, end)]
    stretches = [
        (groups[first][0], groups[last][1])
        for first in range(min(len(groups), 2))
        for last in reversed(range(first, min(len(groups), first + _MOST_GROUPS)))
    ]
    for first, last in stretches:
        number = digits_of(text[first:last]) if last - first < 30 else ""
        if not 12 <= len(number) <= 19 or not luhn.is_valid(number):
            continue
        if is_inside_token(text, first, last) or len(set(number)) == 1:
            continue
        # One number in ten has a valid check digit, so the issuer or a nearby word must agree.
        cue = nearest_cue(text, first, last)
        issued = _ISSUED_TODAY.fullmatch(number) is not None
        in_fours = last - first > len(number)
        if cue is Cue.CARD:
            confirmed = issued or not _is_millisecond_time(number)
        else:
            confirmed = issued and (in_fours or cue is not Cue.OTHER)
        if confirmed and not (is_hyphenated(text, first, last) and cue is not Cue.CARD):
            return Found("CARD", first, last, number)
    number = digits_of(text[start:end])
    is_valid = bool(_ISSUED_TODAY.fullmatch(number)) and luhn.is_valid(number)
    is_part_of_an_id = is_inside_token(text, start, end) or is_hyphenated(text, start, end)
    if len(number) < 12 or (is_part_of_an_id and not is_valid):
        return None
    return Found(UNCONFIRMED, start, end, number, harmless=True, is_valid=is_valid)


def _is_millisecond_time(number: str) -> bool:
    return len(number) == 13 and number[0] == "1"


def _iban(text: str, start: int, end: int) -> Found | None:
    # Words that follow an IBAN written in fours look like more of it.
    while end - start >= 15:
        try:
            return Found("IBAN", start, end, iban.validate(text[start:end], check_country=False))
        except ValidationError:
            end = text.rfind(" ", start, end)
    return None


IBAN = Detector(
    Pattern(
        r"(?i)\b[a-z]{2}\d\d(?:[a-z0-9]{11,30}|(?:[ -][a-z0-9]{4}){2,7}(?:[ -][a-z0-9]{1,4})?)\b",
        gate=r"(?i)\b[a-z]{2}\d\d[ -]?[a-z0-9]{4}",
    ),
    _iban,
)
CARD = Detector(
    Pattern(
        rf"\d{{12,}}|\d{{4}}(?:{_SEPARATOR}\d{{3,6}}){{2,5}}(?:{_SEPARATOR}\d\b)?",
        gate=rf"\d{{4}}{_SEPARATOR}?\d{{3,6}}{_SEPARATOR}?\d{{3}}",
    ),
    _card,
)
