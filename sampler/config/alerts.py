"""The `alerts` section."""

from typing import Annotated

from pydantic import Field

from sampler.config.schema import matching
from sampler.config.section import Section, Share


class Drop(Section):
    """The least change from the baseline that is material. Both must hold."""

    factor: float = Field(default=2, gt=1, le=1000)
    difference: Share = Field(default=0.005, ge=0, lt=1)


class Alerts(Section):
    interval_seconds: int = Field(default=15, ge=1, le=60)
    drop: Drop = Drop()
    no_traffic_minutes: int = Field(default=30, ge=5, le=10_080)
    runbook_url: (
        Annotated[str, matching(r"https?://[^\s#]+", "should be a URL with no #")] | None
    ) = None
    grafana_data_source: str | None = Field(default=None, pattern=r"^[\w-]{1,40}$")
