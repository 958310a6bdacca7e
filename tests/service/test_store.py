import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import given
from hypothesis import strategies as st

from sampler.config.retention import Retention
from sampler.counts import Counts, TallyKey
from sampler.errors import CannotRunError
from sampler.judging.panel import Judgement
from sampler.records import Advance, Checkpoint
from sampler.store import schema, skipped, trends
from sampler.store.database import Database, StoreUnavailableError
from sampler.store.jobs import LEASE_SECONDS, JobQueue
from sampler.store.offsets import OffsetConflictError, Offsets
from sampler.store.results import add_counts, save_batch
from sampler.store.retention import prune
from sampler.store.totals import read_totals
from scorers import Outcome
from scorers.verdict import PASS
from tests import records
from tests.service.clock import Clock
from tests.service.test_pipeline import NOW, process

DAY = 86_400


@pytest.fixture
def database(tmp_path):
    with closing(Database.for_writing(f"sqlite:///{tmp_path}/new/store.db", "shop")) as opened:
        yield opened


def rows(database, table):
    with database.transaction() as connection:
        return connection.scalar(sa.select(sa.func.count()).select_from(table))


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


def test_a_full_disk_stores_no_part_of_a_batch(database):
    with database.transaction() as connection:
        connection.exec_driver_sql("PRAGMA max_page_count = 1")
    with pytest.raises(StoreUnavailableError, match="full"):
        save_batch(database, process(records.healthy(500), judged=True), [], NOW)
    assert read_totals(database).fates == {}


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
        prune(database, Retention(), NOW + days * DAY)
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
                add_counts(connection, batch, NOW)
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


def test_a_store_of_another_deployment_or_a_newer_release_is_refused(database):
    with pytest.raises(CannotRunError, match="belongs to the deployment named shop"):
        Database.for_writing(str(database.path), "other")
    with closing(sqlite3.connect(database.path)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(CannotRunError, match="newer release"):
        Database.for_writing(str(database.path), "shop")


def test_a_file_that_is_no_store_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("my notes " * 100)
    with pytest.raises(CannotRunError, match="not a database"):
        Database.for_writing(str(tmp_path / "notes.txt"), "shop")
    assert (tmp_path / "notes.txt").read_text() == "my notes " * 100
