"""A file system of its own, which can be made full. Mounting it takes root."""

import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path


class SmallDisk:
    def __init__(self, megabytes):
        self.path = Path(tempfile.mkdtemp(prefix="judgewatch-disk-"))
        self._size = megabytes * 2**20
        subprocess.run(
            ["mount", "-t", "tmpfs", "-o", f"size={self._size}", "tmpfs", self.path], check=True
        )

    @contextmanager
    def full(self):
        # It is shrunk to what it holds, which is refused if that has grown since it was measured.
        while self._resize(shutil.disk_usage(self.path).used):
            pass
        try:
            yield
        finally:
            assert not self._resize(self._size)

    def _resize(self, size):
        command = ["mount", "-o", f"remount,size={size}", self.path]
        return subprocess.run(command, stderr=subprocess.DEVNULL).returncode

    def close(self):
        subprocess.run(["umount", "--lazy", self.path], check=True)
        self.path.rmdir()
