"""The files that Grafana reads from its provisioning folder."""

import math
from typing import Any

from grafana_foundation_sdk.builders import alerting, expr, prometheus
from grafana_foundation_sdk.models.alerting import RelativeTimeRange

from sampler.alerts.annotations import FACTS, SOME_POD, Dialect, annotations
from sampler.alerts.catalog import Alert, alerts
from sampler.alerts.grafana import OWN_DATA_SOURCE, data_source_uid, folder, plain, uid
from sampler.alerts.promql import Series
from sampler.config import Config

# With no dollar sign, since some versions of Grafana expand variables in annotations.
_DIALECT = Dialect(
    lambda fact, template: f"{{{{ with .Values.{fact} }}}}{template}{{{{ end }}}}", SOME_POD
)
_SCHEDULER_SECONDS = 10
# The SDK builds a rule for Grafana's API. In a file, its group gives these.
_SET_BY_THE_GROUP = ("folderUID", "orgID", "ruleGroup")


def data_sources() -> dict[str, Any]:
    source = {
        "name": "judgewatch Prometheus",
        "uid": OWN_DATA_SOURCE,
        "type": "prometheus",
        "access": "proxy",
        "url": "http://prometheus:9090",
    }
    return {"apiVersion": 1, "datasources": [source]}


def dashboard_providers(config: Config) -> dict[str, Any]:
    provider = {
        "name": folder(config),
        "folder": folder(config),
        "type": "file",
        "options": {"path": f"/var/lib/grafana/dashboards/judgewatch-{config.name}"},
    }
    return {"apiVersion": 1, "providers": [provider]}


def alert_rules(config: Config) -> dict[str, Any]:
    ticks = math.ceil(config.alerts.interval_seconds / _SCHEDULER_SECONDS)
    group = {
        "orgId": 1,
        "name": "judgewatch",
        "folder": folder(config),
        "interval": f"{ticks * _SCHEDULER_SECONDS}s",
        "rules": [_rule(alert, config) for alert in alerts(config)],
    }
    return {"apiVersion": 1, "groups": [group]}


def _rule(alert: Alert, config: Config) -> dict[str, Any]:
    s, firing = Series(config), f"group without () ({alert.expression})"
    queries = {"firing": firing}
    if alert.has_facts:
        # Grafana pairs the results of a rule's queries by their labels.
        for fact in FACTS:
            queries[fact] = f"{firing} * on ({s.test}) group_left () {s('alert:fact', fact=fact)}"
    is_firing = expr.TypeMath().ref_id("condition").expression("$firing > 0")
    rule = (
        alerting.Rule(alert.name)
        .uid(uid(config, alert.name))
        .queries([_query(name, promql, config) for name, promql in queries.items()])
        .with_query(alerting.Query("condition").datasource_uid("__expr__").model(is_firing))
        .condition("condition")
        .for_val(f"{alert.pending_minutes}m")
        .no_data_state("NoData")
        .exec_err_state("Error")
        .labels(
            {"monitor": "judgewatch"} | ({"severity": alert.severity} if alert.severity else {})
        )
        .annotations(annotations(alert, config, _DIALECT))
    )
    return {key: v for key, v in plain(rule.build()).items() if key not in _SET_BY_THE_GROUP}


def _query(name: str, promql: str, config: Config) -> alerting.Query:
    """To Grafana an empty result is a fault, so a quiet rule returns a zero."""
    model = prometheus.Dataquery().ref_id(name).expr(f"{promql}\nor on () vector(0)").instant()
    return (
        alerting.Query(name)
        .datasource_uid(data_source_uid(config))
        .relative_time_range(RelativeTimeRange(from_val=600, to=0))
        .model(model)
    )
