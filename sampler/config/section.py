"""What the sections of the config have in common."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator


def _share(value: object) -> object:
    if isinstance(value, str) and value.strip().endswith("%"):
        return round(float(value.strip().removesuffix("%")) / 100, 12)
    return value


Share = Annotated[float, BeforeValidator(_share)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _empty_means_default(cls, values: Any) -> Any:
        """YAML reads a key whose children are all commented out as null."""
        if isinstance(values, dict):
            return {k: v for k, v in values.items() if v is not None or k not in cls.model_fields}
        return {} if values is None else values
