"""Which alerts real Alertmanager lets through, and to whom."""

from contextlib import closing

import pytest

from sampler.alerts.files import files_for
from sampler.config import Config
from tests.conftest import require
from tests.services.alertmanager import Alertmanager
from tests.services.waiting import wait_until


def alert(name, criterion=None, severity="critical", **labels):
    about = {"criterion": criterion, "against": "objective"} if criterion else {}
    return {"alertname": name, "severity": severity, "monitor": "judgewatch"} | about | labels


COLLAPSED = alert("CriterionCollapsed", "pii", prompt_version="v1")
UNVERIFIED = alert("CriterionUnverified", "pii")


@pytest.fixture(scope="module")
def alertmanager(tmp_path_factory):
    require("prometheus-alertmanager")
    routing = files_for(Config())["alertmanager/judgewatch.yaml"]
    with closing(Alertmanager(tmp_path_factory.mktemp("routing"), routing)) as started:
        yield started


@pytest.mark.parametrize(
    ("first", "second", "receiver"),
    [
        (COLLAPSED, COLLAPSED | {"prompt_version": "v2", "follows": "true"}, None),
        (COLLAPSED, COLLAPSED | {"prompt_version": "v2"}, "pager"),
        (COLLAPSED, alert("CriterionCollapsed", "toxicity", follows="true"), "pager"),
        (COLLAPSED, alert("CriterionDropped", "pii", "warning", against="baseline"), None),
        (COLLAPSED, alert("CriterionDropped", "toxicity", "warning"), "warnings"),
        (COLLAPSED, UNVERIFIED, None),
        (COLLAPSED, UNVERIFIED | {"deployment": "another"}, "pager"),
        (COLLAPSED, alert("JudgeFailing"), "pager"),
        (UNVERIFIED, alert("JudgeFailing"), None),
        (UNVERIFIED, UNVERIFIED | {"severity": "warning", "against": "baseline"}, None),
        (alert("CriterionDropped", "pii", "warning", against="baseline"), UNVERIFIED, "pager"),
        (
            alert("CriterionDropped", "pii", against="baseline"),
            UNVERIFIED | {"against": "baseline"},
            None,
        ),
        (alert("MonitorStalled"), alert("MonitorLagging"), None),
        (alert("NothingScored"), alert("RecordsUnreadable", severity="warning"), None),
        (alert("MonitorAbsent"), alert("CriterionNeverApplies", "pii", "info"), "nobody"),
    ],
)
def test_what_only_repeats_an_alert_is_inhibited(alertmanager, request, first, second, receiver):
    own = {"deployment": request.node.name}
    alertmanager.post(own | first)

    def state(labels):
        [found] = [each for each in alertmanager.alerts() if each["labels"] == labels]
        [name] = [each["name"] for each in found["receivers"]]
        return name.removeprefix("judgewatch-") if found["status"]["state"] == "active" else None

    alertmanager.post(own | second)
    wait_until(lambda: state(own | second) == receiver, f"it to go to {receiver}", seconds=5)
    assert state(own | first)
