"""The routing that makes one page of one incident."""

from typing import Any

_BLIND = "MonitorAbsent|MonitorStalled"

# Each cause, what it would only repeat, and the labels that they share beside `deployment`.
_INHIBITIONS: list[tuple[list[str], list[str], list[str]]] = [
    (
        ['alertname=~"Criterion.+"', 'follows=""'],
        ['follows="true"'],
        ["alertname", "criterion", "against"],
    ),
    (
        ['alertname="CriterionCollapsed"'],
        ['alertname=~"CriterionDropped|CriterionUnverified"'],
        ["criterion"],
    ),
    (
        ['alertname="CriterionDropped"'],
        ['alertname="CriterionUnverified"'],
        ["criterion", "against"],
    ),
    (
        ['alertname="CriterionUnverified"', 'severity="critical"'],
        ['alertname=~"CriterionUnverified|CheckFailing"', 'severity="warning"'],
        ["criterion"],
    ),
    (['alertname="CriterionUnverified"', 'severity="critical"'], ['alertname="JudgeFailing"'], []),
    ([f'alertname=~"{_BLIND}"'], ['alertname=~"MonitorLagging|NoTraffic"'], []),
    (['alertname="NothingScored"'], ['alertname="RecordsUnreadable"'], []),
]


def routing() -> dict[str, Any]:
    """A whole config, whose receivers tell nobody until the user fills them in."""
    by_severity = [
        {"matchers": ['severity="info"'], "receiver": "judgewatch-nobody"},
        # A drop that goes on to cross its objective is inhibited before it is sent.
        {"matchers": ['severity="warning"'], "receiver": "judgewatch-warnings", "group_wait": "2m"},
        # One judge's outage leaves all of its criteria unverified.
        {"matchers": ['alertname="CriterionUnverified"'], "group_by": ["deployment", "alertname"]},
    ]
    ours = {
        "matchers": ['monitor="judgewatch"'],
        "receiver": "judgewatch-pager",
        "group_by": ["deployment", "alertname", "criterion"],
        "group_wait": "30s",
        "group_interval": "2m",
        "repeat_interval": "12h",
        "routes": by_severity,
    }
    return {
        "route": {"receiver": "judgewatch-pager", "routes": [ours]},
        "receivers": [{"name": f"judgewatch-{name}"} for name in ("pager", "warnings", "nobody")],
        "inhibit_rules": [
            {
                "source_matchers": ['monitor="judgewatch"', *cause],
                "target_matchers": ['monitor="judgewatch"', *repeat],
                "equal": ["deployment", *shared],
            }
            for cause, repeat, shared in _INHIBITIONS
        ],
    }
