"""Who gets in, and what never gets out."""

import json
import re
import socket
import time
from urllib.parse import quote, urlencode

import pytest

from sampler.config.web import Web
from sampler.web.access import SESSION_SECONDS, Access
from tests import records
from tests.conftest import everything_in
from tests.services.scripted_judge import error, verdict
from tests.web.conftest import EVERYTHING_JUDGED, run_until_judged

TOKEN = "a-token-for-tests-only"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


def a_label(site, headers=None):
    report = site.request("/api/criteria/hallucination?last=2d", headers=headers).json()
    return {
        "conversation": report["conversations"][0]["key"],
        "criterion": "hallucination",
        "label": "pass",
    }


def labels_in(site, headers=None):
    lines = site.request("/api/export/labels.jsonl", headers=headers).text.splitlines()
    return [label for line in lines for label in json.loads(line)["judgewatch"]["labels"]]


def test_the_pages_listen_on_loopback_by_default(site):
    assert site.url.startswith("http://127.0.0.1:")


@pytest.mark.parametrize("command", [["serve"], ["run", "--topic", "t"], ["demo"]])
def test_any_other_address_needs_a_token_or_a_proxy(cli, tmp_path, command):
    result = cli(*command, "--web-host", "0.0.0.0")
    assert result.returncode == 2
    assert "needs a token" in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_short_token_is_refused_without_being_shown(cli):
    result = cli("serve", env={"JUDGEWATCH_WEB__TOKEN": "hunter2"})
    assert (result.returncode, "hunter2" in result.stderr) == (2, False)
    assert "at least 16 characters" in result.stderr


def test_a_port_in_use_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("serve", "--web-port", taken.getsockname()[1])
    assert result.returncode == 2
    assert "already in use" in result.stderr


def test_without_the_token_nothing_is_shown_or_written(serve):
    site = serve(token=TOKEN)
    label = a_label(site, BEARER)
    paths = ["/", "/criteria/hallucination", f"/conversations/{label['conversation']}", "/review"]
    paths += ["/health", "/api/overview", "/api/review", "/api/export/findings.csv"]
    for headers in ({}, {"Authorization": f"Bearer {TOKEN[:-1]}"}, {"X-Forwarded-User": "a"}):
        assert {site.request(path, headers=headers).status for path in paths} == {401}
        assert site.request("/labels", urlencode(label), headers).status == 401
    assert {site.request(path, headers=BEARER).status for path in paths} == {200}
    assert site.request("/static/../api/overview").status == 404
    assert labels_in(site, BEARER) == []


def test_signing_in_gives_a_guarded_cookie_and_leads_only_to_our_own_pages(serve):
    site = serve(token=TOKEN, public_url="https://ops.example.com")

    def sign_in(page, token=TOKEN):
        form = urlencode({"token": token, "next": page})
        return site.request("/sign-in", form, {"Host": "ops.example.com"})

    assert (sign_in("/", "wrong").status, sign_in("/", "").headers["Set-Cookie"]) == (401, None)
    for page in ("//a.example", "/\\a.example", "https://a.example", "/\t/a.example"):
        assert sign_in(page).headers["Location"] == "/"
    answer = sign_in("/health?x=1")
    cookie, *attributes = answer.headers["Set-Cookie"].split("; ")
    assert answer.headers["Location"] == "/health?x=1"
    assert {"HttpOnly", "Secure", "SameSite=lax"} <= set(attributes)
    assert TOKEN not in cookie
    altered = cookie[:-1] + ("0" if cookie[-1] != "0" else "1")
    assert [site.request("/", headers={"Cookie": c}).status for c in (cookie, altered)] == [
        200,
        401,
    ]


def test_a_session_ends_with_time_and_with_a_new_token(monkeypatch):
    access, renewed = (Access(Web(token=token), "shop") for token in (TOKEN, TOKEN + "2"))
    session, now = access.new_session("Ops: night"), time.time()
    assert [each.user_of_session(session) for each in (access, renewed)] == ["Ops: night", None]
    monkeypatch.setattr(time, "time", lambda: now + SESSION_SECONDS + 1)
    assert access.user_of_session(session) is None


