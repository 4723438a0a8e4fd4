"""One connection to SQLite or Postgres, behind the little SQL that both understand."""

import json
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

from agency.errors import StoreError

Row = dict[str, Any]


class Database:
    """Safe to share between OS threads. `connection` must be in autocommit mode."""

    def __init__(
        self,
        connection: Any,
        faults: Callable[[], AbstractContextManager[None]],
        *,
        begin: str,
        placeholder: str,
    ) -> None:
        self.connection = connection
        self.lock = threading.RLock()
        self._faults, self._begin, self._placeholder = faults, begin, placeholder
        self._in_transaction = False

    def execute(self, sql: str, *values: object) -> list[Row]:
        with self.lock, self._faults():
            cursor = self.connection.execute(sql.replace("?", self._placeholder), [*map(_storable, values)])
            names = [column[0] for column in cursor.description or ()]
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()] if names else []

    def insert(self, table: str, row: Row, *, key: Sequence[str] = (), replace: bool = False) -> None:
        """Add a row. If one has the same `key` it stays, unless `replace` is set."""
        sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        if key:
            changes = ", ".join(f"{column} = excluded.{column}" for column in row)
            sql += f" ON CONFLICT ({', '.join(key)}) DO " + (
                f"UPDATE SET {changes}" if replace else "NOTHING"
            )
        self.execute(sql, *row.values())

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.lock:
            if self._in_transaction:
                yield
                return
            self.execute(self._begin)
            self._in_transaction = True
            try:
                yield
                self.execute("COMMIT")
            except BaseException:
                self._roll_back()
                raise
            finally:
                self._in_transaction = False

    def close(self) -> None:
        with self.lock:
            self.connection.close()

    def _roll_back(self) -> None:
        # A lost connection or a full disk has rolled back already, and its own error is on the way up.
        with suppress(StoreError):
            self.execute("ROLLBACK")


def decoded(text: str) -> Any:
    """A JSON column. Damage inside a value is something that SQLite itself never notices."""
    try:
        return json.loads(text)
    except (ValueError, TypeError) as error:
        raise StoreError(
            f"A record in the store is damaged ({error}). Restore the store from a backup."
        ) from error


def _storable(value: object) -> object:
    # Neither database takes a NUL or half a surrogate pair, and a path or an error's text may hold one.
    return value.replace("\0", "").encode(errors="replace").decode() if isinstance(value, str) else value
