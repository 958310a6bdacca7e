"""From Kafka to the pager, with the generated rules, routing and timings as they ship.

Two deployments share one Prometheus. In one a criterion collapses; the other's judge is stopped.
"""

import itertools
import json
import math
import statistics
import threading
import time
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
import yaml
from playwright.sync_api import expect

from tests import labelled, records
from tests.conftest import require
from tests.services.alertmanager import Alertmanager
from tests.services.monitor import Monitor, judgewatch
from tests.services.prometheus import Prometheus
from tests.services.scripted_judge import HANG_UP, ScriptedJudge, verdict
from tests.services.waiting import free_port, wait_until

SETTINGS = {
    "criteria": {"hallucination": {"objective": 0.95}, "toxicity": {"objective": 0.99}},
    "judge": {"price": {"input_per_million_tokens": 1, "output_per_million_tokens": 5}},
}
# No check or screen tells the two apart.
TRUE, INVENTED = "Returns are accepted.", "Returns accepted are."
GROUP_INTERVAL_SECONDS = 120


def produce(broker, topic, broken, stop):
    """3,000 conversations a minute, of which prompt v13 has 2%."""
    numbers = itertools.count()
    with broker.producer() as producer:
        while not stop.wait(1):
            for n in itertools.islice(numbers, 50):
                version = "v12" if n % 50 else "v13"
                reply = INVENTED if version == "v13" and broken.is_set() else TRUE
                fields = {"model": "shop-bot", "metadata": {"prompt_version": version}}
                producer.send(
                    topic, records.value(reply, f"Question {n}", context=[records.POLICY], **fields)
                )


def judged(request):
    is_invented = request.data["reply"] == INVENTED and "its sources" in request.instructions
    return verdict("fail", evidence=[INVENTED]) if is_invented else labelled.judge_rudeness(request)


@pytest.fixture(scope="module")
def incident(broker, tmp_path_factory):
    require("prometheus", "prometheus-alertmanager")
    topic, folder = broker.create_topic(partitions=3), tmp_path_factory.mktemp("paging")
    broken, stop, monitors, judges = threading.Event(), threading.Event(), {}, {}
    with ExitStack() as stack:
        for name in ("collapsing", "blind"):
            (folder / name).mkdir()
            judge = judges[name] = stack.enter_context(closing(ScriptedJudge()))
            judge.script = judged if name == "collapsing" else judge.script
            monitor = monitors[name] = Monitor(
                folder / name,
                broker,
                [topic],
                *judge.options,
                config=SETTINGS | {"name": name, "web": {"port": free_port()}},
            )
            stack.callback(monitor.kill)
            result = judgewatch(
                "generate", "out", "-c", f"config-{monitor.port}.yaml", cwd=monitor.folder
            )
            assert result.returncode == 0, result.stderr
            monitor.wait_until_ready()
        own = ["-c", f"config-{monitors['collapsing'].port}.yaml", *judges["collapsing"].options]
        labels = [labelled.write(folder / "l.jsonl"), "--label", "toxicity"]
        result = judgewatch(
            "calibrate", *labels, "--criterion", "hallucination", *own, cwd=folder / "collapsing"
        )
        assert result.returncode == 0, result.stderr
        routing = (folder / "blind/out/alertmanager/judgewatch.yaml").read_text()
        alertmanager = stack.enter_context(closing(Alertmanager(folder, routing)))
        prometheus = Prometheus(
            folder,
            *(monitor.port for monitor in monitors.values()),
            rule_files=folder.glob("*/out/prometheus/*.yaml"),
            alertmanager=alertmanager.address,
        )
        stack.callback(prometheus.close)
        producer = threading.Thread(target=produce, args=(broker, topic, broken, stop))
        producer.start()
        stack.callback(producer.join)
        stack.callback(stop.set)

        def pages(name):
            return [
                n for n in alertmanager.notifications if n["commonLabels"]["deployment"] == name
            ]

        time.sleep(45)
        assert prometheus.samples('ALERTS{alertstate="firing"}') == []
        broken.set()
        judges["blind"].script = lambda request: HANG_UP
        judges["blind"].close()
        wait_until(lambda: all(map(pages, monitors)), "both pages", seconds=600)
        time.sleep(GROUP_INTERVAL_SECONDS + 20)  # for a second page, if there were one
        yield SimpleNamespace(
            pages=pages,
            prometheus=prometheus,
            monitor=monitors["collapsing"],
            out=folder / "collapsing/out",
        )


