"""Finds personal data and credentials in text, for the checks and for masking alike."""

from functools import cache

from scorers.scanning import Scanner
from scorers.sensitive import addresses, credentials, financial, national_ids, numbers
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
    return Scanner(detector.pattern for detector in _ALL)


def find(text: str) -> list[Found]:
    """Everything in a text that has not been scanned yet, harmless matches included."""
    return detect(_scanner().scan(text), _ALL)


__all__ = ["CREDENTIALS", "PERSONAL_DATA", "UNCONFIRMED", "Found", "detect", "find"]
