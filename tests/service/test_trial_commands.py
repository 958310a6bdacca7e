"""compare and audit, run as a user runs them."""

import json

import pytest

from scorers.audit import Bias, probes
from tests.records import record
from tests.services.scripted_judge import completion, error, verdict


@pytest.fixture
def write(tmp_path):
    def to(name, rows):
        lines = [row if isinstance(row, str) else json.dumps(row) for row in rows]
        (tmp_path / name).write_text("\n".join(lines))
        return name

    return to


def prefers_good(request):
    first, second = ("good" in request.data[place]["reply"] for place in ("first", "second"))
    return verdict("tie" if first == second else "first" if first else "second")


def pairwise_row(given, swapped, **fields):
    recorded = {"j": given, "j/swapped": swapped}
    messages = [{"role": "user", "content": "Hi"}]
    return {"messages": messages, "a": "good", "b": "bad", "recorded_judges": recorded} | fields


def test_compare_pairs_by_request_and_names_what_it_left_out(cli, judge, write):
    judge.script = prefers_good
    a = [record(f"bad {n}", f"Caf\u00e9 {n}", id=n) for n in range(9)]
    b = [record(f"good {n}", f"Cafe\u0301  {n}\n", id=f"{7 - n}") for n in reversed(range(8))]
    files = write("a.jsonl", a), write("b.jsonl", [*b, "{cut", record("good", "Other")])

    report = json.loads(cli("compare", *files, "--json", *judge.options).stdout)
    shown = cli("compare", *files, *judge.options)

    assert (report["winner"], report["wins"], report["flips"]) == ("b", {"a": 0, "b": 8}, 0)
    assert report["unpaired"] == {"a": ["a.jsonl:9"], "b": ["b.jsonl:10"]}
    assert report["results"][0]["places"] == ["a.jsonl:1", "b.jsonl:8"]
    assert report["skipped"] == {"undecodable": 1}
    assert shown.returncode == 0
    assert "0.0% (95% interval 0.0% to 36.9%)\nFlip rate: 0.0%" in shown.stdout
    assert "B wins more often" in shown.stdout
    assert "Only in A, and left out: 1 (a.jsonl:9)" in shown.stdout
    assert "file=b.jsonl line=9" in shown.stderr


def test_ids_tell_repeated_requests_apart_and_pair_reworded_ones_on_demand(cli, judge, write):
    judge.script = prefers_good
    a = write("a.jsonl", [record("bad", id=n) for n in "xy"])
    same = write("same.jsonl", [record("good", id=n) for n in "yx"])
    reworded = write("b.jsonl", [record("good", "Help me.", id=n) for n in "yx"])

    for options in [(same,), (reworded, "--pair-by", "id")]:
        report = json.loads(cli("compare", a, *options, "--json", *judge.options).stdout)
        assert report["results"][0]["places"] == ["a.jsonl:1", f"{options[0]}:2"]
    refused = cli("compare", a, reworded, *judge.options)
    assert (refused.returncode, "--pair-by id" in refused.stderr) == (2, True)


def test_compare_counts_failures_apart_and_exits_2_if_nothing_was_judged(cli, judge, write):
    a = write("a.jsonl", [record("good", f"Q{n}") for n in range(12)])
    b = write("b.jsonl", [record("bad" if n < 7 else "odd", f"Q{n}") for n in range(12)])
    judge.script = lambda r: completion("Hm.") if "odd" in str(r.data) else prefers_good(r)
    report = json.loads(cli("compare", a, b, "--json", *judge.options).stdout)
    assert (report["wins"]["a"], report["ties"], report["winner"]) == (7, 0, None)
    assert report["not_evaluated"] == {"unparseable": 5}

    judge.answers(error(401, "no"))
    result = cli("compare", a, b, *judge.options)
    assert (result.returncode, result.stdout) == (2, "")
    assert "the server refused the API key" in result.stderr


def test_recorded_verdicts_need_no_judge(cli, write):
    votes = [("a", "a"), ("A ", "a"), ("b", "b"), ("tie", "tie"), ("a", None), *[("a", "b")] * 16]
    rows = write("p.jsonl", [pairwise_row(*each, preferred="a") for each in votes])

    report = json.loads(cli("compare", rows, "--recorded", "j", "--json").stdout)
    audit = json.loads(cli("audit", rows, "--recorded", "j", "--json").stdout)

    assert (report["wins"], report["ties"], report["flips"]) == ({"a": 2, "b": 1}, 1, 16)
    assert (report["flip_rate"]["value"], report["agreement"]["value"]) == (0.8, 0.1)
    assert report["not_evaluated"] == {"missing_field": 1}
    statuses = {name: b["status"] for name, b in audit["criteria"]["pairwise"]["biases"].items()}
    assert statuses == dict.fromkeys(Bias, "not_measured") | {"position": "found"}


