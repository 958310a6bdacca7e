"""export and status, on the store of an incident."""

import csv
import io
import json
import time
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sampler.store.database import Database
from sampler.web.exports import safe_cell
from sampler.web.times import iso
from tests.service.test_store import prune


def label_a_failure(site, **fields):
    key = site.api("/criteria/hallucination", last="2d")["conversations"][0]["key"]
    site.api("/labels", {"conversation": key, "criterion": "hallucination", **fields})
    return key


def test_findings_are_native_records_that_score_can_read(cli, store, incident, tmp_path):
    during = ["--from", iso(incident.began), "--to", iso(incident.ended)]
    result = cli("export", "--slice", "prompt_version=v13", *during, "--out", "set.jsonl")
    assert (result.returncode, result.stderr) == (0, "Exported 50 records.\n")
    first = json.loads((tmp_path / "set.jsonl").read_text().splitlines()[0])
    assert first["id"] == "c-60-3"
    assert first["judgewatch"]["source"] == {"topic": incident.topic, "partition": 0, "offset": 723}
    assert [each["criterion"] for each in first["judgewatch"]["findings"]] == ["hallucination"]
    assert (tmp_path / "set.jsonl").stat().st_mode & 0o077 == 0
    assert "50 records: 50 scored" in cli("score", "set.jsonl").stdout


def test_a_download_is_the_commands_file(cli, store, site):
    download = site.request("/api/export/findings.jsonl?criterion=hallucination")
    assert download.text == cli("export", "--criteria", "hallucination").stdout
    assert len(download.text.splitlines()) == 60
    assert cli("export", "--criteria", "secrets").stdout == ""


def test_a_note_in_a_spreadsheet_is_text(cli, serve, tmp_path):
    label_a_failure(serve(), label="pass", note='=HYPERLINK("x")\nsüß, "so"', labeller="@me")
    cli("export", "labels", "--out", "labels.CSV")
    data = (tmp_path / "labels.CSV").read_bytes()
    [row] = csv.DictReader(io.StringIO(data.decode("utf-8-sig")))
    assert data.startswith(b"\xef\xbb\xbf")
    assert (row["note"], row["labeller"]) == ('\'=HYPERLINK("x")\nsüß, "so"', "'@me")
    assert (row["label"], row["verdict"], row["origin"]) == ("pass", "fail", "drill_down")


@given(st.text('=+-@ \t\r\n;,"a1\0'), st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_whatever_the_spreadsheet_splits_on(text, delimiter):
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(["key", safe_cell(text), "end"])
    for row in csv.reader(io.StringIO(line.getvalue(), newline=""), delimiter=delimiter):
        for cell in row:
            assert not cell.lstrip().startswith("=")
            assert not (cell[:1] in ("+", "-", "@") and cell[1:2].strip())


def test_a_persons_later_label_replaces_their_earlier_one_but_no_one_elses(cli, serve):
    site = serve()
    for labeller, label in [("A", "pass"), ("B", "pass"), ("A", "fail"), ("C", "unsure")]:
        label_a_failure(site, label=label, labeller=labeller)
    record = json.loads(cli("export", "labels").stdout)
    given_ = [(each["labeller"], each["label"]) for each in record["judgewatch"]["labels"]]
    assert given_ == [("B", "pass"), ("A", "fail"), ("C", "unsure")]
    assert record["labels"] == {"hallucination": "fail"}


def test_labels_and_their_conversations_outlive_retention(cli, serve, store):
    site = serve()
    key = label_a_failure(site, label="pass")
    with closing(Database.existing(store, writes=True)) as database:
        prune(database, time.time() + 400 * 86_400)
    assert site.api("/criteria/hallucination", last="2d")["counts"]["pass"] == 0
    assert site.api(f"/conversations/{key}")["labels"][0]["label"] == "pass"
    for kind in ("findings", "labels"):
        assert json.loads(cli("export", kind).stdout)["judgewatch"]["key"] == key


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--criteria", "nope"], "no such criterion"),
        (["--slice", "v13"], "LABEL=VALUE"),
        (["--slice", "region=eu"], "slice labels are"),
        (["--from", "yesterday"], "from should be"),
        (["--origin", "review"], "Only labels"),
        (["labels", "--outcome", "pass"], "Only findings"),
    ],
)
def test_a_bad_export_says_why(cli, store, arguments, message):
    result = cli("export", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_an_export_does_not_overwrite_the_store(cli, tmp_path):
    Database.for_writing(str(tmp_path / "judgewatch.db"), "shop").close()
    result = cli("export", "--out", "./judgewatch.db")
    assert (result.returncode, "would overwrite the store" in result.stderr) == (2, True)


def test_status_shows_the_overview(cli, store, site):
    text = cli("status", "--last", "2d").stdout
    row = next(line.split() for line in text.splitlines() if line.startswith("hallucination"))
    assert row[:3] == ["hallucination", "Healthy", "95.2%"]
    assert "The monitor stopped" in text
    overview = json.loads(cli("status", "--json").stdout)["overview"]
    assert overview["criteria"] == site.api("/overview")["criteria"]
