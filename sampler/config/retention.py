"""The `retention` section."""

from pydantic import Field

from sampler.config.section import Section


class Retention(Section):
    conversation_days: float = Field(default=7, gt=0)
    tally_days: float = Field(default=90, gt=0)
    examples_per_minute: int = Field(default=5, ge=0)
