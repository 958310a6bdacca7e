"""TLS and SASL on a real broker."""

import json
import socket
import subprocess
import threading
import time
from contextlib import closing, suppress
from types import SimpleNamespace

import pytest
from kafka import KafkaConsumer, TopicPartition

from sampler.config.kafka import SECRET_VARIABLES, Kafka
from sampler.demo.feeds import TOPIC
from sampler.errors import CannotRunError
from sampler.sources import kafka_client, kafka_probe
from sampler.sources.kafka_security import BrokerUnreachableError
from tests.conftest import require
from tests.services.aws import pretend_aws
from tests.services.monitor import JUDGEWATCH, environment
from tests.services.secure_broker import AWKWARD_USER, KEY_PASSWORD, PASSWORD, USER, SecureBroker
from tests.services.token_endpoint import CLIENT_SECRET, TokenEndpoint, unsigned_token
from tests.services.waiting import free_port, get, wait_until

RECORD = json.dumps({"messages": [{"role": "assistant", "content": "Hello."}]}).encode()
WRONG = "not-the-password"
SECRETS = ["battery", "own-password", "s-secret", WRONG, unsigned_token(USER)[:30]]
TLS = {"ssl_ca_file": "ca.pem"}
PLAIN = {"sasl_mechanism": "plain", "sasl_username": USER}
SCRAM = {"sasl_mechanism": "scram-sha-256", "sasl_username": USER}
OAUTH = {"sasl_mechanism": "OAuthBearer"}
CLIENT = {"ssl_certificate_file": "client.pem", "ssl_key_file": "client.key"}


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    require("java", "mvn")
    folder = tmp_path_factory.mktemp("secure-kafka")
    (folder / "password").write_text(f"\ufeff{PASSWORD}\r\n")
    (folder / "wrong").write_text(WRONG)
    (folder / "token").write_text(f"{unsigned_token(USER, 3600)}\n")
    (folder / "old-token").write_text(unsigned_token(USER, -60))
    with (folder / "kafka.log").open("w") as log, closing(SecureBroker(folder, log)) as started:
        yield started


@pytest.fixture(autouse=True)
def _secrets(monkeypatch):
    pretend_aws(monkeypatch)
    values = [PASSWORD, KEY_PASSWORD, CLIENT_SECRET]
    for variable, value in zip(SECRET_VARIABLES.values(), values, strict=True):
        monkeypatch.setenv(variable, value)


@pytest.fixture
def tokens():
    with closing(TokenEndpoint()) as endpoint:
        yield endpoint


def placed(broker, keys):
    return {k: str(broker.folder / v) if k.endswith("_file") else v for k, v in keys.items()}


def client_of(tokens):
    return {
        "oauth_token_url": tokens.url,
        "oauth_client_id": USER,
        "oauth_scope": "kafka",
        "send_credentials_in_clear": True,
    }


def failure(broker, listener, keys):
    settings = Kafka(bootstrap_servers=broker.at(listener), **placed(broker, keys))
    with pytest.raises(CannotRunError) as raised:
        kafka_client.connect(settings, "any")
    assert not [secret for secret in SECRETS if secret in str(raised.value)]
    return raised.value


