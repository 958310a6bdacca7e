"""Ways of writing and reading that several tables share, in both databases' spelling."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from importlib import import_module
from operator import itemgetter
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


def insert(connection: sa.Connection, table: sa.Table, rows: Rows) -> None:
    execute_many(connection, _plain(table), rows)


_plain = cache(sa.insert)


def insert_missing(connection: sa.Connection, table: sa.Table, rows: Rows) -> None:
    execute_many(
        connection, _unless_there(connection.dialect.name, table), in_key_order(table, rows)
    )


@cache
def _unless_there(dialect: str, table: sa.Table) -> "Insert":
    return insert_into(dialect, table).on_conflict_do_nothing()


def in_key_order(table: sa.Table, rows: Rows) -> Rows:
    """Replicas that write the same rows in different orders would deadlock."""
    return sorted(rows, key=lambda row: [row[column.name] for column in table.primary_key])


def execute_many(connection: sa.Connection, statement: sa.UpdateBase, rows: Rows) -> None:
    """Every row has the same keys.

    SQLite's driver is handed them directly: SQLAlchemy's work on a row takes as long as storing it.
    """
    if not rows:  # given no rows, SQLAlchemy would insert one of defaults
        return
    if not connection.dialect.positional:
        connection.execute(statement, rows)
        return
    sql, parameters = _compiled(statement, tuple(rows[0]), connection.dialect)
    columns = [
        map(convert, map(itemgetter(name), rows)) if convert else map(itemgetter(name), rows)
        for name, convert in parameters
    ]
    connection.exec_driver_sql(sql, list(zip(*columns, strict=True)))


@lru_cache(maxsize=64)
def _compiled(
    statement: sa.ClauseElement, keys: tuple[str, ...], dialect: sa.Dialect
) -> tuple[str, list[tuple[str, Callable[[Any], Any] | None]]]:
    """Its SQL, and the name of each parameter with what converts its values."""
    compiled = statement.compile(dialect=dialect, column_keys=list(keys))
    assert isinstance(compiled, SQLCompiler)
    return compiled.string, [
        (name, compiled.binds[name].type.dialect_impl(dialect).bind_processor(dialect))
        for name in compiled.positiontup or ()
    ]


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