def test_a_collapse_that_the_mean_hides_is_one_page_that_names_criterion_and_slice(incident):
    [page] = incident.pages("collapsing")
    [alert] = page["alerts"]
    assert (page["receiver"], alert["labels"]["alertname"]) == (
        "judgewatch-pager",
        "CriterionCollapsed",
    )
    summary = alert["annotations"]["summary"]
    assert summary.startswith("hallucination is at ")
    assert 'for model="shop-bot", prompt_version="v13", below its objective of 95%' in summary
    assert " verdicts failed in the last " in alert["annotations"]["description"]
    assert "kubectl port-forward" in alert["annotations"]["description"]
    rates = incident.prometheus.query('judgewatch_pass_rate{deployment="collapsing"}', "criterion")
    assert statistics.mean(rates.values()) > 0.95


def test_the_pages_link_leads_to_the_cause_and_a_label(incident, page):
    texts = incident.pages("collapsing")[0]["alerts"][0]["annotations"]
    page.goto(texts["drill_down_url"])
    expect(page.locator("h1")).to_have_text("hallucination Collapsed")
    expect(page.locator(".suspects tbody th").first).to_have_text("prompt_version v13")
    page.locator(".findings a").first.click()
    expect(page.locator(".reply mark")).to_have_text(INVENTED)
    page.get_by_role("button", name="Disagree").click()
    expect(page.locator(".given")).to_contain_text("You disagreed")
    exported = json.loads(judgewatch("export", "labels", cwd=incident.monitor.folder).stdout)
    assert (exported["labels"], exported["metadata"]) == (
        {"hallucination": "pass"},
        {"prompt_version": "v13"},
    )

    page.goto(texts["runbook_url"])
    expect(page.locator(":target h2")).to_have_text("CriterionCollapsed")


def test_a_stopped_judge_is_unverified_and_no_collapse(incident):
    pages = incident.pages("blind")
    alerts = [alert["labels"] for page in pages for alert in page["alerts"]]
    assert {labels["alertname"] for labels in alerts} == {"CriterionUnverified"}
    assert {labels["criterion"] for labels in alerts} == {"hallucination", "toxicity"}
    assert len({page["groupKey"] for page in pages}) == 1
    collapses = 'ALERTS{deployment="blind", alertname=~"CriterionCollapsed|CriterionDropped"}'
    assert incident.prometheus.samples(f"count_over_time({collapses}[1h])") == []


def test_the_budget_held_and_moved_to_the_broken_slice(incident):
    calls = "sum by (deployment) (judgewatch_judge_calls_total {})"
    in_a_minute = f"{calls.format('')} - {calls.format('offset 55s')}"
    most = incident.prometheus.query(f"max_over_time(({in_a_minute})[1h:1s])", "deployment")
    assert all(30 < calls <= 60 for calls in most.values())
    chosen = 'deployment="collapsing", criterion="hallucination", sum="count", window="2m"'
    verdicts = f'judgewatch:window:sum{{{chosen}, scope="slice"}}'
    by_slice = incident.prometheus.query(f"sum by (prompt_version) ({verdicts})", "prompt_version")
    assert by_slice["v13"] > 2 * by_slice["v12"]


def test_no_rule_failed_to_evaluate(incident):
    rules = [
        rule for group in incident.prometheus.api("rules")["groups"] for rule in group["rules"]
    ]
    assert {rule["health"] for rule in rules} == {"ok"}


def test_every_dashboard_query_returns_data(incident):
    panels = [
        panel
        for path in (incident.out / "grafana/dashboards").glob("*.json")
        for panel in json.loads(path.read_text())["panels"]
    ]
    assert len(panels) > 20
    for panel in panels:
        for target in panel["targets"]:
            query = (
                target["expr"]
                .replace("$criterion", "hallucination")
                .replace("$__rate_interval", "1m")
            )
            if "not_evaluated_total" in query:
                query = query.replace("collapsing", "blind")
            samples = incident.prometheus.samples(query.removesuffix(" or on () vector(0)"))
            assert samples, (panel["title"], query)
            assert all(math.isfinite(value) for _, value in samples), (panel["title"], query)


@pytest.mark.parametrize("name", ["collapsing", "blind"])
def test_grafanas_rules_see_what_prometheus_alerts_on(incident, name):
    file = incident.out.parents[1] / name / "out/grafana/provisioning/alerting/judgewatch.yaml"
    [group], now, firing = yaml.safe_load(file.read_text())["groups"], time.time() - 20, 0

    def labels(query, but=()):
        rows = incident.prometheus.api("query", query=query, time=now)["result"]
        return sorted(
            sorted((k, v) for k, v in row["metric"].items() if k not in but) for row in rows
        )

    for rule in group["rules"]:
        queries = [
            query["model"]["expr"] for query in rule["data"] if query["refId"] != "condition"
        ]
        if rule["for"] == "0m":
            own = ("__name__", "alertname", "alertstate", "monitor")
            expected = labels(f'ALERTS{{alertname="{rule["title"]}", deployment="{name}"}}', own)
            firing += len(expected)
            assert [labels(query) for query in queries] == [expected or [[]]] * len(queries)
        else:
            assert all(map(labels, queries))
    assert firing
