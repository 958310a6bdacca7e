"""The `kafka` section."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from sampler.config.schema import CommaSeparated, KafkaName, matching
from sampler.config.section import Section

SecurityProtocol = Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"]
Mechanism = Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER", "AWS_MSK_IAM"]

# Each secret is in its variable, or in the file that the key with `_file` after its name gives.
SECRET_VARIABLES = {
    "sasl_password": "KAFKA_SASL_PASSWORD",
    "ssl_key_password": "KAFKA_SSL_KEY_PASSWORD",
    "oauth_client_secret": "KAFKA_OAUTH_CLIENT_SECRET",
}


def _spelled_as_one_of(names: object) -> BeforeValidator:
    """Every client library has its own case and punctuation, and some say TLS for SSL."""

    def letters(name: str) -> str:
        return re.sub(r"[\s_.-]", "", name.upper()).replace("TLS", "SSL")

    known = {letters(name): name for name in get_args(names)}
    return BeforeValidator(lambda value: known.get(letters(str(value)), value))


def _has_no_login(address: str) -> str:
    if "@" in address:
        raise ValueError("should hold no user name or password")
    return address


def _is_a_path(value: object) -> object:
    if isinstance(value, str) and ("\n" in value.strip() or "-----BEGIN" in value):
        raise ValueError("should be the path of a file, not what the file holds")
    return value


Broker = Annotated[
    str,
    AfterValidator(_has_no_login),
    matching(r"(?:[\w.-]+|\[[\w:%]+\])(?::\d{1,5})?", "should be host:port, as in kafka:9092"),
]
TokenUrl = Annotated[
    str,
    AfterValidator(_has_no_login),
    Field(pattern=r"^https?://(?:[\w.-]+|\[[0-9A-Fa-f:]+\])(?::\d{1,5})?(?:/\S*)?$"),
]
File = Annotated[Path, BeforeValidator(_is_a_path)]


class Kafka(Section):
    bootstrap_servers: Annotated[list[Broker], CommaSeparated] = Field(
        default=["localhost:9092"], description="brokers"
    )
    topics: Annotated[list[KafkaName], CommaSeparated] = Field(
        default=[], description="topics to read. They must exist"
    )
    group_id: KafkaName | None = Field(
        default=None, description="the consumer group, if not `judgewatch-NAME`"
    )
    from_beginning: bool = Field(
        default=False, description="start a new deployment at the oldest record"
    )
    wait_at_start: bool = Field(
        default_factory=lambda: "KUBERNETES_SERVICE_HOST" in os.environ,
        description="wait for the broker and the topics on a first start too, and do not exit."
        " It is on in Kubernetes and in the image",
    )
    # Brokers refuse under 6 by default.
    session_timeout_seconds: float = Field(
        default=10, ge=6, le=300, description="how long the group waits for a killed member"
    )
    security_protocol: Annotated[SecurityProtocol, _spelled_as_one_of(SecurityProtocol)] | None = (
        Field(
            default=None,
            description="`PLAINTEXT`, `SSL`, `SASL_SSL` or `SASL_PLAINTEXT`. If left out, a"
            " mechanism means `SASL_SSL`, and any `ssl_` key `SSL`",
        )
    )
    ssl_ca_file: File | None = Field(
        default=None, description="the authorities to trust, as PEM, in place of the system's"
    )
    ssl_certificate_file: File | None = Field(
        default=None, description="the client's certificate for mutual TLS, as PEM"
    )
    ssl_key_file: File | None = Field(
        default=None, description="its private key, if the certificate's file does not hold it"
    )
    ssl_key_password_file: File | None = Field(
        default=None, description="holds the key's password, in place of `KAFKA_SSL_KEY_PASSWORD`"
    )
    ssl_check_hostname: bool = Field(
        default=True, description="require a broker's certificate to name its host"
    )
    sasl_mechanism: Annotated[Mechanism, _spelled_as_one_of(Mechanism)] | None = Field(
        default=None,
        description="`PLAIN`, `SCRAM-SHA-256`, `SCRAM-SHA-512`, `OAUTHBEARER` or `AWS_MSK_IAM`",
    )
    sasl_username: str | None = Field(default=None, description="the user, for PLAIN and SCRAM")
    sasl_password_file: File | None = Field(
        default=None, description="holds the user's password, in place of `KAFKA_SASL_PASSWORD`"
    )
    oauth_token_file: File | None = Field(
        default=None, description="holds a bearer token that something else renews"
    )
    oauth_token_url: TokenUrl | None = Field(
        default=None, description="where to get tokens with OAuth's client credentials"
    )
    oauth_client_id: str | None = Field(default=None, description="the client that asks there")
    oauth_client_secret_file: File | None = Field(
        default=None, description="holds its secret, in place of `KAFKA_OAUTH_CLIENT_SECRET`"
    )
    oauth_scope: str | None = Field(default=None, description="the scope that it asks for")
    oauth_extensions: dict[str, str] = Field(
        default={}, description="SASL extensions to send with a token, such as `logicalCluster`"
    )
    send_credentials_in_clear: bool = Field(
        default=False, description="let a password, token or client secret travel without TLS"
    )

    @property
    def protocol(self) -> SecurityProtocol:
        if self.security_protocol:
            return self.security_protocol
        return "SASL_SSL" if self.sasl_mechanism else "SSL" if self._given("ssl_") else "PLAINTEXT"

    @property
    def uses_tls(self) -> bool:
        return self.protocol.endswith("SSL")

    @property
    def uses_password(self) -> bool:
        return self.sasl_mechanism in ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")

    def _given(self, *prefixes: str) -> list[str]:
        fields = type(self).model_fields
        return [
            key for key, value in self if key.startswith(prefixes) and value != fields[key].default
        ]

    @model_validator(mode="before")
    @classmethod
    def _holds_no_secret(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            name = str(key).replace(".", "_").replace("_plain_", "_")
            name = "sasl_password" if name in ("password", "sasl_jaas_config") else name
            if name in SECRET_VARIABLES:
                raise ValueError(
                    f"{key} is not kept in the config; put the secret in the variable"
                    f" {SECRET_VARIABLES[name]}, or in a file that {name}_file names"
                )
        return values

    @model_validator(mode="after")
    def _every_key_has_its_effect(self) -> Self:
        """A key that is ignored would leave its owner feeling safer than they are."""
        uses_sasl = self.protocol.startswith("SASL")
        needs = [
            (("ssl_",), self.uses_tls, "security_protocol SSL or SASL_SSL"),
            (("ssl_key",), self.ssl_certificate_file, "ssl_certificate_file"),
            (("sasl_mechanism",), uses_sasl, "security_protocol SASL_SSL"),
            (("sasl_user", "sasl_pass"), self.uses_password, "a PLAIN or SCRAM sasl_mechanism"),
            (("oauth_",), self.sasl_mechanism == "OAUTHBEARER", "sasl_mechanism OAUTHBEARER"),
            (("oauth_client", "oauth_scope"), self.oauth_token_url, "oauth_token_url"),
            (("oauth_token_url",), self.oauth_client_id, "oauth_client_id"),
        ]
        for prefixes, is_met, what in needs:
            if not is_met and (keys := self._given(*prefixes)):
                raise ValueError(f"{keys[0]} needs {what}")
        if uses_sasl and not self.sasl_mechanism:
            raise ValueError(f"{self.protocol} needs sasl_mechanism, such as SCRAM-SHA-512")
        if self.uses_password and not self.sasl_username:
            raise ValueError(f"{self.sasl_mechanism} needs sasl_username")
        if self.sasl_mechanism == "OAUTHBEARER" and len(self._given("oauth_token_")) != 1:
            raise ValueError("OAUTHBEARER needs either oauth_token_url or oauth_token_file")
        if self.sasl_mechanism == "AWS_MSK_IAM" and not self.uses_tls:
            raise ValueError("AWS_MSK_IAM needs security_protocol SASL_SSL")
        return self

    @model_validator(mode="after")
    def _credentials_travel_safely(self) -> Self:
        if self.send_credentials_in_clear:
            return self
        consent = "or set send_credentials_in_clear: true"
        if self.sasl_mechanism in ("PLAIN", "OAUTHBEARER") and not self.uses_tls:
            raise ValueError(
                f"{self.sasl_mechanism} over SASL_PLAINTEXT shows its credentials to the network;"
                f" use SASL_SSL, {consent}"
            )
        if urlsplit(self.oauth_token_url or "").scheme == "http":
            raise ValueError(
                f"oauth_token_url shows the client's secret to the network; use https, {consent}"
            )
        return self
