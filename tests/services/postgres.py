"""Debian's PostgreSQL server on a free port of this machine, with data that goes when it closes."""

import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg

from tests.services.system import find
from tests.services.waiting import free_port, wait_until

PASSWORD = "s3cret-of-the-tests"
# The server refuses to run as root.
_AS_OWNER = (
    {"user": "postgres", "group": "postgres", "extra_groups": []} if not os.geteuid() else {}
)


class Postgres:
    def __init__(self, *settings, within=None):
        """`settings` are as in "shared_buffers=16MB". The data goes in a new folder `within`."""
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="judgewatch-postgres-", dir=within))
        self.log_file = self.folder / "server.log"
        self.process = None
        self._programs = Path(find("initdb")).resolve().parent
        self._settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", *settings]
        (self.folder / "password").write_text(PASSWORD)
        self.give(self.folder, self.folder / "password")
        options = "-D data -U judgewatch --pwfile password -A scram-sha-256 -E UTF8 --no-sync"
        # Most servers sort by a language's rules, and nothing may depend on that.
        options += " --locale C.UTF-8 --locale-provider icu --icu-locale en-US"
        subprocess.run(
            [self._programs / "initdb", *options.split()],
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            check=True,
            **_AS_OWNER,
        )
        self.start()

    @staticmethod
    def give(*paths):
        """To the user that the server runs as."""
        for path in paths if _AS_OWNER else ():
            shutil.chown(path, "postgres", "postgres")

    def url(self, database="postgres"):
        return f"postgresql://judgewatch:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def execute(self, statement, url=None):
        with psycopg.connect(url or self.url(), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def new_database(self, copy_of=None):
        """Returns its URL. Nothing may be connected to `copy_of`."""
        name, template = f"d{uuid.uuid4().hex}", (copy_of or "template1").rpartition("/")[2]
        self.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)

    def start(self):
        """Returns once it takes connections. After `stop` or `kill` it has its port and data."""
        command = [self._programs / "postgres", "-D", "data", "-p", str(self.port)]
        with self.log_file.open("a") as log:
            self.process = subprocess.Popen(
                command + [f"--{setting}" for setting in self._settings],
                cwd=self.folder,
                stderr=log,
                **_AS_OWNER,
            )
        wait_until(self._answers, "PostgreSQL to start")

    def _answers(self):
        assert self.process.poll() is None, self.log_file.read_text()
        with suppress(psycopg.OperationalError):
            return self.execute("SELECT 1")

    def stop(self):
        """As a restart by its administrator does: sessions are ended, and the data is flushed."""
        self.process.send_signal(signal.SIGINT)
        self.process.wait(timeout=60)

    def kill(self):
        """As a crash does. The next start replays the log."""
        self.freeze()
        processes = self._signal(signal.SIGKILL)
        self.process.wait()
        wait_until(lambda: all(map(_has_ended, processes)), "PostgreSQL's processes to end")

    def freeze(self):
        """It keeps its connections, and answers nothing until `thaw`."""
        self.process.send_signal(signal.SIGSTOP)  # first, so that it starts no more children
        self._signal(signal.SIGSTOP)

    def thaw(self):
        self._signal(signal.SIGCONT)

    def _signal(self, number):
        server = psutil.Process(self.process.pid)
        processes = [*server.children(), server]
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)
        return processes

    def close(self):
        if self.process.poll() is None:
            self.thaw()
            self.process.send_signal(signal.SIGQUIT)  # unlike a kill, it frees the shared memory
            self.process.wait(timeout=60)
        shutil.rmtree(self.folder)


def _has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
