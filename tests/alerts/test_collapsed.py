"""CriterionCollapsed, and the traps that a plainer rule falls into."""

from itertools import product

import numpy as np
import pytest

from sampler import config
from tests.services.promtool import Scenario

ALERT = "CriterionCollapsed"
SETTINGS = {"criteria": {"hallucination": {"objective": 0.95}}}
OVERALL, V2 = {"scope": "overall"}, {"scope": "slice", "prompt_version": "v2"}


def scenario(minutes, settings=SETTINGS, **timing):
    """With a large, healthy slice."""
    built = Scenario(minutes, dict(settings), **timing)
    built.verdicts("hallucination", "v1", weight=100, passes=39, failures=1)
    return built


def born_at(s, minute):
    return lambda totals: np.where(s.times > minute, totals, np.nan)


def test_a_small_slice_pages_with_its_name_rate_counts_and_links(promtool):
    s = scenario(12, SETTINGS | {"web": {"public_url": "https://example.com/watch/"}})
    version = 'v2 "{{ . }}" &é\\'
    broken = s.between(10)
    s.verdicts("hallucination", version, weight=2, passes=20 - 12 * broken, failures=12 * broken)
    s.quiet(end=10)
    link = (
        "https://example.com/watch/criteria/hallucination?at=720&slice.model="
        "&slice.prompt_version=v2+%22%7B%7B+.+%7D%7D%22+%26%C3%A9%5C"
    )
    labels = {
        "deployment": "default",
        "monitor": "judgewatch",
        "severity": "critical",
        "criterion": "hallucination",
        "scope": "slice",
        "prompt_version": version,
        "against": "objective",
        "reading": "judged",
    }
    texts = {
        "summary": 'hallucination is at 40.0% for model="",'
        ' prompt_version="v2 \\"{{ . }}\\" &é\\\\",'
        " below its objective of 95%",
        "description": f"24 of 40 verdicts failed in the last 2 minutes. Open {link}",
        "drill_down_url": link,
        "runbook_url": "https://example.com/watch/runbook#criterioncollapsed",
    }
    s.page(12, ALERT, (labels, texts))
    s.run(promtool)


def test_a_page_during_a_catch_up_says_so_and_with_no_public_url_how_to_get_in(promtool):
    s = Scenario(61, SETTINGS | {"slices": []})
    s.gauge("start_time_seconds", 0, namespace="shop", pod="bot-7")
    s.verdicts("hallucination", "", failures=30 * s.between(60), passes=10)
    s.counter(
        "verdict_delay_seconds_total",
        30 * 1800 * s.between(60),
        criterion="hallucination",
        outcome="fail",
    )
    link = "http://localhost:8750/criteria/hallucination?at=1860"
    labels = {
        "deployment": "default",
        "monitor": "judgewatch",
        "severity": "critical",
        "criterion": "hallucination",
        "against": "objective",
        "reading": "judged",
    }
    texts = {
        "summary": "hallucination is at 40.0% overall, below its objective of 95%",
        "description": "30 of 50 verdicts failed in the last 2 minutes. These replies are about 30"
        f" minutes old: judgewatch is behind. Open {link}"
        " after kubectl port-forward -n shop pod/bot-7 8750",
        "drill_down_url": link,
        "runbook_url": "http://localhost:8750/runbook#criterioncollapsed",
    }
    s.page(61, ALERT, (labels | OVERALL, texts), (labels | {"scope": "slice"}, texts))
    s.run(promtool)


def test_a_total_collapse_pages_although_no_pass_series_exists(promtool):
    s = Scenario(4, dict(SETTINGS))
    s.verdicts("hallucination", "v2", weight=50, failures=3)
    s.quiet(end=1)
    s.firing(3, ALERT, OVERALL, V2)
    s.run(promtool)


def test_a_slice_whose_only_burst_is_in_its_first_scrape_pages(promtool):
    s = scenario(12)
    s.gauge("start_time_seconds", -9000)
    s.verdicts("hallucination", "v2", failures=20 * s.between(10, 11), scraped=born_at(s, 10))
    s.quiet(end=10)
    s.firing(11, ALERT, V2)
    s.run(promtool)


