"""The `web` section."""

from typing import Annotated

from pydantic import AfterValidator, Field, IPvAnyNetwork, SecretStr

from sampler.config.schema import CommaSeparated, matching
from sampler.config.section import Section

_SHORTEST_TOKEN = 16


def _is_hard_to_guess(token: SecretStr) -> SecretStr:
    text = token.get_secret_value().strip()  # a mounted secret often ends with a newline
    if len(text) < _SHORTEST_TOKEN:
        raise ValueError(
            f"should have at least {_SHORTEST_TOKEN} characters; `openssl rand -hex 24` makes one"
        )
    return SecretStr(text)


_HOST = r"(?:[\w.-]+|\[[0-9A-Fa-f:]+\])"
Url = Annotated[
    str,
    matching(
        rf"https?://{_HOST}(?::\d{{1,5}})?(?:/[A-Za-z0-9._~-]+)*/?",
        "should be a URL with no query, such as https://example.com/judgewatch",
    ),
]
TraceUrl = Annotated[
    str,
    matching(
        rf"https?://{_HOST}(?::\d{{1,5}})?[/?#](?:[^\s{{}}]|\{{[\w.-]+\}})*",
        "should be a URL with fields after the host, such as https://example.com/trace/{trace_id}",
    ),
]
HostName = Annotated[str, matching(_HOST, "should be a host's name, with no scheme or port")]
HeaderName = Annotated[str, matching(r"[A-Za-z0-9-]+", "should be the name of an HTTP header")]


class Web(Section):
    enabled: bool = Field(default=True, description="serve it from `run`")
    host: str = Field(
        default="127.0.0.1",
        min_length=1,
        description="the address that it listens on. Any but loopback needs a token or a"
        " trusted proxy",
    )
    port: int = Field(default=8750, ge=0, le=65535, description="its port; 0 picks a free one")
    public_url: Url | None = Field(
        default=None,
        description="its public address, with any path prefix: the base of links in alerts",
    )
    allowed_hosts: Annotated[list[HostName], CommaSeparated] = Field(
        default=[], description="other host names that it answers to"
    )
    token: Annotated[SecretStr, AfterValidator(_is_hard_to_guess)] | None = Field(
        default=None, description="at least 16 characters. Set it as `JUDGEWATCH_WEB__TOKEN`"
    )
    trusted_proxies: Annotated[list[IPvAnyNetwork], CommaSeparated] = Field(
        default=[],
        description="addresses or networks of an [authenticating proxy](drill-down.md#access)",
    )
    user_header: HeaderName = Field(
        default="X-Forwarded-User", description="the header in which that proxy names the user"
    )
    trace_url: TraceUrl | None = Field(
        default=None,
        description="a [link to your tracing tool](drill-down.md#links), with record fields in"
        " braces",
    )