@pytest.mark.parametrize(
    ("listener", "user", "keys"),
    [
        pytest.param("TLS", "ANONYMOUS", TLS, id="tls"),
        pytest.param("MUTUAL", f"CN={USER}", TLS | CLIENT, id="mutual"),
        pytest.param("LOGIN", USER, TLS | PLAIN | {"sasl_password_file": "password"}, id="plain"),
        pytest.param("CLEAR", USER, SCRAM | {"security_protocol": "sasl_plaintext"}, id="scram256"),
        pytest.param(
            "LOGIN",
            AWKWARD_USER,
            TLS | {"sasl_mechanism": "SCRAM_SHA_512", "sasl_username": AWKWARD_USER},
            id="scram512",
        ),
        pytest.param("LOGIN", USER, TLS | OAUTH, id="oauth"),
    ],
)
def test_records_are_read_with_two_acls_and_no_secret_shows(
    broker, start_monitor, tokens, listener, user, keys
):
    keys = placed(broker, keys) | (client_of(tokens) if OAUTH.items() <= keys.items() else {})
    topic = broker.create_topic()
    broker.allow_reading(user, topic=topic, group=f"judgewatch-{topic}")
    monitor = start_monitor(
        topic, on=SimpleNamespace(address=broker.at(listener)), config={"kafka": keys}
    ).wait_until_ready()
    if "oauth_token_url" in keys:
        time.sleep(3)  # the broker ends a session that has not signed in again by now
    broker.produce(topic, [RECORD] * 5)
    monitor.wait_for_records(5)
    monitor.wait(lambda: sum(broker.group_offsets(f"judgewatch-{topic}").values()) == 5, "a commit")

    shown = [monitor.log_file.read_text(), monitor.get("/metrics")[1], monitor.get("/readyz")[1]]
    shown += [get(f"{monitor.web_url}/health")[1]]
    assert not monitor.logs("kafka_unavailable")
    assert not [secret for secret in SECRETS if secret in "".join(shown)]
    assert monitor.stop() == 0


@pytest.mark.parametrize(
    ("address", "keys", "remedy"),
    [
        (["LOGIN"], TLS | SCRAM | {"sasl_password_file": "wrong"}, "kafka.sasl_password_file"),
        (["TLS"], {"ssl_ca_file": "other-ca.pem"}, "set kafka.ssl_ca_file"),
        (["TLS", "127.0.0.1"], TLS, "not for 127.0.0.1"),
        (["MUTUAL"], TLS, "set kafka.ssl_certificate_file"),
        (["TLS"], {}, "expects TLS; set kafka.security_protocol to SSL"),
        (["TLS"], {"ssl_ca_file": "absent.pem"}, "absent.pem: No such file"),
    ],
)
def test_run_says_in_one_line_what_to_fix(broker, cli, tmp_path, address, keys, remedy):
    config = {"kafka": placed(broker, keys), "web": {"port": 0}, "metrics": {"port": 0}}
    (tmp_path / "judgewatch.yaml").write_text(json.dumps(config))
    result = cli("run", "--bootstrap-servers", broker.at(*address), "--topic", "any")

    [line] = result.stderr.splitlines()
    assert result.returncode == 2
    assert remedy in line
    assert WRONG not in line


@pytest.mark.parametrize(
    ("listener", "keys", "remedy"),
    [
        ("LOGIN", TLS | PLAIN | {"sasl_password_file": "wrong"}, "refused the credentials"),
        ("LOGIN", TLS | SCRAM | {"sasl_username": "nobody"}, "KAFKA_SASL_PASSWORD"),
        ("LOGIN", TLS | OAUTH | {"oauth_token_file": "old-token"}, "the token's expiry"),
        ("LOGIN", TLS, "expects a login; set kafka.security_protocol to SASL_SSL"),
        ("CLEAR", {}, "OAUTHBEARER, PLAIN, SCRAM-SHA-256, SCRAM-SHA-512"),
        ("LOGIN", TLS | {"sasl_mechanism": "aws_msk_iam"}, "does not offer AWS_MSK_IAM; set"),
        ("LOGIN", SCRAM | {"security_protocol": "SASL_PLAINTEXT"}, "protocol to SASL_SSL"),
        ("TLS", TLS | SCRAM, "takes no SASL"),
        ("TLS", {"security_protocol": "TLS"}, "set kafka.ssl_ca_file"),
        ("PLAINTEXT", TLS, "does not speak TLS"),
        ("CLEAR", TLS | SCRAM, "does not speak TLS"),
        ("MUTUAL", TLS, "wants a client certificate"),
        ("MUTUAL", TLS | {"ssl_certificate_file": "stranger.pem"}, "the client's certificate"),
        ("MUTUAL", TLS | {"ssl_certificate_file": "expired.pem"}, "the client's certificate"),
        ("EXPIRED", TLS, "has expired"),
        ("MISNAMED", TLS, "not for 127.0.0.1"),
    ],
)
def test_a_refusal_is_not_taken_for_an_outage(broker, listener, keys, remedy):
    error = failure(broker, listener, keys)
    assert remedy in str(error)
    assert not isinstance(error, BrokerUnreachableError)


