"""`judgewatch export`"""

import os
import sys
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from sampler import config as configuration
from sampler.errors import CannotRunError
from sampler.store.database import Database
from sampler.store.labels import Origin
from sampler.web.exports import Format, Kind, export
from sampler.web.query import read_query
from sampler.web.reports.reading import Reader


def export_store(
    config_file: Path | None,
    store: str | None,
    kind: Kind,
    out: str,
    format_: Format | None,
    criteria: list[str],
    filters: list[tuple[str, str]],
    origin: str | None,
) -> None:
    config, query = configuration.load(config_file, {"store": store}), read_query(filters)
    format_ = format_ or ("csv" if out.lower().endswith(".csv") else "jsonl")
    with ExitStack() as stack:
        database = stack.enter_context(closing(Database.for_reading(config.store)))
        reader = Reader(config, database)
        lines = export(reader, kind, format_, query, criteria, Origin(origin) if origin else None)
        file = sys.stdout.buffer
        if out != "-":
            if database.backend.owns(Path(out)):
                raise CannotRunError(f"--out would overwrite the store {database.backend.name}")
            # Like the store, it holds conversations, so only its owner can read it.
            file = stack.enter_context(open(out, "wb", opener=partial(os.open, mode=0o600)))
        count = sum(bool(file.write(line)) for line in lines) - (format_ == "csv")
    print(f"Exported {count:,} {'rows' if format_ == 'csv' else 'records'}.", file=sys.stderr)
