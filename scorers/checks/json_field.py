"""Is a field of a JSON reply other than the expected value, choice or date?"""

from datetime import date
from typing import Any, Self

from pydantic import Field, model_validator

from scorers.checks.json_reply import JsonReplyCheck
from scorers.conversation import Conversation, as_text, value_at
from scorers.figures.dates import ANY_YEAR, DATE, days
from scorers.scanning import Pattern
from scorers.verdict import PASS, Cause, Outcome, Verdict, not_evaluated

_DATE = Pattern(rf"^(?:{DATE})")


class JsonField(JsonReplyCheck):
    """Fails a reply that is not JSON, or whose `field` is missing or not as expected."""

    field: str = Field(description="a dotted path into the reply")
    equals: Any = Field(default=None, description="the value that it must have")
    equals_field: str | None = Field(
        default=None,
        description="or the [record field](criteria.md#record-fields) that it must equal, such"
        " as `reference`",
    )
    one_of: list[Any] | None = Field(default=None, description="or the values that it may have")
    is_date: bool = Field(
        default=False,
        description="compare days, in any spelling. On its own, it asks for a real date",
    )

    @model_validator(mode="after")
    def _has_one_expectation(self) -> Self:
        given = self.model_fields_set & {"equals", "equals_field", "one_of"}
        if len(given) > 1 or not (given or self.is_date):
            raise ValueError("give one of equals, equals_field and one_of, or is_date: true")
        if self.is_date and any(len(_days(value)) != 1 for value in self._fixed_values()):
            raise ValueError("write the expected date as YYYY-MM-DD")
        return self

    def _fixed_values(self) -> list[Any]:
        return [self.equals] if "equals" in self.model_fields_set else self.one_of or []

    def score_json(self, conversation: Conversation, value: Any) -> Verdict:
        given, expected = value_at(value, self.field), self._fixed_values()
        if self.equals_field:
            expected = [conversation.field(self.equals_field)]
            if expected[0] is None or (self.is_date and not _days(expected[0])):
                return not_evaluated(Cause.MISSING_FIELD, f"the record has no {self.equals_field}")
        if given is None and None not in expected:
            return Verdict(Outcome.FAIL, f"{self.field} is missing")
        if not self.is_date:
            matches = any(
                _is_same(given, each, loosely=bool(self.equals_field)) for each in expected
            )
        elif not _days(given):
            return Verdict(Outcome.FAIL, f"{self.field} is not a date")
        else:
            matches = not expected or any(_days(given) & _days(each) for each in expected)
        return PASS if matches else Verdict(Outcome.FAIL, f"{self.field} is not what was expected")


def _is_same(given: Any, expected: Any, *, loosely: bool) -> bool:
    # A record's ids and reference are always text, and to Python True is 1.
    if loosely and as_text(given) == as_text(expected):
        return True
    return bool(given == expected) and isinstance(given, bool) == isinstance(expected, bool)


def _days(value: Any) -> set[date]:
    text = as_text(value.isoformat() if isinstance(value, date) else value).strip()
    span = _DATE.first_span(text)
    if not span or text[span[1] : span[1] + 1].isdigit():
        return set()
    return {day for day in days(text[: span[1]]) if day.year != ANY_YEAR}
