"""Picks, from a producer's attributes, those that are worth keeping as metadata."""

import re
from typing import Any

from sampler.formats.format import Json

_LONGEST_VALUE = 200
_MOST_KEYS = 10_000
_SCALARS = (bool, int, float)
# Header and URL attributes can hold a key under any name.
_CREDENTIALS = (
    r"auth(?:orization|entication)?(?![a-z])|api.?key|access.?key|private.?key|secret|passw"
    r"|token|cookie|credential|signature|bearer|jwt|header|(?<![a-z])(?:url|uri|dsn)(?![a-z])"
    r"|http\.target|api_base|connection.?string|command|(?:^|[._-])key$"
)
_CONVERSATION = (
    r"\.\d+(?:\.|$)|messages?$|instructions|documents|definitions|parameters|arguments|statement"
    r"|(?:^|[._])(?:input|output|prompts?|completion|response|reply|answer|question|query|context"
    r"|content|body|text|value|result|template|variables|metadata)$"
)
# The same on every call, or different on each.
_NO_SLICE = (
    r"^(?:telemetry|process|thread|code|network|client|server|exception|db|input|output)\."
    r"|\.usage\.|\.cost\.|instance\.id$|response\.id$|finish_reason|span\.kind$"
)
_UNWANTED = re.compile("|".join([_CREDENTIALS, _CONVERSATION, _NO_SLICE]), re.IGNORECASE)


class _Wanted(dict[str, bool]):
    """Remembers the answer for each key, since producers use the same few."""

    def __missing__(self, key: str) -> bool:
        if len(key) > _LONGEST_VALUE:
            return False
        if len(self) >= _MOST_KEYS:
            self.clear()
        self[key] = not _UNWANTED.search(key)
        return self[key]


_IS_WANTED = _Wanted()


def labels_in(attributes: Any) -> Json:
    """Short, plain values. Never a credential, nor a second copy of the conversation."""
    if type(attributes) is not dict:
        return {}
    return {
        key: value
        for key, value in attributes.items()
        if _IS_WANTED[key]
        and (len(value) <= _LONGEST_VALUE if type(value) is str else type(value) in _SCALARS)
    }
