"""Builds a call from its parts, in the loose shapes in which applications log them."""

import re
from contextlib import suppress
from typing import Any

import orjson

from sampler.formats.draft import FAILED, REDACTED
from sampler.formats.format import Call
from sampler.formats.spellings import keys_by_part
from scorers import Conversation
from scorers.conversation import as_text

TURNS = ("messages", "system", "question", "answer")

_ROLES = frozenset("system user human assistant ai tool".split())
# Loggers that turn every value into text write these where there was no error.
_NO_ERROR = frozenset(["", "none", "null", "nil", "false"])
_WORD = re.compile(r"[!-~]+")
_ID_OR_URL = re.compile(r"[0-9]*+[A-Za-z][A-Za-z0-9]*+[-_/:.][!-~]+")


def call_from(parts: dict[str, Any]) -> Call:
    """The keys are those of the `mapping` setting. None stands for a part that is missing."""
    record = details_of(parts) | {"messages": _messages(parts)}
    conversation = Conversation.from_record(record)
    if has_failed(parts):
        return Call(conversation, FAILED)
    if conversation.has_reply and conversation.reply.text.strip("[]<>_* ").upper() == "REDACTED":
        return Call(conversation, REDACTED)
    return Call(conversation)


def has_failed(parts: dict[str, Any]) -> bool:
    error = parts.get("error")
    return error.strip().lower() not in _NO_ERROR if isinstance(error, str) else bool(error)


def details_of(parts: dict[str, Any]) -> dict[str, Any]:
    """All but the turns, as in a native record."""
    details = {k: v for k, v in parts.items() if v is not None and k not in TURNS and k != "error"}
    if "context" in details:
        context = _unquoted(details["context"])
        details["context"] = _documents(context)
        # Held against a list of ids, every figure in a reply would count as invented.
        if only_names_documents(context):
            details["partial_prompt"] = True
    return details


def only_names_documents(context: Any) -> bool:
    """Ids, links, scores, token numbers or a lone word, and no document's text."""
    if isinstance(context, str):
        return bool(_WORD.fullmatch(context))
    items = context if isinstance(context, list) else [context]
    return any(items) and all(map(_is_a_pointer, items))


def _is_a_pointer(item: Any) -> bool:
    if isinstance(item, dict):
        found = keys_by_part("document", item)
        known = sum(map(len, found.values()))  # any other key makes it a row from a database
        return known == len(item) and not any(item[key] for key in found.get("text", ()))
    return bool(_ID_OR_URL.fullmatch(item)) if isinstance(item, str) else isinstance(item, int)


def _unquoted(context: Any) -> Any:
    """A database column holds a list as JSON text."""
    if isinstance(context, str) and context.startswith("["):
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(context)
    return context


def unpaired(history: Any) -> Any:
    """Chat frameworks keep a history as (question, answer) or as (role, text) pairs."""
    if not isinstance(history, list):
        return history
    return [turn for item in history for turn in _turns_in(item)]


def _turns_in(item: Any) -> list[Any]:
    if isinstance(item, dict) and "content" not in keys_by_part("turn", item):
        found = named("record", item) | named("exchange", item)
        item = [found.get("question"), found["answer"]] if "answer" in found else item
    match item:
        case [str(role), str(text)] if role in _ROLES:
            return [{"role": role, "content": text}]
        case [str() | None, str() | None]:
            said = zip(("user", "assistant"), item, strict=True)
            return [{"role": role, "content": text} for role, text in said if text is not None]
    return [item]


def named(kind: str, loose: dict[str, Any]) -> dict[str, Any]:
    """The value of each part, under the likeliest of its names that has one."""
    return {
        part: next((loose[key] for key in keys if loose[key] is not None), None)
        for part, keys in keys_by_part(kind, loose).items()
    }


def _messages(parts: dict[str, Any]) -> list[Any]:
    turns = _turns(unpaired(parts.get("messages")), "user")
    asked = _turns(parts.get("question"), "user")
    answered = _turns(parts.get("answer"), "assistant")
    # Some applications log the latest exchange both among the turns and beside them.
    if answered and _ends_with(turns, answered):
        turns = turns[: -len(answered)]
    elif not answered and asked and _ends_with(turns[:-1], asked):
        asked = []
    if _ends_with(turns, asked):
        asked = []
    return [*_turns(parts.get("system") or None, "system"), *turns, *asked, *answered]


def _ends_with(turns: list[Any], ending: list[Any]) -> bool:
    last = [turn.get("content") for turn in turns[-len(ending) :] if isinstance(turn, dict)]
    return last == [turn.get("content") for turn in ending if isinstance(turn, dict)]


def _turns(value: Any, role: str) -> list[Any]:
    if value is None:
        return []
    if isinstance(value, str):
        return [{"role": role, "content": value}]
    if isinstance(value, dict):
        return [_turn(value, role)]
    if isinstance(value, list) and all(map(_names_its_role, value)):
        return [_turn(turn, role) for turn in value]
    return [{"role": role, "content": value if isinstance(value, list) else as_text(value)}]


def _names_its_role(turn: Any) -> bool:
    """Content parts have a `type` too, but it is not a speaker."""
    if not isinstance(turn, dict):
        return False
    role = named("turn", turn).get("role")
    return isinstance(role, str) and not role.endswith(("text", "image", "image_url"))


def _turn(turn: dict[str, Any], role: str) -> dict[str, Any]:
    found = named("turn", turn)
    if "content" not in found and not turn.get("tool_calls"):
        return {"role": role, "content": as_text(turn)}  # a structured question or answer
    speaker = found["role"] if _names_its_role(turn) and found["role"] != "message" else role
    return turn | {"role": speaker, "content": found.get("content")}


def _documents(context: Any) -> Any:
    if isinstance(context, str):
        return context
    items = context if isinstance(context, list) else [context]
    return [item if isinstance(item, str) else _document(item) for item in items if item]


def _document(item: Any) -> dict[str, Any]:
    """It keeps all that a reply may rightly cite or quote."""
    if not isinstance(item, dict):
        return {"text": as_text(item)}
    details = item.get("metadata")
    found = named("document", details | item if isinstance(details, dict) else item)
    text, id_, url, source = map(found.get, ("text", "id", "url", "source"))
    if isinstance(text, str):
        known = {key for keys in keys_by_part("document", item).values() for key in keys}
        facts = (key for key in item if key not in known and type(item[key]) in (str, int, float))
        text = "\n".join([text, *(f"{key}: {item[key]}" for key in facts)])
    else:
        text = as_text(item)  # a row from a database is a source too
    if isinstance(source, str) and source.startswith(("http://", "https://")):
        url = url or source
    elif id_ is None and not text.startswith("["):  # which would be its id, as in [kb-4]
        id_ = source
    return {
        "text": text,
        "id": None if id_ is None else as_text(id_),
        "url": url if isinstance(url, str) else None,
    }
