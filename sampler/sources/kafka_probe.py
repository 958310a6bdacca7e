"""Tries a connection to learn why it fails. kafka-python retries, then reports only a timeout."""

import ssl
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import Any

from kafka import errors
from kafka.net.compat import KafkaNetClient
from kafka.protocol.sasl import SaslHandshakeRequest

from sampler.config.kafka import Kafka
from sampler.errors import CannotRunError
from sampler.sources.kafka_credentials import TokenUnavailableError, source_of
from sampler.sources.kafka_security import (
    CONNECT_TIMEOUT_MS,
    BrokerUnreachableError,
    client_options,
)

_SECOND_LOOK_MS = 2000
# OpenSSL's X509_V_ERR_ codes.
_OUT_OF_DATE = (9, 10)
_WRONG_NAME = (62, 64)


def unreachable(settings: Kafka) -> BrokerUnreachableError:
    return BrokerUnreachableError(
        f"cannot reach a Kafka broker at {','.join(settings.bootstrap_servers)}; check"
        " --bootstrap-servers, and that the broker's advertised address can be reached from here"
    )


def require_access(settings: Kafka) -> None:
    """Returns once a bootstrap server, and a broker that it names, have let us in.

    Raises `BrokerUnreachableError` if waiting may help, and otherwise `CannotRunError`. It does
    not retry, so a port that is closed fails at once.
    """
    with _connections(client_options(settings)) as manager:
        nodes = manager.cluster.bootstrap_brokers()
        if not (first := _first_to_admit(settings, manager, nodes)):
            raise unreachable(settings)
        try:
            metadata = manager.cluster.refresh_metadata
            _wait(manager, manager.call_soon(metadata, first.node_id), CONNECT_TIMEOUT_MS)
        except errors.KafkaError:
            _raise_if_login_is_missing(settings, first)
            raise unreachable(settings) from None
        brokers = sorted(manager.cluster.brokers())
        if not brokers:
            raise unreachable(settings)
        if not _first_to_admit(settings, manager, brokers):
            raise BrokerUnreachableError(
                f"Kafka at {_address(first)} answers, but advertises {_address(brokers[0])}, which"
                " cannot be reached from here; check the broker's advertised.listeners"
            )


@contextmanager
def _connections(options: dict[str, Any]) -> Iterator[Any]:
    with closing(KafkaNetClient(**options, client_id="judgewatch")) as client:
        manager = client._manager
        manager._build_transport = partial(_hearing_last_words, manager._build_transport)
        yield manager


async def _hearing_last_words(build: Any, *arguments: Any, **keywords: Any) -> Any:
    """A broker says why and hangs up. kafka-python drops what it said if it sees both at once."""
    transport = await build(*arguments, **keywords)
    receive, send = transport._sock_recv, transport._sock_send

    def receive_first() -> tuple[bytes, Exception | None]:
        data, error = receive()
        return data, None if data else error  # the next read meets the end again

    transport._sock_recv = receive_first
    transport._sock_send = lambda: (send()[0], None)
    return transport


def _wait(manager: Any, future: Any, timeout_ms: float) -> Any:
    # Also bounds the TLS handshake, which has no time limit of its own.
    return manager.run(manager.wait_for, future, max(timeout_ms, 1))


def _address(node: Any) -> str:
    return f"{node.host}:{node.port}"


def _first_to_admit(settings: Kafka, manager: Any, nodes: list[Any]) -> Any:
    """None if they all seem down. One that refuses does not matter if another admits."""
    deadline = time.monotonic() + CONNECT_TIMEOUT_MS / 1000
    attempts = [manager.get_connection(n.node_id, refresh_metadata_on_err=False) for n in nodes]
    failures = []
    for node, attempt in zip(nodes, attempts, strict=True):
        try:
            _wait(manager, attempt.init_future, (deadline - time.monotonic()) * 1000)
        except Exception as error:  # a SASL mechanism may raise anything
            failures.append((node, error))
        else:
            return node
    for node, failure in failures:
        if isinstance(failure, CannotRunError):
            raise failure
        if isinstance(failure, TokenUnavailableError):
            raise BrokerUnreachableError(str(failure))
        if why := _refusal(settings, node, failure):
            raise CannotRunError(f"Kafka at {_address(node)} {why}")
        if not isinstance(failure, errors.KafkaError | OSError):
            raise BrokerUnreachableError(
                f"cannot sign in to Kafka at {_address(node)}: {type(failure).__name__}"
            )
    return None


