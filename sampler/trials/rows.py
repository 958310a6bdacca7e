"""A file's conversations, with where each stands and the keys that a conversation leaves out."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from sampler import formats
from sampler.errors import CannotRunError
from sampler.logs import LimitedLog
from sampler.records import Record, Unscorable
from scorers import Conversation, Masker, Outcome


class Row(NamedTuple):
    place: str
    raw: dict[str, Any]
    conversations: list[Conversation]  # two in a pairwise row: `a`, then `b`

    @property
    def name(self) -> str:
        own_id = self.conversations[0].id
        return Masker().name(own_id) if own_id else self.place

    def section(self, key: str) -> dict[str, Any]:
        section = self.raw.get(key) or {}
        if not isinstance(section, dict):
            raise CannotRunError(f"{self.place}: {key} should be an object, by name")
        return section

    def word(self, value: object, key: str, allowed: tuple[str, ...]) -> str | None:
        """One of `allowed` in any letter case, or None if it was left blank."""
        word = "" if value is None else str(value).strip().lower()
        if word and word not in allowed:
            raise CannotRunError(f"{self.place}: {key} should be {' or '.join(allowed)}")
        return word or None

    @property
    def labels(self) -> dict[str, Any]:
        return {name.strip().lower(): value for name, value in self.section("labels").items()}

    def label(self, name: str) -> Outcome | None:
        given = self.labels.get(name.lower())
        word = self.word(given, f"labels.{name}", ("pass", "fail", "unsure", "not_applicable"))
        return Outcome(word) if word in ("pass", "fail") else None


class Reader:
    """Like `score`, it names and counts the records that it cannot read, and goes on."""

    def __init__(self) -> None:
        self.skipped: Counter[str] = Counter()
        self._log = LimitedLog(lines_per_minute=10)

    def rows(self, records: Iterable[Record], name: str) -> list[Row]:
        rows = list(self._readable(records))
        if not rows:
            raise CannotRunError(f"{name}: no record could be read; `judgewatch inspect` shows why")
        return rows

    def _readable(self, records: Iterable[Record]) -> Iterator[Row]:
        for record in records:
            raw = formats.parse(record.value)
            row = raw if isinstance(raw, Unscorable) else _row(record, raw)
            if isinstance(row, Unscorable):
                self.skipped[row.fate] += 1
                self._log.warning("record_skipped", row.fate, **row._asdict(), **record.place())
            else:
                yield row


def _row(record: Record, raw: dict[str, Any]) -> Row | Unscorable:
    natives = [raw]
    if "a" in raw and "b" in raw and isinstance(raw.get("messages"), list):
        natives = [_side(raw, side) for side in "ab"]
    conversations = []
    for native in natives:
        if isinstance(conversation := formats.read(native), Unscorable):
            return conversation
        conversations.append(conversation)
    return Row(f"{record.topic}:{record.offset}", raw, conversations)


def _side(raw: dict[str, Any], side: str) -> dict[str, Any]:
    reply = raw[side] if isinstance(raw[side], dict) else {"content": raw[side]}
    return raw | {"messages": [*raw["messages"], {"role": "assistant"} | reply]}
