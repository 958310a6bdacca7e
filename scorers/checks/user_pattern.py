"""Does the reply lack a pattern that it must match, or hold one that it must not?"""

from functools import cached_property
from typing import Self

from pydantic import Field, field_validator, model_validator

from scorers.checks.base import Check
from scorers.conversation import Conversation
from scorers.scanning import Pattern, Scan, groups_of
from scorers.scorer import Texts
from scorers.verdict import NO_TEXT, PASS, Outcome, Verdict, failed


class UserPattern(Check):
    """Fails a reply that lacks a pattern that it must match, or holds one that it must not.

    These stay out of the shared pass, where one large expression would slow every check.
    """

    must_match: Texts = Field(
        default=[],
        description="one [RE2](https://github.com/google/re2/wiki/Syntax) expression or a list,"
        " all of which must be found",
    )
    must_not_match: Texts = Field(default=[], description="the same, none of which may be found")

    @field_validator("must_match", "must_not_match")
    @classmethod
    def _are_re2(cls, regexes: list[str]) -> list[str]:
        for regex in regexes:
            groups_of(regex)
        return regexes

    @model_validator(mode="after")
    def _has_a_pattern(self) -> Self:
        if not (self.must_match or self.must_not_match):
            raise ValueError("give must_match or must_not_match")
        return self

    @cached_property
    def _compiled(self) -> dict[str, Pattern]:
        return {regex: Pattern(regex) for regex in self.must_match + self.must_not_match}

    def score(self, conversation: Conversation, reply: Scan) -> Verdict:
        if not reply.text and conversation.reply.tool_calls:
            return NO_TEXT
        findings = [
            (f"a match of {regex}", span)
            for regex in self.must_not_match
            if (span := self._compiled[regex].first_span(reply.text))
        ]
        if findings:
            return failed(findings)
        for regex in self.must_match:
            if not self._compiled[regex].first_span(reply.text):
                return Verdict(Outcome.FAIL, f"nothing matches {regex}")
        return PASS
