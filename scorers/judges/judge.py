"""Questions put to a model: one, or a rubric of several that share a call."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import orjson

from scorers.conversation import Conversation
from scorers.judges import answer, data, prompt
from scorers.judges.endpoint import Endpoint
from scorers.judges.errors import JudgeError
from scorers.judges.question import Question
from scorers.verdict import Cause, Verdict, not_evaluated, scorer_error


def _digest(*parts: object) -> str:
    return hashlib.sha256(orjson.dumps(parts, option=orjson.OPT_NON_STR_KEYS)).hexdigest()


class Judge:
    """`version` changes with the model, any word of the prompt, the schema and the parameters."""

    def __init__(self, questions: Mapping[str, Question], endpoint: Endpoint) -> None:
        self.questions = dict(questions)
        self.endpoint = endpoint
        self._prompt_for = cache(self._prompt)
        self.version = _digest(
            endpoint.model,
            self._prompt_for(tuple(questions)),
            [question.model_dump(exclude={"when", "needs"}) for question in questions.values()],
            endpoint.settings.model_dump(include={"max_tokens", "max_input_characters"}),
        )[:12]

    async def score(self, conversation: Conversation) -> dict[str, Verdict]:
        """Never raises. The conversation is sent as it is, so mask it first."""
        settled = {name: q.why_not_applicable(conversation) for name, q in self.questions.items()}
        open_ = [name for name, verdict in settled.items() if not verdict]
        answers = await self.ask(conversation, open_) if open_ else {}
        return {name: verdict or answers[name] for name, verdict in settled.items()}

    async def ask(self, conversation: Conversation, names: Iterable[str]) -> dict[str, Verdict]:
        """Like `score`, for questions that are known to apply."""
        return await self.call(conversation, names).ask()

    def call(self, conversation: Conversation, names: Iterable[str]) -> "Call":
        wanted = set(names)
        asked = {name: question for name, question in self.questions.items() if name in wanted}
        return Call(self, conversation, asked, *self._prompt_for(tuple(asked)))

    def _prompt(self, names: tuple[str, ...]) -> tuple[str, dict[str, Any]]:
        asked = {name: self.questions[name] for name in names}
        return prompt.instructions(asked), prompt.schema(asked)


@dataclass(slots=True)
class Call:
    """Some of a judge's questions about one conversation, not yet asked."""

    judge: Judge
    conversation: Conversation
    asked: dict[str, Question]
    instructions: str
    schema: dict[str, Any]
    _whole: data.Data | None = None

    def content_key(self) -> str:
        """Equal for two calls that would put the same request to the same judge."""
        self._whole = data.whole(self.asked.values(), self.conversation)
        return _digest(self.judge.version, list(self.asked), self._whole.text)

    async def ask(self) -> dict[str, Verdict]:
        """Never raises."""
        try:
            return await self._ask()
        except JudgeError as error:
            failure = not_evaluated(error.cause, error.detail)
        except Exception as error:
            failure = scorer_error(error)
        return dict.fromkeys(self.asked, replace(failure, version=self.judge.version))

    async def _ask(self) -> dict[str, Verdict]:
        asked, endpoint = self.asked, self.judge.endpoint
        room = endpoint.settings.max_input_characters
        shown = data.fitted(asked.values(), self.conversation, room, self._whole)
        try:
            content = await endpoint.ask(self.instructions, shown.text, self.schema, len(asked))
        except JudgeError as error:
            # The server's limit is not known in advance, so there is one try with the least.
            if error.cause is not Cause.CONTEXT_OVERFLOW:
                raise
            if (least := data.shortest(asked.values(), self.conversation)) == shown:
                raise
            shown = least
            content = await endpoint.ask(self.instructions, shown.text, self.schema, len(asked))
        whole = answer.read_object(content)
        answers = whole if len(asked) > 1 else dict.fromkeys(asked, whole)
        return {
            name: answer.read_verdict(
                answers.get(name), question, self.judge.version, shown.turns_left_out
            )
            for name, question in asked.items()
        }
