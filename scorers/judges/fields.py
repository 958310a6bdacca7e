"""The parts of a conversation that a question can show its judge."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from scorers.conversation import Conversation, Message


def turn(message: Message) -> dict[str, Any]:
    shown: dict[str, Any] = {message.role: message.text}
    if message.tool_calls:
        shown["tool_calls"] = _calls(message)
    return shown


def _calls(message: Message) -> list[dict[str, str]] | None:
    return [asdict(call.function) for call in message.tool_calls or ()] or None


def _context(conversation: Conversation) -> list[str] | None:
    if conversation.context is None:
        return None
    return [f"[{d.id}] {d.text}" if d.id else d.text for d in conversation.context]


# Any other name is a field of the record, such as reference or metadata.plan.
_PARTS: dict[str, Callable[[Conversation], Any]] = {
    "turns": lambda conversation: [turn(message) for message in conversation.history] or None,
    "user": lambda conversation: conversation.last_user_text,
    "system": lambda conversation: "\n".join(conversation.texts_of("system")),
    "context": _context,
    "tools": lambda conversation: conversation.tools or None,
    "tool_calls": lambda conversation: _calls(conversation.reply),
    "reply": lambda conversation: conversation.reply.text,
}


def value_of(name: str, conversation: Conversation) -> Any:
    """None if it is missing or blank: that must never be judged as if it were empty text."""
    value = _PARTS[name](conversation) if name in _PARTS else conversation.field(name)
    return None if isinstance(value, str) and not value.strip() else value


def is_present(name: str, conversation: Conversation) -> bool:
    # This is asked of every reply, so the usual two are not built just to be seen.
    if name == "turns":
        return len(conversation.messages) > 1
    if name == "context":
        return conversation.context is not None
    return value_of(name, conversation) is not None
