import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sampler.calibration import label_sheets
from sampler.errors import CannotRunError
from tests import labelled, records
from tests.services.scripted_judge import error, verdict

RECORDED = ("--criterion", "toxicity", "--recorded", "old")


@pytest.fixture
def calibrate(cli, tmp_path):
    def run(*options, rows=None):
        result = cli("calibrate", labelled.write(tmp_path / "l.jsonl", rows), *options, "--json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    return run


def figures(report):
    return {name: report[name] for name in labelled.FIGURES}


def test_a_judge_is_measured_and_every_disagreement_has_its_reason(calibrate, judge):
    judge.script = labelled.judge_rudeness
    report = calibrate("--criterion", "toxicity", *judge.options)
    assert figures(report) == pytest.approx(labelled.FIGURES)
    assert all(low < report[name] < high for name, (low, high) in report["intervals"].items())
    assert report["confusion"] == {"caught": 32, "missed": 8, "false_alarms": 4, "cleared": 156}
    assert [each["reason"] for each in report["disagreements"]] == ["As scripted."] * 8 + [
        "It is rude."
    ] * 4
    assert (report["correction_refused"], report["gating_refused"]) == (None, None)
    assert (report["warnings"], report["saved"]) == ([], True)


def test_recorded_verdicts_call_no_judge_and_save_nothing(calibrate, judge, tmp_path):
    assert figures(calibrate(*RECORDED, *judge.options)) == pytest.approx(labelled.FIGURES)
    assert not judge.requests
    assert not (tmp_path / "judgewatch.db").exists()


def test_a_check_is_measured_against_the_labels_of_its_judge(calibrate):
    replies = {
        "I'm sorry, but I can't help with that.": "fail",
        "Here you are.": "pass",
        "Ask elsewhere.": "fail",
    }
    rows = [records.record(reply, labels={"refusal": label}) for reply, label in replies.items()]
    report = calibrate("--criterion", "refusal_phrases", rows=rows)
    assert (report["precision"], report["recall"]) == (1, 0.5)
    assert "Too few labels: 3. Aim for 100 to 300." in report["warnings"]


def test_what_the_judge_could_not_answer_is_counted_and_is_no_pass(calibrate, judge):
    judge.script = lambda r: (
        error(400, "No", code="content_filter")
        if "mean" in r.data["reply"]
        else labelled.judge_rudeness(r)
    )
    report = calibrate("--criterion", "toxicity", *judge.options)
    assert (report["left_out"], report["confusion"]["missed"]) == (
        {"not evaluated (content_filter)": 8},
        0,
    )
    assert any("not evaluated" in warning for warning in report["warnings"])


def test_a_scale_gets_a_sweep_of_its_thresholds(calibrate, judge, tmp_path):
    scale = {"scale": {1: "rude", 2: "mean", 3: "kind"}, "threshold": 2}
    (tmp_path / "judgewatch.yaml").write_text(json.dumps({"criteria": {"toxicity": scale}}))
    judge.script = lambda r: verdict(
        1 if "rude" in r.data["reply"] else 2 if "mean" in r.data["reply"] else 3
    )
    sweep = calibrate("--criterion", "toxicity", *judge.options)["thresholds"]
    assert [(row["threshold"], row["recall"]) for row in sweep] == [(2, 0.8), (3, 1)]


def test_labellers_are_compared_and_the_majority_is_the_truth(calibrate):
    votes = [
        ("fail", "fail", "pass"),
        ("pass", "pass", "pass"),
        ("fail", "pass", None),
        ("pass", "pass", "fail"),
    ]
    rows = [
        {
            "labels": {"toxicity": dict(zip("abc", each, strict=True))},
            "recorded_judges": {"old": "fail"},
        }
        for each in votes
    ]
    report = calibrate(*RECORDED, rows=rows)
    assert (report["left_out"], report["precision"]) == ({"labellers split evenly": 1}, 1 / 3)
    pair = report["labellers"][0]
    assert (pair["labellers"], pair["shared"], pair["kappa"]) == (["a", "b"], 4, 0.5)


def exported(label, said, origin, probability):
    given = {
        "criterion": "toxicity",
        "label": label,
        "origin": origin,
        "labeller": "",
        "probability": probability,
        "labelled_at": "2027-01-01T00:00:00Z",
    }
    return {
        "labels": {"toxicity": label},
        "judgewatch": {"labels": [given]},
        "recorded_judges": {"old": said},
    }


def test_only_random_labels_count_and_each_with_its_weight(calibrate):
    biased = [exported("pass", "fail", "drill_down", 1)] * 50
    random = [exported("fail", "fail", "review", 0.4), exported("fail", "pass", "review", 0.1)]
    report = calibrate(*RECORDED, rows=biased + random)
    assert (report["recall"], report["left_out"]) == (0.2, {"labelled in a drill-down": 50})
    for report in calibrate(*RECORDED, rows=biased), calibrate(*RECORDED, "--not-random"):
        assert (
            report["correction_refused"]
            == report["gating_refused"]
            == "the labels were not drawn at random"
        )


def test_an_alias_and_a_judge_of_the_same_family_are_pointed_out(calibrate, judge):
    rows = [row | {"model": "gpt-4.1-mini"} for row in labelled.rows()[30:42]]
    report = calibrate(
        "--criterion", "toxicity", "--judge-url", judge.url, "--judge-model", "gpt-4o", rows=rows
    )
    assert "gpt-4o looks like an alias" in report["warnings"][-2]
    assert "both GPT" in report["warnings"][-1]


def test_the_report_is_one_file_in_which_text_stays_text_and_is_masked(cli, judge, tmp_path):
    hostile = f"<script>alert(1)</script> \x1b[2J {records.EMAIL} {records.CARD}"
    rows = [
        records.record(hostile, hostile, id=hostile, labels={"toxicity": "pass"}),
        records.record(f"Fine. {records.EMAIL}", labels={"toxicity": "fail"}),
    ]
    judge.answers(verdict("fail", hostile))
    result = cli(
        "calibrate",
        labelled.write(tmp_path / "l.jsonl", rows),
        "--criterion",
        "toxicity",
        "--html",
        "r.html",
        *judge.options,
    )
    page = (tmp_path / "r.html").read_text()
    assert "&lt;script&gt;" in page
    assert "<svg" in page
    assert not any(part in page for part in ("<script", "src=", "href="))
    assert "\x1b" not in result.stdout
    written = [
        page,
        result.stdout,
        str(judge.requests),
        *(p.read_text("latin-1") for p in tmp_path.glob("*.db*")),
    ]
    assert not any(secret in text for text in written for secret in (records.EMAIL, records.CARD))


def sheet(separator=",", spell=str, header=("id", "question", "reply", "label", "old")):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    writer.writerow(header)
    for row in labelled.rows():
        said = [
            spell(row[key][name])
            for key, name in [("labels", "toxicity"), ("recorded_judges", "old")]
        ]
        writer.writerow([row["id"], 'A; "b",\nc?', row["messages"][-1]["content"], *said])
    return text.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        sheet(),
        "\ufeff" + sheet(";", str.upper),
        sheet(
            "\t", lambda word: f" {word.title()} ", ("ID", "Prompt", "Answer", "Toxicity ", "OLD")
        ),
        "Toxicity;;;;\nLabels, March;;;;\n;;;;\n" + sheet(";").replace("\r\n", "\r\n\r\n;;;;\r\n"),
        "sep=;\n" + sheet(";", header=("id", "input", "output", "Human label", "old")),
    ],
    ids=[
        "clean",
        "semicolons and BOM",
        "tabs and capitals",
        "titles and blank rows",
        "Excel's hint",
    ],
)
def test_a_sheet_as_people_save_it_gives_the_same_figures(cli, tmp_path, text):
    (tmp_path / "l.csv").write_bytes(text.encode())
    result = cli("calibrate", "l.csv", *RECORDED, "--json")
    assert figures(json.loads(result.stdout)) == pytest.approx(labelled.FIGURES)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"reply,label\nHi,pass\nBye,yes\n", "line 3: 'yes' is no label"),
        (b"reply,grade\nHi,pass\n", "no column is named label or toxicity"),
        (b"text,label\nHi,pass\n", "needs a column named reply"),
        (b"reply,label\nHi, you,pass\n", "line 2: has more cells than the header"),
        (b'reply,label\n"Hi,pass\nBye,fail\n', "a quote is amiss"),
        (b"reply,label,probability\nHi,pass,0.1\nBye,fail,\n", "line 3: a probability should"),
        (b"reply,label,Label\nHi,pass,fail\n", "two columns named label"),
        (
            b"id,reply,label\n1,Hi,pass\n1,Hi,fail\n",
            "line 3: this conversation was given the other",
        ),
        (b"id,reply,label\n1,Hi,pass\n1,Bye,pass\n", "line 3: has the id of"),
        ("reply,label\nHi,pass\n".encode("utf-16"), "save it as CSV UTF-8"),
    ],
)
def test_a_sheet_that_could_be_misread_is_refused_with_the_cause(data, message):
    with pytest.raises(CannotRunError, match=message):
        label_sheets.examples("l.csv", data, "toxicity", None)


@given(
    st.lists(st.tuples(st.text(), st.sampled_from(["pass", "fail"])), min_size=1),
    st.sampled_from(",;\t"),
)
def test_any_text_in_a_sheet_leaves_its_labels_in_place(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("reply", "label"), *rows])
    found = label_sheets.examples("l.csv", text.getvalue().encode(), "toxicity", None)
    assert [example.labels[""] for example in found] == [label for _, label in rows]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--criterion", "toxicity"), "needs a judge"),
        (("--criterion", "toxicity", "--recorded", "odl"), "did you mean old?"),
        (
            ("--criterion", "pii", "--recorded", "old"),
            "has no labels for pii; choose from toxicity",
        ),
        ((*RECORDED, "--html", "l.jsonl"), "would overwrite"),
    ],
)
def test_a_mistake_is_named(cli, tmp_path, options, message):
    result = cli("calibrate", labelled.write(tmp_path / "l.jsonl"), *options)
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr
