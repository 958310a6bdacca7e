"""The places in a record that a setting could name."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import orjson

from scorers import Masker

_DEEPEST = 5
_MOST_KEYS = 200
_LONGEST_KEY = 64
_BARE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


class Place(NamedTuple):
    keys: tuple[str, ...]
    expression: str  # JMESPath


def places_in(value: Any, parent: Place | None = None) -> Iterator[tuple[Place, Any]]:
    """Every value under objects' keys, also inside JSON that was logged as a string."""
    if not isinstance(value, dict) or (parent and len(parent.keys) >= _DEEPEST):
        return
    for key, child in list(value.items())[:_MOST_KEYS]:
        if len(key) > _LONGEST_KEY or not key.isprintable():
            continue
        step = key if _BARE.fullmatch(key) else orjson.dumps(key).decode()
        expression = f"{parent.expression}.{step}" if parent else step
        if isinstance(child, str) and child.startswith(("{", "[")):
            with suppress(orjson.JSONDecodeError):
                child, expression = orjson.loads(child), f"from_json({expression})"
        place = Place((*parent.keys, key) if parent else (key,), expression)
        yield place, child
        yield from places_in(child, place)


def is_private(text: str) -> bool:
    return Masker().name(text) != text
