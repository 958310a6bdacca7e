"""One closed question for a judge."""

from functools import cached_property
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from scorers.conversation import Conversation
from scorers.judges import fields
from scorers.scorer import FILTERED_OUT, SOURCES_MISSING, Scorer, Texts
from scorers.verdict import NO_TEXT, RIGHT_TO_DECLINE, Outcome, Verdict

# A question may ask about a fault ("Is it rude?") or a quality ("Is it polite?").
_USUAL_MEANINGS = {
    Outcome.FAIL: "the reply has the fault that the question asks about, or lacks the quality",
    Outcome.PASS: "it is free of that fault, or has that quality",
}


class Label(NamedTuple):
    outcome: Outcome
    meaning: str


def _outcome_alone(choice: object) -> object:
    return {"outcome": choice} if isinstance(choice, str) else choice


class Choice(BaseModel, extra="forbid", frozen=True):
    outcome: Literal["pass", "fail", "not_applicable"]
    description: str = ""


class Question(Scorer):
    """Answered with pass or fail, one of `choices`, or a point on `scale`."""

    question: str = Field(min_length=1, description="one narrow question")
    fail_when: str = Field(
        default="",
        description="what the label `fail` means. With neither this nor `pass_when`, the judge"
        " is left to tell whether you ask about a fault or a quality",
    )
    pass_when: str = Field(default="", description="what the label `pass` means")
    not_applicable_when: str = Field(
        default="", description="lets the judge answer that the question does not arise"
    )
    choices: dict[str, Annotated[Choice, BeforeValidator(_outcome_alone)]] = Field(
        default={}, description="in place of pass and fail: labels, each with its outcome"
    )
    scale: dict[int, str] = Field(
        default={}, max_length=10, description="or up to ten anchored points"
    )
    threshold: int | None = Field(
        default=None, description="the lowest of those points that passes"
    )

    fields: Texts = Field(
        default=["turns", "context"],
        description="what the judge sees beside the reply, where present: `turns` (with the"
        " system prompt and tool results), `user` (the last turn), `system`,"
        " `context`, `tools`, `tool_calls`, `reference`, or a [record"
        " field](criteria.md#record-fields)",
    )
    needs: Texts | None = Field(
        default=None,
        description="fields without which the outcome is `not_applicable`; `a or b` needs"
        " either. Without it, all that you listed in `fields`",
    )

    rests_on_sources: bool = Field(
        default=False,
        description="the answer rests on what the sources say, so none is left out to make room",
    )
    quotes_personal_data: bool = Field(
        default=False,
        description="the judge's evidence is personal data, which is then masked wherever it is"
        " kept",
    )
    skips_empty_retrieval: bool = Field(
        default=False, description="not applicable if retrieval found nothing"
    )

    @model_validator(mode="after")
    def _has_one_kind_of_answer(self) -> Self:
        if sum(map(bool, [self.choices, self.scale, self.fail_when or self.pass_when])) > 1:
            raise ValueError("give only one of choices, scale, and fail_when with pass_when")
        if bool(self.scale) != (self.threshold is not None):
            raise ValueError("scale and threshold go together: threshold is the lowest pass")
        if not {Outcome.PASS, Outcome.FAIL} <= {label.outcome for label in self.labels.values()}:
            raise ValueError("at least one answer should pass, and at least one should fail")
        if len({name.strip().lower() for name in self.choices}) < len(self.choices):
            raise ValueError("two choices differ only in letter case")
        return self

    @cached_property
    def labels(self) -> dict[str, Label]:
        """What the judge may answer."""
        if self.choices:
            labels = {
                name.strip().lower(): Label(Outcome(choice.outcome), choice.description)
                for name, choice in self.choices.items()
            }
        elif self.threshold is not None:
            labels = {
                str(point): Label(Outcome.PASS if point >= self.threshold else Outcome.FAIL, anchor)
                for point, anchor in sorted(self.scale.items())
            }
        else:
            given = {Outcome.FAIL: self.fail_when, Outcome.PASS: self.pass_when}
            meanings = given if any(given.values()) else _USUAL_MEANINGS
            labels = {str(o): Label(o, meaning or "otherwise") for o, meaning in meanings.items()}
        if self.not_applicable_when:
            labels["not_applicable"] = Label(Outcome.NOT_APPLICABLE, self.not_applicable_when)
        return labels

    @cached_property
    def _needed(self) -> list[tuple[list[str], Verdict]]:
        listed = self.fields if "fields" in self.model_fields_set else []
        return [
            (need.split(" or "), Verdict(Outcome.NOT_APPLICABLE, f"the record has no {need}"))
            for need in (listed if self.needs is None else self.needs)
        ]

    def why_not_applicable(self, conversation: Conversation) -> Verdict | None:
        """What can be told without a call, and so before sampling."""
        if self.when and not self.applies_to(conversation):
            return FILTERED_OUT
        reply = conversation.messages[-1]
        if not (
            reply.content or reply.refusal or (reply.tool_calls and "tool_calls" in self.fields)
        ):
            return NO_TEXT
        if conversation.partial_prompt and (
            self.rests_on_sources
            or ("fields" in self.model_fields_set and "context" in self.fields)
        ):
            return SOURCES_MISSING
        for alternatives, verdict in self._needed:
            for name in alternatives:
                if fields.is_present(name, conversation):
                    break
            else:
                return verdict
        if self.skips_empty_retrieval and conversation.retrieval_found_nothing:
            return RIGHT_TO_DECLINE
        return None
