"""Is the reply longer than a cap?"""

from typing import Self

from pydantic import Field, PositiveInt, model_validator

from scorers.checks.base import Check
from scorers.conversation import Conversation
from scorers.limits import in_words
from scorers.scanning import Scan
from scorers.verdict import NO_TEXT, PASS, Outcome, Verdict


class Length(Check):
    """Fails a reply that is longer than a cap."""

    takes_any_length = True

    max_characters: PositiveInt | None = Field(default=None, description="the cap in characters")
    max_words: PositiveInt | None = Field(default=None, description="the cap in words")

    @model_validator(mode="after")
    def _has_a_cap(self) -> Self:
        if not (self.max_characters or self.max_words):
            raise ValueError("give max_characters or max_words")
        return self

    def score(self, conversation: Conversation, reply: Scan) -> Verdict:
        if not reply.text:
            return NO_TEXT
        if self.max_characters and (count := len(reply.text)) > self.max_characters:
            return Verdict(
                Outcome.FAIL, f"{count} characters is over the cap of {self.max_characters}"
            )
        if self.max_words and (count := sum(map(len, in_words(reply.text)))) > self.max_words:
            return Verdict(Outcome.FAIL, f"{count} words is over the cap of {self.max_words}")
        return PASS
