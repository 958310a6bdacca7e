"""Turns the `kafka` section into the options with which any kafka-python client connects."""

import ssl
from pathlib import Path
from typing import Any

from sampler.config.kafka import Kafka
from sampler.errors import CannotRunError
from sampler.sources import kafka_credentials as credentials

CONNECT_TIMEOUT_MS = 8000


class BrokerUnreachableError(CannotRunError):
    """Waiting may cure it. Any other `CannotRunError` from connecting needs a person."""


def client_options(settings: Kafka) -> dict[str, Any]:
    """Holds secrets, so never log it. Raises `CannotRunError` if a file or a secret is unusable."""
    return {
        "bootstrap_servers": settings.bootstrap_servers,
        "bootstrap_timeout_ms": CONNECT_TIMEOUT_MS,
        "security_protocol": settings.protocol,
        **(_tls_options(settings) if settings.uses_tls else {}),
        **(_sasl_options(settings) if settings.sasl_mechanism else {}),
    }


def _tls_options(settings: Kafka) -> dict[str, Any]:
    """Paths and not a context: each connection reads them, and so finds renewed certificates."""
    trial = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    authorities = _pem_file(settings, "ssl_ca_file", "CERTIFICATE")
    certificate = _pem_file(settings, "ssl_certificate_file", "CERTIFICATE")
    key = _pem_file(settings, "ssl_key_file", "PRIVATE KEY")
    # Even if empty: given None, OpenSSL would ask for it on the terminal.
    password = credentials.optional_secret(settings, "ssl_key_password")
    if authorities:
        try:
            trial.load_verify_locations(authorities)
        except ssl.SSLError:
            raise CannotRunError(f"kafka.ssl_ca_file: {authorities} is damaged") from None
    if certificate:
        try:
            trial.load_cert_chain(certificate, key, password)
        except ssl.SSLError as error:
            raise CannotRunError(_why_no_identity(settings, error)) from None
    return {
        "ssl_check_hostname": settings.ssl_check_hostname,
        "ssl_cafile": authorities,
        "ssl_certfile": certificate,
        "ssl_keyfile": key,
        "ssl_password": password,
    }


def _pem_file(settings: Kafka, key: str, kind: str) -> Path | None:
    path: Path | None = getattr(settings, key)
    if path and f"{kind}-----".encode() not in credentials.read_file(settings, key):
        raise CannotRunError(
            f"kafka.{key}: {path} holds no {kind.lower()} in PEM form; convert a JKS, PKCS #12 or"
            " DER file with keytool or openssl, and save text as UTF-8"
        )
    return path.expanduser() if path else None


def _why_no_identity(settings: Kafka, error: ssl.SSLError) -> str:
    key = "ssl_key_file" if settings.ssl_key_file else "ssl_certificate_file"
    text = credentials.read_file(settings, key)
    if b"PRIVATE KEY" not in text:
        return "kafka.ssl_certificate_file holds no private key; set kafka.ssl_key_file"
    if error.reason in ("KEY_VALUES_MISMATCH", "NO_CERTIFICATE_ASSIGNED"):
        return f"the key in kafka.{key} is not that of the certificate in ssl_certificate_file"
    if b"ENCRYPTED" in text:
        source = credentials.source_of(settings, "ssl_key_password")
        return f"the key in kafka.{key} is encrypted; put its password in {source}"
    return f"kafka.ssl_certificate_file or its key cannot be used: {error.reason or 'damaged'}"


def _sasl_options(settings: Kafka) -> dict[str, Any]:
    options: dict[str, Any] = {"sasl_mechanism": settings.sasl_mechanism}
    if settings.uses_password:
        user = str(settings.sasl_username)
        if settings.sasl_mechanism != "PLAIN":  # RFC 5802's escapes, which kafka-python leaves out
            user = user.replace("=", "=3D").replace(",", "=2C")
        options["sasl_plain_username"] = user
        options["sasl_plain_password"] = credentials.secret(settings, "sasl_password")
    elif settings.sasl_mechanism == "OAUTHBEARER":
        options["sasl_oauth_token_provider"] = credentials.Tokens(settings)
    else:
        _require_aws_identity()
    return options


def _require_aws_identity() -> None:
    try:
        from botocore.exceptions import BotoCoreError  # type: ignore[import-untyped]
        from botocore.session import Session  # type: ignore[import-untyped]
    except ImportError:
        raise CannotRunError("AWS_MSK_IAM needs an extra: pip install 'judgewatch[msk]'") from None
    try:
        session = Session()
        if not session.get_config_variable("region"):
            raise CannotRunError("AWS_MSK_IAM needs the cluster's region; set AWS_DEFAULT_REGION")
        if not session.get_credentials():
            raise CannotRunError(
                "AWS_MSK_IAM found no credentials; give this process a role, or set"
                " AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
            )
    except BotoCoreError as error:
        raise CannotRunError(
            f"AWS_MSK_IAM cannot use the AWS settings: {type(error).__name__}"
        ) from None
