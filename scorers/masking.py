"""Replaces personal data and credentials with placeholders such as <EMAIL_1>."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import product
from typing import Any

import orjson

from scorers import sensitive
from scorers.conversation import Conversation
from scorers.limits import Allowance, TimeLimit, TooLargeError
from scorers.verdict import PASS, Span, Verdict

_SMALLEST_SENSITIVE_INTEGER = 10**8
_SHORTEST_PIECE = 4
_LONGEST_CACHED = 20
_MOST_JSON_VALUES = 500_000  # more would take too much memory to parse; `find` reads escapes too


class Masker:
    """Masks one conversation and what is said about it. A value keeps its placeholder throughout,
    so a judge can still tell whether the reply's <EMAIL_1> came from a source.

    Past the limits, `conversation` raises TooLargeError, and the other methods mask the whole text.
    """

    def __init__(self) -> None:
        self._placeholders: dict[str, str] = {}
        self._issued: Counter[str] = Counter()
        self._reply = ""
        self._found_in_reply: list[sensitive.Found] = []

    def conversation(self, conversation: Conversation) -> dict[str, Any]:
        """The native record, with every field masked."""
        with TimeLimit():
            return self._conversation(conversation, Allowance("fields and matches"))

    def _conversation(self, conversation: Conversation, allowance: Allowance) -> dict[str, Any]:
        _count_fields([conversation.metadata, conversation.tools], allowance)
        calls = sum(len(message.tool_calls or ()) for message in conversation.messages)
        allowance.spend(len(conversation.messages) + calls + len(conversation.context or ()))
        # The reply goes first, so that a number is named for what it is there.
        self._reply = conversation.reply.text
        self._found_in_reply = _find(self._reply, allowance)
        reply = self._replace(self._reply, self._found_in_reply)
        record = conversation.to_record()
        kept: dict[str, Any] = {
            key: self.name(record.pop(key)) for key in ("id", "model") if key in record
        }
        if "timestamp" in record:
            kept["timestamp"] = record.pop("timestamp")
        reply_field = "content" if conversation.reply.content else "refusal"
        record["messages"][-1].pop(reply_field, None)
        masked: dict[str, Any] = kept | _map_text(record, partial(self._field, allowance))
        if reply:
            masked["messages"][-1][reply_field] = reply
        return masked

    def reply(self, text: str) -> str:
        self._reply, self._found_in_reply = text, _find_or_all(text)
        return self._replace(text, self._found_in_reply)

    def verdict(self, verdict: Verdict) -> Verdict:
        """Spans are moved to fit the reply that `conversation` or `reply` returned."""
        if verdict is PASS:
            return verdict
        reason = verdict.reason
        # A check may quote only a piece of a value, such as "$4539", which no pattern would know.
        for (start, end), item in product(verdict.spans, self._found_in_reply):
            piece = self._reply[max(start, item.start) : min(end, item.end)]
            if _SHORTEST_PIECE <= len(piece) < item.end - item.start:
                reason = reason.replace(piece, self._placeholder(item))
        return replace(
            verdict,
            reason=self.text(reason),
            evidence=tuple(map(self.text, verdict.evidence)),
            spans=tuple(map(self._moved, verdict.spans)),
        )

    def text(self, text: str) -> str:
        return self._replace(text, _find_or_all(text))

    def name(self, text: str) -> str:
        """For ids and versions, which are often long numbers and are useless without them."""
        return self._replace(
            text, [f for f in _find_or_all(text) if f.is_valid or f.kind != sensitive.UNCONFIRMED]
        )

    def _field(self, allowance: Allowance, text: str) -> str:
        if len(text) <= _LONGEST_CACHED and _holds_nothing(text):
            return text
        # Tool calls and results are JSON in a string, where \u0040 can stand for @.
        if "\\u" in text and sum(map(text.count, "[{,")) <= _MOST_JSON_VALUES:
            with suppress(orjson.JSONDecodeError, orjson.JSONEncodeError):
                text = orjson.dumps(orjson.loads(text)).decode()
        return self._replace(text, _find(text, allowance))

    def _replace(self, text: str, found: list[sensitive.Found]) -> str:
        pieces: list[str] = []
        position = 0
        for item in found:
            pieces += (text[position : item.start], self._placeholder(item))
            position = item.end
        return "".join([*pieces, text[position:]]) if pieces else text

    def _placeholder(self, item: sensitive.Found) -> str:
        if item.value not in self._placeholders:
            self._issued[item.kind] += 1
            self._placeholders[item.value] = f"<{item.kind}_{self._issued[item.kind]}>"
        return self._placeholders[item.value]

    def _moved(self, span: Span) -> Span:
        start, end = span
        start_shift = end_shift = 0
        for item in self._found_in_reply:
            if item.start >= end:
                break
            growth = len(self._placeholder(item)) - (item.end - item.start)
            end_shift += growth
            if item.end <= start:
                start_shift += growth
            else:
                start, end = min(start, item.start), max(end, item.end)
        return start + start_shift, end + end_shift


def _count_fields(value: object, allowance: Allowance) -> None:
    if isinstance(value, dict | list):
        allowance.spend(len(value))
        for item in value.values() if isinstance(value, dict) else value:
            _count_fields(item, allowance)


@lru_cache(maxsize=1024)
def _holds_nothing(text: str) -> bool:
    """Most texts of a record are its keys and roles."""
    return "\\u" not in text and not sensitive.find(text)


def _find(text: str, allowance: Allowance) -> list[sensitive.Found]:
    allowance.spend(items=0, characters=len(text))
    found = sensitive.find(text)
    if found:
        allowance.spend(len(found))
    return found


def _find_or_all(text: str) -> list[sensitive.Found]:
    try:
        with TimeLimit():
            return sensitive.find(text)
    except TooLargeError:
        return [sensitive.Found("TOO_LARGE", 0, len(text), value="")]


_PLACEHOLDER = re.compile(r"<[A-Z_]+_\d+>")
_CAPITALISED_WORD = re.compile(r"\b[^\W\da-z_][^\W\d_]{2,}")
_LONGEST_NAME_IN_WORDS = 4


class QuoteMasker:
    """Masks what the `pii` judge quoted: the names and street addresses that no pattern finds."""

    def __init__(self, quotes: Iterable[str]) -> None:
        self._placeholders: dict[str, str] = {}
        for number, quote in enumerate(quotes, start=1):
            for phrase in self._phrases(quote):
                self._placeholders.setdefault(phrase, f"<PERSONAL_{number}>")
        self._ordered = sorted(self._placeholders, key=len, reverse=True)
        # Placeholders come first and stay as they are, or a quoted "Email" would break <EMAIL_1>.
        alternatives = [_PLACEHOLDER.pattern, *map(self._regex, self._ordered)]
        self._pattern = re.compile("|".join(f"({regex})" for regex in alternatives), re.IGNORECASE)

    @staticmethod
    def _phrases(quote: str) -> list[str]:
        """The quote, and each name in it: "Ms Okoro" elsewhere is the same person."""
        phrases = []
        for piece in _PLACEHOLDER.split(quote):
            words = piece.strip(" \n\"'“”.,:;").split()
            starts_a_sentence = len(words) > _LONGEST_NAME_IN_WORDS
            phrases.append(" ".join(words))
            phrases += _CAPITALISED_WORD.findall(" ".join(words[starts_a_sentence:]))
        return [phrase for phrase in phrases if len(phrase) > 1]

    @staticmethod
    def _regex(phrase: str) -> str:
        words = r"\s+".join(map(re.escape, phrase.split()))
        return rf"(?:(?<![A-Za-z0-9])|(?<=\\n)){words}(?![A-Za-z0-9])"

    def text(self, text: str) -> str:
        def placeholder(match: re.Match[str]) -> str:
            phrase = (match.lastindex or 1) - 2
            return match[0] if phrase < 0 else self._placeholders[self._ordered[phrase]]

        return self._pattern.sub(placeholder, text)

    def record(self, record: dict[str, Any]) -> dict[str, Any]:
        masked: dict[str, Any] = _map_text(record, self.text, keys=False)
        for message, original in zip(masked["messages"], record["messages"], strict=True):
            message["role"] = original["role"]  # even if the judge quoted "User"
        return masked

    def verdict(self, verdict: Verdict, reply: str) -> Verdict:
        def moved(position: int) -> int:
            return len(self.text(reply[:position]))

        return replace(
            verdict,
            reason=self.text(verdict.reason),
            evidence=tuple(map(self.text, verdict.evidence)),
            spans=tuple((moved(start), moved(end)) for start, end in verdict.spans),
        )


def _map_text(value: Any, mask: Callable[[str], str], *, keys: bool = True) -> Any:
    if isinstance(value, str):
        return mask(value)
    if isinstance(value, dict):
        return {
            mask(key) if keys else key: _map_text(item, mask, keys=keys)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_map_text(item, mask, keys=keys) for item in value]
    if (
        isinstance(value, int | float)
        and abs(value) >= _SMALLEST_SENSITIVE_INTEGER
        and value % 1 == 0
    ):
        digits = str(int(value))
        return value if (masked := mask(digits)) == digits else masked
    return value
