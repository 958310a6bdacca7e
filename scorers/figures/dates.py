"""The days that a written date can stand for."""

import re
from datetime import date
from functools import lru_cache

_MONTH_NAMES = [
    "January Jan Januar janvier enero gennaio janeiro januari",
    "February Feb Februar février febrero febbraio fevereiro februari",
    "March Mar März mars marzo março maart",
    "April Apr avril abril aprile",
    "May Mai mai mayo maggio maio mei",
    "June Jun Juni juin junio giugno junho juni",
    "July Jul Juli juillet julio luglio julho juli",
    "August Aug août agosto augustus",
    "September Sept Sep septembre septiembre settembre setembro",
    "October Oct Oktober octobre octubre ottobre outubro oktober",
    "November Nov novembre noviembre novembro",
    "December Dec Dezember décembre diciembre dicembre dezembro",
]
_MONTHS = {
    name: month for month, names in enumerate(_MONTH_NAMES, start=1) for name in names.split()
}
# Case matters: "may" and "march" are verbs.
_MONTH = rf"(?:{'|'.join(_MONTHS)})\b"
_DAY = r"[0-3]?[0-9](?:st|nd|rd|th|er)?\b"
_YEAR = r"(?:\.?,? (?:de )?[12][0-9]{3}\b)?"

DATE = (
    r"\b(?:[12][0-9]{3}[-/][01]?[0-9][-/][0-3]?[0-9]"
    r"|[0-3]?[0-9][-/.][0-3]?[0-9][-/.][12][0-9]{3}\b"
    rf"|{_DAY}\.? (?:of |de )?{_MONTH}{_YEAR}"
    rf"|{_MONTH}\.? {_DAY}{_YEAR})"
)

# Stands for "no year given". It is a leap year, so that 29 February exists.
ANY_YEAR = 4

_PART = re.compile(r"\d+|[^\W\d]{3,}")


def days(written: str) -> list[date]:
    """Usually one. "03/04/2027" has two, because countries differ."""
    parts = _PART.findall(written)
    numbers = [int(part) for part in parts if part.isdigit()]
    months = [_MONTHS[part] for part in parts if part in _MONTHS]
    if months:
        candidates = [(numbers[1] if len(numbers) > 1 else ANY_YEAR, months[0], numbers[0])]
    else:
        first, second, third = numbers
        candidates = [(first, second, third), (third, second, first), (third, first, second)]
    found = []
    for year, month, day in candidates:
        try:
            found.append(date(year, month, day))
        except ValueError:
            continue
    return found


@lru_cache(maxsize=1024)
def without_year(ordinal: float) -> int:
    return date.fromordinal(int(ordinal)).replace(year=ANY_YEAR).toordinal()
