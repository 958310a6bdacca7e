"""The last word on a call, whatever its format: is it ours, sound, and answered?"""

import re
from typing import Any

from pydantic import ValidationError

from sampler.formats.format import Call
from sampler.records import MAX_NESTING, Fate, Unscorable
from scorers import Conversation
from scorers.judges import is_judge_call
from scorers.limits import TooLargeError
from scorers.verdict import describe_exception

TOO_DEEP = Unscorable(Fate.TOO_DEEP, f"the record is nested over {MAX_NESTING} levels deep")
_OWN_TRAFFIC = Unscorable(Fate.OWN_TRAFFIC, "the record is one of our own judge calls")
_NO_REPLY = Unscorable(Fate.NO_REPLY, "the last message is not the assistant's")

_CONTAINERS = frozenset([dict, list])
_JUDGES_ANSWER = re.compile(
    r'\s*\{\s*(?:"[\w-]+":\s*\{\s*)?"reason":\s*"(?:[^"\\]|\\.)*+",\s*"evidence":\s*\['
)


def screened(call: Call, record: Any) -> Call | Unscorable:
    conversation = call.conversation
    if is_judge_call(conversation):
        return _OWN_TRAFFIC
    if call.problem:
        return call.problem
    if _is_too_deep(conversation):
        return TOO_DEEP
    if not conversation.has_reply:
        return _NO_REPLY
    if conversation.partial_prompt and _answers_like_our_judge(conversation):
        return _OWN_TRAFFIC
    return Call(conversation, None, record) if call.fields is None else call


def unreadable(error: Exception) -> Unscorable:
    if isinstance(error, RecursionError):
        return TOO_DEEP
    if isinstance(error, TooLargeError):
        return Unscorable(Fate.TOO_LARGE, str(error))
    if isinstance(error, ValidationError):
        return Unscorable(Fate.INVALID, _first_problem(error))
    detail = f"a value is missing, or has the wrong type ({describe_exception(error)})"
    return Unscorable(Fate.INVALID, detail)


def _answers_like_our_judge(conversation: Conversation) -> bool:
    """For a call whose whole prompt was lost, and our signature with it."""
    text = conversation.reply.text
    return (
        not any(message.content for message in conversation.history)
        and bool(_JUDGES_ANSWER.match(text))
        and '"verdict"' in text
    )


def _is_too_deep(conversation: Conversation) -> bool:
    """Only these two fields can nest freely. The parser bounds what we ignore, at 1,024 levels."""
    if not conversation.tools and _CONTAINERS.isdisjoint(
        map(type, (conversation.metadata or {}).values())
    ):
        return False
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
