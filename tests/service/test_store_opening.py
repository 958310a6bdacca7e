"""Naming, creating, checking and refusing a store."""

import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa

from sampler.config import Config
from sampler.errors import CannotRunError
from sampler.store.backends import backend_for
from sampler.store.check import check_store
from sampler.store.database import Database, StoreRefusedError, StoreUnavailableError
from tests.conftest import everything_in
from tests.services.postgres import PASSWORD
from tests.services.waiting import free_port


def test_replicas_that_start_together_make_one_store(store, new_store):
    # Processes, because Alembic's state is global.
    code = (
        "import sys, alembic.command; from sampler.store.database import Database;"
        "database = Database(sys.argv[1]); print(flush=True); input();"
        "database.prepare('shop'); print(database.identity.id)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    replicas = [subprocess.Popen([sys.executable, "-c", code, store], **pipes) for _ in range(3)]
    for replica in replicas:
        replica.stdout.readline()
    with ThreadPoolExecutor(3) as threads:
        ids = set(threads.map(lambda replica: replica.communicate("\n")[0].strip(), replicas))
    with closing(Database.for_writing(new_store(), "shop")) as other:
        assert len(ids) == len(ids - {"", other.identity.id}) == 1


def test_a_store_of_another_deployment_is_refused(database, store):
    for use in (lambda: Database.for_writing(store, "x"), lambda: check_store(Config(store=store))):
        with pytest.raises(CannotRunError, match="belongs to the deployment named shop"):
            use()


def refuse_as_newer(store):
    for use in (
        lambda: Database.for_writing(store, "shop"),
        lambda: Database.for_reading(store),
        lambda: check_store(Config(store=store)),
    ):
        with pytest.raises(CannotRunError, match="newer release"):
            use()


def without_nonces(dump):
    return [line for line in dump.splitlines() if b"restrict " not in line[:14]]


def test_a_store_of_a_newer_release_is_refused_untouched(database, store):
    with database.transaction() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    database.close()
    before = everything_in(store)
    refuse_as_newer(store)
    assert without_nonces(everything_in(store)) == without_nonces(before)


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_a_newer_file_is_left_as_it_is_with_the_log_of_a_crash(tmp_path, journal):
    Database.for_writing(str(tmp_path / "live.db"), "shop").close()
    with closing(sqlite3.connect(tmp_path / "live.db", isolation_level=None)) as newer:
        newer.execute(f"PRAGMA journal_mode = {journal}")
        newer.execute("UPDATE alembic_version SET version_num = '9999'")
        files = {
            tmp_path / path.name.replace("live", "left"): path.read_bytes()
            for path in tmp_path.glob("live.db*")
            if not path.name.endswith("-shm")
        }
    for path, data in files.items():
        path.write_bytes(data)
    refuse_as_newer(str(tmp_path / "left.db"))
    assert {path: path.read_bytes() for path in files} == files


def test_a_file_that_is_no_store_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("my notes " * 100)
    with pytest.raises(StoreRefusedError, match="not a database"):
        Database.for_writing(str(tmp_path / "notes.txt"), "shop")
    assert (tmp_path / "notes.txt").read_text() == "my notes " * 100


def test_a_files_name_may_hold_anything(tmp_path):
    path = tmp_path / "new folder" / "50% of #1?.db"
    Database.for_writing(f"sqlite:///{path}", "shop").close()
    assert [each.name for each in path.parent.iterdir()] == [path.name]
    assert path.stat().st_mode & 0o077 == 0


def test_a_check_says_what_is_there_and_creates_nothing(store):
    settings, before = Config(store=store, name="shop"), everything_in(store)
    assert "holds no store yet" in check_store(settings)
    assert without_nonces(everything_in(store)) == without_nonces(before)
    with closing(Database.for_writing(store, "shop")) as database:
        assert database.identity.id in check_store(settings)
    assert PASSWORD not in check_store(settings)


def test_a_check_names_a_place_that_cannot_be_written(tmp_path, postgres):
    (tmp_path / "file").touch()
    with pytest.raises(CannotRunError, match="is no folder"):
        check_store(Config(store=str(tmp_path / "file" / "s.db")))
    postgres.execute(f"CREATE USER guest PASSWORD '{PASSWORD}'")
    url = postgres.new_database().replace("//judgewatch:", "//guest:")
    with pytest.raises(CannotRunError, match="make this user the owner"):
        check_store(Config(store=url))
    with pytest.raises(StoreRefusedError, match="permission denied"):
        Database.for_writing(url, "shop")


@pytest.mark.parametrize(
    "location",
    [
        "postgres://me:hunter2@db/x",
        " POSTGRESQL://me:hunter2@db:5432/x?sslmode=require\n",
        "postgresql+psycopg://me@db/x?password=hunter2",
        "postgresql://me:a@hunter2@db/x",
        "postgresql://me:a/hunter2@db/x",
        "postgresql://me:12/hunter2@db/x",
        "postgresql://me:hunter2%@db/x",
        "postgresql://me:hunter2/x",
        "postgresql://me:hunter2@db/x?nonsense=1",
        "postgresql:/me:hunter2@db/x",
        "jdbc:postgresql://db/x?password=hunter2",
        "host=db user=me password=hunter2",
    ],
)
def test_no_spelling_of_a_url_shows_its_password(location):
    try:
        shown = backend_for(location).name
    except CannotRunError as error:
        shown = str(error)
    assert "hunter2" not in shown
    assert shown.startswith(("postgresql://me@db", "store: should be"))


def test_the_password_may_come_from_the_environment_or_a_file(postgres, tmp_path, monkeypatch):
    url = postgres.new_database().replace(f":{PASSWORD}", "")
    monkeypatch.setenv("PGPASSFILE", str(file := tmp_path / "pgpass"))
    with pytest.raises(StoreRefusedError, match="no password supplied"):
        Database.for_writing(url, "shop")
    file.touch(0o600)
    file.write_text(f"*:*:*:*:{PASSWORD}\n")
    Database.for_writing(url, "shop").close()
    file.unlink()
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    Database.for_reading(url).close()


def test_a_server_that_is_down_is_worth_waiting_for_and_a_wrong_setting_is_not(postgres, cli):
    with pytest.raises(StoreUnavailableError) as down:
        Database.for_writing(postgres.url().replace(str(postgres.port), str(free_port())), "shop")
    assert down.type is StoreUnavailableError
    postgres.execute("CREATE DATABASE old ENCODING LATIN1 LOCALE 'C' TEMPLATE template0")
    with pytest.raises(StoreRefusedError, match="encoding UTF8"):
        Database.for_writing(postgres.url("old"), "shop")
    ports = ["--metrics-port", "0", "--web-port", "0"]
    local = {"JUDGEWATCH_METRICS__HOST": "127.0.0.1"}
    for url, message in [
        (postgres.url().replace(PASSWORD, f"{PASSWORD}x"), "password authentication failed"),
        (postgres.url("typo"), "does not exist"),
    ]:
        result = cli("run", "--topic", "t", "--store", url, *ports, env=local)
        assert (result.returncode, message in result.stderr) == (2, True)
        assert PASSWORD not in result.stderr
    shown = cli("check", env={"JUDGEWATCH_STORE": postgres.url()}).stdout
    assert f"Store: {postgres.url().replace(f':{PASSWORD}', '')}" in shown


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.delitem(sys.modules, "sampler.store.backends.postgresql", raising=False)
    with pytest.raises(CannotRunError, match=r"judgewatch\[postgresql\]"):
        backend_for("postgresql://db/x")
