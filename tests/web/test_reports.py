"""What the API says of an incident that went through Kafka and a judge."""

import json
import re
from pathlib import Path

import pytest

from sampler.store.database import Database
from sampler.web.times import iso, read_time
from tests.records import value
from tests.web.conftest import FALSE_CLAIMS, run_until_judged
from tests.web.site import Served

CRITERION = "/criteria/hallucination"


def all_pages(site, **query):
    report = site.api(CRITERION, **query)
    listed = report["conversations"]
    while report["next"]:
        report = site.api(CRITERION, **query | {"before": report["next"]})
        listed += report["conversations"]
    return listed


def test_the_overview_puts_the_worst_first_and_knows_objectives_without_the_config(site, incident):
    then, now = (site.api("/overview", **q)["criteria"] for q in ({"at": incident.paged_at}, {}))
    assert (then[0]["name"], then[0]["state"]["name"]) == ("hallucination", "collapsed")
    assert (then[0]["objective"], then[0]["state"]["slice"]["prompt_version"]) == (0.95, "v13")
    states = {each["name"]: each["state"]["name"] for each in now}
    assert (states["hallucination"], states["tool_calls"]) == ("healthy", "not_applicable")
    assert "toxicity" not in states


@pytest.mark.parametrize("spelling", ["{}", "{}.25", "{:.9e}"])
def test_an_alerts_time_opens_the_drop_and_what_came_before(site, incident, spelling):
    report = site.request(f"/api{CRITERION}?at={spelling.format(incident.paged_at)}").json()
    assert (report["drop"]["from"], report["drop"]["to"]) == (
        iso(incident.began),
        iso(incident.ended),
    )
    assert read_time(report["range"]["from"]) <= incident.began - 3600
    assert (report["state"]["name"], report["latest_state"]["name"]) == ("collapsed", "healthy")
    assert report["conversations"][0]["slice"]["prompt_version"] == "v13"
    newer = site.api(CRITERION, at=incident.paged_at, before=report["newer"])["conversations"]
    assert newer[0]["time"] > iso(incident.ended)


def test_a_grafana_link_to_a_healthy_slice_still_ranks_all_traffic(site, incident):
    window = {"from": (incident.began - 3600) * 1000, "to": incident.ended * 1000}
    report = site.api(CRITERION, **window, **{"slice.prompt_version": "v12"})
    assert [each["value"] for each in report["explanation"] if each["stands_out"]] == ["v13"]
    assert report["state"]["name"] == "healthy"
    assert report["counts"] == {"pass": 472, "fail": 8, "not_applicable": 0, "not_evaluated": 0}
    assert [each["slice"]["prompt_version"] for each in report["conversations"]] == ["v12"] * 8


def test_an_empty_slice_value_means_that_the_field_was_missing(site):
    report = site.api(CRITERION, last="2d", outcome="pass", **{"slice.model": ""})
    assert report["counts"]["pass"] == 60


def test_paging_lists_each_failure_once_and_reasons_fall_into_their_groups(site, incident):
    query = {"from": incident.began, "to": incident.ended}
    report, listed = site.api(CRITERION, **query), all_pages(site, **query)
    assert len({each["key"] for each in listed}) == len(listed) == report["counts"]["fail"] == 52
    assert {group["reason"] for group in report["reasons"]["groups"]} == set(FALSE_CLAIMS.values())
    for group in report["reasons"]["groups"]:
        alike = all_pages(site, **query, like=group["conversation"])
        assert [each["reason"] for each in alike] == [group["reason"]] * group["count"]


@pytest.mark.parametrize(
    ("text", "outcome", "count"),
    [
        ("c-61-3", "fail", 1),
        ("ITEM 7/", "pass", 12),
        ("GRÖßE", "not_evaluated", 1),
        ("follows the policy", "fail", 0),
        ("%", "fail", 0),
        ("c_61", "fail", 0),
        ("content", "fail", 0),
        ("' OR 1=1 --", "fail", 0),
    ],
)
def test_a_search_finds_the_text_and_nothing_else(site, text, outcome, count):
    assert len(all_pages(site, last="2d", q=text, outcome=outcome)) == count


def test_an_unverified_alerts_link_shows_coverage_and_why(site, incident):
    report = site.api(CRITERION, at=incident.began, outcome="not_evaluated")
    assert report["measure"] == "coverage"
    assert [each["reason"].partition(":")[0] for each in report["conversations"]] == [
        "content_filter"
    ]
    assert "Coverage" in site.request(f"{CRITERION}?at={incident.began}&outcome=not_evaluated").text


def test_health_is_live_beside_the_service_and_honest_without_it(site, incident):
    live, later = incident.live_health, site.api("/health")
    assert (live["service"], live["lag"][0]["topic"]) == ("running", incident.topic)
    assert (later["service"], later["lag"]) == ("stopped", None)
    assert "The monitor stopped" in site.request("/").text
    for report in (live, later):
        [skipped] = report["skipped"]
        assert (skipped["fate"], skipped["partition"], skipped["offset"]) == (
            "undecodable",
            0,
            1200,
        )
        assert report["fates"]["scored"]["last_day"] == 1260
        assert report["judges"]["calls"]["content_filter"] == 1
        assert report["judges"]["spend"]["scripted"] == pytest.approx(1259 * 0.002)


