"""A store that several machines share.

A thread's lock, ledger and checkpoints all go through one connection that is never reopened. A process
that has lost the lock has therefore lost the means to write.
"""

import hashlib
import json
import logging
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.json import set_json_dumps

from agency.errors import AgencyError, InputError, StoreError
from agency.store.base import Store
from agency.store.database import Database
from agency.store.ledger import Ledger
from agency.store.migrations import MIGRATIONS, format_of, migrate, missing_tables

# A machine that vanishes must not hold its threads for the two hours that TCP would allow.
KEEPALIVES = {"keepalives_idle": 10, "keepalives_interval": 5, "keepalives_count": 3}
TIMEOUTS = {"connect_timeout": 10, "tcp_user_timeout": 30_000}
SESSION = {
    **{f"tcp_{name}": value for name, value in KEEPALIVES.items()},
    "tcp_user_timeout": 30_000,
    # A process frozen in the middle of a transaction would hold up everyone who shares its quota.
    "idle_in_transaction_session_timeout": 60_000,
    # A thread's connection is idle for as long as it waits for a quota.
    "idle_session_timeout": 0,
}
CURES = {
    "53100": "Free some space on the server.",
    "42501": "Grant this user CREATE on the schema, and the use of its tables.",
    "25006": "Point AGENCY_STORE at a server that takes writes.",
    "42P01": "The store is damaged: restore it from a backup.",
    "22P05": "Use a database whose encoding is UTF8.",
}

# The driver logs what it also raises.
logging.getLogger("psycopg").addHandler(logging.NullHandler())


def unescaped_json(value: object) -> str:
    """A SQL_ASCII database, which a server with no locale makes, takes any text but no escape for it."""
    return json.dumps(value, ensure_ascii=False)


class PostgresStore(Store):
    shared = True

    def __init__(self, url: str) -> None:
        self.parameters = {**TIMEOUTS, **KEEPALIVES, **_parameters(url), "client_encoding": "utf8"}
        self.where = _place(self.parameters)
        with self.faults():
            connection = psycopg.connect(autocommit=True, prepare_threshold=None, **self.parameters)
        set_json_dumps(unescaped_json, connection)
        self._db = Database(connection, self.faults)
        self.ledger = Ledger(self._db)
        try:
            self._configure(SESSION)
            if self._format() < len(MIGRATIONS):
                with self.setting_up():
                    migrate(self._db, self._format())
        except StoreError:
            self.close()
            raise

    def tables(self) -> set[str]:
        return set(self._db.column("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"))

    def _configure(self, settings: dict[str, int]) -> None:
        # By way of pg_settings, because an older server lacks some of them.
        sql = """SELECT set_config(key, value, false) FROM json_each_text(?::json)
            WHERE key IN (SELECT name FROM pg_settings)"""
        self._db.execute(sql, json.dumps(settings))

    def _format(self) -> int:
        return format_of(self._db, self.tables(), self.where)

    @contextmanager
    def setting_up(self) -> Iterator[None]:
        # A blocking wait would deadlock with the holder's CREATE INDEX CONCURRENTLY, which waits for it.
        while not self.try_lock(" set-up"):
            time.sleep(0.05)
        try:
            yield
        finally:
            self.unlock(" set-up")

    def install(self, table: str, schema: str) -> None:
        """Run another library's script of tables, unless this one of them is there already."""
        with self.setting_up(), self.faults():
            if table not in self.tables():
                self._db.connection.execute(schema)

    def _open_checkpointer(self, serde: Any) -> Any:
        from langgraph.checkpoint.postgres import PostgresSaver

        saver = PostgresSaver(self._db.connection, serde=serde)
        saver.lock = self._db.lock  # type: ignore[assignment]
        with self.setting_up():
            saver.setup()
        return saver

    @contextmanager
    def faults(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            # The queue wraps the driver's errors in its own.
            fault = error if isinstance(error, psycopg.Error) else error.__cause__
            if isinstance(error, AgencyError) or not isinstance(fault, psycopg.Error):
                raise
            cause = fault.diag.message_primary or str(fault).partition("\n")[0]
            cure = CURES.get(fault.sqlstate or "", "Check that the server is up and AGENCY_STORE is right.")
            raise StoreError(
                f"Postgres at {self.where} failed: {' '.join(cause.split()).rstrip('.')}. "
                f"What was saved before is safe. {cure}"
            ) from error

    def try_lock(self, thread: str) -> bool:
        return bool(self._db.column("SELECT pg_try_advisory_lock(?, ?)", *_key(thread))[0])

    def unlock(self, thread: str) -> None:
        self._db.execute("SELECT pg_advisory_unlock(?, ?)", *_key(thread))

    def expire_when_silent(self, seconds: float) -> None:
        """Have the server end this connection, and free its locks, if it goes unused so long (from 14 on)."""
        self._configure({"idle_session_timeout": round(seconds * 1000)})

    def is_owned(self, thread: str) -> bool:
        sql = """SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND granted AND objsubid = 2
            AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
            AND classid::bigint = ? AND objid::bigint = ?"""
        return bool(self._db.execute(sql, *_key(thread)))

    def reclaim(self, *, shrink: bool) -> None:
        # Only FULL returns space to the disk. Others wait while it copies a table, so it skips busy ones.
        ours = r"agency_[a-z]+|checkpoint(s|_blobs|_writes)"
        tables = ", ".join(table for table in sorted(self.tables()) if re.fullmatch(ours, table))
        self._db.execute(f"VACUUM (SKIP_LOCKED) {tables}")
        if shrink:
            self._db.execute(f"VACUUM (FULL, SKIP_LOCKED) {tables}")

    def damage(self) -> list[str]:
        return missing_tables(self.tables())

    def close(self) -> None:
        self._db.close()


def _key(thread: str) -> tuple[int, int]:
    digest = hashlib.sha256(f"agency:{thread}".encode()).digest()
    return int.from_bytes(digest[:4]) >> 1, int.from_bytes(digest[4:8]) >> 1


def _parameters(url: str) -> dict[str, Any]:
    """A URL that libpq would misread is refused: it would look up, and quote, a piece of the password."""
    scheme, _, rest = url.partition("://")
    try:
        parameters = conninfo_to_dict(f"{scheme.lower()}://{rest}")
    except (psycopg.Error, UnicodeError):
        parameters = None
    # Raised out here, so that the driver's error, which quotes the URL, is not even its context.
    has_stray_at = "@" in rest and not re.fullmatch(r"[^@/]*@[^@]*", rest)
    if parameters is None or has_stray_at or str(parameters.get("port", "")).strip("0123456789,"):
        raise InputError(
            "AGENCY_STORE is not a URL that Postgres can read. Write it as "
            "postgresql://user:password@host:5432/database, and in a name or password write "
            "@ as %40, / as %2F, % as %25, & as %26 and a space as %20."
        )
    return parameters


def _place(parameters: dict[str, Any]) -> str:
    """The URL again, with only what says where it leads."""
    user = f"{parameters['user']}@" if "user" in parameters else ""
    port = f":{parameters['port']}" if "port" in parameters else ""
    return f"postgresql://{user}{parameters.get('host', '')}{port}/{parameters.get('dbname', '')}"
