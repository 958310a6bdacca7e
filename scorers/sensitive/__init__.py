"""Finds personal data and credentials in text, for the checks and for masking alike."""

from functools import cache

from scorers.limits import joined
from scorers.scanning import Scanner
from scorers.sensitive import addresses, credentials, financial, national_ids, numbers
from scorers.sensitive.disguises import DISGUISE, without_disguises
from scorers.sensitive.found import UNCONFIRMED, Found, detect

CREDENTIALS = credentials.DETECTORS
# In order of precedence: an IBAN holds what looks like a card, and a card what looks like a phone.
PERSONAL_DATA = [
    addresses.EMAIL,
    financial.IBAN,
    national_ids.NATIONAL_ID,
    addresses.IPV6,
    addresses.IPV4,
    financial.CARD,
    numbers.NUMBER,
]
_ALL = CREDENTIALS + PERSONAL_DATA


@cache
def _scanner() -> Scanner:
    return Scanner([DISGUISE, *(detector.pattern for detector in _ALL)])


def find(text: str) -> list[Found]:
    """Everything in a text that has not been scanned yet, harmless matches included."""
    scan = _scanner().scan(joined([text]))
    if not scan.present:
        return []
    found = detect(scan, _ALL)
    if DISGUISE not in scan.present:
        return found
    plain = without_disguises(text)
    found += [
        item._replace(start=plain.original(item.start), end=plain.original(item.end))
        for item in detect(_scanner().scan(plain.text), _ALL)
        if item.kind != UNCONFIRMED or item.is_valid  # or a column of years would be masked
    ]
    return _joined(found)


def _joined(found: list[Found]) -> list[Found]:
    """Overlapping finds become one, so that no part of either is left."""
    kept: list[Found] = []
    for item in sorted(found, key=lambda item: (item.start, -item.end)):
        if kept and item.start < kept[-1].end:
            named = item if kept[-1].kind == UNCONFIRMED and not kept[-1].is_valid else kept[-1]
            kept[-1] = named._replace(start=kept[-1].start, end=max(item.end, kept[-1].end))
        else:
            kept.append(item)
    return kept


__all__ = ["CREDENTIALS", "PERSONAL_DATA", "UNCONFIRMED", "Found", "detect", "find"]