def _refusal(settings: Kafka, node: Any, error: Exception) -> str | None:
    """None unless there is proof: a proxy before a broker that is down also just hangs up.

    What the broker says is never quoted, because it may repeat a name or a token.
    """
    if isinstance(error, errors.SaslAuthenticationFailedError):
        return f"refused the credentials; check {_credentials(settings)}"
    if isinstance(error, errors.UnsupportedSaslMechanismError):
        offered = ", ".join(_mechanisms(settings, node) or ["what its listener enables"])
        return f"does not offer {settings.sasl_mechanism}; set kafka.sasl_mechanism to {offered}"
    if isinstance(error, errors.IllegalSaslStateError):
        return "takes no SASL on this port; use its SASL port, or remove kafka.sasl_mechanism"
    if not isinstance(error, errors.KafkaConnectionError | errors.KafkaProtocolError):
        return None
    cause = next((e for e in (*error.args, error.__context__) if isinstance(e, ssl.SSLError)), None)
    if isinstance(cause, ssl.SSLCertVerificationError):
        return _distrust(cause, node.host)
    sasl = "SASL_" if settings.sasl_mechanism else ""
    if not settings.uses_tls:
        if _speaks_tls(node):
            return f"expects TLS; set kafka.security_protocol to {sasl}SSL"
        return None
    if cause and "ALERT" in (cause.reason or "") and "INTERNAL" not in cause.reason:
        if settings.ssl_certificate_file:
            return (
                f"refused the client's certificate ({cause.reason}); check that"
                " kafka.ssl_certificate_file is in date, and from an authority that it trusts"
            )
        return (
            f"broke off TLS ({cause.reason}), as it does when it wants a client certificate; set"
            " kafka.ssl_certificate_file and kafka.ssl_key_file"
        )
    if _mechanisms(Kafka(), node) is not None:
        return (
            "does not speak TLS on this port; use its TLS port, or set kafka.security_protocol to"
            f" {sasl}PLAINTEXT"
        )
    return None


def _credentials(settings: Kafka) -> str:
    if settings.uses_password:
        password = source_of(settings, "sasl_password")
        return f"kafka.sasl_username, {password}, and that the user has {settings.sasl_mechanism}"
    if settings.sasl_mechanism == "OAUTHBEARER":
        return "the token's expiry, issuer, audience and scope, and kafka.oauth_extensions"
    return "AWS_DEFAULT_REGION, and that the IAM policy allows kafka-cluster:Connect"


def _distrust(error: ssl.SSLCertVerificationError, host: str) -> str:
    if error.verify_code in _WRONG_NAME:
        return (
            f"has a certificate that is not for {host}; use a name that it lists, in"
            " kafka.bootstrap_servers and in the broker's advertised.listeners"
        )
    if error.verify_code in _OUT_OF_DATE:
        return f"cannot be trusted ({error.verify_message}); renew it, or check this clock"
    return (
        f"has a certificate that cannot be verified ({error.verify_message}); set"
        " kafka.ssl_ca_file to the authority that signed it"
    )


def _raise_if_login_is_missing(settings: Kafka, node: Any) -> None:
    if not settings.sasl_mechanism and (offered := _mechanisms(settings, node)):
        protocol = "SASL_SSL" if settings.uses_tls else "SASL_PLAINTEXT"
        raise CannotRunError(
            f"Kafka at {_address(node)} expects a login; set kafka.security_protocol to"
            f" {protocol}, and kafka.sasl_mechanism to {', '.join(offered)}"
        )


def _mechanisms(settings: Kafka, node: Any) -> list[str] | None:
    """Those that a listener offers, asked with no login. None if it does not answer."""
    protocol = "SSL" if settings.uses_tls else "PLAINTEXT"
    anonymous = settings.model_copy(update={"security_protocol": protocol, "sasl_mechanism": None})
    with _connections(client_options(anonymous) | _only(node)) as manager:
        [target] = manager.cluster.bootstrap_brokers()
        answer = manager.send(SaslHandshakeRequest(mechanism="", max_version=1), target.node_id)
        with suppress(errors.KafkaError):
            return sorted(_wait(manager, answer, _SECOND_LOOK_MS).mechanisms)
    return None


def _speaks_tls(node: Any) -> bool:
    """A handshake that gets as far as a certificate is proof, whoever signed it."""
    with _connections({"security_protocol": "SSL"} | _only(node)) as manager:
        [target] = manager.cluster.bootstrap_brokers()
        attempt = manager.get_connection(target.node_id, refresh_metadata_on_err=False)
        try:
            _wait(manager, attempt.init_future, _SECOND_LOOK_MS)
        except errors.KafkaError as error:
            return "CERTIFICATE" in str(error)
    return True


def _only(node: Any) -> dict[str, Any]:
    host = f"[{node.host}]" if ":" in node.host else node.host
    return {"bootstrap_servers": [f"{host}:{node.port}"]}
