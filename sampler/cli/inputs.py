"""The files that a command is given."""

import sys
from collections.abc import Iterator
from pathlib import Path

from sampler.errors import CannotRunError
from sampler.records import Record
from sampler.sources.files import read_records


class InputFiles:
    """Finds a missing file before any work is done. `-`, or no name at all, is stdin."""

    def __init__(self, names: list[str]) -> None:
        if not names and sys.stdin.isatty():
            raise CannotRunError("name a file of conversations, or pipe them in")
        self._names = names or ["-"]
        self._paths = [Path(name) for name in self._names if name != "-"]
        for path in self._paths:
            if path.is_dir():
                raise CannotRunError(f"{path} is a folder; name the files in it")
            if not path.exists():
                raise CannotRunError(f"{path}: no such file")

    def total_bytes(self) -> int | None:
        known = "-" not in self._names and all(path.is_file() for path in self._paths)
        return sum(path.stat().st_size for path in self._paths) if known else None

    def includes(self, path: Path) -> bool:
        return path.exists() and any(map(path.samefile, self._paths))

    def __iter__(self) -> Iterator[Record]:
        for name in self._names:
            if name == "-":
                yield from read_records("stdin", sys.stdin.buffer)
                continue
            with Path(name).open("rb") as stream:
                yield from read_records(name, stream)
