"""The alerts on the monitor itself. Each trouble starts at minute 40."""

import numpy as np
import pytest

from sampler.alerts import rules_version
from sampler.alerts.catalog import alerts
from sampler.config import Config
from tests.services.promtool import Scenario


def read(s, per_minute, fate):
    for counter in ("records_total", "calls_total"):
        s.counter(counter, per_minute, fate=fate)


def healthy():
    s = Scenario(110)
    read(s, 100, "scored")
    read(s, 1, "undecodable")
    read(s, 5, "own_traffic")
    s.gauge("lag_records", 50, topic="t", partition="0")
    s.gauge("dependency_up", 1, dependency="store")
    s.gauge("healthy", 1)
    s.gauge("start_time_seconds", 0)
    s.gauge("offsets_lost_total", 0)
    for instance in "ab":
        s.gauge("store_info", 1, store="one", instance=instance)
    s.gauge("judge_drifted", 0, criterion="pii", changed="model")
    s.gauge("judge_labelled_timestamp_seconds", -29 * 86_400, criterion="pii")
    s.gauge("rules_info", 1, version=rules_version(s.configs[0]))
    s.verdicts("citations", "v1", passes=30, not_applicable=70)
    s.verdicts("toxicity", "v1", weight=10, passes=9.9, not_evaluated=0.1)
    return s


def absent(s, now):
    for fate, rate in [("scored", 100), ("undecodable", 1), ("own_traffic", 5)]:
        s.gauge("records_total", np.where(now, np.nan, s.total(rate)), fate=fate)


def stop_traffic(s, now):
    s.gauge("lag_records", 0, topic="t", partition="0")
    read(s, 100 * (1 - now), "scored")
    read(s, 0, "undecodable")


def stop_scoring(s, now):
    read(s, 100 * (1 - now), "scored")
    read(s, 100 * now, "no_reply")


def lose_offsets_at_start(s, now):
    s.gauge("start_time_seconds", np.where(now, 2400, np.nan), instance="b")
    s.gauge("offsets_lost_total", np.where(now, 500, np.nan), instance="b")


def hide_calls(fate):
    """Each record still holds a call that is scored, among many spans that are no calls."""

    def cause(s, now):
        s.counter("calls_total", 20 * now, fate=fate)
        s.counter("calls_total", 5000, fate="no_model_call")

    return cause


TROUBLES = [
    ("OffsetsLost", 41, lambda s, now: s.gauge("offsets_lost_total", 7 * now)),
    ("OffsetsLost", 41, lose_offsets_at_start),
    (
        "StoresDiffer",
        57,
        lambda s, now: s.gauge("store_info", np.where(now, 1, np.nan), store="two", instance="c"),
    ),
    *(("RecordsUnreadable", 52, hide_calls(f)) for f in ("redacted", "truncated", "not_captured")),
    (
        "JudgeDrifted",
        41,
        lambda s, now: s.gauge("judge_drifted", now, criterion="pii", changed="model"),
    ),
    (
        "CalibrationStale",
        41,
        lambda s, now: s.gauge(
            "judge_labelled_timestamp_seconds", 2400 - 30 * 86_400, criterion="pii"
        ),
    ),
    ("MonitorAbsent", 44, absent),
    ("MonitorStalled", 46, lambda s, now: s.gauge("dependency_up", 1 - now, dependency="store")),
    ("MonitorStalled", 46, lambda s, now: s.gauge("healthy", 1 - now)),
    (
        "MonitorLagging",
        50,
        lambda s, now: s.counter("lag_records", 200 * now, topic="t", partition="0"),
    ),
    ("NoTraffic", 72, stop_traffic),
    ("NothingScored", 53, stop_scoring),
    (
        "RecordsUnreadable",
        52,
        lambda s, now: read(s, 20 * now, "unknown_format"),
    ),
    (
        "SliceLimitReached",
        72,
        lambda s, now: s.verdicts("citations", "(other)", passes=now, labels={"model": "(other)"}),
    ),
    (
        "RulesOutOfDate",
        57,
        lambda s, now: s.gauge("rules_info", np.where(now, 1, np.nan), version="new", instance="b"),
    ),
    ("JudgeFailing", 47, lambda s, now: s.verdicts("pii", "v1", not_evaluated=10 * now)),
    ("CheckFailing", 47, lambda s, now: s.verdicts("finished", "v1", not_evaluated=10 * now)),
    (
        "CriterionNeverApplies",
        90,
        lambda s, now: s.verdicts("hallucination", "v1", not_applicable=100 * now),
    ),
    (
        "CriterionStoppedApplying",
        66,
        lambda s, now: s.verdicts(
            "citations", "v1", passes=30 * (1 - now), not_applicable=70 + 30 * now
        ),
    ),
]


def test_a_healthy_monitor_raises_nothing(promtool):
    s = healthy()
    s.quiet(".+")
    s.run(promtool)


@pytest.mark.parametrize(("alert", "minute", "cause"), TROUBLES, ids=[t[0] for t in TROUBLES])
def test_each_trouble_raises_its_alert_and_no_other(promtool, alert, minute, cause):
    s = healthy()
    cause(s, s.between(40))
    s.quiet(".+", end=40)
    s.expect(
        minute,
        'count by (alertname, deployment) (ALERTS{alertstate="firing"})',
        [({"alertname": alert, "deployment": "default"}, 1)],
    )
    s.run(promtool)


def test_a_rollout_to_another_store_is_quiet_and_an_old_loss_stops_firing(promtool):
    s = healthy()
    s.gauge("store_info", np.where(s.between(40, 50), 1, np.nan), store="two", instance="c")
    lose_offsets_at_start(s, s.between(40))
    s.quiet("StoresDiffer")
    s.quiet("OffsetsLost", start=72)
    s.run(promtool)


def test_what_every_replica_reads_from_the_store_counts_once(promtool):
    s = healthy()
    for instance in "abc":
        s.gauge("overdue", 2, criterion="toxicity", prompt_version="v1", instance=instance)
    s.expect(20, 'sum(judgewatch:overdue:sum{sum="count"})', [({}, 2)])
    s.quiet(".+")
    s.run(promtool)


def test_a_default_check_that_never_applies_notifies_nobody(promtool):
    s = healthy()
    for criterion in ("tool_calls", "hallucination"):
        s.verdicts(criterion, "v1", not_applicable=100)
    s.firing(
        60,
        "CriterionNeverApplies",
        {"criterion": "tool_calls", "severity": "info"},
        {"criterion": "hallucination", "severity": "warning"},
    )
    s.run(promtool)


def test_every_alert_has_a_test():
    on_criteria = {"CriterionCollapsed", "CriterionDropped", "CriterionUnverified"}
    assert {alert.name for alert in alerts(Config())} == on_criteria | {t[0] for t in TROUBLES}
