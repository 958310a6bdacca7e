"""Secrets from variables and files, and OAuth tokens. No message here quotes one."""

import os
import time
from collections.abc import Callable
from pathlib import Path

import httpx2
from kafka.net.sasl.oauth import AbstractTokenProvider
from pydantic import BaseModel, Field, ValidationError

from sampler.config.kafka import SECRET_VARIABLES, Kafka
from sampler.errors import CannotRunError

_TOKEN_TIMEOUT_SECONDS = 3  # the client's IO thread waits, and with it the group's heartbeat
_RENEW_AFTER = 0.8  # of a token's life


class TokenUnavailableError(Exception):
    """The token endpoint is down or busy."""


def read_file(settings: Kafka, key: str) -> bytes:
    path: Path = getattr(settings, key)
    try:
        return path.expanduser().read_bytes()
    except OSError as error:
        raise CannotRunError(f"kafka.{key}: cannot read {path}: {error.strerror}") from None


def _read_line(settings: Kafka, key: str) -> str:
    try:
        text = read_file(settings, key).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise CannotRunError(f"kafka.{key}: is not UTF-8 text; save it as UTF-8") from None
    lines = [line for line in text.splitlines() if line.strip()]
    if len(lines) != 1:
        raise CannotRunError(f"kafka.{key}: should hold one line, with only the secret on it")
    return lines[0]


def optional_secret(settings: Kafka, name: str) -> str:
    if getattr(settings, f"{name}_file"):
        return _read_line(settings, f"{name}_file")
    return os.environ.get(SECRET_VARIABLES[name], "").strip("\r\n")


def secret(settings: Kafka, name: str) -> str:
    if not (value := optional_secret(settings, name)):
        raise CannotRunError(
            f"{settings.sasl_mechanism} needs a secret; set the variable {SECRET_VARIABLES[name]},"
            f" or kafka.{name}_file"
        )
    return value


def source_of(settings: Kafka, name: str) -> str:
    """Where a secret was taken from, for messages."""
    return f"kafka.{name}_file" if getattr(settings, f"{name}_file") else SECRET_VARIABLES[name]


class _Grant(BaseModel):
    access_token: str = Field(min_length=1)
    expires_in: float = 60


class Tokens(AbstractTokenProvider):  # type: ignore[misc]
    """Asked on the client's IO thread, for each connection and each re-authentication."""

    def __init__(self, settings: Kafka, clock: Callable[[], float] = time.monotonic) -> None:
        self._settings = settings
        self._clock = clock
        self._token = ""
        self._renew_at = self._expires_at = float("-inf")

    def extensions(self) -> dict[str, str]:
        return self._settings.oauth_extensions

    def token(self) -> str:
        if self._settings.oauth_token_file:
            return _read_line(self._settings, "oauth_token_file").strip()
        if (now := self._clock()) >= self._renew_at:
            try:
                grant = self._ask()
            except TokenUnavailableError:
                if self._clock() >= self._expires_at:
                    raise
            else:
                self._token, self._expires_at = grant.access_token, now + grant.expires_in
                self._renew_at = now + grant.expires_in * _RENEW_AFTER
        return self._token

    def _ask(self) -> _Grant:
        settings = self._settings
        scope = {"scope": settings.oauth_scope} if settings.oauth_scope else {}
        try:
            response = httpx2.post(
                str(settings.oauth_token_url),
                data={"grant_type": "client_credentials", **scope},
                auth=(str(settings.oauth_client_id), secret(settings, "oauth_client_secret")),
                timeout=_TOKEN_TIMEOUT_SECONDS,
            )
        except httpx2.HTTPError as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise CannotRunError(
                    "the certificate of kafka.oauth_token_url cannot be verified; check the URL,"
                    " or name its authority's PEM file in the variable SSL_CERT_FILE"
                ) from None
            raise TokenUnavailableError(
                f"cannot reach kafka.oauth_token_url: {type(error).__name__}"
            ) from None
        answer = f"kafka.oauth_token_url answered with HTTP {response.status_code}"
        if response.is_server_error or response.status_code in (408, 429):
            raise TokenUnavailableError(answer)
        try:
            return _Grant.model_validate_json(response.content)
        except ValidationError:
            raise CannotRunError(
                f"{answer} and no token; check the URL, kafka.oauth_client_id, kafka.oauth_scope"
                f" and {source_of(settings, 'oauth_client_secret')}"
            ) from None
