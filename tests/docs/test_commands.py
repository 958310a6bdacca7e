"""Every shell block of the manual runs, in a folder with the files and the store that it names."""

import json
import shlex
import shutil
import time
from contextlib import closing

import pytest
from kafka.admin import UserScramCredentialUpsertion

from tests import records
from tests.conftest import require
from tests.docs.pages import blocks_of, examples_in
from tests.docs.shell import Shell
from tests.services import postgres as postgres_server
from tests.services.broker import java
from tests.services.monitor import Monitor, judgewatch
from tests.services.scripted_judge import ScriptedJudge, verdict
from tests.services.secure_broker import PASSWORD, SecureBroker
from tests.web.site import Site

TOPIC = "llm-conversations"
WRONG = "45 days"


def exchanges(count, version="v13"):
    """Every tenth reply is wrong, and its label says so."""
    for number in range(count):
        is_wrong = number % 10 == 0
        yield records.record(
            f"Returns take {WRONG if is_wrong else '30 days'}, says {version}.",
            f"Can I return item {number}?",
            id=f"c-{number}",
            user_id="nadia@postbox.net" if number == 0 else None,
            context=[records.POLICY],
            metadata={"prompt_version": version},
            labels={"hallucination": "fail" if is_wrong else "pass"},
        )


def answer(request):
    schema = request.body["response_format"]["json_schema"]["schema"]
    labels = schema["properties"]["verdict"]["enum"]
    if "fail" not in labels:
        return verdict(labels[0])
    return verdict("fail" if WRONG in str(request.data["reply"]) else "pass")


@pytest.fixture(scope="module")
def judge():
    with closing(ScriptedJudge()) as server:
        server.script = answer
        yield server


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    """Of its own, since the manual's topics and groups have fixed names."""
    require("java", "mvn")
    folder = tmp_path_factory.mktemp("kafka")
    with (folder / "kafka.log").open("w") as log, closing(SecureBroker(folder, log)) as started:
        for topic in (TOPIC, "chat", "agents"):
            started.create_topic(name=topic)
        values = [json.dumps(each).encode() for each in exchanges(320)]
        started.produce(TOPIC, values)
        with started.producer() as producer:
            for value in values[:20]:
                producer.send("chat", value, timestamp_ms=int(time.time() - 3600) * 1000)
            producer.flush()
        yield started


@pytest.fixture(scope="module")
def deployment(tmp_path_factory, broker, judge):
    """The folder of a monitor that has run, and whose judge has been labelled and calibrated."""
    folder = tmp_path_factory.mktemp("deployment")
    off = {name: {"enabled": False} for name in ("pii", "refusal", "toxicity")}
    settings = {
        "name": "default",
        "kafka": {"topics": [TOPIC]},
        "judge": {"model": "NAME", "base_url": judge.url, "budget": {"rate": 1}},
        "criteria": {"hallucination": {"objective": 0.8}, **off},
    }
    (folder / "judgewatch.yaml").write_text(json.dumps(settings))
    monitor = Monitor(folder, broker, [TOPIC], "--from-beginning", config=settings)
    try:
        monitor.wait(
            lambda: monitor.metric("verdicts_total", criterion="hallucination") == 320, "verdicts"
        )
        site = Site(monitor.web_url)
        for _ in range(100):
            drawn = site.api("/review", criterion="hallucination")["conversation"]
            label = "fail" if WRONG in drawn["record"]["messages"][-1]["content"] else "pass"
            body = {"conversation": drawn["key"], "criterion": "hallucination", "label": label}
            site.api("/labels", body | {"origin": "review"})
    finally:
        monitor.stop()
    for command in [
        ["calibrate", "--criterion", "hallucination"],
        ["export", "labels", "--out", "labels.csv"],
    ]:
        result = judgewatch(*command, cwd=folder)
        assert result.returncode == 0, result.stderr
    files = {"replies": "v13", "labelled": "v13", "v12": "v12", "v13": "v13"}
    for name, version in files.items():
        lines = [json.dumps(each) + "\n" for each in exchanges(20, version)]
        (folder / f"{name}.jsonl").write_text("".join(lines))
    return folder, drawn["key"]


def with_a_served_store(shell, block, request):
    shell.run("judgewatch serve\n")


def with_postgresql(shell, block, request):
    if "postgresql://" in block.text:
        url = request.getfixturevalue("postgres").new_database()
        shell.names |= {
            "postgresql://judgewatch@db:5432/judgewatch": url.replace(
                f":{postgres_server.PASSWORD}", ""
            ),
            "PGPASSWORD=...": f"PGPASSWORD={shlex.quote(postgres_server.PASSWORD)}",
        }


def with_a_login(shell, block, request):
    """The page's own config, and Kafka's own tool."""
    broker, folder = request.getfixturevalue("broker"), shell.folder
    with broker.admin() as admin:
        user = UserScramCredentialUpsertion("judgewatch", "SCRAM-SHA-512", PASSWORD)
        admin.alter_user_scram_credentials([user])
    tool = folder / "kafka-acls.sh"
    tool.write_text(f'#!/bin/sh\nexec {shlex.join(java("org.apache.kafka.tools.AclCommand"))} "$@"')
    tool.chmod(0o755)
    (folder / "admin.properties").touch()
    settings = blocks_of(block.page, "yaml")[0].text
    (folder / "judgewatch.yaml").write_text(settings.replace("/etc/kafka", str(broker.folder)))
    shell.variables["JUDGEWATCH_KAFKA__BOOTSTRAP_SERVERS"] = broker.at("LOGIN")
    shell.names["PASSWORD=..."] = f"PASSWORD={shlex.quote(PASSWORD)}"
    if "kafka-acls.sh" not in block.text:
        shell.run_block(next(b for b in blocks_of(block.page, "sh") if "kafka-acls.sh" in b.text))


_PREPARATIONS = {
    "docs/api.md": with_a_served_store,
    "docs/store.md": with_postgresql,
    "docs/kafka.md": with_a_login,
}


@pytest.mark.parametrize("block", examples_in("sh"), ids=str)
def test_the_commands_run(block, tmp_path, broker, judge, deployment, request):
    require("curl")
    folder, key = deployment
    # Whoever runs `init` has no config or store yet.
    unmade = ["judgewatch.*"] if "judgewatch init" in block.text else []
    shutil.copytree(folder, tmp_path, ignore=shutil.ignore_patterns(*unmade), dirs_exist_ok=True)
    shell = Shell(tmp_path, judge, broker)
    request.addfinalizer(shell.stop)
    shell.names['"KEY"'] = f'"{key}"'
    if prepare := _PREPARATIONS.get(block.page):
        prepare(shell, block, request)
    shell.run_block(block)
    shell.stop()


@pytest.mark.parametrize(
    "command",
    [
        "judgewatch status --no-such-option",
        "judgewatch serve --store missing.db",
        "curl -s localhost:9750/metrics | cat",
        "curl -s elsewhere.invalid:1234",
        "frobnicate",
        "make no-such-target",
        "make bench-nothing",
        "make chaos ARGS=--no-such-option",
        "docker run judgewatch:0.1.0 run --no-such-option",
        "pip install '.[nothing]'",
    ],
)
def test_a_wrong_command_would_be_noticed(command, tmp_path, judge):
    with pytest.raises((AssertionError, FileNotFoundError)):
        Shell(tmp_path, judge).run(command + "\n")
