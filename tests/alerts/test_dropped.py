"""CriterionDropped, which needs no objective."""

import numpy as np
import pytest

from tests.services.promtool import Scenario

ALERT = "CriterionDropped"


def failing(s, version, share, size=3000):
    s.verdicts("citations", version, passes=size * (1 - share), failures=size * share)


@pytest.mark.parametrize(
    ("before", "after", "fires"),
    [
        (0.03, 0.031, False),
        (0.03, 0.055, False),
        (0.03, 0.08, True),
        (0.0001, 0.002, False),
        (0, 0.02, True),
        (0.6, 0.95, True),
    ],
)
def test_only_a_material_drop_pages(promtool, before, after, fires):
    s = Scenario(50)
    failing(s, "v1", before + (after - before) * s.between(40))
    s.quiet(end=40)
    s.firing(45, ALERT, *[{"severity": "critical"}] * fires, scope="slice")
    s.run(promtool)


def test_a_drop_only_warns_where_there_is_an_objective(promtool):
    s = Scenario(45, {"criteria": {"citations": {"objective": 0.9}}})
    failing(s, "v1", 0.01 + 0.04 * s.between(40))
    s.firing(45, ALERT, {"severity": "warning"}, scope="slice")
    s.quiet("CriterionCollapsed")
    s.run(promtool)


def test_slices_that_have_always_differed_do_not_page(promtool):
    s = Scenario(60)
    failing(s, "v1", 0.01)
    failing(s, "v2", 0.2, size=300 * s.between(2))
    s.quiet()
    s.run(promtool)


def test_a_lucky_start_sets_no_strict_limit(promtool):
    s = Scenario(60)
    s.verdicts("citations", "v1", passes=2 + 95 * s.between(15), failures=3 * s.between(15))
    s.quiet()
    s.run(promtool)


@pytest.mark.parametrize("share", [0.1, 1])
def test_a_new_slice_does_not_become_its_own_excuse(promtool, share):
    s = Scenario(8 * 60, scrape_seconds=120, evaluation_seconds=120)
    failing(s, "v1", 0.02)
    failing(s, "v2", share, size=60 * s.between(30))
    s.quiet(end=30)
    s.steady(ALERT, 50, 8 * 60, prompt_version="v2")
    s.run(promtool)


def test_a_bad_release_does_not_excuse_the_next(promtool):
    s = Scenario(150)
    failing(s, "v1", 0.02, size=3000 * s.between(0, 30))
    failing(s, "v2", 0.2, size=3000 * s.between(30, 120))
    failing(s, "v3", 0.2, size=3000 * s.between(120))
    s.firing(150, ALERT, {"prompt_version": "v3"}, scope="slice")
    s.run(promtool)


def test_a_level_that_nobody_fixes_becomes_the_baseline_within_a_day(promtool):
    s = Scenario(26 * 60, scrape_seconds=240, evaluation_seconds=240)
    failing(s, "v1", 0.02 + 0.1 * s.between(120))
    s.steady(ALERT, 128, 14 * 60, scope="slice")
    s.quiet(start=25 * 60)
    s.run(promtool)


@pytest.mark.parametrize(
    ("before", "after", "version", "fires"),
    [(0.02, 0.1, "old", True), (0.02, 0.1, "new", False), (0.1, 0.02, "new", False)],
)
def test_a_baseline_does_not_reach_back_to_another_judge(promtool, before, after, version, fires):
    s = Scenario(130)
    changed = s.between(60)
    s.gauge("start_time_seconds", 0)
    s.gauge("judge_info", np.where(changed, np.nan, 1), criterion="citations", version="old")
    s.gauge(
        "judge_info",
        np.where(changed, 1, np.nan),
        criterion="citations",
        version=version,
        model="m",
    )
    failing(s, "v1", (before + (after - before) * changed) * (1 + 3 * s.between(120)))
    if fires:
        s.firing(65, ALERT, {}, scope="slice")
    else:
        s.quiet(end=120)
    s.firing(130, ALERT, {}, scope="slice")
    s.run(promtool)
