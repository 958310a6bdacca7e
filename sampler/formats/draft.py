"""A model call while it is being read, and what a provider's reader is."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sampler.formats.format import Call, Json
from sampler.records import Fate, Unscorable
from scorers import Conversation
from scorers.conversation import Message

FAILED = Unscorable(Fate.PROVIDER_ERROR, "the model call failed")
BLOCKED = Unscorable(Fate.PROVIDER_ERROR, "the provider's filter blocked the call")
NO_REPLY = Unscorable(Fate.NO_REPLY, "the response holds no reply")
ONE_CHUNK = Unscorable(Fate.NO_REPLY, "this is one chunk of a stream; log the whole of it")
STOPS_EARLY = Unscorable(Fate.TRUNCATED, "the logged stream is not whole")
CUT = Unscorable(Fate.TRUNCATED, "the logged response is cut short")
REDACTED = Unscorable(Fate.REDACTED, "the logger hid the reply")
NOT_CAPTURED = Unscorable(Fate.NOT_CAPTURED, "the reply was not logged; see docs/formats.md")
NO_MODEL_CALL = Unscorable(Fate.NO_MODEL_CALL, "the record holds no call to a model")

# Servers without a reasoning parser leave it in the text.
_REASONING = re.compile(r"\s*<(think|reasoning)>.*?(?:</\1>\s*|\Z)", re.DOTALL)


@dataclass(slots=True)
class Draft:
    """Its values are those of a native record, unchecked until `call`."""

    messages: list[Json] = field(default_factory=list)  # before the reply
    reply: Json | None = None
    problem: Unscorable | None = None
    partial_prompt: bool = False
    id: Any = None
    timestamp: Any = None
    session_id: Any = None
    user_id: Any = None
    model: Any = None
    context: Any = None
    tools: Any = None
    reference: Any = None
    finish_reason: Any = None
    metadata: Any = None

    def say(self, role: str, text: Any) -> None:
        if text:
            self.messages.append({"role": role, "content": text})

    def add_turn(self, role: str, text: str, calls: list[Json]) -> None:
        self.messages.append({"role": role, "content": text, "tool_calls": calls or None})

    def add_tool_result(self, call_id: Any, text: Any) -> None:
        self.messages.append({"role": "tool", "content": text, "tool_call_id": call_id})

    def add_document(self, text: str, id_: Any = None, url: Any = None) -> None:
        if text.strip():  # blank documents would read as a retrieval that found nothing
            if self.context is None:
                self.context = []
            self.context.append({"id": id_, "text": text, "url": url})

    def take_prompt(self, other: "Draft") -> None:
        self.messages += other.messages
        self.partial_prompt |= other.partial_prompt
        if other.context:
            self.context = [*(self.context or ()), *other.context]

    def answer(self, text: Any, calls: list[Json] | None, refusal: Any = None) -> None:
        if type(text) is str and "<" in text[:4] and (reasoning := _REASONING.match(text)):
            text = text[reasoning.end() :]
        self.reply = {
            "role": "assistant",
            "content": text,
            "refusal": refusal or None,
            "tool_calls": calls or None,
        }

    @property
    def is_answered(self) -> bool:
        return self.reply is not None and not self.problem

    def drop_marked(self, is_marked: Callable[[str], bool], problem: Unscorable) -> None:
        """For loggers that write a marker in place of text that they hide or cut."""

        def has_marker(message: Json) -> bool:
            content = message.get("content")
            if type(content) is list:
                return any(has_marker({"content": part.get("text")}) for part in content)
            return type(content) is str and is_marked(content)

        for place, message in enumerate(self.messages):
            if has_marker(message):
                self.messages[place] = {"role": message["role"]}
                self.partial_prompt = True
        if self.reply and not self.problem:
            calls = [call.get("function") or {} for call in self.reply["tool_calls"] or ()]
            texts = [self.reply["refusal"], *(function.get("arguments") for function in calls)]
            if has_marker(self.reply) or any(type(t) is str and is_marked(t) for t in texts):
                self.problem = problem

    def call(self, fields: Any = None) -> Call:
        """Raises pydantic's ValidationError for a value of the wrong type."""
        if self.problem or self.reply is None:
            return Call(Conversation(messages=self._system_prompt()), self.problem or NO_REPLY)
        messages = self.messages
        # A turn whose text was lost stays only to keep an earlier one from passing for the last.
        if self.partial_prompt and not any(_is_users(m) and m.get("content") for m in messages):
            messages = [message for message in messages if not _is_users(message)]
        record = {
            "id": self.id or None,
            "timestamp": self.timestamp or None,
            "session_id": self.session_id or None,
            "user_id": self.user_id or None,
            "model": self.model or None,
            "messages": [*messages, self.reply],
            "context": self.context,
            "tools": self.tools or None,
            "reference": self.reference,
            "finish_reason": self.finish_reason or None,
            "metadata": self.metadata or None,
            "partial_prompt": self.partial_prompt or None,
        }
        # Pydantic would try each member of a union on None before it came to the default.
        given = {key: value for key, value in record.items() if value is not None}
        return Call(Conversation.from_record(given), None, fields)

    def _system_prompt(self) -> list[Message]:
        """Unchecked, since a call may have failed just because its request was malformed."""
        first = self.messages[0] if self.messages else None
        if isinstance(first, dict) and first.get("role") in ("system", "developer"):
            return [Message(role="system", content=str(first.get("content")))]
        return []


def _is_users(message: Json) -> bool:
    return message.get("role") == "user"


def tool_call(id_: Any, name: Any, arguments: Any) -> Json:
    return {"id": id_, "function": {"name": name, "arguments": arguments or "{}"}}


class Api(NamedTuple):
    """A provider's bodies. Each is a format as a pair, and is read inside every envelope."""

    name: str
    prompt_key: str  # of its requests
    owns_request: Callable[[Json], bool]
    owns_response: Callable[[Json], bool]  # or a chunk of one
    read_request: Callable[[Draft, Json], None]
    read_response: Callable[[Draft, Json], None]
    read_stream: Callable[[Draft, list[Json]], None]
    # With one of these, a response that it owns is believed to be one even if it stands alone.
    telltale_keys: frozenset[str] = frozenset()
    # Near the start of its responses as text, for an API whose requests can look like another's.
    telltale_text: str | None = None
