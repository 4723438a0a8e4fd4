"""One connection to SQLite or Postgres, behind the little SQL that both understand."""

import json
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

from agency.errors import StoreError

Row = dict[str, Any]


class Database:
    """Safe to share between OS threads. `connection` must be in autocommit mode."""

    def __init__(self, connection: Any, faults: Callable[[], AbstractContextManager[None]]) -> None:
        self.connection, self._faults = connection, faults
        self.lock = threading.RLock()
        self._is_sqlite = isinstance(connection, sqlite3.Connection)
        self._in_transaction = False

    def execute(self, sql: str, *values: object) -> list[Row]:
        with self.lock, self._faults():
            sql = sql if self._is_sqlite else sql.replace("?", "%s")
            cursor = self.connection.execute(sql, [*map(_storable, values)])
            names = [column[0] for column in cursor.description or ()]
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()] if names else []

    def column(self, sql: str, *values: object) -> list[Any]:
        """The values of a query for one column."""
        return [value for row in self.execute(sql, *values) for value in row.values()]

    def insert(self, table: str, *, replacing: str = "", **row: object) -> None:
        """A row with the same key stays as it is, unless `replacing` names the columns of that key."""
        changes = ", ".join(f"{column} = excluded.{column}" for column in row)
        conflict = f"({replacing}) DO UPDATE SET {changes}" if replacing else "DO NOTHING"
        sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks(len(row))}) ON CONFLICT {conflict}"
        self.execute(sql, *row.values())

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.lock:
            if self._in_transaction:
                yield
                return
            self.execute("BEGIN IMMEDIATE" if self._is_sqlite else "BEGIN")
            self._in_transaction = True
            try:
                yield
                self.execute("COMMIT")
            except BaseException:
                # A lost connection or a full disk has rolled back already, and its error is on the way up.
                with suppress(StoreError):
                    self.execute("ROLLBACK")
                raise
            finally:
                self._in_transaction = False

    def close(self) -> None:
        with self.lock:
            self.connection.close()


def marks(count: int) -> str:
    return ", ".join("?" * count)


def decoded(text: str) -> Any:
    """A JSON column. Damage inside a value is something that SQLite itself never notices."""
    try:
        return json.loads(text)
    except (ValueError, TypeError) as error:
        raise StoreError(f"A record in the store is damaged ({error}). Restore a backup.") from error


def _storable(value: object) -> object:
    # Neither database takes a NUL or half a surrogate pair, and a path or an error's text may hold one.
    return value.replace("\0", "").encode(errors="replace").decode() if isinstance(value, str) else value
