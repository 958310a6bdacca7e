"""The base of the checks for replies that should be JSON."""

from abc import abstractmethod
from typing import Any

import orjson
from pydantic import Field

from scorers.checks.base import Check
from scorers.conversation import Conversation
from scorers.fences import inside_fence
from scorers.scanning import Scan
from scorers.verdict import NO_TEXT, Outcome, Verdict


class JsonReplyCheck(Check):
    allow_code_fence: bool = Field(
        default=False, description="accept JSON in a code fence, which otherwise fails"
    )

    @abstractmethod
    def score_json(self, conversation: Conversation, value: Any) -> Verdict: ...

    def score(self, conversation: Conversation, reply: Scan) -> Verdict:
        if not reply.text and conversation.reply.tool_calls:
            return NO_TEXT
        fenced = inside_fence(reply.text)
        if fenced is not None and not self.allow_code_fence:
            return Verdict(Outcome.FAIL, "the reply is wrapped in a code fence")
        try:
            value = orjson.loads(reply.text if fenced is None else fenced)
        except orjson.JSONDecodeError as error:
            return Verdict(Outcome.FAIL, f"the reply is not JSON (character {error.pos})")
        return self.score_json(conversation, value)
