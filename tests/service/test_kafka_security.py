"""The security keys, and the files and variables that they name."""

import json
import sys
from contextlib import closing

import pytest
from kafka.net.sasl import get_sasl_mechanism

from sampler import config
from sampler.config.kafka import SECRET_VARIABLES, Kafka
from sampler.errors import CannotRunError
from sampler.sources.kafka_credentials import Tokens, TokenUnavailableError
from sampler.sources.kafka_security import client_options
from tests.services.aws import pretend_aws
from tests.services.certificates import issue
from tests.services.token_endpoint import CLIENT_SECRET, TokenEndpoint

SCRAM = {"sasl_mechanism": "SCRAM-SHA-512", "sasl_username": "reader"}
OAUTH = {"sasl_mechanism": "OAUTHBEARER", "oauth_client_id": "reader"}
MSK = Kafka(sasl_mechanism="AWS_MSK_IAM")


@pytest.fixture(autouse=True)
def _clean(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    pretend_aws(monkeypatch)
    for variable in SECRET_VARIABLES.values():
        monkeypatch.delenv(variable, raising=False)


@pytest.mark.parametrize(
    ("keys", "protocol", "mechanism"),
    [
        ({}, "PLAINTEXT", None),
        ({"security_protocol": "tls"}, "SSL", None),
        ({"ssl_ca_file": "ca.pem"}, "SSL", None),
        (SCRAM, "SASL_SSL", "SCRAM-SHA-512"),
        (SCRAM | {"sasl_mechanism": "ScramSha256"}, "SASL_SSL", "SCRAM-SHA-256"),
        (SCRAM | {"security_protocol": " sasl-plaintext"}, "SASL_PLAINTEXT", "SCRAM-SHA-512"),
        (
            {"security_protocol": "SaslSsl", "sasl_mechanism": "aws-msk-iam"},
            "SASL_SSL",
            "AWS_MSK_IAM",
        ),
    ],
)
def test_names_are_read_as_any_client_spells_them(keys, protocol, mechanism):
    settings = Kafka(**keys)
    assert (settings.protocol, settings.sasl_mechanism) == (protocol, mechanism)


@pytest.mark.parametrize(
    ("keys", "remedy"),
    [
        (SCRAM | {"sasl_password": "hunter2"}, "KAFKA_SASL_PASSWORD"),
        ({"sasl_plain_password": "hunter2"}, "KAFKA_SASL_PASSWORD"),
        ({"sasl.jaas.config": 'required password="hunter2";'}, "KAFKA_SASL_PASSWORD"),
        ({"oauth_client_secret": "hunter2"}, "oauth_client_secret_file"),
        ({"ssl_key_file": "-----BEGIN PRIVATE KEY-----\nhunter2"}, "the path of a file"),
        ({"bootstrap_servers": "me:hunter2@kafka:9092"}, "no user name or password"),
        (OAUTH | {"oauth_token_url": "https://me:hunter2@example.com"}, "no user name"),
        ({"security.protocol": "SSL"}, "did you mean security_protocol?"),
        ({"ssl_cafile": "ca.pem"}, "did you mean ssl_ca_file?"),
        ({"sasl_mechanism": "GSSAPI"}, "'SCRAM-SHA-512'"),
        ({"security_protocol": "SASL_SSL"}, "needs sasl_mechanism"),
        ({"sasl_mechanism": "PLAIN"}, "needs sasl_username"),
        ({"sasl_username": "reader"}, "sasl_username needs a PLAIN or SCRAM"),
        (SCRAM | {"security_protocol": "SSL"}, "needs security_protocol SASL_SSL"),
        ({"security_protocol": "PLAINTEXT", "ssl_ca_file": "ca.pem"}, "ssl_ca_file needs"),
        ({"ssl_key_file": "client.key"}, "needs ssl_certificate_file"),
        ({"sasl_mechanism": "OAUTHBEARER"}, "either oauth_token_url or oauth_token_file"),
        (OAUTH | {"oauth_token_url": "http://example.com"}, "send_credentials_in_clear"),
        (
            SCRAM | {"sasl_mechanism": "PLAIN", "security_protocol": "SASL_PLAINTEXT"},
            "send_credentials_in_clear",
        ),
    ],
)
def test_a_bad_key_gets_its_remedy_and_is_not_quoted(keys, remedy):
    with pytest.raises(CannotRunError) as raised:
        config.build({"kafka": keys}, {})
    assert remedy in str(raised.value)
    assert "hunter2" not in str(raised.value)


def test_check_reads_and_shows_no_secret(cli, tmp_path):
    keys = SCRAM | {"ssl_ca_file": "only-in-production.pem"}
    (tmp_path / "judgewatch.yaml").write_text(json.dumps({"kafka": keys}))
    result = cli("check", env={"KAFKA_SASL_PASSWORD": "hunter2"})
    assert result.returncode == 0
    assert "hunter2" not in result.stdout + result.stderr


@pytest.mark.parametrize("saved", [" pä ss", " pä ss\n", " pä ss\r\n \r\n", "\ufeff pä ss"])
def test_a_password_file_loses_its_line_end_and_nothing_else(tmp_path, saved):
    (tmp_path / "password").write_bytes(saved.encode())
    options = client_options(Kafka(**SCRAM, sasl_password_file="password"))
    assert options["sasl_plain_password"] == " pä ss"


@pytest.mark.parametrize(
    ("keys", "remedy"),
    [
        (SCRAM, "set the variable KAFKA_SASL_PASSWORD"),
        (SCRAM | {"sasl_password_file": "absent"}, "kafka.sasl_password_file: cannot read absent"),
        (SCRAM | {"sasl_password_file": "empty"}, "one line"),
        (SCRAM | {"sasl_password_file": "client.key"}, "one line"),
        (SCRAM | {"sasl_password_file": "utf-16"}, "save it as UTF-8"),
        ({"ssl_ca_file": "."}, "Is a directory"),
        ({"ssl_ca_file": "truststore.jks"}, "convert a JKS"),
        ({"ssl_ca_file": "cut.pem"}, "is damaged"),
        ({"ssl_certificate_file": "client.pem"}, "set kafka.ssl_key_file"),
        ({"ssl_certificate_file": "client.pem", "ssl_key_file": "other.key"}, "is not that of"),
        ({"ssl_certificate_file": "client.pem", "ssl_key_file": "client.key"}, "KEY_PASSWORD"),
    ],
)
def test_an_unusable_file_is_named(tmp_path, keys, remedy):
    client = issue("client")
    files = {
        "empty": b"",
        "utf-16": "hunter2".encode("utf-16"),
        "truststore.jks": b"\xfe\xed\xfe\xed",
        "cut.pem": client.certificate_pem()[:200],
        "client.pem": client.certificate_pem(),
        "client.key": client.key_pem("hunter2"),
        "other.key": issue("other").key_pem(),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    with pytest.raises(CannotRunError, match=remedy):
        client_options(Kafka(**keys))


def test_a_token_file_is_read_anew_for_each_connection(tmp_path):
    tokens = Tokens(Kafka(sasl_mechanism="OAUTHBEARER", oauth_token_file="token"))
    for token in ("first", "second"):
        (tmp_path / "token").write_text(token)
        assert tokens.token() == token


def test_a_token_is_renewed_early_and_outlasts_an_outage(monkeypatch):
    monkeypatch.setenv("KAFKA_OAUTH_CLIENT_SECRET", CLIENT_SECRET)
    with closing(TokenEndpoint()) as endpoint:
        keys = {"oauth_token_url": endpoint.url, "oauth_scope": "a b"}
        now = 0
        tokens = Tokens(Kafka(**OAUTH, **keys, send_credentials_in_clear=True), lambda: now)
        first = tokens.token()
        now = 470
        assert tokens.token() == first
        assert endpoint.forms == [{"grant_type": ["client_credentials"], "scope": ["a b"]}]
        now = 490
        assert (second := tokens.token()) != first
        now, endpoint.failing = 1080, 503
        assert tokens.token() == second
        now = 1090
        with pytest.raises(TokenUnavailableError):
            tokens.token()


def test_msk_signs_with_the_environments_identity():
    options = client_options(MSK)
    mechanism = get_sasl_mechanism(options["sasl_mechanism"])(host="broker.invalid", **options)
    key, _, *scope = json.loads(mechanism.auth_bytes())["x-amz-credential"].split("/")
    assert (key, scope) == ("invented-key-id", ["eu-west-1", "kafka-cluster", "aws4_request"])


def test_msk_says_what_it_lacks(monkeypatch):
    monkeypatch.delenv("AWS_DEFAULT_REGION")
    with pytest.raises(CannotRunError, match="set AWS_DEFAULT_REGION"):
        client_options(MSK)
    monkeypatch.setitem(sys.modules, "botocore.session", None)
    with pytest.raises(CannotRunError, match=r"judgewatch\[msk\]"):
        client_options(MSK)
