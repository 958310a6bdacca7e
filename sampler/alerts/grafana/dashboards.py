"""The three dashboards. No panel adds one criterion's verdicts to another's."""

from typing import Any

from grafana_foundation_sdk.builders import dashboard
from grafana_foundation_sdk.models.dashboard import (
    DashboardCursorSync,
    DashboardLinkType,
    VariableOption,
)

from sampler.alerts.annotations import base_url
from sampler.alerts.grafana import data_source_uid, plain, uid
from sampler.alerts.grafana.panels import (
    ALERTS,
    KAPPA,
    PASS_RATE,
    SHARE,
    Column,
    chart,
    worst_first,
)
from sampler.alerts.promql import ALL_MINUTES, Series, window
from sampler.config import Config
from sampler.evidence import PAGE_ABOVE

_TIME_RANGE = "from=${__from}&to=${__to}"


class _Rates:
    """Queries for the cells that `labels` select, in the window nearest to the gauges'."""

    def __init__(self, config: Config, by: list[str], **labels: str) -> None:
        self.minutes = min(ALL_MINUTES, key=lambda m: abs(m * 60 - config.metrics.window_seconds))
        self._series = Series(config)
        self._by = ", ".join(by)
        self._labels = labels | {"window": window(self.minutes)}
        evaluated = self.summed("weight", "pass|fail")
        attempted = self.summed("weight", "pass|fail|not_evaluated")
        self.pass_rate = f"({self.summed('weight', 'pass')} or 0 * {evaluated}) / {evaluated}"
        self.coverage = f"({evaluated} or 0 * {attempted}) / {attempted}"
        self.verdicts = self.summed("count", "pass|fail")
        self.failures = f"{self.summed('count', 'fail')} or 0 * {self.verdicts}"

    def summed(self, sum_: str, outcomes: str) -> str:
        return self._series.summed(self._by, sum_, outcome=outcomes, **self._labels)


def dashboards(config: Config) -> dict[str, Any]:
    builders = {"overview": _overview, "criterion": _criterion, "health": _health}
    boards = {
        name: plain(add(_blank(config, name), config).build()) for name, add in builders.items()
    }
    for board in boards.values():
        for number, panel in enumerate(board["panels"], 1):
            panel["id"] = number
        for link in board["links"]:
            del link["placement"]  # the SDK's default hides links in a menu
    return boards


def _blank(config: Config, name: str) -> dashboard.Dashboard:
    tags = ["judgewatch", f"judgewatch {config.name}"[:50]]
    chosen = VariableOption(text="", value=data_source_uid(config))
    source = dashboard.DatasourceVariable("datasource").label("Data source").type("prometheus")
    others = dashboard.DashboardLink("judgewatch").type(DashboardLinkType.DASHBOARDS)
    return (
        dashboard.Dashboard(f"judgewatch {config.name}: {name}")
        .uid(uid(config, name))
        .tags(tags)
        .readonly()
        .refresh("30s")
        .time("now-6h", "now")
        .tooltip(DashboardCursorSync.CROSSHAIR)
        .with_variable(source.current(chosen))
        .link(others.tags(tags[1:]).keep_time(True).include_vars(True))
    )


def _field(name: str) -> str:
    return f"${{__data.fields.{name}:percentencode}}"


