"""The demo, from the checkout and as users install it."""

import json
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.conftest import require
from tests.services.monitor import JUDGEWATCH, environment
from tests.services.scripted_judge import verdict
from tests.services.waiting import wait_until
from tests.web.site import Site

ROOT = Path(__file__).parents[2]


def last_states(output):
    rows = [line.split() for line in output.rpartition("─\n")[2].partition("\n\n")[0].splitlines()]
    return {row[0]: row[1] for row in rows}


def assert_only_invented_figures_collapsed(output):
    states = last_states(output)
    assert states.pop("invented_figures") == "COLLAPSED"
    assert len(states) == 10
    assert set(states.values()) == {"healthy"}


@contextmanager
def pages_of_a_demo(command, folder):
    with subprocess.Popen(
        [command, "demo"], cwd=folder, env=environment(), text=True, stdout=subprocess.PIPE
    ) as demo:
        try:
            yield Site(demo.stdout.readline().split()[1])
        finally:
            demo.terminate()
            demo.communicate()


def test_the_address_that_it_prints_shows_the_whole_story(tmp_path):
    with pages_of_a_demo(JUDGEWATCH, tmp_path) as site:
        wait_until(lambda: site.api("/health")["fates"]["scored"]["last_day"] > 9000, "the history")
        worst, *others = site.api("/overview")["criteria"]
        report = site.api(f"/criteria/{worst['name']}")
    assert (worst["name"], worst["state"]["name"]) == ("invented_figures", "collapsed")
    assert {each["state"]["name"] for each in others} == {"healthy"}
    assert report["explanation"][0]["value"] == "v13"
    assert 20 <= sum(point["from"] >= report["drop"]["from"] for point in report["series"]) <= 30
    assert report["conversations"]


def test_one_criterion_collapses_and_the_rest_stay_healthy(cli, tmp_path):
    result = cli("demo", "--duration", "12s", env={"JUDGEWATCH_STORE": "production.db"})
    first_table = result.stdout.partition("Checks read")[0]
    assert (result.returncode, result.stderr) == (0, "")
    assert set(last_states(first_table).values()) == {"healthy"}
    assert_only_invented_figures_collapsed(result.stdout)
    assert "Judges are off" in result.stdout
    assert "--judge-model" in result.stdout
    assert list(tmp_path.iterdir()) == []


def test_the_same_traffic_goes_through_a_broker(cli, broker):
    result = cli("demo", "--bootstrap-servers", broker.address, "--duration", 14)
    assert (result.returncode, result.stderr) == (0, "")
    assert_only_invented_figures_collapsed(result.stdout)
    assert broker.partition_count("judgewatch-demo") == 3


def test_judge_verdicts_come_from_the_judge(cli, judge):
    judge.script = lambda request: verdict("fail" if "abusive" in request.instructions else "pass")
    # Under a budget, each judge has its own sample.
    one_sample = {"JUDGEWATCH_JUDGE__BUDGET__RATE": "0.5%"}
    result = cli("demo", "--duration", 4, "--store", "demo.db", *judge.options, env=one_sample)
    totals = json.loads(cli("status", "--store", "demo.db", "--json").stdout)["criteria"]
    assert last_states(result.stdout)["toxicity"] == "COLLAPSED"
    asked = sum("abusive" in request.instructions for request in judge.requests)
    assert totals["toxicity"]["fail"] == totals["pii"]["pass"] >= asked > 0
    assert "toxicity" in cli("status", "--store", "demo.db").stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_runs_when_installed_outside_the_checkout(tmp_path, source):
    def run(*command, cwd=tmp_path):
        return subprocess.run(
            command, cwd=cwd, env=environment(), check=True, text=True, stdout=subprocess.PIPE
        ).stdout

    require("git")
    copy = tmp_path / "copy"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".venv", ".git", ".*cache", "dist"))
    if source == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--outdir", "dist", copy)
        [package] = (tmp_path / "dist").iterdir()
    else:
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        for arguments in (
            ["init"],
            ["add", "."],
            [*identity, "commit", "--no-gpg-sign", "-m", "All"],
        ):
            run("git", *arguments, cwd=copy)
        package = f"git+{copy.as_uri()}"
    run(sys.executable, "-m", "venv", "venv")
    run(
        "venv/bin/pip",
        "install",
        "--quiet",
        "--no-compile",
        "-c",
        ROOT / "constraints.txt",
        package,
    )
    shutil.rmtree(copy)

    assert "healthy" in run("venv/bin/judgewatch", "demo", "--duration", "3")
    with pages_of_a_demo(tmp_path / "venv/bin/judgewatch", tmp_path) as site:
        assert [site.request(path).status for path in ("/", "/static/style.css")] == [200, 200]
