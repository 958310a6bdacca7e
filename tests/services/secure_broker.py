"""One broker with a listener for each kind of security, and ACLs."""

from kafka.admin import (
    ACL,
    ACLOperation,
    ACLPermissionType,
    ResourcePattern,
    ResourceType,
    UserScramCredentialUpsertion,
)

from tests.services.broker import Broker
from tests.services.certificates import issue
from tests.services.waiting import free_port

USER = "reader"
AWKWARD_USER = "team=ml,app=judgewatch"
PASSWORD = "correct hörse#battery"
KEY_PASSWORD = "the-key's-own-password"

_PROTOCOLS = {
    "PLAINTEXT": "PLAINTEXT",
    "CONTROLLER": "PLAINTEXT",
    "TLS": "SSL",
    "MUTUAL": "SSL",
    "LOGIN": "SASL_SSL",
    "CLEAR": "SASL_PLAINTEXT",
    "EXPIRED": "SSL",
    "MISNAMED": "SSL",  # advertises a name that its certificate does not have
    "ELSEWHERE": "PLAINTEXT",  # advertises a closed port
}
_MODULES = "org.apache.kafka.common.security"
_LOGINS = {
    "plain": f'plain.PlainLoginModule required user_{USER}="{PASSWORD}"',
    "scram-sha-256": "scram.ScramLoginModule required",
    "scram-sha-512": "scram.ScramLoginModule required",
    # Kafka's own validator of unsigned tokens.
    "oauthbearer": 'oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="b"',
}


class SecureBroker(Broker):
    def __init__(self, folder, log):
        self.folder = folder
        self.ports = {name: free_port() for name in _PROTOCOLS}
        self._write_certificates()
        super().__init__(folder, self.ports["PLAINTEXT"], log=log, overrides=self._settings())
        with self.admin() as admin:
            admin.alter_user_scram_credentials(
                [
                    UserScramCredentialUpsertion(USER, "SCRAM-SHA-256", PASSWORD),
                    UserScramCredentialUpsertion(AWKWARD_USER, "SCRAM-SHA-512", PASSWORD),
                ]
            )

    def at(self, listener, host="localhost"):
        return f"{host}:{self.ports[listener]}"

    def allow_reading(self, user, **names):
        """What docs/kafka.md asks for: `topic` and `group`."""
        resources = [ResourcePattern(ResourceType[kind.upper()], n) for kind, n in names.items()]
        read = ACLOperation.READ, ACLPermissionType.ALLOW
        with self.admin() as admin:
            done = admin.create_acls([ACL(f"User:{user}", "*", *read, r) for r in resources])
        assert not done["failed"]

    def _write_certificates(self):
        authority, stranger = issue("authority"), issue("another-authority")
        client = issue(USER, authority)
        files = {
            "ca.pem": authority.certificate_pem(),
            "other-ca.pem": stranger.certificate_pem(),
            "client.pem": client.certificate_pem(),
            "client.key": client.key_pem(KEY_PASSWORD),
        }
        bundles = {
            "broker.pem": issue("localhost", authority),
            "expired.pem": issue("localhost", authority, days=-1),
            "bundle.pem": client,
            "stranger.pem": issue(USER, stranger),
        }
        files |= {name: it.key_pem() + it.certificate_pem() for name, it in bundles.items()}
        for name, content in files.items():
            (self.folder / name).write_bytes(content)

    def _settings(self):
        advertised = {name: self.at(name) for name in _PROTOCOLS if name != "CONTROLLER"}
        advertised["MISNAMED"] = self.at("MISNAMED", "127.0.0.1")
        advertised["ELSEWHERE"] = f"127.0.0.1:{free_port()}"
        logins = {
            f"listener.name.{listener}.{mechanism}.sasl.jaas.config": f"{_MODULES}.{login};"
            for listener in ("login", "clear")
            for mechanism, login in _LOGINS.items()
        }
        return logins | {
            "listeners": ",".join(f"{n}://127.0.0.1:{port}" for n, port in self.ports.items()),
            "advertised.listeners": ",".join(f"{n}://{at}" for n, at in advertised.items()),
            "listener.security.protocol.map": ",".join(f"{n}:{p}" for n, p in _PROTOCOLS.items()),
            "controller.quorum.voters": f"1@{self.at('CONTROLLER', '127.0.0.1')}",
            "num.network.threads": 1,
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": self.folder / "broker.pem",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.folder / "ca.pem",
            "listener.name.mutual.ssl.client.auth": "required",
            "listener.name.expired.ssl.keystore.location": self.folder / "expired.pem",
            "sasl.enabled.mechanisms": ",".join(_LOGINS).upper(),
            "connections.max.reauth.ms": 3000,
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS",
        }
