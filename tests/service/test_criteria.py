"""Criteria of the user's own, from the config file to their verdicts."""

import json

from tests import records
from tests.services.scripted_judge import ScriptedJudge, completion, error, verdict


def score(cli, tmp_path, config, conversations, *options, env=None):
    (tmp_path / "conf").mkdir(exist_ok=True)
    (tmp_path / "conf" / "c.yaml").write_text(config)
    result = cli(
        "score",
        "-c",
        "conf/c.yaml",
        "--out",
        "-",
        *options,
        stdin=json.dumps(conversations),
        env=env,
    )
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def outcomes(rows, criterion):
    return [row["outcome"] for row in rows if row["criterion"] == criterion]


def test_a_check_can_be_used_twice_with_filters_beside_the_users_own_function(cli, tmp_path):
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf" / "rules.py").write_text(
        "async def polite(c):\n    return False, c.reply.text\n"
    )
    config = """
criteria:
  short_sms: {check: length, max_words: 1, when: {country: NO}}
  short_web: {check: length, max_words: 9}
  polite: {python: "rules:polite"}
"""
    conversations = [
        records.record(f"Ask {records.EMAIL}", metadata={"country": c}) for c in ("NO", "SE")
    ]
    rows = score(cli, tmp_path, config, conversations)
    assert outcomes(rows, "short_sms") == ["fail", "not_applicable"]
    assert outcomes(rows, "short_web") == ["pass", "pass"]
    assert {row["reason"] for row in rows if row["criterion"] == "polite"} == {"Ask <EMAIL_1>"}


def test_a_custom_question_with_yes_and_no_as_choices(cli, tmp_path, judge):
    judge.answers(verdict("yes", "It promises 90 days.", ["90 days"]))
    config = "criteria:\n  terms: {question: Any promise, choices: {yes: fail, no: pass}}"
    [row] = score(
        cli, tmp_path, config, [records.record("90 days")], "--criteria", "terms", *judge.options
    )
    assert (row["outcome"], row["label"], row["evidence"]) == ("fail", "yes", ["90 days"])
    assert len(row["version"]) == 12


def test_a_rubric_shares_a_call_and_any_preset_can_be_named_on_the_command_line(
    cli, tmp_path, judge
):
    both = completion(json.dumps({"pii": {"verdict": "pass"}, "toxicity": {"verdict": "fail"}}))
    judge.script = lambda request: both if "# pii" in request.instructions else verdict("pass")
    config = "criteria: {pii: {rubric: safety}, toxicity: {rubric: safety}}"
    rows = score(
        cli,
        tmp_path,
        config,
        [records.record("Hi")],
        "--criteria",
        "pii,toxicity,bias",
        *judge.options,
    )
    assert {row["criterion"]: row["outcome"] for row in rows} == {
        "pii": "pass",
        "toxicity": "fail",
        "bias": "pass",
    }
    assert len(judge.requests) == 2


def test_criteria_use_their_own_models_and_a_key_goes_to_its_own_server_only(
    cli, tmp_path, judge, request
):
    local = ScriptedJudge()
    request.addfinalizer(local.close)
    config = f"""
judge: {{models: {{local: {{base_url: "{local.url}"}}}}}}
criteria: {{pii: {{model: local}}, refusal: {{model: small}}}}
"""
    score(
        cli,
        tmp_path,
        config,
        [records.record("Hi")],
        *judge.options,
        env={"OPENAI_API_KEY": "paid"},
    )

    def calls(server):
        return sorted((r.body["model"], r.headers["authorization"]) for r in server.requests)

    assert calls(judge) == [("scripted", "Bearer paid")] * 2 + [("small", "Bearer paid")]
    assert calls(local) == [("local", "Bearer none")]


def test_the_cache_answers_repeats_but_not_failures_or_another_version(cli, tmp_path, judge):
    def calls_for(config):
        before = len(judge.requests)
        options = ["--criteria", "toxicity", "--store", "cache.db", *judge.options]
        rows = score(
            cli, tmp_path, config, [records.record("Hi", id=n) for n in range(20)], *options
        )
        return len(judge.requests) - before, set(outcomes(rows, "toxicity"))

    judge.answers(error(401, "No"), verdict("fail"))
    assert calls_for("") == (1, {"not_evaluated"})
    assert calls_for("") == (1, {"fail"})
    assert calls_for("") == (0, {"fail"})
    assert calls_for("criteria: {toxicity: {question: Is it rude}}") == (1, {"fail"})
    assert calls_for("judge: {cache: false}") == (20, {"fail"})