@pytest.mark.parametrize(
    ("listener", "keys"),
    [
        ("MISNAMED", TLS | {"ssl_check_hostname": False}),
        ("MUTUAL", TLS | {"ssl_certificate_file": "bundle.pem"}),
        ("LOGIN", TLS | OAUTH | {"oauth_token_file": "token", "oauth_extensions": {"pool": "p"}}),
        ("CLEAR", PLAIN | {"security_protocol": "SASL_PLAINTEXT", "send_credentials_in_clear": 1}),
    ],
)
def test_the_other_ways_in_work_past_a_bootstrap_server_that_is_down(broker, listener, keys):
    servers = [f"127.0.0.1:{free_port()}", broker.at(listener)]
    settings = Kafka(bootstrap_servers=servers, **placed(broker, keys))
    with closing(kafka_client.connect(settings, "any")) as consumer:
        assert consumer._cluster.brokers()


def test_a_group_that_may_not_be_read_is_named_as_the_cause(broker, start_monitor):
    topic = broker.create_topic()
    broker.allow_reading(USER, topic=topic)
    on = SimpleNamespace(address=broker.at("LOGIN"))
    monitor = start_monitor(topic, on=on, config={"kafka": placed(broker, TLS | SCRAM)})

    assert monitor.process.wait(60) == 2
    assert "Read the consumer group" in monitor.logs("cannot_run")[0]["error"]


def test_demo_traffic_is_written_over_tls_until_it_is_stopped(broker, tmp_path):
    def written():
        with closing(KafkaConsumer(bootstrap_servers=broker.address)) as consumer:
            places = [TopicPartition(TOPIC, n) for n in range(3)]
            return TOPIC in consumer.topics() and sum(consumer.end_offsets(places).values())

    (config := tmp_path / "tls.yaml").write_text(json.dumps({"kafka": placed(broker, TLS)}))
    options = ["--bootstrap-servers", broker.at("TLS"), "-c", config]
    with subprocess.Popen([JUDGEWATCH, "demo-traffic", *options], env=environment()) as producer:
        try:
            wait_until(written, "the demo's records")
        finally:
            producer.terminate()
    assert producer.returncode == 0


def test_a_token_endpoint_may_be_down_or_may_refuse(broker, tokens, monkeypatch):
    keys = TLS | OAUTH | client_of(tokens)
    tokens.failing = 503
    assert isinstance(failure(broker, "LOGIN", keys), BrokerUnreachableError)

    tokens.failing = None
    monkeypatch.setenv("KAFKA_OAUTH_CLIENT_SECRET", WRONG)
    error = failure(broker, "LOGIN", keys)
    assert "HTTP 401" in str(error)
    assert not isinstance(error, BrokerUnreachableError)


def test_an_advertised_address_that_is_out_of_reach_is_named(broker):
    error = failure(broker, "ELSEWHERE", {})
    assert isinstance(error, BrokerUnreachableError)
    assert "advertises 127.0.0.1:" in str(error)


@pytest.mark.parametrize("keys", [{}, TLS | SCRAM], ids=["plaintext", "secured"])
@pytest.mark.parametrize("port", ["closed", "hangs up", "silent"])
def test_a_broker_that_is_down_is_worth_waiting_for(broker, monkeypatch, keys, port):
    def hang_up():
        with suppress(OSError):
            while True:
                server.accept()[0].close()

    monkeypatch.setattr(kafka_probe, "CONNECT_TIMEOUT_MS", 300)
    monkeypatch.setattr(kafka_probe, "_SECOND_LOOK_MS", 300)
    threads = set(threading.enumerate())
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if port != "closed":
            server.listen()
        if port == "hangs up":
            threading.Thread(target=hang_up, daemon=True).start()
        monkeypatch.setitem(broker.ports, "DOWN", server.getsockname()[1])
        assert isinstance(failure(broker, "DOWN", keys), BrokerUnreachableError)
        if port == "hangs up":
            server.shutdown(socket.SHUT_RDWR)
    wait_until(lambda: set(threading.enumerate()) <= threads, "no thread to be left", 5)
