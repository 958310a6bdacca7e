"""What checks and judges' questions have in common: settings, and a filter."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from scorers.conversation import Conversation, as_text
from scorers.verdict import Outcome, Verdict

FILTERED_OUT = Verdict(Outcome.NOT_APPLICABLE, "the record does not match the criterion's filter")
SOURCES_MISSING = Verdict(Outcome.NOT_APPLICABLE, "the record lacks part of what the model read")


def _texts(value: object) -> list[str]:
    items = value if isinstance(value, list | tuple) else [value]
    if any(isinstance(item, dict | list) for item in items):
        raise ValueError("should be a value or a list of values; write a nested field as a.b")
    return [as_text(item) for item in items]


# One value or several. 7 and "7" are the same, as YAML and JSON each have their own idea of types.
Texts = Annotated[list[str], BeforeValidator(_texts)]


class Scorer(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True
    )

    when: dict[str, Annotated[Texts, Field(min_length=1)]] = Field(
        default={},
        description="[record fields](#record-fields), each with a value or a list of values."
        " All must match, or the outcome is `not_applicable`",
    )

    def applies_to(self, conversation: Conversation) -> bool:
        return all(
            as_text(conversation.field(name)) in values for name, values in self.when.items()
        )
