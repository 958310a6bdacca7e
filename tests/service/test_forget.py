import json

import pytest

from sampler.judgement import Judgement
from sampler.store import labels, schema, users
from sampler.store.jobs import JobQueue
from sampler.store.results import save_batch
from sampler.store.totals import read_totals
from scorers import Outcome, Verdict
from tests import labelled, records
from tests.conftest import everything_in
from tests.service.clock import Clock
from tests.service.test_pipeline import NOW, process
from tests.service.test_store import passed, rows


def forget(cli, user_id):
    result = cli("forget", "--user-id", user_id, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["deleted"]


def quoting(job):
    """A verdict that repeats the reply, in the store and in the cache."""
    verdict = Verdict(Outcome.FAIL, job.masked["messages"][-1]["content"], version="v")
    verdicts = dict.fromkeys(job.probabilities, verdict)
    return job, Judgement(verdicts, to_cache={job.key: verdicts})


def test_one_command_leaves_no_trace_of_a_user_whose_id_was_masked(database, store, cli):
    people = {"Zanzibar": records.EMAIL, "Timbuktu": "other@postbox.net"}
    queue = JobQueue(database, Clock())
    for _ in range(10):
        values = [records.value(f"To {to}.", user_id=who) for to, who in people.items()] * 5
        save_batch(database, process(values, judged=True), [], NOW)
        queue.finish([quoting(job) for job in queue.lease(10)])
    save_batch(database, process(values, judged=True), [], NOW)
    being_judged = queue.lease(10)
    theirs = next(job for job in being_judged if "Zanzibar" in str(job.masked))
    key = labels.LabelKey(theirs.key, "secrets", labels.Origin.DRILL_DOWN, "")
    assert labels.save(database, key, "fail", "Why Zanzibar?", NOW)
    assert theirs.masked["user_id"] == "<EMAIL_1>"
    verdicts = rows(database, schema.verdicts)

    deleted = forget(cli, f" {records.EMAIL.upper()}")

    assert deleted.pop("verdicts") > verdicts / 2 == rows(database, schema.verdicts)
    assert deleted == {
        "conversations": 55,
        "labels": 1,
        "jobs": 5,
        "verdict_cache": 50,
        "anchors": 0,
    }
    queue.finish(passed(being_judged))
    left = everything_in(store)
    assert (b"Zanzibar" in left, b"Timbuktu" in left) == (False, True)
    outcomes = read_totals(database).by_criterion()["pii"]
    assert [outcomes[o].count for o in ("fail", "pass", "not_evaluated")] == [100, 5, 5]
    again = cli("forget", "--user-id", records.EMAIL).stdout
    assert "holds no conversation" in again
    assert "Kafka" in again


def test_an_id_is_found_as_a_number_or_in_metadata_and_only_in_its_own_case(database):
    values = [
        records.value("Hi", user_id=42),
        records.value("Hi", metadata={"user_id": 42}),
        *(records.value("Hi", user_id=id_) for id_ in ("aB", "Ab", "420")),
    ]
    save_batch(database, process(values, judged=True), [], NOW)
    assert [users.forget(database, id_)["conversations"] for id_ in ("42", "aB")] == [2, 1]


@pytest.mark.parametrize("names_the_user", [True, False], ids=["labelled file", "export"])
def test_a_calibrations_copy_goes_too(database, store, cli, judge, tmp_path, names_the_user):
    judge.script, user = labelled.judge_rudeness, {"user_id": records.EMAIL}
    reply = "A kind word on Zanzibar."
    if not names_the_user:
        save_batch(database, process([records.value(reply, **user)], judged=True), [], NOW)
    theirs = records.record(reply, labels={"toxicity": "pass"}, **user if names_the_user else {})
    file = labelled.write(tmp_path / "l.jsonl", [theirs, *labelled.rows()[25:45]])
    assert cli("calibrate", file, "--criterion", "toxicity", *judge.options).returncode == 0
    assert b"Zanzibar" in everything_in(store)

    assert forget(cli, records.EMAIL)["anchors"] == 1
    assert b"Zanzibar" not in everything_in(store)


@pytest.mark.parametrize(
    ("user_id", "message"), [("<EMAIL_1>", "before masking"), ("u1", "there is no store")]
)
def test_a_mistake_is_not_reported_as_done(cli, user_id, message):
    result = cli("forget", "--user-id", user_id)
    assert (result.returncode, message in result.stderr) == (2, True)
