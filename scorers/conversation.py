"""A conversation that ends with the reply to score. Its JSON form is the native record."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

import orjson
from pydantic import (
    AliasChoices,
    AwareDatetime,
    BeforeValidator,
    Field,
    TypeAdapter,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from scorers.timestamps import usual_spelling

_FIRST_THAT_FITS = Field(union_mode="left_to_right")
_OWN_FIELDS = frozenset(["id", "session_id", "user_id", "model", "finish_reason", "reference"])

_RoleName = Literal["system", "user", "assistant", "tool"]
_ROLE_ALIASES = {
    "developer": "system",
    **dict.fromkeys(["human", "customer", "visitor", "client"], "user"),
    **dict.fromkeys(["ai", "bot", "chatbot", "agent", "gpt", "llm", "model"], "assistant"),
    "function": "tool",
}


def _usual_role(role: object) -> object:
    name = role.strip().lower() if isinstance(role, str) else None
    return role if name is None else _ROLE_ALIASES.get(name, name)


def _join_parts(parts: object) -> str:
    """Keeps the text of OpenAI content parts. Images, audio and reasoning have none to score."""
    if parts is None:
        return ""
    if not isinstance(parts, list):
        raise ValueError("should be text, a list of content parts or null")
    texts = []
    for part in parts:
        if not isinstance(part, dict):
            texts.append(part)
        elif part.get("type") == "refusal":
            texts.append(part.get("refusal"))
        elif "text" in part and part.get("type") not in ("reasoning", "thinking"):
            texts.append(part["text"])
    if not all(isinstance(text, str) for text in texts):
        raise ValueError("each content part should be text, or an object whose text is text")
    return "\n".join(texts)


def _json_text(value: object) -> str:
    return orjson.dumps(value).decode()


# In each union the first member is the usual spelling, which pydantic reads without calling Python.
Role = Annotated[_RoleName | Annotated[_RoleName, BeforeValidator(_usual_role)], _FIRST_THAT_FITS]
Content = Annotated[str | Annotated[str, BeforeValidator(_join_parts)], _FIRST_THAT_FITS]
Arguments = Annotated[str | Annotated[str, BeforeValidator(_json_text)], _FIRST_THAT_FITS]
Identifier = Annotated[str, Field(coerce_numbers_to_str=True)]


def as_text(value: object) -> str:
    return value if isinstance(value, str) else "" if value is None else _json_text(value)


def value_at(value: Any, path: str) -> Any:
    """Follows a path such as `items.0.price` into JSON. A key may itself hold dots."""
    if isinstance(value, dict) and path in value:
        return value[path]
    for step in path.split("."):
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        elif isinstance(value, dict):
            value = value.get(step)
        else:
            return None
    return value


@dataclass(slots=True, kw_only=True)
class Function:
    name: str
    arguments: Annotated[Arguments, Field(validation_alias=AliasChoices("arguments", "input"))] = (
        "{}"
    )


@dataclass(slots=True, kw_only=True)
class ToolCall:
    id: Identifier | None = None
    type: str = "function"  # or "custom", whose arguments are free text
    function: Annotated[Function, Field(validation_alias=AliasChoices("function", "custom"))]


@dataclass(slots=True, kw_only=True)
class Message:
    role: Role
    content: Content = ""
    refusal: str | None = None
    tool_calls: list[ToolCall] | None = None
    tool_call_id: Identifier | None = None

    @property
    def text(self) -> str:
        return self.content or self.refusal or ""


@dataclass(slots=True, kw_only=True)
class Document:
    id: Identifier | None = None
    text: str
    url: str | None = None


def _bare_document(text: object) -> object:
    return {"text": text} if isinstance(text, str) else text


def _lone_document(text: object) -> object:
    if not isinstance(text, str):
        return text
    return [text] if text.strip() else []


_Documents = list[
    Annotated[Document | Annotated[Document, BeforeValidator(_bare_document)], _FIRST_THAT_FITS]
]
Context = Annotated[
    _Documents | Annotated[_Documents, BeforeValidator(_lone_document)], _FIRST_THAT_FITS
]


def _time_if_readable(value: object, read: ValidatorFunctionWrapHandler) -> object:
    """A reply is worth scoring even if its time is spelled in a way that we cannot read."""
    try:
        time = read(usual_spelling(value))
    except ValidationError:
        return None
    return time if time is None or time.tzinfo else time.replace(tzinfo=UTC)


Timestamp = Annotated[
    AwareDatetime | Annotated[datetime | None, WrapValidator(_time_if_readable)], _FIRST_THAT_FITS
]


@dataclass(slots=True, kw_only=True)
class Conversation:
    """Build one with `Conversation.from_record(record)`."""

    id: Identifier | None = None
    timestamp: Timestamp = None
    session_id: Identifier | None = None
    user_id: Identifier | None = None
    model: Identifier | None = None
    messages: list[Message]
    # None: there was no retrieval. Empty: retrieval ran and found nothing.
    context: Context | None = None
    tools: list[dict[str, Any]] | None = None
    reference: str | None = None
    finish_reason: str | None = None
    metadata: dict[str, Any] | None = None
    # The model was given more than this holds, so a fact in no source here may still have had one.
    partial_prompt: bool | None = None
    # The turns hold the documents that the reply's facts should come from.
    sources_in_prompt: bool | None = None

    @property
    def has_reply(self) -> bool:
        return bool(self.messages) and self.messages[-1].role == "assistant"

    @property
    def reply(self) -> Message:
        """The last message. Scorers take only conversations for which `has_reply` holds."""
        return self.messages[-1]

    @property
    def history(self) -> list[Message]:
        return self.messages[:-1]

    def texts_of(self, role: str) -> list[str]:
        return [message.text for message in self.history if message.role == role]

    @property
    def is_grounded(self) -> bool:
        """True if there are documents or tool results that the reply's facts should come from."""
        if self.context is not None or self.sources_in_prompt:
            return True
        return any(message.role == "tool" for message in self.messages)

    @property
    def retrieval_found_nothing(self) -> bool:
        for document in self.context or ():
            if document.text and not document.text.isspace():
                return False
        return self.context is not None

    @property
    def last_user_text(self) -> str:
        return next((m.text for m in reversed(self.messages) if m.role == "user"), "")

    def field(self, name: str) -> Any:
        """One of the record's own fields, or a dotted path into its metadata. None if missing."""
        if name in _OWN_FIELDS and (value := getattr(self, name)) is not None:
            return value
        return value_at(self.metadata, name.removeprefix("metadata."))

    def everything_before_the_reply(self) -> list[str]:
        """Earlier turns with their tool calls, and the context with its ids and URLs."""
        texts = []
        for message in self.history:
            texts.append(message.content)
            if message.tool_calls:
                texts += [call.function.arguments for call in message.tool_calls]
        for document in self.context or ():
            texts += (document.text, document.id or "", document.url or "")
        return texts

    @staticmethod
    def from_record(record: Mapping[str, Any]) -> "Conversation":
        """Ignores unknown keys. Raises pydantic's ValidationError for a value of the wrong type."""
        conversation: Conversation = _NATIVE.validator.validate_python(record)
        return conversation

    def to_record(self) -> dict[str, Any]:
        record: dict[str, Any] = _NATIVE.dump_python(self, mode="json", exclude_none=True)
        return record


# Plain dataclasses, because checks read their fields three times as fast as a pydantic model's.
_NATIVE = TypeAdapter(Conversation)
