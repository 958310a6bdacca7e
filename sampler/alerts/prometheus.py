"""The rule files for Prometheus."""

from typing import Any

from sampler.alerts import recording
from sampler.alerts.annotations import SOME_POD, Dialect, annotations, label
from sampler.alerts.catalog import Alert, alerts
from sampler.alerts.promql import Series
from sampler.config import Config


def recording_rules(config: Config) -> dict[str, Any]:
    return {
        "groups": [
            {
                "name": name,
                "interval": f"{seconds}s",
                "rules": [
                    {"record": rule.name, "expr": rule.expression}
                    | ({"labels": rule.labels} if rule.labels else {})
                    for rule in rules
                ],
            }
            for name, seconds, rules in recording.groups(config)
        ]
    }


def alerting_rules(config: Config) -> dict[str, Any]:
    dialect = _dialect(Series(config))
    group = {
        "name": f"judgewatch-{config.name}-alerts",
        "interval": f"{config.alerts.interval_seconds}s",
        "rules": [_rule(alert, annotations(alert, config, dialect)) for alert in alerts(config)],
    }
    return {"groups": [group]}


def _rule(alert: Alert, texts: dict[str, str]) -> dict[str, Any]:
    return {
        "alert": alert.name,
        "expr": alert.expression,
        **({"for": f"{alert.pending_minutes}m"} if alert.pending_minutes else {}),
        "labels": {"monitor": "judgewatch", "severity": alert.severity or "{{ $labels.severity }}"},
        "annotations": texts,
    }


def _dialect(s: Series) -> Dialect:
    names = s.test.split(", ")

    def with_fact(fact: str, template: str) -> str:
        # %q quotes as PromQL does, so a slice's value stays a value.
        matchers = ",".join([f"fact='{fact}'", *(f"{name}=%q" for name in names)])
        query = f'printf "judgewatch:alert:fact{{{matchers}}}" {" ".join(map(label, names))}'
        return f"{{{{ range {query} | query }}}}{template}{{{{ end }}}}"

    pods = f"judgewatch_start_time_seconds{{deployment='{s.deployment}',namespace!='',pod!=''}}"
    found = '-n {{ . | first | label "namespace" }} pod/{{ . | first | label "pod" }}'
    return Dialect(
        with_fact, f'{{{{ with query "{pods}" }}}}{found}{{{{ else }}}}{SOME_POD}{{{{ end }}}}'
    )
