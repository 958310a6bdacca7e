"""Decodes one record into a conversation, or says why it cannot be scored."""

import codecs
import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

import orjson
from pydantic import ValidationError

from sampler.formats import native, openai_chat
from sampler.formats.format import Call, Format
from sampler.records import MAX_NESTING, MAX_RECORD_BYTES, Fate, Unscorable
from scorers import Conversation
from scorers.judges import is_judge_call
from scorers.verdict import describe_exception

FORMATS = [openai_chat.FORMAT, native.FORMAT]

_TOMBSTONE = Unscorable(Fate.TOMBSTONE, "the record has no value")
_NO_OBJECT = Unscorable(Fate.INVALID, "the record should be a JSON object")
_TOO_LARGE = Unscorable(Fate.TOO_LARGE, f"the record is over {MAX_RECORD_BYTES >> 20} MiB")
_TOO_DEEP = Unscorable(Fate.TOO_DEEP, f"the record is nested over {MAX_NESTING} levels deep")
_OWN_TRAFFIC = Unscorable(Fate.OWN_TRAFFIC, "the record is one of our own judge calls")
_NO_REPLY = Unscorable(Fate.NO_REPLY, "the last message is not the assistant's")
_NO_MODEL_CALL = Unscorable(Fate.NO_MODEL_CALL, "the record holds no call to a model")
_SEVERAL = Unscorable(
    Fate.INVALID, "the record holds several calls; convert it with `inspect --json`"
)

_CONTAINERS = (dict, list)
# Keys are logged only when they look like a field's name, since a key can be anything.
_FIELD_NAME = re.compile(r"[A-Za-z_]{1,30}")


def decode(value: bytes | Unscorable | None) -> Conversation | Unscorable:
    parsed = parse(value)
    return parsed if isinstance(parsed, Unscorable) else read(parsed)


def parse(value: bytes | Unscorable | None) -> dict[str, Any] | Unscorable:
    if not isinstance(value, bytes):
        return value or _TOMBSTONE
    if len(value) > MAX_RECORD_BYTES:
        return _TOO_LARGE
    try:
        record = orjson.loads(value.removeprefix(codecs.BOM_UTF8))
    except orjson.JSONDecodeError as error:
        if "depth limit" in error.msg:
            return _TOO_DEEP
        return Unscorable(Fate.UNDECODABLE, f"not UTF-8 JSON: {error.msg} at position {error.pos}")
    return record if isinstance(record, dict) else _NO_OBJECT


def read(record: dict[str, Any]) -> Conversation | Unscorable:
    """For files that hold one conversation a record, such as those of labels."""
    first, *others = calls_in(record, FORMATS)
    if others:
        return _SEVERAL
    return first if isinstance(first, Unscorable) else first.conversation


def calls_in(record: dict[str, Any], formats: Sequence[Format]) -> list[Call | Unscorable]:
    """Never empty. Never raises: one record must not be able to block its partition."""
    try:
        for _, recognises, read_calls in formats:
            if recognises(record):
                return [_screened(call, record) for call in read_calls(record)] or [_NO_MODEL_CALL]
    except ValidationError as error:
        return [Unscorable(Fate.INVALID, _first_problem(error))]
    except Exception as error:
        return [Unscorable(Fate.INVALID, f"the reader failed: {describe_exception(error)}")]
    keys = ", ".join(islice(filter(_FIELD_NAME.fullmatch, record), 12))
    remedy = "say where its parts are with `mapping:` in the config"
    return [Unscorable(Fate.UNKNOWN_FORMAT, f"{remedy}; its keys are: {keys}")]


def _screened(call: Call, record: dict[str, Any]) -> Call | Unscorable:
    conversation = call.conversation
    if is_judge_call(conversation):
        return _OWN_TRAFFIC
    if call.problem:
        return call.problem
    if _is_too_deep(conversation):
        return _TOO_DEEP
    if not conversation.has_reply:
        return _NO_REPLY
    return call._replace(fields=record) if call.fields is None else call


def _is_too_deep(conversation: Conversation) -> bool:
    """Only these two fields can nest freely. The parser bounds what we ignore, at 1,024 levels."""
    level: list[Any] = [conversation.metadata or {}, conversation.tools or []]
    for _ in range(MAX_NESTING):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) in _CONTAINERS
        ]
        if not level:
            return False
    return True


def _first_problem(error: ValidationError) -> str:
    problem = error.errors(include_input=False, include_url=False, include_context=False)[0]
    # Pydantic also names the member of each union that it tried, such as "str" or "list[...]".
    path = [
        str(part)
        for part in problem["loc"]
        if isinstance(part, int) or (part.islower() and part.isidentifier() and part != "str")
    ]
    return f"{'.'.join(path)}: {problem['msg']}"
