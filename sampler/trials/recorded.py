"""Verdicts that a pairwise row already holds, in `recorded_judges`."""

from typing import cast

from sampler.config.problems import suggestion
from sampler.errors import CannotRunError
from sampler.text import printable
from sampler.trials.rows import Row
from scorers import Cause
from scorers.judges.pairwise import SIDES, Comparison, Side, Vote

_KEY = "recorded_judges"
_SWAPPED = "/swapped"


def judges(rows: list[Row]) -> list[str]:
    """Those that were recorded in both orders."""
    keys = dict.fromkeys(key for row in rows for key in row.section(_KEY))
    return [key for key in keys if key + _SWAPPED in keys]


def comparisons(rows: list[Row], name: str) -> list[Comparison]:
    """`NAME/swapped` is the verdict with B shown first, in terms of the row's own `a` and `b`."""
    if name not in (known := judges(rows)):
        remedy = printable(suggestion(name, known)) if known else f"{_KEY} holds no such judge"
        raise CannotRunError(f"--recorded: needs both {name} and {name}{_SWAPPED}; {remedy}")
    return [Comparison(_vote(row, name), _vote(row, name + _SWAPPED)) for row in rows]


def _vote(row: Row, key: str) -> Vote:
    if side := row.word(row.section(_KEY).get(key), f"{_KEY}.{key}", SIDES):
        return Vote(cast(Side, side))
    return Vote(None, f"{Cause.MISSING_FIELD}: the row has no {key}", Cause.MISSING_FIELD)
