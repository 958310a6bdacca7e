"""A chat completion, checked: the SDK hands back whatever came with a 200."""

import math

from pydantic import BaseModel, Field, ValidationError

from scorers.conversation import Content
from scorers.judges.errors import JudgeError
from scorers.verdict import Cause

_SMALLEST_CONTEXT_WINDOW = 2048


class _Message(BaseModel):
    content: Content = ""
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None


class Usage(BaseModel):
    prompt_tokens: int | None = Field(default=None, ge=0)
    completion_tokens: int | None = Field(default=None, ge=0)


class Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: Usage | None = None
    model: object = None

    @classmethod
    def parse(cls, body: bytes) -> "Completion":
        try:
            return cls.model_validate_json(body)
        except ValidationError:
            raise JudgeError(Cause.UNPARSEABLE, "the response is not a chat completion") from None

    def answer(self, prompt_characters: int) -> str:
        """The text, if the judge read the whole prompt and finished answering."""
        choice = self.choices[0]
        if choice.finish_reason == "content_filter":
            raise JudgeError(Cause.CONTENT_FILTER, "the server's content filter cut the answer")
        if choice.message.refusal or choice.finish_reason == "refusal":
            raise JudgeError(Cause.JUDGE_REFUSED, "the judge declined to answer")
        if self._prompt_was_cut(prompt_characters):
            raise JudgeError(Cause.CONTEXT_OVERFLOW, "the server read only part of the prompt")
        if choice.finish_reason == "length":
            raise JudgeError(Cause.OUT_OF_TOKENS, "the judge ran out of tokens before its verdict")
        return choice.message.content

    def _prompt_was_cut(self, characters: int) -> bool:
        """Ollama drops what does not fit and answers anyway. Only the token count shows it.

        It keeps a whole window, or half of one and a few tokens more:
        https://github.com/ollama/ollama/issues/17427
        """
        tokens = (self.usage and self.usage.prompt_tokens) or 0
        if tokens < _SMALLEST_CONTEXT_WINDOW / 2:
            return False
        over_a_window = tokens - 2 ** round(math.log2(tokens))
        if over_a_window in (-1, 0) and tokens + 1 >= _SMALLEST_CONTEXT_WINDOW:
            return True
        # Ordinary text has about four characters to a token.
        return characters > (5 if 0 < over_a_window < 8 else 8) * tokens
