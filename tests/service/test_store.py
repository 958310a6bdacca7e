import json
import random

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import given
from hypothesis import strategies as st

from sampler.config.retention import Retention
from sampler.counts import Counts, TallyKey
from sampler.judgement import Judgement
from sampler.pipeline import Processed
from sampler.records import Advance, Checkpoint
from sampler.store import calibrations, findings, labels, schema, skipped, trends
from sampler.store.jobs import LEASE_SECONDS, JobQueue
from sampler.store.offsets import OffsetConflictError, Offsets
from sampler.store.results import add_counts, save_batch
from sampler.store.retention import Pruner
from sampler.store.totals import read_totals
from sampler.trust import Anchor, Calibration, Recheck
from scorers import Outcome, Verdict
from scorers.calibration import Confusion
from scorers.rates import Sums
from scorers.verdict import PASS
from tests import records
from tests.service.clock import Clock
from tests.service.test_pipeline import NOW, process

DAY = 86_400


def rows(database, table):
    with database.transaction() as connection:
        return connection.scalar(sa.select(sa.func.count()).select_from(table))


def prune(database, now, **retention):
    pruner = Pruner(database, Retention(**retention))
    while pruner.step(now):
        pass
    return pruner


def queue_jobs(database, ids):
    for age, id_ in enumerate(reversed(ids)):
        save_batch(database, process([records.value("Hi", id=id_)], judged=True), [], NOW - age)


def passed(jobs):
    return [(job, Judgement(dict.fromkeys(job.probabilities, PASS))) for job in jobs]


def test_the_migrations_make_the_schema(database):
    with database.transaction() as connection:
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, schema.metadata) == []
        assert context.get_current_revision() == schema.REVISION


def test_a_batch_that_another_consumer_stored_changes_nothing(database):
    start, end = Checkpoint("id", 0), Checkpoint("id", 3)
    Offsets(database).add_missing({("t", 0): start, ("t", 1): start})
    batch = process(records.healthy(3), judged=True)
    save_batch(database, batch, [Advance("t", 0, start, end)], NOW)

    with pytest.raises(OffsetConflictError):
        save_batch(database, batch, [Advance("t", 1, start, end), Advance("t", 0, start, end)], NOW)

    assert read_totals(database).fates == {"scored": 3}
    assert rows(database, schema.jobs) == 3
    assert Offsets(database).read() == {("t", 0): end, ("t", 1): start}


def test_jobs_are_leased_newest_first_and_once(database):
    queue_jobs(database, ["old", "middle", "new"])
    queue = JobQueue(database, Clock())
    assert [job.masked["id"] for job in queue.lease(2)] == ["new", "middle"]
    assert [job.masked["id"] for job in queue.lease(2)] == ["old"]
    assert queue.size() == (3, 2)


def test_a_job_whose_lease_ran_out_is_still_counted_once(database):
    queue_jobs(database, ["a"])
    clock = Clock()
    queue = JobQueue(database, clock)
    first = queue.lease(1)
    clock.now += LEASE_SECONDS
    second = queue.lease(1)

    assert queue.finish(passed(second)).tallies
    assert not queue.finish(passed(first)).tallies
    assert read_totals(database).by_criterion()["pii"]["pass"].count == 1


def test_only_jobs_that_waited_too_long_and_are_not_being_judged_expire(database):
    queue_jobs(database, ["old", "leased"])
    clock = Clock()
    queue = JobQueue(database, clock)
    assert not queue.expire(600).tallies
    clock.now += 700
    queue.lease(1)
    assert queue.expire(600).causes()["pii"] == {"expired": 1}
    assert queue.size().depth == 1


def test_retention_goes_by_arrival_and_keeps_tallies_longer(database):
    save_batch(database, process([records.value(records.API_KEY, timestamp=60)]), [], NOW)
    queue_jobs(database, ["waiting"])
    sizes = []
    for days in (6, 8, 91):
        prune(database, NOW + days * DAY)
        sizes.append((rows(database, schema.conversations), read_totals(database).fates.total()))
    assert sizes == [(2, 2), (1, 2), (1, 0)]
    assert rows(database, schema.tallies) == rows(database, schema.rollups) == 0
    with database.transaction() as connection:
        assert "fail" not in connection.scalars(sa.select(schema.verdicts.c.outcome)).all()