def _overview(board: dashboard.Dashboard, config: Config) -> dashboard.Dashboard:
    s = Series(config)
    rates = _Rates(config, ["criterion"], scope="overall")
    in_slices = _Rates(config, ["criterion", *s.slices], scope="slice")
    every = f"0 * group by (criterion) ({s.raw('not_evaluated_total')})"
    worst_slice = f"min by (criterion) ({in_slices.pass_rate})"
    columns = [
        Column(ALERTS, f"count by (criterion) ({s('alert:firing')}) or {every}", "none"),
        Column(PASS_RATE, rates.pass_rate),
        Column("95% from", f"min by (criterion) ({s.raw('pass_rate_lower')})"),
        Column("95% to", f"max by (criterion) ({s.raw('pass_rate_upper')})"),
        Column("Corrected", f"avg by (criterion) ({s.raw('pass_rate_corrected')})"),
        Column("Objective", f"max by (criterion) ({s.raw('objective')})"),
        Column("Coverage", rates.coverage),
        Column("Worst slice", worst_slice),
        Column("Verdicts", f"{rates.verdicts} or {every}", "short"),
        Column("Calibrated", f"min by (criterion) ({s.raw('judge_calibrated')})", "bool_yes_no"),
        Column("Kappa", f"min by (criterion) ({s.raw('judge_kappa')})", KAPPA),
    ]
    name = _field("criterion")
    links = {
        "By slice": f"/d/{uid(config, 'criterion')}?var-criterion={name}"
        "&${datasource:queryparam}&${__url_time_range}",
        "Failing conversations": f"{base_url(config)}/criteria/{name}?{_TIME_RANGE}",
    }
    about = (
        f"The last {rates.minutes} minutes. A dash means that nothing was evaluated. With several"
        " replicas, the interval spans each one's own."
    )
    return (
        board.with_panel(worst_first("Criteria, worst first", about, ["criterion"], columns, links))
        .with_panel(chart("Pass rate", SHARE, {"{{criterion}}": rates.pass_rate}))
        .with_panel(chart("Pass rate of the worst slice", SHARE, {"{{criterion}}": worst_slice}))
        .with_panel(chart("Coverage", SHARE, {"{{criterion}}": rates.coverage}))
        .with_panel(_evidence_chart(s, ["criterion"]))
    )


def _criterion(board: dashboard.Dashboard, config: Config) -> dashboard.Dashboard:
    s, its = Series(config), {"criterion": "$criterion"}
    keys = s.slices or ["criterion"]
    whole = _Rates(config, ["criterion"], scope="overall", **its)
    rates = _Rates(config, keys, scope="slice", **its)
    by = ", ".join(keys)
    every = f"0 * {rates.summed('count', 'pass|fail|not_evaluated')}"
    columns = [
        Column(
            ALERTS,
            f"count by ({by}) ({s('alert:firing', scope='slice', **its)}) or {every}",
            "none",
        ),
        Column(PASS_RATE, rates.pass_rate),
        Column("Coverage", rates.coverage),
        Column("Failures", rates.failures, "short"),
        Column("Verdicts", rates.verdicts, "short"),
        Column("Share sampled", f"{rates.verdicts} / {rates.summed('weight', 'pass|fail')}"),
    ]
    page = f"{base_url(config)}/criteria/${{criterion:percentencode}}?{_TIME_RANGE}"
    links = {"Failing conversations": page + "".join(f"&slice.{n}={_field(n)}" for n in s.slices)}
    names = [criterion.name for criterion in config.enabled_criteria]
    first = VariableOption(text=names[0], value=names[0], selected=True)
    variable = dashboard.CustomVariable("criterion").label("Criterion").values(",".join(names))
    lines = {
        "pass rate": whole.pass_rate,
        "95% from": f"min({s.raw('pass_rate_lower', **its)})",
        "95% to": f"max({s.raw('pass_rate_upper', **its)})",
        "corrected": f"avg({s.raw('pass_rate_corrected', **its)})",
        "corrected, from": f"min({s.raw('pass_rate_corrected_lower', **its)})",
        "corrected, to": f"max({s.raw('pass_rate_corrected_upper', **its)})",
        "objective": f"max({s.raw('objective', **its)})",
    }
    about = f"The last {rates.minutes} minutes. Click a slice for its conversations."
    return (
        board.with_variable(variable.current(first).allow_custom_value(False))
        .link(dashboard.DashboardLink("Drill-down").type(DashboardLinkType.LINK).url(page))
        .with_panel(worst_first("$criterion by slice, worst first", about, keys, columns, links))
        .with_panel(chart("Pass rate", SHARE, lines))
        .with_panel(chart("Pass rate by slice", SHARE, {_legend(keys): rates.pass_rate}))
        .with_panel(chart("Verdicts by slice", "short", {_legend(keys): rates.verdicts}))
        .with_panel(_evidence_chart(s, keys, scope="slice", **its))
    )


