"""The `web` section."""

from typing import Annotated

from sampler.config.schema import Section, matching

Url = Annotated[str, matching(r"https?://\S+", "should start with https://")]


class Web(Section):
    public_url: Url | None = None
    port: int = 8750
