"""The store as a PostgreSQL schema, which replicas share. No wait here is without an end."""

import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import orjson
import psycopg
import sqlalchemy as sa
from psycopg.abc import PQGen
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.json import set_json_dumps, set_json_loads

from sampler.errors import CannotRunError
from sampler.store import schema
from sampler.store.backends import ENGINE_OPTIONS, Found, Lock, read_once

# A replica that stops inside a transaction holds up the others for this long.
FROZEN_SECONDS = 15
# A server that says nothing for this long is given up on. It is above any statement's limit.
SILENT_SECONDS = 35
_VACUUM_SECONDS = 3600
_APPLICATION = "judgewatch"
_UNLESS_GIVEN = {
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
    "target_session_attrs": "read-write",
}
_SETTINGS = {
    "statement_timeout": "30s",
    "lock_timeout": "5s",
    "tcp_keepalives_idle": "10s",
    "tcp_keepalives_interval": "5s",
    "tcp_keepalives_count": "3",
    "extra_float_digits": "3",
    "jit": "off",  # compiling a page's query takes longer than running it
}
# libpq gives no code for a refused connection. What is not recognised here is waited out.
_REFUSALS = re.compile(
    r"authentication failed|does not exist|pg_hba\.conf|no password supplied|permission denied"
    r"|not permitted to log in|certificate verify failed|does not match host name|invalid \w+ value"
    r"|does not support SSL|needs the encoding"
)
_REFUSING_CODES = ("28", "3D", "3F", "42")
_BAD_URL = (
    "store: should be a URL such as postgresql://USER@HOST:5432/DATABASE, with libpq's parameters."
    " In a password, write @ as %40, / as %2F and % as %25, or put it in PGPASSWORD instead"
)
_TABLES = ", ".join(schema.metadata.tables)
_LOCK = sa.text(
    "SELECT pg_advisory_xact_lock(CAST(oid AS int), CAST(:what AS int))"
    " FROM pg_namespace WHERE nspname = current_schema()"
)
_BYTES_TAKEN = sa.text(
    "SELECT sum(pg_total_relation_size(name)) FROM unnest(CAST(:tables AS regclass[])) AS name"
)
_MAY_CREATE = "SELECT has_schema_privilege(current_schema(), 'CREATE')"
_MAY_WRITE = "SELECT has_table_privilege('tallies', 'INSERT')"
# Once a session has been sent part of a pipeline, no timeout applies to it, whatever its state.
_END_FROZEN_SESSIONS = sa.text(
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
    " WHERE datname = current_database() AND usename = session_user"
    " AND application_name = :application AND wait_event_type = 'Client'"
    " AND (state = 'active' OR pid IN (SELECT pid FROM pg_locks"
    " WHERE locktype <> 'virtualxid' AND mode <> 'AccessShareLock'))"
    " AND state_change < now() - make_interval(secs => :seconds)"
)


class _Connection(psycopg.Connection[Any]):
    """Keepalives do not notice a hung server, whose kernel still answers them."""

    patience_seconds: float | None = None

    def wait(self, gen: PQGen[Any], *args: Any, **kwargs: Any) -> Any:
        return super().wait(self._until_silent(gen), *args, **kwargs)

    def _until_silent(self, steps: PQGen[Any]) -> PQGen[Any]:
        heard_at = time.monotonic()
        try:
            wanted = next(steps)
            while True:
                if ready := (yield wanted):
                    heard_at = time.monotonic()
                elif time.monotonic() - heard_at > (self.patience_seconds or SILENT_SECONDS):
                    self.pgconn.finish()
                    raise psycopg.OperationalError("the server has stopped answering")
                wanted = steps.send(ready)
        except StopIteration as end:
            return end.value


