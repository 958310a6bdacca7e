"""The `judge` and `metrics` sections, and the types that several sections use."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from sampler.config.budget import Budget
from sampler.config.section import Section, Share
from scorers.judges import EndpointSettings


def comma_separated(value: object) -> object:
    items: list[Any] = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        return items
    names = (name.strip() for item in items for name in item.split(","))
    return list(dict.fromkeys(filter(None, names)))


def matching(regex: str, remedy: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(regex, value):
            raise ValueError(f"{value!r} {remedy}")
        return value

    return AfterValidator(check)


def _is_objective(value: float) -> float:
    if not 0 < value <= 1:
        raise ValueError("should be a pass rate above 0 and up to 1, such as 0.95 or 95%")
    return value


CommaSeparated = BeforeValidator(comma_separated)
Objective = Annotated[Share, AfterValidator(_is_objective)]
KafkaName = Annotated[
    str,
    matching(r"[A-Za-z0-9._-]{1,230}", "should hold only ASCII letters, digits, '.', '_' and '-'"),
]


class Price(Section):
    input_per_million_tokens: float = Field(
        ge=0,
        description="the price of a million input tokens, for the spend metric and a budget in"
        " money",
    )
    output_per_million_tokens: float = Field(
        ge=0, description="the same for output tokens. Give both or neither"
    )

    def of(self, input_tokens: int, output_tokens: int) -> float:
        total = input_tokens * self.input_per_million_tokens
        return (total + output_tokens * self.output_per_million_tokens) / 1e6


class Model(Section, EndpointSettings):
    api_key_env: Annotated[str, Field(pattern=r"^[A-Z_][A-Z0-9_]*$")] | None = Field(
        default="OPENAI_API_KEY",
        description="the variable that holds the key. Local servers need none",
    )
    price: Price | None = Field(default=None, description="what the model costs")


class Judge(Model):
    model: str | None = Field(
        default=None, min_length=1, description="naming one turns the judges on"
    )
    models: dict[str, Model] = Field(
        default={},
        description="by name, where [another model's](judges.md#rubrics-and-models) settings"
        " differ",
    )
    budget: Budget = Field(
        default=Budget(), description="[what judges may use](sampling.md#the-budget)"
    )
    max_wait_seconds: float = Field(
        default=600,
        gt=0,
        description="how long a sampled conversation waits before it is `not_evaluated`",
    )
    cache: bool = Field(
        default=True, description="reuse the verdict when the same judge meets the same content"
    )
    min_kappa: float = Field(
        default=0.6,
        ge=-1,
        le=1,
        description="the least agreement with people at which a judge may [gate](gates.md)",
    )
    recheck_minutes: float = Field(
        default=60, gt=0, description="the time between [checks for drift](calibration.md#drift)"
    )

    @property
    def overdue_seconds(self) -> float:
        """A job may wait a minute for the budget, and take another to be answered."""
        return max(120, 2 * self.timeout_seconds)

    def for_model(self, name: str) -> Model:
        own = self.models.get(name, Model())
        values = {key: getattr(self, key) for key in Model.model_fields}
        if name != self.model:
            values["price"] = None
        if own.base_url not in (None, self.base_url):
            values |= {
                "api_key_env": None,
                "api_version": None,
            }  # a key goes to its own server only
        return Model.model_construct(
            **values | {key: getattr(own, key) for key in own.model_fields_set}
        )


class Metrics(Section):
    host: str = Field(default="0.0.0.0", description="the address that it listens on")
    port: int = Field(default=9750, ge=0, le=65535, description="its port; 0 picks a free one")
    window_seconds: float = Field(
        default=900, ge=1, description="the trailing window of the pass rate gauges"
    )
