"""The user's own schema, read with the JMESPath expressions of the `mapping` setting."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import orjson
from jmespath.exceptions import JMESPathError

from sampler import formats
from sampler.formats.draft import FAILED
from sampler.formats.expressions import compiled
from sampler.formats.format import Call, Format, Json
from sampler.formats.parts import call_from, details_of, has_failed
from sampler.formats.screening import screened, unreadable
from sampler.records import Fate, Unscorable
from scorers import Conversation


class _MisfitError(Exception):
    """Its message names the setting. jmespath's own would quote the record."""


class Mapped:
    def __init__(self, mapping: Json, known: Sequence[Format], *, is_pinned: bool) -> None:
        """Unless it is pinned, a record that the mapping does not fit is left to `known`."""
        expressions = {part: each for part, each in mapping.items() if part != "slices" and each}
        self._parts = {part: compiled(each) for part, each in expressions.items()}
        self._slices = {label: compiled(each) for label, each in mapping["slices"].items()}
        self._telling = [
            p for p in ("record", "messages", "answer", "question") if p in expressions
        ]
        # A path with a typo in it is no error to JMESPath.
        self.found_nothing = {*expressions, *(f"slices.{each}" for each in self._slices)} - {
            "error"
        }
        self._known = known
        self._is_pinned = is_pinned

    def calls_in(self, record: Json | list[Any]) -> list[Call | Unscorable]:
        """Never empty, and never raises."""
        if isinstance(record, list):
            return formats.calls_in_batch(record, self.calls_in)
        try:
            parts = self._parts_of(record)
            if not self._telling:
                return self._within(record, record, parts)
            if all(parts[part] is None for part in self._telling):
                return self._foreign(record)
            if "record" in parts:
                return self._within(parts.pop("record"), record, parts)
            call = screened(call_from(parts), record)
        except _MisfitError as error:
            call = Unscorable(Fate.INVALID, str(error))
        except Exception as error:
            call = unreadable(error)
        else:
            if isinstance(call, Call) and not isinstance(parts.get("answer"), dict):
                return [call]
        # On a mixed topic, a name such as `output` may be another format's too.
        return self._as_known(record) or [call]

    def fits(self, record: Json) -> bool:
        with suppress(_MisfitError):
            return any(map(self._parts_of(record).get, self._telling))
        return False

    def _parts_of(self, record: Json) -> dict[str, Any]:
        found: list[dict[str, Any]] = [{}, {}]
        for values, expressions in zip(found, (self._parts, self._slices), strict=True):
            for name, find in expressions.items():
                try:
                    values[name] = find(record)
                except (JMESPathError, orjson.JSONDecodeError, TypeError):
                    key = name if expressions is self._parts else f"slices.{name}"
                    raise _MisfitError(f"mapping.{key} meets a value of the wrong type") from None
        parts, slices = found
        if self.found_nothing:
            by_key = parts | {f"slices.{label}": value for label, value in slices.items()}
            self.found_nothing = {key for key in self.found_nothing if by_key[key] is None}
        if isinstance(inner := parts.get("record"), dict) and not any(inner.values()):
            parts["record"] = None  # {request: a, response: b} gives an object for any record
        if slices:
            parts["metadata"] = (parts.get("metadata") or {}) | slices
        return parts

    def _within(self, inner: Any, record: Json, parts: dict[str, Any]) -> list[Call | Unscorable]:
        """The calls of a known format, with the details that the mapping finds."""
        inner = formats.unpack(inner.encode()) if isinstance(inner, str) else inner
        if not isinstance(inner, dict | list):
            return [Unscorable(Fate.INVALID, "mapping.record should find a JSON object")]
        details = details_of(parts)
        typed = Conversation.from_record(details | {"messages": []})

        def completed(call: Call) -> Call | Unscorable:
            changes = {name: getattr(typed, name) for name in details}
            if call.conversation.metadata and typed.metadata:
                changes["metadata"] = call.conversation.metadata | typed.metadata
            problem = FAILED if has_failed(parts) else None
            return screened(Call(replace(call.conversation, **changes), problem), record)

        calls = formats.calls_in(inner, self._known)
        return [completed(call) if isinstance(call, Call) else call for call in calls]

    def _as_known(self, record: Json) -> list[Call | Unscorable]:
        # Guessing at names would read a record with the same schema, but without the mapping.
        exact = [] if self._is_pinned else [each for each in self._known if each.name != "flat"]
        calls = formats.calls_in(record, exact)
        return [] if calls[0][0] in (Fate.UNKNOWN_FORMAT, Fate.INVALID) else calls

    def _foreign(self, record: Json) -> list[Call | Unscorable]:
        calls = formats.calls_in(record, [] if self._is_pinned else self._known)
        if calls[0][0] is Fate.UNKNOWN_FORMAT:
            why = f"mapping.{self._telling[0]} finds nothing: {calls[0][1]}"
            return [Unscorable(Fate.UNKNOWN_FORMAT, why)]
        return calls
