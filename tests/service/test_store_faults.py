"""The store with several writers, and when its server, a writer or its disk fails."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psycopg
import pytest
import sqlalchemy as sa

from sampler import config
from sampler.counts import Counts, TallyKey
from sampler.demo.feeds import DirectFeed
from sampler.demo.traffic import Traffic
from sampler.pipeline import Processed
from sampler.records import Advance, Checkpoint
from sampler.service import Service
from sampler.store import schema, trends
from sampler.store.backends import Lock, postgresql
from sampler.store.database import Database, StoreUnavailableError
from sampler.store.jobs import JobQueue
from sampler.store.offsets import Offsets
from sampler.store.receipts import Receipts
from sampler.store.results import save_batch
from sampler.store.totals import read_totals
from scorers import Outcome
from tests import records
from tests.conftest import require_root
from tests.service.clock import Clock
from tests.service.test_pipeline import NOW, process
from tests.service.test_store import DAY, passed, prune, queue_jobs, rows
from tests.services.small_disk import SmallDisk
from tests.services.waiting import wait_until


@pytest.fixture
def remote(postgres):
    with closing(Database.for_writing(postgres.new_database(), "shop")) as database:
        yield database


def works(action):
    with suppress(StoreUnavailableError):
        action()
        return True


def test_writers_at_once_neither_deadlock_nor_share_a_job(database):
    save_batch(database, process(records.healthy(60), judged=True), [], NOW)

    def replica(seed):
        chance, leased = random.Random(seed), []
        with closing(database.another(writes=True)) as own:
            queue = JobQueue(own, Clock())
            for _ in range(10):
                counts = Counts()
                for minute in chance.sample(range(20), 20):
                    counts.tallies[TallyKey(minute, chance.choice("xy"), "a", Outcome.PASS)].add()
                save_batch(own, Processed(counts), [], NOW)
                queue.finish(passed(jobs := queue.lease(2)))
                leased += [job.key for job in jobs]
        return leased

    with ThreadPoolExecutor(3) as threads:
        leased = [key for keys in threads.map(replica, range(3)) for key in keys]
    assert len(leased) == len(set(leased)) == 60
    totals = read_totals(database).by_criterion()
    assert (totals["a"]["pass"].count, totals["pii"]["pass"].count) == (600, 60)
    with database.transaction() as connection:
        assert trends.over_time(connection, ["a"], range(0, 60, 60))["a"][0]["pass"].count == 600


def test_a_page_sees_one_moment(database, store):
    count = sa.select(sa.func.count()).select_from(schema.jobs)
    with closing(Database.for_reading(store)) as reader, reader.transaction() as connection:
        assert connection.scalar(count) == 0
        queue_jobs(database, ["a"])
        assert connection.scalar(count) == 0


def test_a_commit_whose_answer_is_lost_counts_once_in_the_store_and_once_for_metrics(
    remote, monkeypatch
):
    commit, losing = psycopg.Connection.commit, []

    def commit_unanswered(connection):
        commit(connection)
        if losing and losing.pop():
            connection.close()
            raise psycopg.OperationalError("server closed the connection unexpectedly")

    def twice(write):
        losing.append(True)
        with pytest.raises(StoreUnavailableError):
            write()
        return write()

    monkeypatch.setattr(psycopg.Connection, "commit", commit_unanswered)
    start, end = Checkpoint("id", 0), Checkpoint("id", 3)
    Offsets(remote).add_missing({("t", 0): start})
    batch, receipts = process(records.healthy(3), judged=True), Receipts()
    twice(lambda: save_batch(remote, batch, [Advance("t", 0, start, end)], NOW, receipts))
    queue = JobQueue(remote, Clock())
    judged = passed(queue.lease(5))
    reported = twice(lambda: queue.finish(judged))

    stored = read_totals(remote)
    assert stored.fates == {"scored": 3}
    assert [each.by_criterion()["pii"]["pass"].count for each in (reported, stored)] == [3, 3]


@pytest.mark.parametrize("in_a_pipeline", [None, "after a statement", "after a flush alone"])
def test_a_replica_that_freezes_in_a_transaction_is_cut_off(postgres, monkeypatch, in_a_pipeline):
    monkeypatch.setattr(postgresql, "FROZEN_SECONDS", 1)
    monkeypatch.setitem(postgresql._SETTINGS, "lock_timeout", "100ms")
    database = Database.for_writing(postgres.new_database(), "shop")
    batch, engine = process(records.healthy(3)), database.backend.engine(writes=True)
    frozen = engine.connect()
    database.backend.lock(frozen, Lock.TALLIES)
    if in_a_pipeline:
        wire = frozen.connection.driver_connection.pgconn
        wire.enter_pipeline_mode()
        if in_a_pipeline == "after a statement":
            wire.send_query_params(b"SELECT 1", None)
        wire.send_flush_request()
        wire.flush()

    with pytest.raises(StoreUnavailableError, match="lock timeout"):
        save_batch(database, batch, [], NOW)
    wait_until(
        lambda: database.tend() or works(lambda: save_batch(database, batch, [], NOW)),
        "the lock",
        20,
    )

    assert read_totals(database).fates == {"scored": 3}
    frozen.invalidate()
    database.close()


def test_a_server_that_hangs_or_crashes_is_given_up_on_and_found_again(own_postgres, monkeypatch):
    monkeypatch.setattr(postgresql, "SILENT_SECONDS", 2)
    url = own_postgres.new_database() + "?connect_timeout=2"
    with closing(Database.for_writing(url, "shop")) as database:
        queue_jobs(database, ["a"])
        with pytest.raises(StoreUnavailableError, match="stopped answering"):  # noqa: PT012, SIM117
            with database.transaction() as connection:
                own_postgres.freeze()
                connection.execute(sa.delete(schema.jobs))
        assert not works(lambda: rows(database, schema.jobs))
        own_postgres.thaw()
        assert rows(database, schema.jobs) == 1
        own_postgres.kill()
        own_postgres.start()
        assert rows(database, schema.jobs) == 1


@pytest.fixture
def small_disk():
    require_root()
    with closing(SmallDisk(megabytes=16)) as disk:
        yield disk.path


def fill(database):
    """Returns how many records it took."""
    noise = random.Random(0)
    text = " ".join("".join(noise.choices("abcdefghijklmnop", k=7)) for _ in range(5000))
    batch = process([records.value(f"{records.API_KEY} {text}")] * 5)
    for stored in range(0, 10_000, 5):
        try:
            save_batch(database, batch, [], NOW)
        except StoreUnavailableError as error:
            return stored, error
    raise AssertionError("the disk never filled")


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_a_store_that_has_filled_its_disk_loses_nothing_and_prunes_its_way_out(
    small_disk, postgres, kind
):
    store = str(small_disk / "judgewatch.db")
    if kind == "postgresql":
        postgres.give(small_disk)
        postgres.execute(f"CREATE TABLESPACE small LOCATION '{small_disk}'")
        store = postgres.new_database() + "?options=-cdefault_tablespace%3Dsmall"

    def vacuum():
        """As autovacuum does within a minute or two."""
        if kind == "postgresql":
            postgres.execute("VACUUM", store)

    with closing(Database.for_writing(store, "shop")) as database:
        queue_jobs(database, ["waiting"])
        save_batch(
            database, process([records.value(str([*range(9000), records.API_KEY]))]), [], NOW
        )
        vacuum()  # a table's first one needs room for its maps
        stored, error = fill(database)
        assert type(error) is StoreUnavailableError
        assert "full" in str(error) or "No space left" in str(error)
        assert read_totals(database).fates == {"scored": 2 + stored}

        prune(database, NOW + 8 * DAY)
        vacuum()

        assert fill(database)[0] > stored / 2
    if kind == "postgresql":
        postgres.execute(f"DROP DATABASE {store.rpartition('/')[2].partition('?')[0]}")
        postgres.execute("DROP TABLESPACE small")


def test_a_full_file_stores_no_part_of_a_batch(tmp_path):
    with closing(Database.for_writing(str(tmp_path / "s.db"), "shop")) as database:
        with database.transaction() as connection:
            connection.exec_driver_sql("PRAGMA max_page_count = 1")
        with pytest.raises(StoreUnavailableError, match="full"):
            save_batch(database, process(records.healthy(500), judged=True), [], NOW)
        assert read_totals(database).fates == {}


def test_a_disk_that_something_else_fills_is_reported_and_outlived(small_disk, judge):
    settings = {
        "store": str(small_disk / "judgewatch.db"),
        "metrics": {"host": "127.0.0.1", "port": 0},
        "judge": {"model": "m", "base_url": judge.url, "budget": {"calls_per_minute": 600}},
    }
    stop, reported = threading.Event(), Counts()
    service = Service(config.build(settings, {}), lambda _: DirectFeed(Traffic()), reported.merge)
    with closing(service), ThreadPoolExecutor(1) as thread:
        running = thread.submit(service.run, stop)
        try:
            wait_until(lambda: judge.requests, "a call")
            with pytest.raises(OSError, match="No space"):
                (small_disk / "filler").write_bytes(bytes(16 * 2**20))
            wait_until(lambda: "the store cannot be written" in service.problems(), "the outage")
            records_before, calls_before = reported.fates.total(), len(judge.requests)
            (small_disk / "filler").unlink()
            wait_until(lambda: not service.problems(), "the recovery")
            wait_until(lambda: reported.fates.total() > records_before, "more records")
            wait_until(lambda: len(judge.requests) > calls_before, "more calls")
        finally:
            stop.set()
        running.result()
    with closing(Database.for_reading(settings["store"])) as database:
        stored = read_totals(database)
    assert stored.fates == reported.fates
    assert (
        stored.by_criterion()["pii"]["pass"].count == reported.by_criterion()["pii"]["pass"].count
    )