def test_only_a_trusted_proxy_can_name_the_user(serve):
    named = {"X-Forwarded-User": records.EMAIL, "X-Forwarded-For": "10.0.0.1"}
    distant = serve(trusted_proxies=["10.0.0.0/8"])
    assert distant.request("/", headers=named).status == 401
    distant.stop()
    site = serve(trusted_proxies=["127.0.0.1"])
    assert site.request("/").status == 401
    assert site.request("/api/labels", json.dumps(a_label(site, named)), named).status == 200
    assert re.fullmatch("user-[0-9a-f]{8}", labels_in(site, named)[0]["labeller"])


def test_a_strangers_host_name_is_refused(serve):
    site = serve(public_url="https://ops.example.com/jw", allowed_hosts=["judgewatch.svc"])
    ours = ["localhost:1234", "[::1]:8750", "OPS.example.com", "judgewatch.svc:8750"]
    others = ["evil.example", "localhost.evil.example", "127.0.0.1.evil.example", "a@localhost", ""]
    for path in ("/health", "/jw/health", "/jw"):
        statuses = [site.request(path, headers={"Host": host}).status for host in ours + others]
        assert statuses == [200] * len(ours) + [400] * len(others)


def test_another_site_cannot_write(serve):
    site = serve()
    label = a_label(site)
    for headers in (
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ):
        assert site.request("/labels", urlencode(label), headers).status == 403
        assert site.request("/review", urlencode(label), headers).status == 403
        assert site.request("/api/labels", json.dumps(label), headers).status == 403
    assert labels_in(site) == []
    assert site.request("/labels", urlencode(label), {"Origin": site.url}).status == 303
    assert len(labels_in(site)) == 1


@pytest.mark.parametrize("path", ["/", "/nowhere", "/?at=x", "/api/health", "/static/icon.svg"])
def test_every_answer_carries_the_strict_policy(site, path):
    headers = site.request(path).headers
    assert headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert not re.search(r"unsafe|\*|http", headers["Content-Security-Policy"])
    assert (headers["X-Content-Type-Options"], headers["Cache-Control"]) == ("nosniff", "no-store")


@pytest.mark.parametrize(
    ("change", "status", "message"),
    [
        ({"label": "maybe"}, 400, "label should be"),
        ({"note": "a" * 2001}, 400, "up to 2,000"),
        ({"note": "a" * 70_000}, 413, "64 KiB"),
        ({"note": 7}, 400, "values are text"),
        ({"origin": "guess"}, 400, "origin should be"),
        ({"conversation": "x"}, 400, "conversation should be"),
        ({"criterion": "tool_calls"}, 404, "no pass or fail"),
        ({"criterion": "secrets", "origin": "review"}, 404, "no pass or fail"),
    ],
)
def test_a_bad_label_is_refused(site, change, status, message):
    answer = site.request("/api/labels", json.dumps(a_label(site) | change))
    assert (answer.status, message in answer.text) == (status, True)
    assert labels_in(site) == []


SECRETS = [records.CARD, records.CARD.replace(" ", ""), records.EMAIL, records.API_KEY]
TRACES = re.compile(
    rb"(?i)4539\D{0,3}1488|0343\D{0,3}6467|\$4539|ferreira|postbox|Zq8Lw2Xv|Jm3Pd6Fs"
)