@pytest.mark.parametrize(
    ("template", "link"),
    [
        ("https://t.example/{trace_id}?o={offset}", "https://t.example/t%2F61?o=735"),
        ("https://t.example/{missing}", None),
    ],
)
def test_the_trace_link_is_filled_from_the_record(serve, template, link):
    site = serve(trace_url=template)
    [found] = site.api(CRITERION, last="2d", q="c-61-3")["conversations"]
    assert site.api(f"/conversations/{found['key']}")["trace_url"] == link


def test_the_review_queue_draws_passes_and_failures_alike(site):
    drawn, after = [], "0" * 32
    for _ in range(200):
        report = site.api("/review", after=after)
        assert not re.search("verdict|outcome|reason", json.dumps(report["conversation"]))
        after = report["conversation"]["key"]
        drawn.append(report["conversation"]["record"]["messages"][-1]["content"][:-1])
    # 60 of 1,259 fail. Fewer than 1 or over 30 in 200 has a chance of 1 in 40,000.
    assert 1 <= sum(reply in FALSE_CLAIMS for reply in drawn) <= 30


@pytest.mark.parametrize(
    ("path", "status", "message"),
    [
        (f"{CRITERION}?at=NaN", 400, "at should be Unix seconds"),
        (f"{CRITERION}?from=1e400", 400, "from should be"),
        (f"{CRITERION}?from=200&to=100", 400, "earlier than"),
        (f"{CRITERION}?from=0", 400, "up to 366 days"),
        (f"{CRITERION}?last=0m", 400, "such as 30m"),
        (f"{CRITERION}?outcome=bad", 400, "one of pass, fail"),
        (f"{CRITERION}?slice.region=eu", 400, "labels are: model, prompt_version"),
        (f"{CRITERION}?slice.model=a&slice.model=b", 400, "only one value"),
        (f"{CRITERION}?q={'a' * 201}", 400, "up to 200"),
        (f"{CRITERION}?before=7", 400, "before should be"),
        (f"{CRITERION}?like={'0' * 32}", 404, "no longer kept"),
        ("/criteria/halucination", 404, "hallucination"),
        ("/conversations/%00", 404, "kept for 7 days"),
        ("/conversations/gone", 404, "kept for 7 days"),
        ("/review?after=x", 400, "after should be"),
        ("/nowhere", 404, "no such page"),
    ],
)
def test_a_bad_request_is_told_what_is_wrong(site, path, status, message):
    page, api = site.request(path), site.request(f"/api{path}")
    assert (page.status, api.status) == (status, status)
    assert message in page.text
    assert message in api.json()["error"]


@pytest.mark.parametrize("query", ["at=0", "at=9999999999", "from=9999999999", "last=366d", "to=1"])
def test_a_range_with_little_in_it_is_still_a_page(site, query):
    assert [site.request(f"{path}?{query}").status for path in ("/", CRITERION)] == [200, 200]


def test_a_store_with_nothing_in_it_says_so(tmp_path, new_store, request):
    Database.for_writing(empty := new_store(), "shop").close()
    site = Served(tmp_path, empty, {})
    request.addfinalizer(site.stop)
    for path in ("/", "/criteria/secrets", "/health"):
        assert "No conversation has been scored yet" in site.request(path).text
    assert {each["state"]["name"] for each in site.api("/overview")["criteria"]} == {"no_data"}
    assert "spend are unknown" in site.request("/health").text
    assert "No judge is running" in site.request("/review").text


def test_a_huge_or_odd_conversation_gives_a_page_of_ordinary_size(broker, start_monitor):
    reply = "a\0b 😀 " * 50_000 + "It costs $77."
    history = [{"role": "user", "content": "Well? " * 2000}] * 300
    broker.produce(topic := broker.create_topic(), [value(reply, "\0", history, context=["Free."])])
    site = run_until_judged(start_monitor(topic, "--from-beginning", config={"slices": []}), 1)
    [found] = site.api("/criteria/invented_figures", q="costs")["conversations"]
    page = site.request(f"/conversations/{found['key']}?criterion=invented_figures").text
    assert "<mark>$77</mark>" in page
    assert len(page) < 500_000
    assert site.api(f"/conversations/{found['key']}")["record"]["messages"][-1]["content"] == reply
    assert site.request("/criteria/invented_figures").status == 200


def test_the_api_reference_names_every_field(site, incident):
    reference = (Path(__file__).parents[2] / "docs/api.md").read_text()
    criterion = site.api(CRITERION, at=incident.paged_at)
    conversation = site.api(f"/conversations/{criterion['conversations'][0]['key']}")
    overview = site.api("/overview")
    reports = [overview, overview["criteria"][0], criterion, conversation, site.api("/review")]
    reports += [site.api("/health"), criterion["state"], criterion["drop"], criterion["series"][0]]
    reports += [
        criterion["explanation"][0],
        criterion["conversations"][0],
        conversation["verdicts"][0],
    ]
    assert [key for report in reports for key in report if f"`{key}`" not in reference] == []
