"""The tables beside the checkpoints. They hold all that must be known without loading a snapshot."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from agency.store.database import Database, decoded
from agency.store.documents import ThreadDocuments
from agency.store.files import WrittenFiles
from agency.store.journal import Journal
from agency.store.threads import Threads


class Ledger:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.transaction = db.transaction
        self.threads, self.journal = Threads(db), Journal(db)
        self.documents, self.files = ThreadDocuments(db), WrittenFiles(db)

    @contextmanager
    def limits(self, key: str) -> Iterator[dict[str, Any]]:
        """What is known of a quota. Other processes wait their turn, and changes are saved at the end."""
        # Writing the row locks it.
        lock = "INSERT INTO agency_limits VALUES (?, '{}') ON CONFLICT (key) DO UPDATE SET key = excluded.key"
        with self.transaction():
            self._db.execute(lock, key)
            known = decoded(self._db.column("SELECT body FROM agency_limits WHERE key = ?", key)[0])
            yield known
            self._db.execute("UPDATE agency_limits SET body = ? WHERE key = ?", json.dumps(known), key)

    def was_delivered(self, thread: str, notice: str) -> bool:
        return notice in self._db.column("SELECT notice FROM agency_notices WHERE thread = ?", thread)

    def mark_delivered(self, thread: str, notice: str) -> None:
        self._db.insert("agency_notices", thread=thread, notice=notice)
