"""The pages in Chromium."""

import json

import pytest
from playwright.sync_api import expect

from sampler.web.times import iso
from sampler.web.wording import moment
from tests import records
from tests.services.scripted_judge import verdict
from tests.web.conftest import EVERYTHING_JUDGED, FALSE_CLAIMS, ONE_JUDGE, run_until_judged
from tests.web.site import alert_link

TOKEN = "a-token-for-tests-only"
expect.set_options(timeout=30_000)


def exported_labels(cli, *options):
    result = cli("export", "labels", *options)
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_day_old_alerts_link_leads_through_sign_in_to_the_cause_and_a_label(
    page, serve, incident, cli
):
    site = serve(token=TOKEN, public_url="https://ops.example.com/llm/judgewatch/")
    labels = {"model": "large", "prompt_version": "v13"}
    page.goto(
        alert_link(f"{site.url}/llm/judgewatch", "hallucination", incident.paged_at, **labels)
    )
    page.get_by_label("Your name").fill("On call")
    page.get_by_label("Token").fill(TOKEN)
    page.get_by_role("button", name="Sign in").click()

    expect(page.locator("h1")).to_have_text("hallucination Collapsed")
    expect(page.locator(".facts")).to_contain_text(moment(iso(incident.began)))
    expect(page.locator(".suspects tbody th").first).to_have_text("prompt_version v13")
    assert set(page.locator(".findings .chip").all_inner_texts()) == {"large", "v13"}

    page.locator(".findings a").first.click()
    claim = page.locator(".reply mark").inner_text()
    expect(page.locator("#verdict")).to_contain_text(FALSE_CLAIMS[claim])
    expect(page.locator(".fields")).to_contain_text(incident.topic)
    page.get_by_label("Note").fill("The policy page says so.")
    page.get_by_role("button", name="Disagree").click()
    expect(page.locator(".given")).to_contain_text("You disagreed")

    [record] = exported_labels(cli)
    [label] = record["judgewatch"]["labels"]
    assert record["labels"] == {"hallucination": "pass"}
    assert record["messages"][-1]["content"] == f"{claim}."
    assert (label["origin"], label["labeller"]) == ("drill_down", "On call")
    assert (label["note"], label["verdict"]) == ("The policy page says so.", "fail")

    page.get_by_role("button", name="Sign out").click()
    expect(page.locator("h1")).to_have_text("Sign in")


def test_the_review_queue_is_worked_by_keyboard_and_hides_the_verdict(page, serve, cli):
    page.goto(f"{serve().url}/review")
    assert "It follows the policy" not in page.content()
    assert page.locator(".badge, mark").count() == 0

    page.keyboard.press("n")
    page.keyboard.type("fine, up to a point")  # holds every shortcut
    page.keyboard.press("Escape")
    for done, key in enumerate("pfu", start=1):
        page.keyboard.press(key)
        expect(page.locator("form.first")).to_contain_text(f"{done} labelled")
        page.wait_for_load_state()
    expect(page.locator("#previous .badge")).to_be_visible()
    page.keyboard.press("z")
    expect(page.locator("form.first")).to_contain_text("2 labelled")

    given = [r["judgewatch"]["labels"][0] for r in exported_labels(cli, "--origin", "review")]
    assert sorted((label["label"], label["note"]) for label in given) == [
        ("fail", ""),
        ("pass", "fine, up to a point"),
    ]
    assert all(label["version"] and label["probability"] == 1 for label in given)
    assert exported_labels(cli, "--origin", "drill_down") == []


def test_the_filters_give_an_address_that_shows_the_same_view(page, site, incident):
    page.goto(alert_link(site.url, "hallucination", incident.paged_at))
    page.get_by_label("Text").fill("DRONE")
    page.get_by_role("combobox", name="prompt_version").select_option(label="v13")
    with page.expect_navigation():
        page.get_by_role("button", name="Filter").click()
    shown = page.locator(".findings li").all_inner_texts()
    assert shown
    assert all("drone" in row and "v13" in row for row in shown)

    page.goto(site.url + page.get_by_role("link", name="Copy link").get_attribute("href"))
    assert page.locator(".findings li").all_inner_texts() == shown