@pytest.mark.parametrize(("started", "expected"), [(540, [OVERALL, V2]), (-9000, [])])
def test_what_a_replica_holds_at_first_sight_counts_only_if_it_is_young(
    promtool, started, expected
):
    s = Scenario(12, dict(SETTINGS))
    s.gauge("start_time_seconds", born_at(s, 10)(started))
    s.verdicts("hallucination", "v2", failures=20 * s.between(9, 10), scraped=born_at(s, 10))
    s.firing(12, ALERT, *expected)
    s.run(promtool)


@pytest.mark.parametrize("missed", [1, 3, 20])
def test_failed_scrapes_do_not_count_old_failures_again(promtool, missed):
    s = Scenario(60, dict(SETTINGS))

    def with_a_gap(totals):
        return np.where(s.between(30, 30 + missed), np.nan, totals)

    s.gauge("start_time_seconds", with_a_gap(0))
    s.verdicts(
        "hallucination", "v2", failures=900 * s.between(0, 2), passes=900, scraped=with_a_gap
    )
    s.firing(3, ALERT, OVERALL, V2)
    s.quiet(start=20)
    s.run(promtool)


def test_a_reset_that_the_squares_hide_does_not_page(promtool):
    s = scenario(12)
    before, labels = (
        s.between(0, 10),
        {"criterion": "hallucination", "prompt_version": "v2", "outcome": "fail"},
    )
    after = s.between(10)
    # Three failures of weight 100; after a restart, one of weight 174.
    s.gauge("verdicts_total", 3 * before + after, **labels)
    s.gauge("verdict_weight_total", 300 * before + 174 * after, **labels)
    s.gauge("verdict_weight_squared_total", 30_000 * before + 174**2 * after, **labels)
    s.verdicts("hallucination", "v2", weight=10, passes=50)
    s.quiet()
    s.run(promtool)


def test_a_restart_that_only_the_failures_show_does_not_page(promtool):
    s = Scenario(4, dict(SETTINGS))
    first, second = s.between(0, 1), s.between(1)
    s.gauge("start_time_seconds", 70 * second)
    for counter in ("verdicts_total", "verdict_weight_total", "verdict_weight_squared_total"):
        labels = {"criterion": "hallucination", "prompt_version": "v2"}
        s.gauge(counter, 10_000 * first + 10_010 * second, outcome="pass", **labels)
        s.gauge(counter, 400 * first + 390 * second, outcome="fail", **labels)
    s.quiet()
    s.run(promtool)


@pytest.mark.parametrize(("scrape", "evaluation"), [(15, 15), (60, 15), (20, 30)])
def test_short_windows_are_not_extrapolated(promtool, scrape, evaluation):
    s = scenario(8, scrape_seconds=scrape, evaluation_seconds=evaluation)
    # An evidence of 10.6, which a tenth more of everything would make a page.
    s.verdicts("hallucination", "v2", failures=5 * s.between(4, 5), passes=s.between(4, 5))
    labels = 'prompt_version="v2", outcome="fail", sum="count", window="2m"'
    failures = f"sum(max_over_time(judgewatch:window:sum{{{labels}}}[8m]))"
    s.expect(8, f"round({failures}, 0.001)", [({}, 5)])
    s.quiet()
    s.run(promtool)


@pytest.mark.parametrize(
    ("retries", "squares", "expected"), [(14, 14, [V2]), (14, 14**2, []), (200, 200**2, [])]
)
def test_retries_of_one_conversation_do_not_page(promtool, retries, squares, expected):
    s = scenario(12)
    s.verdicts("hallucination", "v2", passes=5, failures=retries * s.between(10, 11))
    s.gauge(
        "verdict_weight_squared_total",
        squares * s.between(10),
        criterion="hallucination",
        prompt_version="v2",
        outcome="fail",
    )
    s.firing(11, ALERT, *expected)
    s.run(promtool)


def test_an_alert_ends_soon_after_the_fix_and_a_relapse_pages_again(promtool):
    s = scenario(90)
    broken = s.between(10, 50) + s.between(80)
    s.verdicts("hallucination", "v2", passes=49 - 29 * broken, failures=1 + 29 * broken)
    s.steady(ALERT, 11, 55, **V2)
    s.quiet(start=61, end=80)
    s.firing(82, ALERT, V2)
    s.run(promtool)


def test_a_slow_burn_with_good_spells_pages_once(promtool):
    s = scenario(120)
    bad = np.isin(s.times % 12, range(7))
    s.verdicts("hallucination", "v2", passes=45, failures=8 * bad)
    s.steady(ALERT, 30, 120, **V2)
    s.run(promtool)


