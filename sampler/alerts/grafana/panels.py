"""The kinds of panel that the dashboards are made of."""

from collections.abc import Mapping
from string import ascii_uppercase
from typing import NamedTuple

from grafana_foundation_sdk.builders import common, prometheus, table, timeseries
from grafana_foundation_sdk.models.common import DataSourceRef, LegendDisplayMode, LegendPlacement
from grafana_foundation_sdk.models.dashboard import DataTransformerConfig, DynamicConfigValue
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

_DATA_SOURCE = DataSourceRef(type_val="prometheus", uid="${datasource}")
SHARE = "percentunit"
KAPPA = "locale"
ALERTS = "Alerts"
PASS_RATE = "Pass rate"


class Column(NamedTuple):
    title: str
    query: str
    unit: str = SHARE


def chart(
    title: str, unit: str, lines: Mapping[str, str], description: str = ""
) -> timeseries.Panel:
    """`lines` maps each legend to its query."""
    legend = common.VizLegendOptions().show_legend(True).display_mode(LegendDisplayMode.LIST)
    panel = (
        timeseries.Panel()
        .title(title)
        .description(description)
        .datasource(_DATA_SOURCE)
        .unit(unit)
        .legend(legend.placement(LegendPlacement.BOTTOM))
        .span(12)
        .height(9)
    )
    for ref_id, (name, query) in zip(ascii_uppercase, lines.items(), strict=False):
        panel.with_target(_query(ref_id, query).legend_format(name).range())
    return panel.max(1) if unit == SHARE else panel.min(0)


def worst_first(
    title: str,
    description: str,
    keys: list[str],
    columns: list[Column],
    links: Mapping[str, str],
) -> table.Panel:
    """A row for each value of the labels in `keys`. `links` maps titles to each row's URLs."""
    names = {f"Value #{ref}": c.title for ref, c in zip(ascii_uppercase, columns, strict=False)}
    layout = {
        "excludeByName": {"Time": True},
        "indexByName": {name: place for place, name in enumerate([*keys, *names])},
        "renameByName": names,
    }
    order = [(ALERTS, True), (PASS_RATE, False)]
    panel = (
        table.Panel()
        .title(title)
        .description(description)
        .datasource(_DATA_SOURCE)
        .with_transformation(DataTransformerConfig(id_val="merge", options={}))
        .with_transformation(DataTransformerConfig(id_val="organize", options=layout))
        .sort_by([common.TableSortByFieldState().display_name(n).desc(d) for n, d in order])
        .no_value("-")
        .span(24)
        .height(14)
    )
    for ref_id, column in zip(ascii_uppercase, columns, strict=False):
        panel.with_target(_query(ref_id, column.query).format(PromQueryFormat.TABLE).instant())
        settings = _settings(unit=column.unit, decimals=2 if column.unit in (SHARE, KAPPA) else 0)
        panel.override_by_name(column.title, settings + _RED_IF_ANY * (column.title == ALERTS))
    for key in keys:
        urls = [{"title": name, "url": url} for name, url in links.items()]
        panel.override_by_name(key, _settings(links=urls))
    return panel


def _query(ref_id: str, query: str) -> prometheus.Dataquery:
    return prometheus.Dataquery().ref_id(ref_id).datasource(_DATA_SOURCE).expr(query)


def _settings(**values: object) -> list[DynamicConfigValue]:
    return [DynamicConfigValue(id_val=name, value=value) for name, value in values.items()]


_RED_IF_ANY = _settings(
    color={"mode": "thresholds"},
    thresholds={
        "mode": "absolute",
        "steps": [{"color": "transparent", "value": None}, {"color": "red", "value": 1}],
    },
    **{"custom.cellOptions": {"type": "color-background"}},
)
