"""The files, or the part of a topic, that a command is given."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sampler.config import Config
from sampler.errors import CannotRunError
from sampler.records import Record
from sampler.sources.files import in_batches, read_records
from sampler.web.times import read_minutes, read_time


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


class InputTopics:
    def __init__(self, config: Config, since: str | None, until: str | None, latest: int | None):
        from sampler.sources.topic_range import Range  # kafka-python is slow to import

        config.require_topics()
        self._config = config
        self._range = Range(_time("--since", since), _time("--until", until), latest)
        if since and (self._range.since or 0) >= (self._range.until or time.time()):
            raise CannotRunError(f"--since should be before {'--until' if until else 'now'}")

    def total_bytes(self) -> None:
        return None

    def includes(self, path: Path) -> bool:
        return False

    def __iter__(self) -> Iterator[Record]:
        from sampler.sources.registry import Registry
        from sampler.sources.topic_range import read_topics

        registry = Registry(self._config.schema_registry)
        for batch in in_batches(read_topics(self._config.kafka, self._range)):
            yield from registry.unframed(batch.records)


class Wanted(NamedTuple):
    """As the command line says it."""

    files: list[str]
    brokers: str | None = None
    topics: list[str] | None = None
    since: str | None = None
    until: str | None = None
    latest: int | None = None

    @property
    def options(self) -> dict[str, object]:
        return {"kafka.bootstrap_servers": self.brokers, "kafka.topics": self.topics or None}

    def open(self, config: Config) -> InputFiles | InputTopics:
        if not any(self[1:]):
            return InputFiles(self.files)
        if self.files:
            raise CannotRunError(
                "read files or a topic, not both; --since, --until and --latest are for a topic"
            )
        return InputTopics(config, self.since, self.until, self.latest)


def _time(option: str, text: str | None) -> float | None:
    if text is None:
        return None
    try:
        return time.time() - 60 * read_minutes(text.lower().removesuffix("ago").lstrip("-"))
    except ValueError:
        try:
            return time.time() if text.lower() == "now" else read_time(text)
        except ValueError as error:
            raise CannotRunError(f"{option} {error}; or how long ago, as in 30m or 2h") from None