@pytest.mark.parametrize("others_go_on", [True, False])
def test_silence_resolves_an_alert_only_if_other_slices_are_heard(promtool, others_go_on):
    s = Scenario(30, dict(SETTINGS))
    s.verdicts("hallucination", "v1", passes=5000 * s.between(0, 30 if others_go_on else 10))
    s.verdicts("hallucination", "v2", failures=10 * s.between(5, 10))
    s.firing(10, ALERT, V2)
    s.firing(22, ALERT, *[V2] * (not others_go_on))
    s.run(promtool)


def test_slices_that_join_an_incident_follow_its_page_and_end_with_it(promtool):
    s = Scenario(50, dict(SETTINGS))
    broken = s.between(5, 30)
    for version, size in [("v1", 500), ("v2", 1)]:
        s.verdicts(
            "hallucination", version, passes=size * (1 - broken / 2), failures=size * broken / 2
        )
    s.firing(
        30,
        ALERT,
        {"prompt_version": "v1"},
        {"prompt_version": "v2", "follows": "true"},
        scope="slice",
    )
    s.quiet(start=41)
    s.run(promtool)


def test_a_slice_that_is_still_broken_when_the_first_is_fixed_gets_its_own_page(promtool):
    s = scenario(40)
    s.verdicts("hallucination", "v3", passes=20, failures=20 * s.between(2, 15))
    s.verdicts("hallucination", "v2", passes=20, failures=20 * s.between(10))
    s.firing(14, ALERT, {"prompt_version": "v3"}, {"prompt_version": "v2", "follows": "true"})
    s.steady(ALERT, 12, 40, **V2)
    s.firing(30, ALERT, {}, follows="", **V2)
    s.run(promtool)


@pytest.mark.parametrize(("replicas", "expected"), [("a", []), ("abc", [V2])])
def test_replicas_add_up(promtool, replicas, expected):
    s = scenario(6)
    for replica in replicas:
        s.verdicts("hallucination", "v2", failures=3 * s.between(5), labels={"instance": replica})
    s.firing(6, ALERT, *expected)
    s.run(promtool)


def test_what_was_recorded_under_a_slice_label_that_is_gone_breaks_no_rule(promtool):
    s = scenario(30)
    cell = {"deployment": "default", "criterion": "hallucination", **V2}
    earlier = np.where(s.between(0, 5), 1, np.nan)
    for tenant in "ab":
        test = {"reading": "judged", "against": "objective", "tenant": tenant}
        s.series("judgewatch:alert:resolved", earlier, **cell, **test)
        for name, sum_ in product(["step:sum", "step:calm"], ["weight", "weight_squared"]):
            s.series(f"judgewatch:{name}", earlier, outcome="pass", sum=sum_, tenant=tenant, **cell)
    s.verdicts("hallucination", "v2", failures=10 * s.between(25))
    s.firing(30, ALERT, V2)
    s.run(promtool)


def test_two_deployments_do_not_mix(promtool):
    s = scenario(6)
    s.configs.append(config.build(SETTINGS | {"name": "other"}, {}))
    s.verdicts("hallucination", "v2", passes=9000)
    s.verdicts("hallucination", "v2", failures=5, labels={"deployment": "other", "instance": "b"})
    s.firing(6, ALERT, {"deployment": "other"}, scope="slice")
    s.quiet(deployment="default")
    s.run(promtool)


def test_an_objective_of_one_fires_on_each_first_failure(promtool):
    s = Scenario(30)
    s.verdicts("secrets", "v2", passes=50_000, failures=s.between(4, 5) + s.between(16, 17))
    s.quiet(end=4)
    s.steady(ALERT, 5, 15, severity="warning", **V2)
    s.firing(16, ALERT)
    s.firing(17, ALERT, OVERALL, V2)
    s.quiet(start=28)
    s.run(promtool)


def test_a_failure_that_a_restart_kept_from_the_counters_still_fires(promtool):
    s = Scenario(20, {"criteria": {"secrets": {"objective": 1}}})
    s.gauge(
        "last_failure_timestamp_seconds",
        born_at(s, 5)(290),
        criterion="secrets",
        prompt_version="v2",
    )
    s.firing(6, ALERT, V2 | {"severity": "critical"})
    s.quiet(start=15)
    s.run(promtool)