class PostgreSQL:
    errors: tuple[type[Exception], ...] = (psycopg.Error,)
    is_remote = True

    def __init__(self, url: str) -> None:
        try:
            given = conninfo_to_dict(url)
        except (psycopg.Error, UnicodeError):
            raise CannotRunError(_BAD_URL) from None  # libpq's own message quotes the URL
        user, host, port, database = (
            str(given.get(key) or "") for key in ("user", "host", "port", "dbname")
        )
        # An unescaped password spills into these, and they are shown.
        if "@" in host + database or not re.fullmatch(r"[\d,]*", port):
            raise CannotRunError(_BAD_URL)
        self.name = (
            f"postgresql://{user}{'@' * bool(user)}{host}{':' * bool(port)}{port}/{database}"
        )
        own = {"application_name": _APPLICATION, "client_encoding": "UTF8"}
        self._parameters: dict[str, Any] = _UNLESS_GIVEN | given | own

    def engine(self, *, writes: bool) -> sa.Engine:
        engine = sa.create_engine(
            "postgresql+psycopg://",
            creator=lambda: self._connect(writes=writes),
            isolation_level="READ COMMITTED" if writes else "REPEATABLE READ",
            pool_size=3 if writes else 1,
            pool_pre_ping=True,  # a restart of the server leaves the pool with dead connections
            use_native_hstore=False,
            **ENGINE_OPTIONS,
        )
        sa.event.listen(engine, "handle_error", _leave_a_standby)
        return engine

    def _connect(self, *, writes: bool) -> _Connection:
        connection = _Connection.connect(**self._parameters)
        if connection.info.parameter_status("server_encoding") != "UTF8":
            connection.close()
            raise psycopg.OperationalError("the database needs the encoding UTF8")
        set_json_dumps(orjson.dumps, connection)  # a search must not meet \u escapes
        set_json_loads(orjson.loads, connection)
        idle_seconds = FROZEN_SECONDS if writes else 4 * FROZEN_SECONDS
        settings = _SETTINGS | {"idle_in_transaction_session_timeout": f"{idle_seconds}s"}
        connection.execute("; ".join(f"SET {key} = '{value}'" for key, value in settings.items()))
        connection.commit()
        return connection

    def create(self) -> None:
        """The database is its administrator's to create."""

    def peek(self, read: Callable[[sa.Connection], Found]) -> Found | None:
        return read_once(self.engine(writes=False), read)

    def obstacle_to_writing(self, *, is_new: bool) -> str | None:
        query = sa.text(_MAY_CREATE if is_new else _MAY_WRITE)
        if self.peek(lambda connection: connection.scalar(query)):
            return None
        return "make this user the owner of the database, or of a schema on its search_path"

    def explain(self, error: BaseException) -> tuple[str, bool]:
        if isinstance(error, psycopg.Error) and error.sqlstate:
            # The rest of the message may quote a row.
            return str(error.diag.message_primary), error.sqlstate.startswith(_REFUSING_CODES)
        text = " ".join(str(error).split())
        return text, bool(_REFUSALS.search(text))

    def lock(self, connection: sa.Connection, what: Lock) -> None:
        connection.execute(_LOCK, {"what": int(what)})

    def bytes_taken(self, connection: sa.Connection) -> int:
        return int(connection.scalar(_BYTES_TAKEN, {"tables": list(schema.metadata.tables)}))

    def has_room(self, connection: sa.Connection) -> bool:
        return True  # only the server knows

    def tend(self, engine: sa.Engine) -> None:
        with engine.begin() as connection:
            values = {"application": _APPLICATION, "seconds": FROZEN_SECONDS}
            connection.execute(_END_FROZEN_SESSIONS, values)

    def erase_deleted(self) -> None:
        with self._connect(writes=True) as connection:
            connection.autocommit, connection.patience_seconds = True, _VACUUM_SECONDS
            connection.execute("SET statement_timeout = 0; SET lock_timeout = 0")
            # The planner's statistics hold samples of text too.
            connection.execute(f"VACUUM (ANALYZE) {_TABLES}")

    def owns(self, path: Path) -> bool:
        return False


def _leave_a_standby(context: sa.engine.ExceptionContext) -> None:
    """After a failover, new connections find the new primary."""
    if isinstance(context.original_exception, psycopg.errors.ReadOnlySqlTransaction):
        context.is_disconnect = True
