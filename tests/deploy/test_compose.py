"""The Compose stack: its file, and every service but Grafana running on its own config."""

import json
import time
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode

import pytest
import yaml

from tests.conftest import require
from tests.deploy.stack import Stack, compose_config


def test_every_port_is_on_loopback_and_every_mounted_file_exists():
    services = compose_config()["services"].values()
    ports = [port for service in services for port in service.get("ports", [])]
    mounts = [mount for service in services for mount in service.get("volumes", [])]

    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}
    assert all(port["published"] == str(port["target"]) for port in ports)
    assert all(Path(mount["source"]).exists() for mount in mounts if mount["type"] == "bind")
    assert all(service["read_only"] for service in services if "build" in service)


def test_a_judge_that_is_named_reaches_the_rules_too():
    services = compose_config(JUDGEWATCH_JUDGE__MODEL="m")["services"]
    for name in ("judgewatch", "generate"):
        assert services[name]["environment"]["JUDGEWATCH_JUDGE__MODEL"] == "m"


@pytest.fixture(scope="module")
def stack(image, tmp_path_factory):
    require("java", "mvn", "prometheus", "prometheus-alertmanager")
    with closing(Stack(tmp_path_factory.mktemp("stack"), image)) as started:
        started.up(but=["grafana"])
        yield started


@pytest.fixture(scope="module")
def alerts(stack):
    def received():
        time.sleep(1)
        status, body = stack.get("http://localhost:9093/api/v2/alerts")
        return status == 200 and json.loads(body)

    return stack.wait(received, "an alert in Alertmanager", seconds=240)


def test_the_demos_collapse_reaches_the_pagers_route(alerts):
    assert {(a["labels"]["alertname"], a["labels"]["criterion"]) for a in alerts} == {
        ("CriterionCollapsed", "invented_figures")
    }
    assert {a["labels"].get("prompt_version") for a in alerts} - {None} == {"v13"}
    assert {a["receivers"][0]["name"] for a in alerts} == {"judgewatch-pager"}


def test_its_link_opens_with_the_token_and_not_without(stack, alerts):
    link, file = alerts[0]["annotations"]["drill_down_url"], stack.folder / "store/token"
    token = file.read_text().strip()

    assert stack.get(link)[0] == 401
    status, page = stack.get(link, token)
    assert status == 200
    assert "Collapsed" in page
    assert file.stat().st_mode & 0o777 == 0o600
    assert token not in stack.log("judgewatch")


def test_grafana_is_pointed_at_dashboards_and_at_rules_that_match(stack, alerts):
    mounts = stack.mounts("grafana")

    def outside(path):
        [target] = [target for target in mounts if Path(path).is_relative_to(target)]
        return mounts[target] / Path(path).relative_to(target)

    def provisioned(kind):
        text = outside(f"/etc/grafana/provisioning/{kind}/judgewatch.yaml").read_text()
        return yaml.safe_load(text)

    boards = list(outside(provisioned("dashboards")["providers"][0]["options"]["path"]).iterdir())
    home = stack.services["grafana"]["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"]
    assert outside(home) in boards
    assert all(board.stat().st_mode & 0o004 for board in boards)  # Grafana is another user

    [source] = provisioned("datasources")["datasources"]
    query = urlencode({"query": "judgewatch_rules_info and on (version) judgewatch:rules:loaded"})
    assert json.loads(stack.get(f"{source['url']}/api/v1/query?{query}")[1])["data"]["result"]
