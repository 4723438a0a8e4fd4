"""The SQLite file behind the index. Many processes may share it, and any of them may be killed."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from filelock import FileLock

from agency.errors import SourceError

# A cache of an unknown version is discarded. Threads draw on documents here whose files have since changed or
# gone, so a new schema or new tokens must carry those over. For new readers, see `intake.READERS`.
VERSION = 5
BUSY_SECONDS = 300
# Terms are stemmed before they get here, so FTS5 only has to split them at spaces.
SCHEMA = """
BEGIN IMMEDIATE;
CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT, digest TEXT NOT NULL UNIQUE, language TEXT NOT NULL,
    words INTEGER NOT NULL, wording TEXT NOT NULL, lengths BLOB NOT NULL);
CREATE TABLE passages (id INTEGER PRIMARY KEY, text TEXT NOT NULL, heading TEXT NOT NULL, page INTEGER);
CREATE VIRTUAL TABLE terms USING fts5(stems, columnsize=0, tokenize=ascii);
CREATE VIRTUAL TABLE postings USING fts5vocab(terms, instance);
CREATE TABLE contents (hash TEXT PRIMARY KEY, digest TEXT, title TEXT NOT NULL, problem TEXT NOT NULL);
CREATE TABLE stamps (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, hash TEXT NOT NULL);
PRAGMA user_version = 4;
COMMIT;
"""
FROM_VERSION_4 = """
BEGIN IMMEDIATE;
ALTER TABLE passages ADD COLUMN parents TEXT NOT NULL DEFAULT '';
ALTER TABLE passages ADD COLUMN speaker TEXT NOT NULL DEFAULT '';
ALTER TABLE contents ADD COLUMN date TEXT NOT NULL DEFAULT '';
ALTER TABLE contents ADD COLUMN url TEXT NOT NULL DEFAULT '';
ALTER TABLE contents ADD COLUMN warnings TEXT NOT NULL DEFAULT '';
PRAGMA user_version = 5;
COMMIT;
"""
DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Rebuilt(SourceError):
    """The cache was damaged, and is now empty."""


class Cache:
    def __init__(self, folder: Path | None) -> None:
        self._path = folder / "index.sqlite" if folder else None
        self._lock = threading.RLock()
        self._inode: int | None = None
        self._connection = self._open(discard=False)

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        # A transaction that starts as a read cannot wait for the write lock; it fails at once.
        return self._transaction("BEGIN IMMEDIATE")

    def scrub(self) -> None:
        """Deleted text lingers in the write-ahead log until that is emptied."""
        with self._lock, self._explained():
            self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explained():
            try:
                with self._connection:
                    self._connection.execute(begin)
                    yield self._connection
            except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
                if not _is_damage(error):
                    raise
                self._connection = self._open(discard=True)
                raise Rebuilt(
                    f"The index at {self._path} was damaged and is now empty. Try again."
                ) from error

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:
            cause = getattr(error, "strerror", None) or error
            raise SourceError(
                f"Cannot use the index at {self._path or 'its temporary file'}: {cause}. "
                "Free some disk space, or set AGENCY_HOME to a folder that you can write to."
            ) from error

    def _open(self, discard: bool) -> sqlite3.Connection:
        with self._explained():
            if self._path is None:
                # SQLite unlinks a nameless database at once, so not even a kill leaves it behind.
                return _prepare(_connect(""))
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self._path.with_suffix(".lock"), mode=0o600):
                if discard:
                    # Another process may have replaced the file already.
                    replaced = not self._path.exists() or self._path.stat().st_ino != self._inode
                    self._connection.close()
                    if not replaced:
                        _remove(self._path)
                connection = _open_file(self._path)
                self._inode = self._path.stat().st_ino
                return connection


def _is_damage(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    signs = ("no such table", "malformed", "decode", "vtable constructor", "file format")
    return code in DAMAGE or (code <= sqlite3.SQLITE_ERROR and any(sign in str(error) for sign in signs))


def _open_file(path: Path) -> sqlite3.Connection:
    if path.exists():
        connection = _connect(path)
        try:
            if connection.execute("PRAGMA user_version").fetchone()[0] in (4, VERSION):
                return _prepare(connection)
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if not _is_damage(error):
                connection.close()
                raise
        connection.close()
    _remove(path)
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    return _prepare(_connect(path))


def _connect(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)


def _prepare(connection: sqlite3.Connection) -> sqlite3.Connection:
    connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON")
    for version, script in ((0, SCHEMA), (4, FROM_VERSION_4)):
        if connection.execute("PRAGMA user_version").fetchone()[0] == version:
            connection.executescript(script)
    # Not part of the version, since earlier releases can share the file without them.
    connection.execute("CREATE TABLE IF NOT EXISTS held (digest TEXT PRIMARY KEY)")
    connection.execute("CREATE TABLE IF NOT EXISTS grids (digest TEXT PRIMARY KEY, body TEXT NOT NULL)")
    connection.execute("SELECT 1 FROM documents, passages, terms, contents, stamps LIMIT 0")
    return connection


def _remove(path: Path) -> None:
    for suffix in ("-wal", "-shm", "-journal", ""):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
