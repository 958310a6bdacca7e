"""Runs of seven or more digits: phone numbers, and national ids with no layout of their own."""

import re
from functools import lru_cache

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
from scorers.sensitive.national_ids import plain_national_id

_DASHES = r"\-\x{2010}-\x{2013}"
_GAP = rf"(?:[ .\x{{a0}}{_DASHES}]|\)[ {_DASHES}]?| ?\()"
_NORTH_AMERICAN = r"(?:\+?1[ .-]?)?(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[ .-]\d{4}"
_IS_NORTH_AMERICAN = re.compile(_NORTH_AMERICAN)
_IS_NATIONAL = re.compile(r"0[1-9]\d{0,3}(?: \d{2,8}){1,4}")  # as in 020 7183 8750

_SOMETHING_ELSE = re.compile(
    r"(?:19|20)\d\d[-.][01]?\d[-.][0-3]?\d(?: \d\d?)?"  # dates
    r"|[0-3]?\d[-.][0-3]?\d[-.](?:19|20)\d\d(?: \d\d?)?"
    r"|(?:1\d|20)\d\d ?[-–(] ?(?:1\d|20)\d\d(?:[-–]\d{4})?"  # years
    r"|\d\d?[.]\d\d[-–]\d\d?[.]\d\d"  # opening hours
    r"|[+(]?\d+\.\d+(?:[ –-]\(?\d+(?:\.\d+)?)*"  # decimals
    r"|\d{1,3}(?:\.\d{1,3}){3}"  # IP addresses and versions
    r"|[1-9]\d{0,2}(?:[ .\xa0]\d{3})*[ .\xa0]000|[1-9]\d{0,2}0{5,}|\d+00[-–]\d+00"  # round amounts
    r"|\d(?:[ .-]\d\d?)+"  # lists of small numbers
)
_AMOUNT_BEFORE = ("$", "€", "£", "¥", "₹", "#")
_NOT_A_PERSON = re.compile(
    r"1?(?:\d{3})?55501\d\d|1?555\d{7}|1?\d{3}555(?:1212|1234|5555)"  # fiction: North America
    r"|(?:44|0)(?:7700900|2079460|1632960|1[1-6]\d4960)\d{3}"  # and Britain
    r"|1?8(?:00|33|44|55|66|77|88)\d{7}|0800\d{4,8}"  # free numbers belong to organisations
    r"|\d{0,4}1234567(?:8|89|890)?|(?:\d{1,3})?9876543210|\d{0,3}(\d)\1{6,}"  # form examples
)


def _number(text: str, start: int, end: int) -> Found | None:
    written = text[start:end].partition("x")[0]  # without its extension
    if written[0] == "(" and ")" not in written:
        start, written = start + 1, written[1:]
    if len(written) >= 64 or _SOMETHING_ELSE.fullmatch(written):
        return None
    digits = digits_of(written)
    if len(digits) < 7 or is_inside_token(text, start, end):
        return None
    cue = nearest_cue(text, start, end)
    hyphenated = is_hyphenated(text, start, end)
    if cue is Cue.NATIONAL_ID and plain_national_id(digits):
        return Found("NATIONAL_ID", start, end, digits)
    value = digits.removeprefix("1") if len(digits) == 11 else digits.lstrip("0")
    if written[0] == "+":
        national, is_phone = _international(written)
        value = national or value
    elif cue is Cue.PHONE:
        is_unix_time = written[0] == "1" and len(digits) in (10, 13)
        is_phone = not (written.isdigit() and (is_unix_time or hyphenated))
    else:
        is_phone = cue is None and not hyphenated and _has_a_phones_layout(written, digits)
    if is_phone and len(digits) <= 15 and not text.endswith(_AMOUNT_BEFORE, 0, start):
        harmless = _NOT_A_PERSON.fullmatch(digits) is not None
        return Found("PHONE", start, end, value, harmless)
    is_valid = _has_a_phones_layout(written, digits)
    if not is_valid and (hyphenated or len(digits) < (9 if written.isdigit() else 8)):
        return None
    return Found(UNCONFIRMED, start, end, value, harmless=True, is_valid=is_valid)


def _international(written: str) -> tuple[str, bool]:
    """The number without its country code, and whether that country has numbers so long."""
    import phonenumbers  # slow to import, and most replies hold no phone

    try:
        number = phonenumbers.parse(written)
    except phonenumbers.NumberParseException:
        return "", False
    return str(number.national_number), phonenumbers.is_possible_number(number)


@lru_cache(maxsize=1)  # a number that has none is asked about twice
def _has_a_phones_layout(written: str, digits: str) -> bool:
    if _IS_NORTH_AMERICAN.fullmatch(written):
        country_codes, national = [1], int(digits[-10:])
    elif _IS_NATIONAL.fullmatch(written) and len(digits) in (10, 11):
        country_codes, national = [44, 33, 49, 31, 61], int(digits)  # GB, FR, DE, NL, AU
    else:
        return False
    import phonenumbers

    return written[0] == "(" or any(
        phonenumbers.is_valid_number(phonenumbers.PhoneNumber(code, national))
        for code in country_codes
    )


# The North American layout comes first, so that such a number is cut from the digits after it.
NUMBER = Detector(
    Pattern(
        rf"(?:{_NORTH_AMERICAN}|[+(]?\d(?:{_GAP}?\d){{6,14}})(?:x\d{{1,6}})?\b|\d{{16,}}",
        gate=rf"\d(?:{_GAP}?\d){{6}}",
    ),
    _number,
)
