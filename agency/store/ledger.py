"""The tables beside the checkpoints. They hold all that must be known without loading a snapshot."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from agency.store.database import Database, decoded
from agency.store.documents import ThreadDocuments
from agency.store.files import WrittenFiles
from agency.store.journal import Journal
from agency.store.sections import Sections
from agency.store.threads import Threads

T = TypeVar("T")


class Ledger:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.transaction = db.transaction
        self.threads, self.journal, self.sections = Threads(db), Journal(db), Sections(db)
        self.documents, self.files = ThreadDocuments(db), WrittenFiles(db)

    def update_limits(self, key: str, change: Callable[[dict[str, Any]], T]) -> T:
        """Read, change and save what is known of a quota, while other processes wait their turn."""
        with self.transaction():
            self._db.execute(
                "INSERT INTO agency_limits (key, body) VALUES (?, '{}') "
                "ON CONFLICT (key) DO UPDATE SET key = excluded.key",
                key,
            )
            known = decoded(self._db.execute("SELECT body FROM agency_limits WHERE key = ?", key)[0]["body"])
            result = change(known)
            self._db.execute("UPDATE agency_limits SET body = ? WHERE key = ?", json.dumps(known), key)
        return result

    def was_delivered(self, thread: str, notice: str) -> bool:
        return bool(
            self._db.execute("SELECT 1 FROM agency_notices WHERE thread = ? AND notice = ?", thread, notice)
        )

    def mark_delivered(self, thread: str, notice: str) -> None:
        self._db.insert("agency_notices", {"thread": thread, "notice": notice}, key=["thread", "notice"])
