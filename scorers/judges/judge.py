"""Questions put to a model: one, or a rubric of several that share a call."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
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

    def content_key(self, conversation: Conversation, names: Iterable[str]) -> str:
        """Equal for two calls of `ask` that would put the same request to the same judge."""
        asked = self._asked(names)
        return _digest(self.version, list(asked), data.whole(asked.values(), conversation).text)

    async def ask(self, conversation: Conversation, names: Iterable[str]) -> dict[str, Verdict]:
        """Like `score`, for questions that are known to apply."""
        asked = self._asked(names)
        try:
            verdicts = await self._ask(conversation, asked)
        except JudgeError as error:
            verdicts = dict.fromkeys(asked, not_evaluated(error.cause, error.detail))
        except Exception as error:
            verdicts = dict.fromkeys(asked, scorer_error(error))
        return {name: replace(verdict, version=self.version) for name, verdict in verdicts.items()}

    def _asked(self, names: Iterable[str]) -> dict[str, Question]:
        wanted = set(names)
        return {name: question for name, question in self.questions.items() if name in wanted}

    def _prompt(self, names: tuple[str, ...]) -> tuple[str, dict[str, Any]]:
        return prompt.instructions(self._asked(names)), prompt.schema(self._asked(names))

    async def _ask(
        self, conversation: Conversation, asked: dict[str, Question]
    ) -> dict[str, Verdict]:
        instructions, schema = self._prompt_for(tuple(asked))
        room = self.endpoint.settings.max_input_characters
        shown = data.fitted(asked.values(), conversation, room)
        try:
            content = await self.endpoint.ask(instructions, shown.text, schema, len(asked))
        except JudgeError as error:
            # The server's limit is not known in advance, so there is one try with the least.
            if error.cause is not Cause.CONTEXT_OVERFLOW:
                raise
            if (least := data.shortest(asked.values(), conversation)) == shown:
                raise
            shown = least
            content = await self.endpoint.ask(instructions, shown.text, schema, len(asked))
        whole = answer.read_object(content)
        answers = whole if len(asked) > 1 else dict.fromkeys(asked, whole)
        return {
            name: replace(
                answer.read_verdict(answers.get(name), question),
                turns_left_out=shown.turns_left_out,
            )
            for name, question in asked.items()
        }