def test_any_range_of_the_rollups_sums_to_what_was_counted(database):
    verdict = st.tuples(
        st.integers(0, 719), st.sampled_from("xy"), st.sampled_from("ab"), st.sampled_from(Outcome)
    )

    @given(
        st.lists(st.tuples(verdict, st.integers(1, 9))), st.integers(0, 720), st.integers(0, 720)
    )
    def check(weighted, start, stop):
        expected, of_x = Counts(), [0] * 12
        with database.transaction() as connection:
            connection.execute(sa.delete(schema.rollups))
            for key, weight in weighted:
                batch = Counts()
                batch.tallies[key := TallyKey(*key)].add(2, weight)
                add_counts(database, connection, batch, NOW)
                if key.criterion == "a" and start <= key.minute < stop:
                    expected.merge(batch, by_slice=True)
                if key[1:4] == ("x", "a", "fail"):
                    of_x[key.minute // 60] += 2 * weight
            by_slice = trends.by_slice(connection, ["a"], range(start, stop))["a"]
            hours = trends.over_time(connection, ["a"], range(0, 720, 60), ["x"])["a"]
        assert by_slice == {k.slice: expected.by_criterion(k.slice)["a"] for k in expected.tallies}
        assert [hour[Outcome.FAIL].weight for hour in hours] == of_x

    check()


def test_a_flood_of_unreadable_records_keeps_a_few_of_each_fate(database):
    for values in ([None], [b"?"] * 500, [b"?"] * 3):
        save_batch(database, process(values), [], NOW)
    with database.transaction() as connection:
        kept = [(row["fate"], row["offset"]) for row in skipped.latest(connection)]
    assert len(kept) == skipped.KEPT_PER_FATE + 1
    assert (kept[0], kept[3], kept[-1]) == (
        ("undecodable", 2),
        ("undecodable", 499),
        ("tombstone", 0),
    )


def test_sums_keep_their_type_and_every_digit(database):
    counts = Counts()
    counts.tallies[TallyKey(1, "{}", "a", Outcome.PASS)].add(2**40, 1 + 2**-30)
    for _ in range(2):
        save_batch(database, Processed(counts), [], NOW)
    total = read_totals(database).by_criterion()["a"][Outcome.PASS]
    assert json.dumps([total.count, total.weight]) == json.dumps([2**41, 2.0**41 + 2**11])


def test_nul_in_any_text_is_stored_and_searched(database):
    save_batch(database, process([records.value("a\0B größe", "\0")], judged=True), [], NOW)
    queue = JobQueue(database, Clock())
    [job] = queue.lease(1)
    verdict = Verdict(Outcome.FAIL, "says \0", evidence=("a\0",), label="\0", version="v")
    queue.finish([(job, Judgement({"pii": verdict}, to_cache={"key": {"pii": verdict}}))])

    selection = findings.Selection("pii", "fail", range(2**30))
    with database.transaction() as connection:
        assert findings.whole(connection, ["\0"]) == []
        [found] = findings.perhaps_containing(
            connection, selection, "b GRÖßE", back_to=None, most=5, longest=1000
        )
    assert found["masked"]["messages"][-1]["content"] == "a\0B größe"


def test_the_longest_slices_are_counted_apart(database):
    chance = random.Random(1)
    shared = {
        f"a_label_with_a_long_name_{n}": "".join(
            chr(chance.randrange(0x20000, 0x2A000)) for _ in range(63)
        )
        for n in range(10)
    }
    batch = process([records.value(records.API_KEY)] * 2)
    batch.counts = Counts()
    for kept, last in zip(batch.kept, "xy", strict=True):
        kept.checked.slice = json.dumps(
            {k: v + last for k, v in shared.items()}, ensure_ascii=False
        )
        batch.counts.tallies[TallyKey(1, kept.checked.slice, "secrets", Outcome.FAIL)].add()
    save_batch(database, batch, [], NOW)
    with database.transaction() as connection:
        for slice_ in (both := trends.by_slice(connection, ["secrets"], range(2))["secrets"]):
            selection = findings.Selection("secrets", "fail", range(2**30), [slice_])
            assert len(findings.reasons(connection, selection, 5)) == 1
    assert len(both) == 2


def label_the_oldest(database):
    with database.transaction() as connection:
        oldest = sa.select(schema.conversations.c.key).order_by(schema.conversations.c.stored_at)
        key = labels.LabelKey(connection.scalar(oldest), "secrets", labels.Origin.DRILL_DOWN, "")
    assert labels.save(database, key, "fail", "", NOW)
    return key.conversation


def test_a_full_store_drops_its_oldest_examples_and_keeps_labels_jobs_and_counts(database):
    queue_jobs(database, ["waiting"])
    for second in range(1, 101):
        batch = process([records.value(f"{records.API_KEY} {'word ' * 2000}")] * 5)
        save_batch(database, batch, [], NOW + second)
    key = label_the_oldest(database)

    pruner = prune(database, NOW + 200, max_megabytes=3)

    with database.transaction() as connection:
        times = sorted(connection.scalars(sa.select(schema.conversations.c.stored_at)))
        assert findings.whole(connection, [key])
    newest = [NOW + 100 - n // 5 for n in range(len(times) - 1)]
    assert (times[0], times[:0:-1]) == (NOW, newest)
    assert 100 < len(times) < 300
    assert pruner.dropped_early == {"conversations": 501 - len(times), "tallies": 0}
    assert read_totals(database).by_criterion()["secrets"]["fail"].count == 500
    assert not prune(database, NOW + 200, max_megabytes=3).dropped_early.total()


def test_ever_new_slices_leave_the_store_bounded_and_recent_examples_in_it(database):
    sizes = []
    for hour in range(30):
        batch = process([records.value(records.API_KEY)])
        for number in range(200):
            slice_ = json.dumps({"model": f"{hour}-{number}"})
            batch.counts.tallies[TallyKey(hour * 60, slice_, "a", Outcome.PASS)].add()
        save_batch(database, batch, [], NOW + hour)
        prune(database, NOW + hour, max_megabytes=1)
        sizes.append(rows(database, schema.tallies) + rows(database, schema.rollups))
    assert 1000 < max(sizes[20:]) <= 1.2 * max(sizes[:20]) < 20 * 1000  # an hour adds 1,000
    assert rows(database, schema.conversations) >= 10
    with database.transaction() as connection:
        assert database.backend.is_remote or database.backend.bytes_taken(connection) <= 2**20
        assert len(trends.by_slice(connection, ["a"], range(29 * 60, 30 * 60))["a"]) == 200
        assert not trends.by_slice(connection, ["a"], range(360))["a"]


def calibrate(database, anchors=()):
    confusion = Confusion(*(Sums(n, n / 3, n / 9) for n in (32, 8, 4, 156)))
    new = Calibration(confusion, is_random=True, calibrated_at=NOW, labelled_at=NOW - 0.25)
    calibrations.save(database, "pii", "v1", new, list(anchors))
    return new


def test_a_calibration_comes_back_as_it_was_saved(database, store):
    anchor = Anchor(records.record("a\0b"), Outcome.FAIL)
    saved = calibrate(database, [(anchor, [])])
    saved.recheck = Recheck(NOW + 5, 40, 1, 2)
    calibrations.save_recheck(database, "pii", "v1", saved.recheck, NOW + 1)
    calibrations.note_start(database, {"pii": "v1"}, NOW)
    for at in (1, 2):
        calibrations.note_names(database, [("pii", "v1", "model")], NOW + at)

    trust = calibrations.trust_in(store, {"pii": "v1"})["pii"]

    assert (trust.calibration, trust.served_as) == (saved, {"": NOW, "model": NOW + 1})
    assert calibrations.read_anchors(database, "pii", "v1") == [anchor]
    assert not calibrations.trust_in(store, {"pii": "v2"})["pii"].calibration


def test_one_replica_gets_each_recheck(database):
    calibrate(database)
    assert [
        calibrations.claim_recheck(database, "pii", "v1", NOW + seconds, NOW + seconds - 60)
        for seconds in (30, 61, 62, 122)
    ] == [False, True, False, True]
