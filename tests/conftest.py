import os
import shutil
from contextlib import closing
from functools import partial

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from tests.services.broker import Broker
from tests.services.monitor import Monitor, judgewatch
from tests.services.prometheus import Prometheus
from tests.services.scripted_judge import ScriptedJudge
from tests.services.system import install_command

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def require(*programs):
    if command := install_command(programs):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"needs {' and '.join(programs)}: sudo {' '.join(command)}")


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    require("java", "mvn")
    folder = tmp_path_factory.mktemp("kafka")
    with (folder / "kafka.log").open("w") as log, closing(Broker(folder, log=log)) as started:
        yield started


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
