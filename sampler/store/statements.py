"""Ways of writing and reading that several tables share."""

from typing import Any

import orjson
import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import Insert, insert


def adding_up(table: sa.Table, *sums: str) -> Insert:
    """Inserts a row, or adds `sums` to the row with its key and replaces the other columns."""
    statement = insert(table)
    totals: dict[str, Any] = {name: table.c[name] + statement.excluded[name] for name in sums}
    latest = {c.name: statement.excluded[c.name] for c in table.c if not c.primary_key}
    return statement.on_conflict_do_update(index_elements=table.primary_key, set_=latest | totals)


def execute_many(
    connection: sa.Connection, statement: sa.Executable, rows: list[dict[str, Any]]
) -> None:
    if rows:  # given no rows, SQLAlchemy would insert one of defaults
        connection.execute(statement, rows)


def packed(
    query: sa.Select[*tuple[Any, ...]] | sa.CompoundSelect[*tuple[Any, ...]],
) -> sa.Executable:
    """The query's rows as one JSON value, in no order, for `unpack`.

    The driver gives up the interpreter's lock at every row, and waits milliseconds to get it back
    from a busy consumer. One row is one wait.
    """
    return sa.select(sa.func.json_group_array(sa.func.json_array(*query.subquery().c)))


def unpack(
    connection: sa.Connection, statement: sa.Executable, **values: object
) -> list[list[Any]]:
    rows: list[list[Any]] = orjson.loads(connection.scalar(statement, values))
    return rows


def as_dicts(connection: sa.Connection, query: sa.Select[*tuple[Any, ...]]) -> list[dict[str, Any]]:
    """In no order. A JSON column comes packed as its text, and is parsed here."""
    columns = [(str(c.name), isinstance(c.type, sa.JSON)) for c in query.selected_columns]
    return [
        {
            name: orjson.loads(value) if is_json and value else value
            for (name, is_json), value in zip(columns, row, strict=True)
        }
        for row in unpack(connection, packed(query))
    ]
