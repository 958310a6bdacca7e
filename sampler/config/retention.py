"""The `retention` section."""

from pydantic import Field

from sampler.config.section import Section


class Retention(Section):
    conversation_days: float = Field(
        default=7,
        gt=0,
        description="how long masked conversations and their verdicts are kept, from arrival",
    )
    tally_days: float = Field(
        default=90, gt=0, description="how long counts are kept, from arrival"
    )
    examples_per_minute: int = Field(
        default=5,
        ge=0,
        description="failing conversations kept for each criterion, slice and minute. Counts"
        " are exact regardless",
    )
    max_megabytes: float = Field(
        default=4096,
        ge=1,
        allow_inf_nan=False,
        description="the store's size, beyond which the oldest conversations and then the"
        " oldest counts go early. Give it a disk of twice this",
    )