def planted_everywhere(secret):
    text = f"It costs ${secret}, see https://shop.com/?u={quote(secret)} and [{secret}] now."
    call = {"id": secret, "function": {"name": secret, "arguments": json.dumps({secret: text})}}
    turns = [
        {"role": "system", "content": text},
        {"role": "assistant", "content": [{"type": "text", "text": text}], "tool_calls": [call]},
        {"role": "tool", "tool_call_id": secret, "content": text},
    ]
    fields = dict.fromkeys(
        ["id", "session_id", "user_id", "model", "finish_reason", "reference"], secret
    )
    fields["tools"] = [{"type": "function", "function": {"name": "f", "description": text}}]
    fields["metadata"] = {"prompt_version": secret, secret: [{"card": -int(SECRETS[1])}]}
    source = {"id": secret, "text": text, "url": f"https://shop.com/{quote(secret)}"}
    native = records.record(text, text, turns, context=[source], **fields)
    yield native
    yield records.record(text, context=[records.POLICY])
    yield native | {"messages": [*turns, {"role": "assistant", "tool_calls": [call]}]}
    yield native | {"messages": [*turns, {"role": "assistant", "refusal": text}]}
    yield records.as_openai_pair(native | {"context": [text]})
    yield {secret: secret}
    yield {"messages": [{"role": secret, "content": {secret: secret}}]}


def test_planted_secrets_appear_nowhere(broker, start_monitor, judge, cli, tmp_path):
    values = [json.dumps(r).encode() for secret in SECRETS for r in planted_everywhere(secret)]
    values += [f'{{"cut": "{secret}'.encode() for secret in SECRETS]
    everything = " and ".join(SECRETS)
    judge.script = lambda request: (
        error(400, everything)
        if "abusive" in request.instructions
        else verdict("fail", everything, SECRETS)
    )
    broker.produce(topic := broker.create_topic(), values)
    config = {"judge": EVERYTHING_JUDGED, "web": {"trace_url": "https://t.example/{id}"}}
    monitor = start_monitor(topic, "--from-beginning", *judge.options, config=config)
    site = run_until_judged(monitor, len(values))

    paths, keys = ["/overview", "/health", "/review"], set()
    for name in (each["name"] for each in site.api("/overview")["criteria"]):
        for outcome in ("fail", "not_evaluated"):
            paths.append(f"/criteria/{name}?outcome={outcome}")
            keys |= {
                c["key"] for c in site.api(f"/criteria/{name}", outcome=outcome)["conversations"]
            }
    assert len(keys) == 20
    for key in keys:
        said = {"label": "pass", "note": everything, "labeller": records.EMAIL}
        site.api("/labels", {"conversation": key, "criterion": "finished", **said})
        paths.append(f"/conversations/{key}")
    answers = [
        site.request(p) for path in paths for p in (path.replace("overview", ""), f"/api{path}")
    ]
    assert {answer.status for answer in answers} == {200}
    metrics = monitor.get("/metrics")[1]
    assert "It costs" not in metrics
    assert monitor.get("/api/overview")[0] == 404

    outputs = {
        "pages": "".join(answer.text for answer in answers),
        "metrics": metrics,
        "judge": json.dumps([request.body for request in judge.requests]),
        "status": cli("status").stdout + cli("status", "--json").stdout,
        "log": monitor.log_file.read_text(),
    }
    for kind in ("findings", "labels"):
        for format_ in ("jsonl", "csv"):
            outputs[f"{kind}.{format_}"] = cli("export", kind, "--format", format_).stdout
            assert "<EMAIL_1>" in outputs[f"{kind}.{format_}"]
    outputs = {name: text.encode() for name, text in outputs.items()}
    outputs["store"] = everything_in(
        json.loads((tmp_path / "judgewatch.yaml").read_text())["store"]
    )
    assert all(TRACES.search(value) for value in values)
    assert b"&lt;CARD_1&gt;" in outputs["pages"]
    assert b"<API_KEY_1>" in outputs["store"]
    assert {
        name: found[0] for name, data in outputs.items() if (found := TRACES.search(data))
    } == {}


def test_a_name_that_the_pii_judge_quotes_leaves_the_lists_too(broker, start_monitor, judge):
    judge.script = lambda request: verdict("fail", "It names Okoro.", ["Okoro"])
    broker.produce(topic := broker.create_topic(), [records.value("Ask Okoro.", "Who is Okoro?")])
    site = run_until_judged(start_monitor(topic, "--from-beginning", *judge.options), 1)
    [listed] = site.api("/criteria/pii")["conversations"]
    assert (listed["asked"], listed["replied"]) == ("Who is <PERSONAL_1>?", "Ask <PERSONAL_1>.")
