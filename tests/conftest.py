import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from sampler.store.database import Database
from tests.services.broker import Broker
from tests.services.monitor import Monitor, judgewatch
from tests.services.postgres import Postgres
from tests.services.prometheus import Prometheus
from tests.services.scripted_judge import ScriptedJudge
from tests.services.system import find, install_command

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def lacking(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def require_root():
    if os.geteuid():
        lacking("root, to mount a file system")


def require(*programs):
    if command := install_command(programs):
        lacking(f"{' and '.join(programs)}: sudo {' '.join(command)}")


def use_store(location, folder):
    """Makes it the store of the commands that run in that folder."""
    (folder / "judgewatch.yaml").write_text(json.dumps({"store": location}))
    return location


def everything_in(store):
    """As bytes: SQLite's files, or a dump of PostgreSQL's tables."""
    if "://" in store:
        return subprocess.check_output([Path(find("initdb")).resolve().with_name("pg_dump"), store])
    return b"".join(path.read_bytes() for path in sorted(Path(store).parent.glob("*.db*")))


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    require("java", "mvn")
    folder = tmp_path_factory.mktemp("kafka")
    with (folder / "kafka.log").open("w") as log, closing(Broker(folder, log=log)) as started:
        yield started


@pytest.fixture(scope="session")
def postgres():
    """Shared, so a test that stops the server takes `own_postgres`."""
    require("initdb")
    with closing(Postgres()) as server:
        yield server


@pytest.fixture
def own_postgres():
    require("initdb")
    with closing(Postgres()) as server:
        yield server


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def new_store(request, tmp_path_factory):
    """Gives the location of a new store in each kind of database, or of a copy of an unused one."""
    if request.param == "postgresql":
        return request.getfixturevalue("postgres").new_database

    def new(copy_of=None):
        path = tmp_path_factory.mktemp("store") / "judgewatch.db"
        if copy_of:
            with (
                closing(sqlite3.connect(copy_of)) as source,
                closing(sqlite3.connect(path)) as copy,
            ):
                source.backup(copy)
        return str(path)

    return new


@pytest.fixture
def store(new_store, tmp_path):
    return use_store(new_store(), tmp_path)


@pytest.fixture
def database(store):
    with closing(Database.for_writing(store, "shop")) as opened:
        yield opened


@pytest.fixture
def start_monitor(tmp_path, broker):
    monitors = []

    def start(topics, *options, folder=tmp_path, on=broker, **keywords):
        topics = [topics] if isinstance(topics, str) else topics
        monitors.append(Monitor(folder, on, topics, *options, **keywords))
        return monitors[-1]

    yield start
    for monitor in monitors:
        monitor.kill()


@pytest.fixture
def start_prometheus(tmp_path, request):
    require("prometheus", "promtool")

    def start(target_port):
        prometheus = Prometheus(tmp_path, target_port)
        request.addfinalizer(prometheus.close)
        return prometheus

    return start


@pytest.fixture
def judge():
    with closing(ScriptedJudge()) as server:
        yield server


@pytest.fixture
def cli(tmp_path):
    return partial(judgewatch, cwd=tmp_path)


@pytest.fixture
def page():
    require("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_page()
        browser.close()
