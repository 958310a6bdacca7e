"""The `judge.budget` section."""

from enum import StrEnum
from typing import NamedTuple, Self

from pydantic import Field, model_validator

from sampler.config.section import Section, Share

_USUAL_CALLS_PER_MINUTE = 60


class Unit(StrEnum):
    CALLS = "calls"
    TOKENS = "tokens"
    MONEY = "money"


class Limit(NamedTuple):
    setting: str
    unit: Unit
    amount: float
    seconds: float


class Budget(Section):
    calls_per_minute: int | None = Field(
        default=None,
        gt=0,
        description="HTTP calls in any 60 seconds. It is 60 if no other key of the budget is set",
    )
    tokens_per_minute: int | None = Field(
        default=None, gt=0, description="input and output tokens in any 60 seconds"
    )
    spend_per_day: float | None = Field(
        default=None,
        gt=0,
        allow_inf_nan=False,
        description="money in any 24 hours, spread evenly, in the currency of `price`, which"
        " every model in use must have",
    )
    rate: Share | None = Field(
        default=None,
        gt=0,
        le=1,
        description="in place of those limits: judge this share of replies, all with the same"
        " chance",
    )

    @model_validator(mode="after")
    def _is_a_rate_or_limits(self) -> Self:
        if self.rate and self._given_limits():
            raise ValueError("give a rate or limits, not both: a rate ignores what it costs")
        return self

    @property
    def limits(self) -> list[Limit]:
        """Each of them holds. There are none with a plain rate."""
        usual = Limit("calls_per_minute", Unit.CALLS, _USUAL_CALLS_PER_MINUTE, 60)
        return self._given_limits() or ([] if self.rate else [usual])

    def _given_limits(self) -> list[Limit]:
        return [
            Limit(setting, unit, amount, seconds)
            for setting, unit, seconds in [
                ("calls_per_minute", Unit.CALLS, 60),
                ("tokens_per_minute", Unit.TOKENS, 60),
                ("spend_per_day", Unit.MONEY, 86_400),
            ]
            if (amount := getattr(self, setting))
        ]