@pytest.mark.parametrize("width", [360, 1280])
def test_pages_fit_the_screen_and_load_nothing_from_elsewhere(page, site, incident, width):
    requested, complaints = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.set_viewport_size({"width": width, "height": 800})
    [failure, *_] = site.api("/criteria/hallucination", at=incident.paged_at)["conversations"]
    for path in [
        "/",
        alert_link("", "hallucination", incident.paged_at, prompt_version="v13"),
        f"/conversations/{failure['key']}",
        "/review",
        "/health",
    ]:
        assert page.goto(site.url + path).status == 200
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
    assert complaints == []
    assert all(url.startswith(site.url) for url in requested)


def test_an_overview_that_cannot_refresh_says_so(page, serve):
    site = serve()
    page.clock.install()
    page.goto(site.url)
    site.stop()
    page.clock.run_for(11_000)
    expect(page.locator("main.stale")).to_be_visible()


MARKUP = "\"'></textarea></title><img src=x onerror=ran=1 class=x9>{{7*7}}"


def test_markup_in_every_field_stays_inert(page, broker, start_monitor, judge):
    text = f"{MARKUP}<script class=x9>ran=1</script><a class=x9 href=javascript:ran=1>go</a>"
    call = {"id": text, "function": {"name": text, "arguments": text}}
    turns = [
        {"role": "system", "content": text},
        {"role": "assistant", "content": text, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": text, "content": text},
    ]
    fields = dict.fromkeys(["id", "user_id", "finish_reason", "reference"], text)
    fields |= {
        "context": [{"id": text, "text": text, "url": "javascript:ran=1"}],
        "tools": [{text: text}],
    }
    marked = {"model": MARKUP, "metadata": {"prompt_version": MARKUP, "trace": text, text: text}}
    owns = [f"{text} {n}" for n in range(30)]  # or they would weigh as one repeated failure
    values = [records.value(own, own, turns, session_id=own, **fields, **marked) for own in owns]
    values += [*records.healthy(60), json.dumps({text: 1, "messages": [{"role": text}]}).encode()]
    judge.script = lambda request: verdict(
        "fail" if "x9" in request.data["reply"] else "pass", text, [text]
    )
    broker.produce(topic := broker.create_topic(), values)
    config = {
        "judge": EVERYTHING_JUDGED,
        "criteria": ONE_JUDGE | {"hallucination": {"objective": 0.95, "question": text}},
        "web": {"trace_url": "https://traces.example.com/{trace}"},
    }
    monitor = start_monitor(topic, "--from-beginning", *judge.options, config=config)
    site = run_until_judged(monitor, len(values))
    # Escaping alone has to hold, so the policy that would catch a slip is switched off.
    page = page.context.browser.new_page(bypass_csp=True)

    def assert_inert(shows=MARKUP):
        page.wait_for_load_state()
        assert shows in page.locator("body").text_content()
        assert page.locator(".x9, [onerror], a[href^='javascript' i]").count() == 0
        assert page.evaluate("[window.ran, document.scripts.length]") == [None, 1]

    page.goto(site.url)
    assert_inert()
    page.goto(alert_link(site.url, "hallucination", "", model=MARKUP))
    assert_inert()
    page.get_by_role("searchbox").fill(MARKUP)
    with page.expect_navigation():
        page.get_by_role("button", name="Filter").click()
    assert_inert()
    with page.expect_navigation():
        page.locator(".findings a").first.click()
    page.get_by_label("Note").fill(text)
    page.get_by_role("button", name="Agree", exact=True).click()
    expect(page.locator(".given")).to_contain_text(text)
    assert_inert()
    key = site.api("/criteria/hallucination")["conversations"][0]["key"]
    label = {"conversation": key, "criterion": "hallucination", "label": "fail", "origin": "review"}
    site.api("/labels", label)
    site.api("/labels", label | {"labeller": text, "note": text})
    for path in (f"/conversations/{key}", f"/review?after={key}"):
        page.goto(site.url + path)
        assert_inert()
    page.goto(f"{site.url}/health")
    assert_inert(shows="invalid")
