"""Every alert, once. Prometheus's rules, Grafana's and the runbook are written from this."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

from sampler.alerts.promql import Series, any_of, tidy, window
from sampler.config import Config
from sampler.records import NOT_CONVERSATIONS, Fate
from sampler.slices import MAX_SLICES, OTHER
from sampler.trust import STALE_AFTER_DAYS

_UNREADABLE = [Fate.UNDECODABLE, Fate.UNKNOWN_FORMAT, Fate.INVALID, Fate.TOO_LARGE, Fate.TOO_DEEP]
_UNREADABLE += [Fate.REDACTED, Fate.TRUNCATED, Fate.NOT_CAPTURED]
_MOST_UNREADABLE = 0.05
_MOST_UNEVALUATED = 0.25
_MOST_SECONDS_BEHIND = 300
_LEAST_EXPECTED = 20
_LOSS_SHOWN_MINUTES = 30

_COUNTS = "$failures of $verdicts verdicts failed in the last $minutes minutes"


@dataclass(frozen=True)
class Alert:
    """In its texts, $name stands for a label, or for a fact that `recording/state.py` records."""

    name: str
    expression: str  # has a series for each alert that fires
    summary: str
    description: str
    severity: Literal["critical", "warning"] | None  # None: the series has its own
    pending_minutes: int = 0
    has_facts: bool = False
    page: str = "/health"


def alerts(config: Config) -> list[Alert]:
    s = Series(config)
    return [*_on_criteria(s), *_on_the_flow(s, config), *_on_scorers(s, config), *_on_trust(s)]


def _on_criteria(s: Series) -> Iterator[Alert]:
    yield Alert(
        "CriterionCollapsed",
        s("alert:firing", reading="judged", against="objective"),
        "$criterion is at $percent% $where, below its objective of $limit%",
        f"{_COUNTS}.$behind",
        severity=None,
        has_facts=True,
        page="/criteria/$criterion?$view",
    )
    yield Alert(
        "CriterionDropped",
        s("alert:firing", reading="judged", against="baseline"),
        "$criterion has dropped to $percent% $where, where its baseline allows $limit%",
        f"{_COUNTS}.$behind",
        severity=None,
        has_facts=True,
        page="/criteria/$criterion?$view",
    )
    yield Alert(
        "CriterionUnverified",
        s("alert:firing", reading="worst"),
        "$criterion cannot be verified $where: it may be below the $limit% of its $against",
        f"$unknown replies were not evaluated or are overdue, and {_COUNTS}.$behind",
        severity=None,
        has_facts=True,
        page="/criteria/$criterion?$view&outcome=not_evaluated",
    )


def _on_the_flow(s: Series, config: Config) -> Iterator[Alert]:
    def read(minutes: int, *fates: Fate, of: str = "records_total") -> str:
        counter = s.raw(of, fate=any_of(fates))
        return f"sum by (deployment) (increase({counter}[{minutes}m]))"

    calls = partial(read, of="calls_total")
    conversations = [fate for fate in Fate if fate not in NOT_CONVERSATIONS]
    theirs = [fate for fate in Fate if fate is not Fate.OWN_TRAFFIC]
    quiet = config.alerts.no_traffic_minutes
    yield Alert(
        "MonitorAbsent",
        f"absent({s.raw('records_total')})",
        "judgewatch is not being scraped, so nothing is watched",
        "See whether it is running, and why Prometheus's target is down.",
        "critical",
        pending_minutes=3,
    )
    yield Alert(
        "MonitorStalled",
        f"group by (deployment) ({s.raw('dependency_up')} == 0 or {s.raw('healthy')} == 0)",
        "judgewatch is running, but a replica cannot count conversations",
        "It cannot use Kafka or its store, or a loop is stuck. /readyz says which.",
        "critical",
        pending_minutes=5,
    )
    yield Alert(
        "MonitorLagging",
        f"sum by (deployment) ({s.raw('lag_records')})\n"
        f"> {read(5, *Fate)} * {_MOST_SECONDS_BEHIND / 300:g}",
        f"judgewatch is over {_MOST_SECONDS_BEHIND // 60} minutes of work behind its topic",
        "Its rates describe older traffic, so a collapse would page late.",
        "critical",
        pending_minutes=5,
    )
    lost, started = s.raw("offsets_lost_total"), s.raw("start_time_seconds")
    yield Alert(
        "OffsetsLost",
        # A loss that is found at start-up is there at the first scrape, so nothing increases.
        tidy(f"""
            group by (deployment) (
              increase({lost}[{_LOSS_SHOWN_MINUTES}m]) > 0
              or {lost} > 0 and time() - {started} < {_LOSS_SHOWN_MINUTES * 60}
            )
        """),
        "Kafka deleted records before judgewatch had read them",
        "They are in no pass rate. The log's offsets_lost lines say where and how many.",
        "warning",
    )
    yield Alert(
        "StoresDiffer",
        f"count by (deployment) (group by (deployment, store) ({s.raw('store_info')})) > 1",
        "The replicas of judgewatch use different stores",
        "Each spends the whole budget, and its pages show only a part of the traffic.",
        "warning",
        pending_minutes=15,
    )
    yield Alert(
        "NoTraffic",
        f"{read(quiet, *theirs)} == 0\n"
        f"and on (deployment) {s.raw('records_total')} offset {quiet}m",
        f"judgewatch has read no record for {quiet} minutes",
        "The product is idle, or its conversations no longer reach the topic.",
        "warning",
    )
    yield Alert(
        "NothingScored",
        f"{calls(10, *theirs)} >= {_LEAST_EXPECTED}\nand {calls(10, Fate.SCORED)} == 0",
        "Records arrive, but none is a conversation that can be scored",
        "No criterion is being watched.",
        "critical",
        pending_minutes=2,
    )
    yield Alert(
        "RecordsUnreadable",
        f"{calls(15, *_UNREADABLE)} >= 5\n> {_MOST_UNREADABLE} * {calls(15, *conversations)}",
        f"Over {_MOST_UNREADABLE:.0%} of model calls cannot be read",
        "The pass rates leave them out.",
        "warning",
        pending_minutes=5,
    )
    full = s("window:sum", window=window(15), **dict.fromkeys(s.slices or ["scope"], OTHER))
    yield Alert(
        "SliceLimitReached",
        f"group by (deployment) ({full})",
        f"Over {MAX_SLICES} slices are in use",
        f"New ones are counted together as {OTHER}, where a small one's collapse can hide.",
        "warning",
        pending_minutes=30,
    )
    yield Alert(
        "RulesOutOfDate",
        f"group by (deployment) ({s.raw('rules_info')} unless on (version) {s('rules:loaded')})",
        "The loaded rules are not those of judgewatch's running config",
        "Run judgewatch generate with that config, and load both rule files.",
        "warning",
        pending_minutes=15,
    )


def _on_scorers(s: Series, config: Config) -> Iterator[Alert]:
    def unevaluated(by: str, *, judged: bool) -> str:
        names = any_of(c.name for c in config.enabled_criteria if c.is_judged is judged)
        labels = {"criterion": names, "scope": "overall", "window": window(10)}
        unknown = s.summed(by, "count", outcome="not_evaluated|overdue", **labels)
        return f"{unknown} >= 3\n> {_MOST_UNEVALUATED} * {s.summed(by, 'count', **labels)}"

    yield Alert(
        "JudgeFailing",
        f"group by (deployment) (\n{unevaluated('deployment, criterion', judged=True)}\n)",
        f"A judge gives no verdict on over {_MOST_UNEVALUATED:.0%} of what is sampled",
        "Its pass rate rests on the remainder.",
        "critical",
        pending_minutes=5,
    )
    yield Alert(
        "CheckFailing",
        unevaluated("deployment, criterion", judged=False),
        f"The check $criterion gives no verdict on over {_MOST_UNEVALUATED:.0%} of replies",
        "Its pass rate rests on the remainder.",
        "warning",
        pending_minutes=5,
        page="/criteria/$criterion?outcome=not_evaluated",
    )
    share, skipped = s("criterion:applied_share"), s("criterion:not_applicable")
    # Most products have no use for some default check, which is worth a look and no notification.
    wanted = any_of(
        c.name for c in config.enabled_criteria if c.is_judged or c.name in config.criteria
    )
    never = f"(max_over_time({share}[1d]) == 0 and sum_over_time({skipped}[1d:15m]) >= 50)"
    yield Alert(
        "CriterionNeverApplies",
        tidy(f"""
            label_replace(
              label_replace({never}, "severity", "info", "", ""),
              "severity", "warning", "criterion", "{wanted}"
            )
        """),
        "$criterion has applied to no reply",
        "The records lack what it needs, so it watches nothing.",
        severity=None,
        pending_minutes=30,
        page="/criteria/$criterion",
    )
    yield Alert(
        "CriterionStoppedApplying",
        f"{share} == 0\nand avg_over_time({share}[1d]) * {skipped} >= {_LEAST_EXPECTED}",
        "$criterion has stopped applying",
        "The records no longer hold what it needs, so it watches nothing.",
        "warning",
        pending_minutes=10,
        page="/criteria/$criterion",
    )


def _on_trust(s: Series) -> Iterator[Alert]:
    yield Alert(
        "JudgeDrifted",
        f"group by (deployment, criterion) ({s.raw('judge_drifted')} == 1)",
        "The judge of $criterion has changed, although its config has not",
        "Its verdicts on a fixed set differ, or its server names another model. A change in its"
        " pass rate may be the judge's, and not the product's.",
        "warning",
        page="/criteria/$criterion",
    )
    labelled = f"max by (deployment, criterion) ({s.raw('judge_labelled_timestamp_seconds')})"
    yield Alert(
        "CalibrationStale",
        f"time() - {labelled} > {STALE_AFTER_DAYS} * 86400",
        f"The calibration of $criterion has no random label from the last {STALE_AFTER_DAYS} days",
        "Traffic changes, so the judge's measured errors may no longer hold.",
        "warning",
        page="/review?criterion=$criterion",
    )
