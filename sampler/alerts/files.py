"""Everything that `judgewatch generate` writes."""

import json
from typing import Any

import yaml

from sampler.alerts import alertmanager, prometheus, runbook
from sampler.alerts.grafana import dashboards, provisioning
from sampler.config import Config

MARK = "Written by `judgewatch generate`. Change the config and run it again; edits here are lost."


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True  # Prometheus's rule files take no anchors


def _text(dumper: _Dumper, text: str) -> yaml.Node:
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)


_Dumper.add_representer(str, _text)


def files_for(config: Config) -> dict[str, str]:
    """Each file's text, by its path."""
    documents: dict[str, Any] = {
        "prometheus/judgewatch-recording.yaml": prometheus.recording_rules(config),
        "prometheus/judgewatch-alerts.yaml": prometheus.alerting_rules(config),
        "alertmanager/judgewatch.yaml": alertmanager.routing(),
        "grafana/provisioning/alerting/judgewatch.yaml": provisioning.alert_rules(config),
        "grafana/provisioning/dashboards/judgewatch.yaml": provisioning.dashboard_providers(config),
    }
    if not config.alerts.grafana_data_source:
        documents["grafana/provisioning/datasources/judgewatch.yaml"] = provisioning.data_sources()
    files = {
        path: f"# {MARK}\n" + yaml.dump(document, Dumper=_Dumper, sort_keys=False, width=10_000)
        for path, document in documents.items()
    }
    for name, board in dashboards.dashboards(config).items():
        text = json.dumps(board | {"description": MARK}, indent=2)
        files[f"grafana/dashboards/{name}.json"] = f"{text}\n"
    return files | {"runbook.md": f"<!-- {MARK} -->\n{runbook.markdown()}"}
