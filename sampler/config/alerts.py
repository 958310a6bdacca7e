"""The `alerts` section."""

from typing import Annotated

from pydantic import Field

from sampler.config.schema import matching
from sampler.config.section import Section, Share


class Drop(Section):
    """The least change from the baseline that is material. Both must hold."""

    factor: float = Field(
        default=2,
        gt=1,
        le=1000,
        description="how many times the [baseline's](alerts.md#evidence) failure rate makes a drop",
    )
    difference: Share = Field(
        default=0.005, ge=0, lt=1, description="and how far above that rate it must be too"
    )


class Alerts(Section):
    interval_seconds: int = Field(
        default=15, ge=1, le=60, description="how often the generated rules are evaluated"
    )
    drop: Drop = Field(default=Drop(), description="the least change that is material")
    no_traffic_minutes: int = Field(
        default=30, ge=5, le=10_080, description="the silence that raises `NoTraffic`"
    )
    runbook_url: (
        Annotated[str, matching(r"https?://[^\s#]+", "should be a URL with no #")] | None
    ) = Field(
        default=None,
        description="where you publish `runbook.md`. Without it, alerts link to the"
        " drill-down's copy, which is down when judgewatch is",
    )
    grafana_data_source: str | None = Field(
        default=None,
        pattern=r"^[\w-]{1,40}$",
        description="the uid of your Prometheus in Grafana. Without it, one is provisioned",
    )