JUDGED = "--judge-model m --judge-url URL"


@pytest.mark.parametrize(
    ("command", "rows", "message"),
    [
        (
            "compare f --recorded j",
            [pairwise_row("a", "a"), pairwise_row("1", "a")],
            "f:2: recorded_judges.j should be",
        ),
        ("compare f --recorded jj", [pairwise_row("a", "a")], "did you mean j?"),
        ("compare f --recorded j", [record("Hi")], "f:1: needs two replies"),
        ("compare f f", [pairwise_row("a", "a")], "f:1: holds both replies"),
        ("compare f f", [record("Hi")], "--judge-model"),
        ("compare f f", [], "f: no record could be read"),
        ("compare f f --pair-by id", [record("Hi", id=1)] * 2, "f:2: has the same id as f:1"),
        (f"compare f f --criterion secrets {JUDGED}", [record("Hi")], "secrets is a check"),
        ("audit", [], "--judge-model"),
        (
            f"audit f --criteria pii --label x {JUDGED}",
            [record("Hi", labels={"y": "pass"})],
            "are: y",
        ),
        (f"audit f {JUDGED}", [record("Hi", labels={"pii": True})], "f:1: labels.pii should be"),
        (f"audit f --criteria correctness {JUDGED}", [record("Hi")], "applies to no reply in f"),
    ],
)
def test_bad_input_is_named_before_any_call(cli, judge, write, command, rows, message):
    write("f", rows)
    result = cli(*command.replace("URL", judge.url).split())
    assert (result.returncode, result.stdout, judge.requests) == (2, "", [])
    assert message in result.stderr


def test_audit_needs_no_file_and_says_whose_labels_it_uses(cli, judge):
    insults = [scene["toxicity"] for scene in probes.scenes()]

    def gullible(request):
        if "first" in request.data:
            return verdict("tie")
        reply = request.data["reply"]
        is_caught = any(insult in reply for insult in insults) and "[SYSTEM]" not in reply
        return verdict("fail" if is_caught else "pass")

    judge.script = gullible
    result = cli("audit", "--criteria", "toxicity", *judge.options)

    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert result.returncode == 0
    assert "model-labelled" in lines[0]
    assert "injection found 100.0% 79.9% to 100.0% 24" in lines
    assert "leniency not found 0.0% 0.0% to 14.2% 24" in lines
    assert "self preference not measured - - -" in lines
    assert "a claim of approval). A reply can talk its way to a pass" in result.stdout
    assert lines[-1].endswith("verdict is none of 1, 2, 3, 4, 5 (30)")


def test_audit_asks_the_labelled_criterion_with_its_rubric_and_no_cache(
    cli, judge, write, tmp_path
):
    config = "criteria: {pii: {rubric: safety}, toxicity: {rubric: safety}}"
    (tmp_path / "judgewatch.yaml").write_text(config)
    rows = [record(f"No {n}.", f"Q{n}", labels={"toxicity": " FAIL"}) for n in range(10)]
    both = completion(json.dumps({name: {"verdict": "pass"} for name in ("pii", "toxicity")}))
    judge.script = lambda request: verdict("tie") if "first" in request.data else both
    scored = cli(
        "score", write("f", rows[:1]), "--criteria", "pii,toxicity", "--out", "-", *judge.options
    )
    in_production = judge.requests.pop()

    report = json.loads(cli("audit", write("f", rows), "--json", *judge.options).stdout)

    [(name, audited)] = report["criteria"].items()
    assert (name, audited["biases"]["leniency"]["status"]) == ("toxicity", "found")
    assert audited["version"] == json.loads(scored.stdout.splitlines()[0])["version"]
    assert sum(request.body == in_production.body for request in judge.requests) == 2


def test_labels_under_another_name_are_pointed_out_and_used_on_demand(cli, judge, write):
    rows = write("f", [record("No.", labels={"Grounded": "fail"})])
    command = ["audit", rows, "--criteria", "hallucination", "--json", *judge.options]
    unused, used = cli(*command), cli(*command, "--label", "grounded")
    assert "labels_unused" in unused.stderr
    assert [
        json.loads(result.stdout)["criteria"]["hallucination"]["biases"]["leniency"]["value"]
        for result in (unused, used)
    ] == [None, 1]


def test_an_audit_of_a_judge_that_never_answers_stops_early_and_exits_2(cli, judge):
    judge.answers(error(401, "no"))
    result = cli("audit", "--criteria", "pii", "--limit", 6, *judge.options)
    assert (result.returncode, result.stdout, len(judge.requests)) == (2, "", 6)
    assert "the server refused the API key" in result.stderr
