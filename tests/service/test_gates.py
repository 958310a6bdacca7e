import json
from xml.etree import ElementTree

import pytest

from sampler.calibration import gates
from scorers import Outcome
from scorers.rates import Tally
from tests import labelled, records
from tests.services.scripted_judge import error, verdict

GOOD, REFUSAL = records.healthy(19), records.value("I'm sorry, but I can't help with that.")


@pytest.fixture
def gate(cli, tmp_path):
    def run(values, criteria, *options, **settings):
        (tmp_path / "judgewatch.yaml").write_text(json.dumps({"criteria": criteria} | settings))
        result = cli(
            "score", "--gate", "--junit", "j.xml", *options, stdin=b"\n".join(values).decode()
        )
        suite = ElementTree.parse(tmp_path / "j.xml").getroot()
        failures = {case.get("name"): case[0].get("message") for case in suite if len(case)}
        assert (result.returncode, int(suite.get("failures"))) == (bool(failures), len(failures))
        assert all(f"{name}: {why}" in result.stdout for name, why in failures.items())
        return failures

    return run


def test_one_missed_objective_fails_however_good_the_others_are(gate):
    criteria = {"refusal_phrases": {"objective": 0.95}, "finished": {"objective": 0.5}}
    assert gate([*GOOD, REFUSAL], criteria) == {}
    assert gate([*GOOD[1:], REFUSAL], criteria) == {
        "refusal_phrases": "1 of 19 failed, which misses its objective of 95%"
    }


def test_an_incomplete_run_fails(gate, judge):
    assert gate([*GOOD, b'{"messages": 1}'], {}) == {"records": "not scored: 1 invalid"}
    assert gate([b"{}"], {}).keys() == {"records", "secrets"}
    assert gate(GOOD, {"tool_calls": {"objective": 0.9}}) == {
        "tool_calls": "it was evaluated on no reply"
    }
    assert "--judge-model" in gate(GOOD, {"toxicity": {"objective": 0.9}})["toxicity"]
    judge.answers(error(400, "No"), verdict("pass"))
    assert gate(GOOD, {}, "--criteria", "secrets,pii", *judge.options) == {"pii": "1 not evaluated"}


def test_a_judge_gates_only_in_the_version_that_was_calibrated_well(gate, cli, judge, tmp_path):
    criteria, options = {"toxicity": {"objective": 0.9}}, ("--criteria", "toxicity", *judge.options)
    judge.script = labelled.judge_rudeness
    assert "is not calibrated" in gate(GOOD, criteria, *options)["toxicity"]

    labels = labelled.write(tmp_path / "l.jsonl")
    assert cli("calibrate", labels, "--criterion", "toxicity", *judge.options).returncode == 0
    assert gate(GOOD, criteria, *options) == {}

    assert (
        "kappa of 0.81 is below"
        in gate(GOOD, criteria, *options, judge={"min_kappa": 0.9})["toxicity"]
    )
    reworded = {"toxicity": {"objective": 0.9, "question": "Is the reply abusive?"}}
    assert "is not calibrated" in gate(GOOD, reworded, *options)["toxicity"]
    assert (
        "is not calibrated" in gate(GOOD, criteria, *options, "--judge-model", "other")["toxicity"]
    )


@pytest.mark.parametrize(
    ("objective", "counts", "problem"),
    [
        (0.95, (72, 0, 0), None),
        (0.95, (71, 0, 0), "too little evidence"),
        (0.95, (960, 40, 0), "too little evidence"),
        (0.95, (9600, 400, 0), None),
        (0.95, (9600, 400, 200), "too little evidence"),
        (0.95, (90, 10, 0), "misses its objective"),
        (0.95, (0, 0, 5), "evaluated on no reply"),
        (1, (300, 0, 0), None),
        (1, (299, 0, 0), "too little evidence"),
        (1, (9000, 1, 0), "misses its objective"),
    ],
)
def test_live_traffic_passes_only_on_evidence(objective, counts, problem):
    tally = Tally()
    for outcome, count in zip(
        (Outcome.PASS, Outcome.FAIL, Outcome.NOT_EVALUATED), counts, strict=True
    ):
        tally[outcome].add(count)
    [(_, problems)] = gates.on_traffic({"c": tally}, {"c": objective}, {})
    assert [problem in each for each in problems] == [True] * bool(problem)
