"""The `retention` section."""

from pydantic import Field

from sampler.config.section import Section


class Retention(Section):
    conversation_days: float = Field(default=7, gt=0)
    tally_days: float = Field(default=90, gt=0)
    examples_per_minute: int = Field(default=5, ge=0)
    max_megabytes: float = Field(
        default=4096,
        ge=1,
        allow_inf_nan=False,
        description="The store's size, beyond which the oldest conversations and then the oldest"
        " counts go early. Give it a disk of twice this.",
    )
