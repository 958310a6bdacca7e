import json
import re
import subprocess

import pytest
import yaml

from sampler import config
from sampler.alerts import runbook
from sampler.alerts.catalog import alerts
from sampler.alerts.files import files_for
from tests.conftest import require
from tests.generated import ROOT, committed_files

CONFIGS = [
    {},
    {"slices": []},
    {
        "name": "a.very-long_name" * 10,
        "slices": ["header:x-tenant", "kafka:key", "ab.arm"],
        "web": {"public_url": "https://example.com/watch/"},
        "alerts": {
            "runbook_url": "https://example.com/{{.}}/$HOME?page=1",
            "interval_seconds": 60,
            "grafana_data_source": "own",
            "drop": {"factor": 1.5},
        },
        "criteria": {
            "pii": {"objective": 1},
            "my-own": {"question": "Is it?", "severity": "warning"},
        },
    },
    {
        "criteria": {
            name: {"enabled": False} for name in ("hallucination", "pii", "refusal", "toxicity")
        }
    },
]


def test_the_committed_files_are_not_stale():
    files = committed_files()
    stale = [path for path, text in files.items() if not path.exists() or path.read_text() != text]
    assert stale == [], "run make generated"
    folders = ["deploy/prometheus", "deploy/alertmanager", "grafana"]
    assert {p for folder in folders for p in (ROOT / folder).rglob("*.*")} <= files.keys()


@pytest.mark.parametrize("settings", CONFIGS)
def test_the_tools_accept_what_is_generated(cli, tmp_path, promtool, settings):
    require("amtool")
    (tmp_path / "judgewatch.yaml").write_text(json.dumps(settings))
    assert cli("generate", "out").returncode == 0
    rules = list((tmp_path / "out/prometheus").glob("*.yaml"))
    subprocess.run([promtool, "check", "rules", "--lint-fatal", *rules], check=True)
    subprocess.run(
        ["amtool", "check-config", tmp_path / "out/alertmanager/judgewatch.yaml"], check=True
    )


@pytest.mark.parametrize("settings", CONFIGS)
def test_grafana_gets_the_same_alerts_in_the_form_that_it_provisions(settings):
    files = files_for(config.build(dict(settings), {}))
    [ours] = yaml.safe_load(files["prometheus/judgewatch-alerts.yaml"])["groups"]
    [group] = yaml.safe_load(files["grafana/provisioning/alerting/judgewatch.yaml"])["groups"]
    assert int(group["interval"].removesuffix("s")) % 10 == 0
    boards = [json.loads(text) for name, text in files.items() if name.endswith(".json")]
    uids = [each["uid"] for each in [*group["rules"], *boards]]
    assert len(set(uids)) == len(uids)
    assert all(re.fullmatch(r"[\w-]{1,40}", uid) for uid in uids)
    for rule, grafanas in zip(ours["rules"], group["rules"], strict=True):
        assert (grafanas["title"], grafanas["for"]) == (rule["alert"], rule.get("for", "0m"))
        assert rule["expr"] in grafanas["data"][0]["model"]["expr"]
        texts = json.dumps([grafanas["annotations"], grafanas["labels"]])
        assert "$" not in texts
        used = {grafanas["condition"], *re.findall(r"\.Values\.(\w+)", texts)}
        assert used <= {query["refId"] for query in grafanas["data"]}
    for board in boards:
        assert board["templating"]["list"][0]["type"] == "datasource"
        assert {panel["datasource"]["uid"] for panel in board["panels"]} == {"${datasource}"}


def test_every_alert_has_a_section_in_the_runbook():
    assert [alert.name for alert in alerts(config.Config())] == list(runbook.SECTIONS)


def test_generate_replaces_its_own_files_and_nobody_elses(cli, tmp_path):
    assert cli("generate", "out").returncode == cli("generate", "out").returncode == 0
    (tmp_path / "out/runbook.md").write_text("Ours")
    result = cli("generate", "out")
    assert (result.returncode, (tmp_path / "out/runbook.md").read_text()) == (2, "Ours")
    assert "runbook.md is not one of ours" in result.stderr
