"""CriterionUnverified: what has no verdict is neither a pass nor a collapse."""

import pytest

from tests.alerts.test_collapsed import OVERALL, SETTINGS, V2
from tests.services.promtool import Scenario

ALERT = "CriterionUnverified"


@pytest.mark.parametrize(("settings", "against"), [(SETTINGS, "objective"), ({}, "baseline")])
def test_an_outage_of_the_judge_is_unverified_and_no_collapse(promtool, settings, against):
    s = Scenario(80, dict(settings))
    down = s.between(40, 60)
    s.verdicts(
        "hallucination",
        "v2",
        weight=50,
        passes=49 * (1 - down),
        failures=1 - down,
        not_evaluated=50 * down,
    )
    s.quiet(end=40)
    s.firing(42, ALERT, OVERALL, V2, severity="critical", against=against)
    s.steady(ALERT, 42, 62, severity="critical", **V2)
    s.quiet(start=72)
    s.quiet("CriterionCollapsed|CriterionDropped")
    s.run(promtool)


def test_a_few_timeouts_that_could_not_matter_are_quiet(promtool):
    s = Scenario(60, dict(SETTINGS))
    s.verdicts("hallucination", "v2", passes=970, failures=20, not_evaluated=10)
    s.quiet()
    s.run(promtool)


def test_verdicts_that_are_overdue_count(promtool):
    s = Scenario(16, dict(SETTINGS))
    s.verdicts("hallucination", "v2", passes=50 * s.between(0, 10))
    for gauge in ("overdue", "overdue_weight", "overdue_weight_squared"):
        s.gauge(gauge, s.total(50 * s.between(12)), criterion="hallucination", prompt_version="v2")
    s.quiet(end=12)
    s.firing(14, ALERT, OVERALL, V2)
    s.run(promtool)


def test_a_proven_collapse_is_not_also_unverified_before_or_after_its_fix(promtool):
    s = Scenario(60, dict(SETTINGS))
    broken = s.between(5, 30)
    s.verdicts(
        "hallucination", "v2", passes=97 - 50 * broken, failures=1 + 50 * broken, not_evaluated=2
    )
    s.firing(10, "CriterionCollapsed", OVERALL, V2)
    s.quiet(ALERT, against="objective")
    s.run(promtool)