def _legend(labels: list[str]) -> str:
    return " ".join(f"{{{{{label}}}}}" for label in labels)


def _evidence_chart(s: Series, labels: list[str], **chosen: str) -> Any:
    by, top = ", ".join(labels), 4 * PAGE_ABOVE
    strongest = f"max by ({by}) ({s('test:evidence', reading='judged', **chosen)})"
    quiet = f"0 * group by ({by}) ({s('window:weight', **chosen)})"
    return chart(
        "Evidence of trouble",
        "none",
        {
            _legend(labels): f"clamp_max({strongest}, {top:g}) or {quiet}",
            "alert": f"vector({PAGE_ABOVE:g})",
        },
        f"In the strongest window, against the objective or the baseline. Cut off at {top:g}.",
    )


def _health(board: dashboard.Dashboard, config: Config) -> dashboard.Dashboard:
    s = Series(config)

    def a_minute(counter: str, by: str = "") -> str:
        return f"60 * sum by ({by}) (rate({s.raw(counter)}[$__rate_interval]))"

    def latency(quantile: float) -> str:
        return f"histogram_quantile({quantile}, {a_minute('judge_latency_seconds_bucket', 'le')})"

    def seen(counter: str, by: str) -> str:
        """Most reasons never occur, and would only fill the legend."""
        return f"{a_minute(counter, by)} > 0 or on () vector(0)"

    used = (
        f"max by (limit) ({s.raw('judge_budget_used')}) / max by (limit) ({s.raw('judge_budget')})"
    )
    panels = [
        chart("Records a minute, by fate", "short", {"{{fate}}": seen("records_total", "fate")}),
        chart("Lag in records", "short", {"{{topic}}": f"sum by (topic) ({s.raw('lag_records')})"}),
        chart(
            "Replicas that can use each dependency",
            "none",
            {"{{dependency}}": f"sum by (dependency) ({s.raw('dependency_up')})"},
        ),
        chart(
            "Not evaluated, a minute",
            "short",
            {"{{criterion}} {{reason}}": seen("not_evaluated_total", "criterion, reason")},
        ),
        chart(
            "Conversations waiting for a judge",
            "short",
            {"waiting": f"max({s.raw('queue_depth')})"},
        ),
        chart("The longest wait", "s", {"oldest": f"max({s.raw('queue_age_seconds')})"}),
        chart(
            "Judge calls a minute",
            "short",
            {"{{model}} {{result}}": seen("judge_calls_total", "model, result")},
        ),
        chart("Judge latency", "s", {"median": latency(0.5), "95th percentile": latency(0.95)}),
        chart("Budget in use", SHARE, {"{{limit}}": used}),
        chart(
            "Tokens a minute",
            "short",
            {"{{model}} {{kind}}": a_minute("judge_tokens_total", "model, kind")},
        ),
        chart(
            "Spend a day, at this pace",
            "short",
            {"{{model}}": f"1440 * {a_minute('judge_spend_total', 'model')}"},
            "Needs judge.price.",
        ),
        chart(
            "Verdicts from the cache, a minute",
            "short",
            {"hits": a_minute("judge_cache_hits_total")},
        ),
        chart("Size of the store", "bytes", {"tables": f"max({s.raw('store_bytes')})"}),
        chart(
            "Dropped early for room, a minute",
            "short",
            {"{{kind}}": a_minute("dropped_early_total", "kind")},
            "The store has reached retention.max_megabytes.",
        ),
    ]
    for panel in panels:
        board.with_panel(panel)
    return board.link(
        dashboard.DashboardLink("Health page")
        .type(DashboardLinkType.LINK)
        .url(f"{base_url(config)}/health")
    )
