"""Ways of writing and reading that several tables share, in both databases' spelling."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

import orjson
import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

if TYPE_CHECKING:
    from sqlalchemy.dialects.sqlite import Insert

Rows = list[dict[str, Any]]


def insert_into(dialect: str, table: sa.Table) -> "Insert":
    """Each dialect has a class of its own for ON CONFLICT, with the same methods."""
    statement: Insert = import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
    return statement


@cache
def adding_up(dialect: str, table: sa.Table, *sums: str) -> "Insert":
    """Inserts a row, or adds `sums` to the row with its key and replaces the other columns."""
    statement = insert_into(dialect, table)
    totals: dict[str, Any] = {name: table.c[name] + statement.excluded[name] for name in sums}
    latest = {c.name: statement.excluded[c.name] for c in table.c if not c.primary_key}
    return statement.on_conflict_do_update(index_elements=table.primary_key, set_=latest | totals)


def upsert(connection: sa.Connection, table: sa.Table, rows: Rows, *sums: str) -> None:
    execute_many(connection, adding_up(connection.dialect.name, table, *sums), rows)


def insert_missing(connection: sa.Connection, table: sa.Table, rows: Rows) -> None:
    statement = insert_into(connection.dialect.name, table).on_conflict_do_nothing()
    execute_many(connection, statement, in_key_order(table, rows))


def in_key_order(table: sa.Table, rows: Rows) -> Rows:
    """Replicas that write the same rows in different orders would deadlock."""
    return sorted(rows, key=lambda row: [row[column.name] for column in table.primary_key])


def execute_many(connection: sa.Connection, statement: sa.Executable, rows: Rows) -> None:
    if rows:  # given no rows, SQLAlchemy would insert one of defaults
        connection.execute(statement, rows)


def whole_sum(column: sa.ColumnElement[Any]) -> sa.ColumnElement[int]:
    """PostgreSQL would give a Decimal."""
    return sa.cast(sa.func.coalesce(sa.func.sum(column), 0), sa.BigInteger)


class _JsonRows(FunctionElement[str]):
    inherit_cache = True
    type = sa.Text()


@compiles(_JsonRows, "sqlite")
def _in_sqlite(element: _JsonRows, compiler: SQLCompiler, **options: Any) -> str:
    return f"json_group_array(json_array({compiler.process(element.clauses, **options)}))"


@compiles(_JsonRows, "postgresql")
def _in_postgresql(element: _JsonRows, compiler: SQLCompiler, **options: Any) -> str:
    row = f"json_build_array({compiler.process(element.clauses, **options)})"
    return f"coalesce(CAST(json_agg({row}) AS text), '[]')"


def packed(
    query: sa.Select[*tuple[Any, ...]] | sa.CompoundSelect[*tuple[Any, ...]],
) -> sa.Executable:
    """The query's rows as one JSON value, in no order, for `unpack`. JSON comes as its text.

    The driver gives up the interpreter's lock at every row, and waits milliseconds to get it back
    from a busy consumer. One row is one wait.
    """
    rows = query.subquery()
    columns: Sequence[Any] = [
        sa.cast(c, sa.Text) if isinstance(c.type, sa.JSON) else c for c in rows.c
    ]
    return sa.select(_JsonRows(*columns)).select_from(rows)


def unpack(
    connection: sa.Connection, statement: sa.Executable, **values: object
) -> list[list[Any]]:
    rows: list[list[Any]] = orjson.loads(connection.scalar(statement, values))
    return rows


def as_dicts(connection: sa.Connection, query: sa.Select[*tuple[Any, ...]]) -> Rows:
    """In no order, and with JSON parsed."""
    columns = [(str(c.name), isinstance(c.type, sa.JSON)) for c in query.selected_columns]
    return [
        {
            name: orjson.loads(value) if is_json and value else value
            for (name, is_json), value in zip(columns, row, strict=True)
        }
        for row in unpack(connection, packed(query))
    ]
