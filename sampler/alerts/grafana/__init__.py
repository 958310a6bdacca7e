"""Grafana's dashboards, alert rules and provisioning, built with its Foundation SDK."""

import json
from hashlib import sha256
from typing import Any

from grafana_foundation_sdk.cog.encoder import JSONEncoder

from sampler.config import Config

OWN_DATA_SOURCE = "judgewatch-prometheus"


def uid(config: Config, name: str) -> str:
    """Grafana's uids hold at most 40 characters and no dots, and a deployment's name may not."""
    return f"judgewatch-{sha256(f'{config.name}/{name}'.encode()).hexdigest()[:16]}"


def folder(config: Config) -> str:
    return f"judgewatch {config.name}"


def data_source_uid(config: Config) -> str:
    return config.alerts.grafana_data_source or OWN_DATA_SOURCE


def plain(built: object) -> Any:
    return json.loads(json.dumps(built, cls=JSONEncoder))
