"""The message that carries a conversation to a judge.

It is one JSON value, so there is no closing tag or delimiter for a conversation to imitate.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import orjson

from scorers.conversation import Conversation
from scorers.judges import fields
from scorers.judges.errors import JudgeError
from scorers.judges.question import Question
from scorers.verdict import Cause

_KEYS = {"turns": "earlier_turns", "user": "last_user_turn", "tool_calls": "reply_tool_calls"}
_NOTE_CHARACTERS = len(',"turns_left_out":1000000')


class Data(NamedTuple):
    text: str
    turns_left_out: int


def whole(questions: Collection[Question], conversation: Conversation) -> Data:
    return _without(questions, conversation, [])


def fitted(
    questions: Collection[Question],
    conversation: Conversation,
    most_characters: int,
    everything: Data | None = None,
) -> Data:
    """Leaves out old turns if it must. Raises JudgeError if that is not enough."""
    everything = everything or whole(questions, conversation)
    excess = len(everything.text) - most_characters
    if excess <= 0:
        return everything
    excess += _NOTE_CHARACTERS
    left_out = []
    for index in _spare_turns(questions, conversation):
        left_out.append(index)
        excess -= len(orjson.dumps(fields.turn(conversation.messages[index])).decode()) + 1
        if excess <= 0:
            return _without(questions, conversation, left_out)
    detail = f"the reply and its sources are over {most_characters:,} characters"
    raise JudgeError(Cause.CONTEXT_OVERFLOW, detail)


def shortest(questions: Collection[Question], conversation: Conversation) -> Data:
    return _without(questions, conversation, _spare_turns(questions, conversation))


def _spare_turns(questions: Collection[Question], conversation: Conversation) -> list[int]:
    """Oldest first. System prompts, tool results and the latest exchange are never among them."""
    if not any("turns" in question.fields for question in questions):
        return []
    roles = [message.role for message in conversation.history]
    latest = max((index for index, role in enumerate(roles) if role == "user"), default=0)
    # Where nothing was retrieved, the source may be a document that the user pasted long ago.
    may_be_pasted = conversation.sources_in_prompt or not conversation.is_grounded
    keeps_user = may_be_pasted and any(q.rests_on_sources for q in questions)
    spare = ("assistant",) if keeps_user else ("assistant", "user")
    return [index for index in range(latest) if roles[index] in spare]


def _without(
    questions: Collection[Question], conversation: Conversation, left_out: list[int]
) -> Data:
    names = dict.fromkeys(name for question in questions for name in question.fields)
    shown: dict[str, object] = {}
    if left_out:
        gone = set(left_out)
        messages = [m for index, m in enumerate(conversation.messages) if index not in gone]
        conversation = replace(conversation, messages=messages)
        shown["turns_left_out"] = len(left_out)
    for name in [*(name for name in names if name != "reply"), "reply"]:
        if (value := fields.value_of(name, conversation)) is not None:
            shown[_KEYS.get(name, name)] = value
    return Data(orjson.dumps(shown).decode(), len(left_out))
