"""A question put to a model."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import replace

import orjson

from scorers.conversation import Conversation
from scorers.judges import answer, prompt
from scorers.judges.endpoint import Endpoint
from scorers.judges.errors import JudgeError
from scorers.judges.question import Question
from scorers.verdict import NO_TEXT, Outcome, Verdict, not_evaluated, scorer_error

_NO_SOURCES = Verdict(Outcome.NOT_APPLICABLE, "there is nothing to check the reply against")


def why_not_applicable(
    questions: Collection[Question], conversation: Conversation
) -> Sequence[Verdict | None]:
    """For each question, what can be told without a call, and so before sampling."""
    if not conversation.reply.text:
        return [NO_TEXT] * len(questions)
    if len(conversation.messages) == 1 and conversation.context is None:
        return [_NO_SOURCES if question.needs_sources else None for question in questions]
    return [None] * len(questions)


class Judge:
    def __init__(self, question: Question, endpoint: Endpoint) -> None:
        self.question = question
        self.endpoint = endpoint
        self._instructions = prompt.instructions(question)
        self._schema = prompt.schema(question)
        identity = [endpoint.model, self._instructions, self._schema, endpoint.settings.max_tokens]
        self.version = hashlib.sha256(orjson.dumps(identity)).hexdigest()[:12]

    async def score(self, conversation: Conversation) -> Verdict:
        """Never raises. The conversation is sent as it is, so mask it first."""
        try:
            [settled] = why_not_applicable([self.question], conversation)
            verdict = settled or await self._ask(conversation)
        except JudgeError as error:
            verdict = not_evaluated(error.cause, error.detail)
        except Exception as error:
            verdict = scorer_error(error)
        return replace(verdict, version=self.version)

    async def _ask(self, conversation: Conversation) -> Verdict:
        data = prompt.data(self.question, conversation)
        content = await self.endpoint.ask(self._instructions, data, self._schema)
        return answer.read_verdict(answer.read_object(content), self.question)
