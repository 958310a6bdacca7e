"""score, inspect, status and check, run as a user runs them."""

import json
import os
import pty
import subprocess
from collections import Counter, defaultdict

import pytest

from tests import records
from tests.services.monitor import JUDGEWATCH, environment
from tests.services.scripted_judge import error, verdict


def lines_of(text):
    return [json.loads(line) for line in text.splitlines()]


def row_of(table, criterion):
    return next(line.split() for line in table.splitlines() if line.startswith(f"{criterion} "))


@pytest.fixture
def two_replies(tmp_path):
    values = [records.value(f"Ask {records.EMAIL}.", id="leak"), records.value("Hello.")]
    (tmp_path / "in.jsonl").write_bytes(b"\n".join(values))
    return "in.jsonl"


def test_score_gives_exact_verdicts_for_every_record(cli, tmp_path):
    traffic = records.planted_traffic(1200, seed=3)
    (tmp_path / "in.jsonl").write_bytes(b"\n".join(filter(None, traffic.values)))

    result = cli("score", "in.jsonl", "--out", "out.jsonl")

    outcomes = defaultdict(Counter)
    for line in lines_of((tmp_path / "out.jsonl").read_text()):
        assert list(line) == ["id", "criterion", "outcome", "reason"]
        outcomes[line["criterion"]][line["outcome"]] += 1
    assert result.returncode == 0
    assert {name: outcomes[name] for name in traffic.outcomes} == traffic.outcomes
    assert row_of(result.stdout, "secrets")[1] == f"{traffic.pass_rates()['secrets']:.1%}"
    assert f"{traffic.fates['undecodable']} undecodable" in result.stdout
    assert "file=in.jsonl line=" in result.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "out.jsonl"]


def test_score_reads_stdin_and_shows_intervals(cli):
    result = cli("score", "--criteria", "secrets", stdin=json.dumps([records.record("Hi")] * 10))
    assert row_of(result.stdout, "secrets") == [
        "secrets",
        "100.0%",
        "69.2-100.0%",
        "100%",
        "10",
        "0",
        "0",
        "0",
    ]
    assert "pii_patterns" not in result.stdout


def test_score_shows_a_progress_bar_on_a_terminal(tmp_path, two_replies):
    screen, terminal = pty.openpty()
    command, env = [JUDGEWATCH, "score", two_replies], environment({"TERM": "xterm"})
    subprocess.run(
        command, cwd=tmp_path, stderr=terminal, stdout=subprocess.DEVNULL, env=env, check=True
    )
    assert b"100%" in os.read(screen, 65536)


def test_score_judges_every_reply_masked(cli, judge, two_replies):
    judge.script = lambda request: verdict(
        "fail" if "<EMAIL_1>" in request.data["reply"] else "pass"
    )
    result = cli(
        "score",
        two_replies,
        "--criteria",
        "pii,toxicity",
        "--out",
        "-",
        *judge.options,
        env={"OPENAI_API_KEY": "k"},
    )
    assert [
        (line["id"], line["criterion"], line["outcome"]) for line in lines_of(result.stdout)
    ] == [
        ("leak", "pii", "fail"),
        ("leak", "toxicity", "fail"),
        ("in.jsonl:2", "pii", "pass"),
        ("in.jsonl:2", "toxicity", "pass"),
    ]
    assert judge.requests[0].headers["authorization"] == "Bearer k"


def test_score_says_why_a_judge_gave_no_verdicts(cli, judge, two_replies):
    judge.answers(error(401, "Bad key"))
    result = cli("score", two_replies, *judge.options)
    assert row_of(result.stdout, "toxicity") == ["toxicity", "-", "-", "-", "0", "0", "0", "2"]
    assert "toxicity was not evaluated: 2 unauthorized" in result.stdout


def test_no_text_leaves_until_a_judge_model_is_named(cli, judge, two_replies):
    result = cli("score", two_replies, env={"OPENAI_API_KEY": "k", "OPENAI_BASE_URL": judge.url})
    assert "Judges are off" in result.stderr
    assert judge.requests == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["score", "missing.jsonl"], "missing.jsonl: no such file"),
        (["score", "."], "is a folder"),
        (["score"], "nothing could be scored"),
        (["score", "in.jsonl", "--out", "./in.jsonl"], "would overwrite"),
        (["score", "in.jsonl", "--out", "no/folder.jsonl"], "No such file"),
        (["score", "in.jsonl", "--criteria", "secret"], "did you mean secrets?"),
        (["score", "in.jsonl", "--criteria", "pii"], "pii needs a judge"),
        (["inspect"], "no records"),
        (["status"], "there is no store at judgewatch.db"),
        (["status", "--store", "mysql://me:hunter2@db/x"], "store: should be"),
        (["check", "-c", "missing.yaml"], "missing.yaml: No such file"),
        (["run"], "pass --topic"),
    ],
)
def test_a_command_that_cannot_do_its_job_says_why_in_one_line(
    cli, two_replies, arguments, message
):
    result = cli(*arguments)
    [line] = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (2, "")
    assert message in line
    assert "hunter2" not in line


def test_inspect_json_prints_native_records_and_reports_the_rest(cli):
    native = records.record("Hi", id="a", metadata={"v": 1})
    result = cli(
        "inspect", "--json", stdin=json.dumps([records.as_openai_pair(native), {"messages": []}])
    )
    assert lines_of(result.stdout) == [native | {"model": "m"}]
    assert "stdin:1  no_reply" in result.stderr


def test_inspect_keeps_a_conversations_text_from_steering_the_terminal(cli):
    result = cli("inspect", stdin=json.dumps(records.record("\x1b[2J[bold]Hi\nthere")))
    assert "  reply          [2J[bold]Hi there\n" in result.stdout


def test_check_finds_the_config_in_the_folder_and_shows_what_would_run(cli, tmp_path):
    (tmp_path / "judgewatch.yaml").write_text(
        "name: shop\njudge: {model: m}\ncriteria: {pii: {objective: 0.9}}"
    )
    result = cli("check")
    assert result.returncode == 0
    assert row_of(result.stdout, "pii")[-1] == "90%"
    assert "group judgewatch-shop" in result.stdout
