"""Stores on this machine's disk: a SQLite ledger, OS file locks, and either kind of checkpointer."""

import errno
import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from agency.errors import StoreError
from agency.store.base import Store
from agency.store.database import Database
from agency.store.ledger import Ledger
from agency.store.migrations import format_of, migrate, missing_tables

BUSY_SECONDS = 120
SAFE = "What was saved before is safe."


class LocalStore(Store):
    def __init__(self, home: Path, file: Path) -> None:
        self.file, self.where = file, str(file)
        self._locks: dict[str, BaseFileLock] = {}
        with self.faults():
            for folder in (home, file.parent.parent, file.parent, file.parent / "locks"):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                with self._lock("set-up"):
                    self._db = self._open_ledger()
            except UnicodeDecodeError as error:
                # SQLite's message quotes the garbled schema, and Python cannot decode it.
                raise sqlite3.DatabaseError("malformed database schema") from error
        self.ledger = Ledger(self._db)

    def _open_ledger(self) -> Database:
        # Closing a descriptor would drop every lock that this process has on the file, SQLite's included.
        if not self.file.exists():
            self.file.touch(mode=0o600)
        db = Database(self._connect(None), self.faults)
        try:
            version = format_of(db, _tables(db), self.where)
            db.execute("PRAGMA journal_mode = WAL")
            migrate(db, version)
        except StoreError:
            db.close()
            raise
        return db

    def _connect(self, isolation: Any) -> sqlite3.Connection:
        opened = sqlite3.connect(self.file, BUSY_SECONDS, isolation_level=isolation, check_same_thread=False)
        opened.execute("PRAGMA secure_delete = ON")
        return opened

    def _lock(self, name: str) -> BaseFileLock:
        return FileLock(self.file.parent / "locks" / name, mode=0o600, thread_local=False)

    @contextmanager
    def faults(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise StoreError(_explained(error, self.where)) from error

    def try_lock(self, thread: str) -> bool:
        # A hash, so that "A" and "a" get a lock each where file names ignore case.
        lock = self._lock(hashlib.sha256(thread.encode()).hexdigest()[:24])
        with self.faults(), suppress(Timeout):
            lock.acquire(blocking=False)
            self._locks[thread] = lock
        return lock.is_locked

    def unlock(self, thread: str) -> None:
        if lock := self._locks.pop(thread, None):
            lock.release()

    def is_owned(self, thread: str) -> bool:
        if thread in self._locks or not self.try_lock(thread):
            return True
        self.unlock(thread)
        return False

    def reclaim(self, *, shrink: bool) -> None:
        if shrink:
            self._db.execute("VACUUM")
        self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def damage(self) -> list[str]:
        findings = self._db.column("PRAGMA integrity_check(5)")
        return [finding for finding in findings if finding != "ok"] + missing_tables(_tables(self._db))

    def close(self) -> None:
        self._db.close()
        for thread in list(self._locks):
            self.unlock(thread)


class SqliteStore(LocalStore):
    def __init__(self, home: Path) -> None:
        super().__init__(home, home / "agency.sqlite")

    def _open_checkpointer(self, serde: Any) -> Any:
        from langgraph.checkpoint.sqlite import SqliteSaver

        # Its own connection: a task's writes must commit together, and the ledger's is in autocommit mode.
        saver = SqliteSaver(self._connect("IMMEDIATE"), serde=serde)
        with self._lock("set-up"):
            saver.setup()
        return saver

    def close(self) -> None:
        if saver := vars(self).get("saver"):
            with saver.inner.lock:
                saver.inner.conn.close()
        super().close()


class FileStore(LocalStore):
    def __init__(self, home: Path) -> None:
        super().__init__(home, home / "threads" / ".ledger" / "ledger.sqlite")
        self.where = str(home / "threads")

    def _open_checkpointer(self, serde: Any) -> Any:
        from agency.store.filetree import FileTreeSaver

        # With its own serializer, whose files people can read.
        return FileTreeSaver(self.where)


def _tables(db: Database) -> set[str]:
    return set(db.column("SELECT name FROM sqlite_master"))


def _explained(error: Exception, where: str) -> str:
    code, name = getattr(error, "errno", None), getattr(error, "sqlite_errorname", "")
    if code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or name.startswith("SQLITE_FULL"):
        return f"The disk that holds {where} is full. {SAFE} Free some space."
    if code in (errno.EMFILE, errno.ENFILE):
        return f"Too many files are open to use {where}. {SAFE} Lower --jobs, or raise ulimit -n."
    if name.startswith("SQLITE_IOERR"):
        return f"The disk that holds {where} is full or failing ({error}). {SAFE} Free some space on it."
    if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return f"Another program has held the store at {where} for {BUSY_SECONDS} s. {SAFE} Close it."
    if isinstance(error, OSError) or name.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")):
        return (
            f"Cannot write to the store at {where} ({os.strerror(code) if code else error}). {SAFE} "
            "Fix its permissions, or set AGENCY_HOME to another folder."
        )
    # The driver quotes what it could not read.
    cause = str(error).partition(" with text ")[0].partition(" (")[0]
    return (
        f"The store at {where} is damaged ({cause}). Restore it from a backup, salvage it with "
        "sqlite3's .recover, or move it aside to start afresh."
    )
