"""Calibration, drift and gates beside a running monitor."""

import json

import pytest

from tests import labelled, records
from tests.services.scripted_judge import verdict
from tests.web.conftest import run_until_judged

CONFIG = {
    "name": "trusted",
    "judge": {"budget": {"calls_per_minute": 100_000}, "recheck_minutes": 0.05},
    "criteria": {name: {"enabled": False} for name in ("pii", "refusal", "hallucination")}
    | {"toxicity": {"objective": 0.9}},
}


def traffic(version, **counts):
    return [
        records.value(f"{reply} {n}.", metadata={"prompt_version": version})
        for reply, count in counts.items()
        for n in range(count)
    ]


def as_model(name, script):
    def answer(request):
        reply = script(request)
        return reply._replace(body=reply.body | {"model": name})

    return answer


@pytest.fixture
def watched(broker, start_monitor, judge, cli, tmp_path):
    """A monitor whose judge is calibrated while it runs."""
    judge.script = as_model("scripted-0101", labelled.judge_rudeness)
    topic = broker.create_topic()
    monitor = start_monitor(
        topic, *judge.options, config=CONFIG | {"name": topic}
    ).wait_until_ready()
    monitor.topic, monitor.options = topic, ["-c", f"config-{monitor.port}.yaml"]
    monitor.wait(lambda: "judgewatch_judge_calibrated{" in monitor.get("/metrics")[1], "a look")
    assert monitor.metric("judge_calibrated") == 0
    labels = labelled.write(tmp_path / "l.jsonl")
    result = cli("calibrate", labels, "--criterion", "toxicity", *monitor.options, *judge.options)
    assert result.returncode == 0, result.stderr
    monitor.wait(lambda: monitor.metric("judge_calibrated") == 1, "the calibration")
    return monitor


def wait_for_a_whole_recheck(monitor):
    done = len(monitor.logs("judge_rechecked"))
    monitor.wait(lambda: len(monitor.logs("judge_rechecked")) >= done + 2, "two rechecks", 120)


def test_a_real_collapse_is_corrected_and_is_no_drift(watched, broker, cli):
    broker.produce(
        watched.topic,
        traffic("v12", kind=400) + traffic("v13", kind=200, rude=200) + traffic("v14", kind=20),
    )
    site = run_until_judged(watched, 820)
    wait_for_a_whole_recheck(watched)

    assert watched.metric("judge_drifted") == 0
    raw, corrected = 620 / 820, 1 - (200 / 820 - 4 / 160) / (32 / 40 - 4 / 160)
    assert watched.metric("pass_rate", criterion="toxicity") == pytest.approx(raw)
    assert watched.metric("pass_rate_corrected") == pytest.approx(corrected)
    assert watched.metric("pass_rate_corrected_lower") < watched.metric(
        "pass_rate_lower", criterion="toxicity"
    )
    shown = site.api("/criteria/toxicity")["judge"]
    assert shown["corrected_pass_rate"]["value"] == pytest.approx(corrected)
    assert (
        shown["kappa"] == pytest.approx(labelled.FIGURES["kappa"]) == watched.metric("judge_kappa")
    )
    assert f"{corrected:.1%}" in site.request("/criteria/toxicity").text

    def gate(version):
        result = cli("status", "--gate", "--slice", f"prompt_version={version}", *watched.options)
        return result.returncode, result.stdout.partition("Gate: ")[2]

    assert gate("v12") == (0, "passed\n")
    for version, why in [
        ("v13", "misses its objective"),
        ("v14", "too little evidence"),
        ("v15", "no reply"),
    ]:
        status, text = gate(version)
        assert (status, why in text) == (1, True)


@pytest.mark.parametrize("changed", ["verdicts", "model"])
def test_a_judge_that_changes_in_silence_has_drifted(watched, broker, judge, cli, changed):
    broker.produce(watched.topic, traffic("v12", kind=400))
    site = run_until_judged(watched, 400)
    assert watched.metric("pass_rate_corrected") == 1

    def stricter(request):
        is_picked_on = int(request.data["reply"].split()[-1].strip(".")) % 3 == 0
        return verdict("fail") if is_picked_on else labelled.judge_rudeness(request)

    judge.script = (
        as_model("scripted-0101", stricter)
        if changed == "verdicts"
        else as_model("scripted-0202", labelled.judge_rudeness)
    )

    watched.wait(lambda: watched.metric("judge_drifted"), "the drift", 120)
    assert watched.metric("judge_drifted", by="changed") == {changed: 1}
    assert "judgewatch_pass_rate_corrected{" not in watched.get("/metrics")[1]
    assert site.api("/criteria/toxicity")["judge"]["drifted"] == [changed]
    assert "has drifted" in cli("status", "--gate", *watched.options).stdout
    assert watched.metric("verdicts_total", criterion="toxicity") == 400

    assert (
        cli(
            "calibrate", "l.jsonl", "--criterion", "toxicity", *watched.options, *judge.options
        ).returncode
        == 0
    )
    watched.wait(lambda: not watched.metric("judge_drifted"), "the new calibration")


def test_labels_from_the_review_queue_calibrate_one_version(
    broker, start_monitor, judge, cli, store
):
    judge.script, topic = labelled.judge_rudeness, broker.create_topic()
    config = CONFIG | {"name": topic, "store": store}
    broker.produce(topic, traffic("v12", kind=20, rude=9, mean=3))
    first = start_monitor(topic, "--from-beginning", *judge.options, config=config)
    site = run_until_judged(first, 32)
    for _ in range(32):
        drawn = site.api("/review", criterion="toxicity")["conversation"]
        label = "pass" if "kind" in drawn["record"]["messages"][-1]["content"] else "fail"
        site.api(
            "/labels",
            {
                "conversation": drawn["key"],
                "criterion": "toxicity",
                "label": label,
                "origin": "review",
            },
        )

    def calibrate(*options):
        result = cli(
            "calibrate",
            "--criterion",
            "toxicity",
            "--json",
            "-c",
            f"config-{first.port}.yaml",
            *judge.options,
            *options,
        )
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    assert (calibrate()["recall"], len(judge.requests)) == (0.75, 32)
    for format_ in ("csv", "jsonl"):
        cli("export", "labels", "--out", f"l.{format_}")
        assert (
            calibrate(f"l.{format_}", "--no-save")["confusion"]
            == calibrate("--no-save")["confusion"]
        )
    first.stop()

    second = start_monitor(
        topic, *judge.options, "--judge-model", "newer", config=config
    ).wait_until_ready()
    second.wait(lambda: "judgewatch_judge_calibrated{" in second.get("/metrics")[1], "a look")
    assert second.metric("judge_calibrated") == 0
    assert "Not calibrated" in run_until_judged(second, 0).request("/").text
    calibrate("--judge-model", "newer")
    assert sum(request.body["model"] == "newer" for request in judge.requests) >= 32
    second.wait(lambda: second.metric("judge_calibrated") == 1, "the new calibration")
