"""Each version of a long draft's sections, stored once.

A snapshot holds the whole state, and a piece takes a few steps for each section. If its snapshots held
the sections themselves, the store would grow with the square of its length. So they hold digests.
"""

import hashlib
import json
from typing import Any

from agency.errors import StoreError
from agency.store.database import Database, decoded

MOST_INLINE = 12
"""A shorter draft stays in its snapshots, where it can be read."""
PREFIX = "section "


class Sections:
    """They are rows of the journal, which needs no migration and goes when the thread does."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def put_away(self, thread: str, sections: list[Any]) -> list[Any]:
        """What a snapshot holds in place of these. They are committed first."""
        if len(sections) <= MOST_INLINE:
            return sections
        bodies = [json.dumps(section) for section in sections]
        keys = [PREFIX + hashlib.sha256(body.encode()).hexdigest()[:16] for body in bodies]
        with self._db.transaction():
            stored = {row["key"] for row in self._select("key", thread, keys)}
            for key, body in zip(keys, bodies, strict=True):
                if key not in stored:
                    row = {"thread": thread, "key": key, "attempt": 0, "step": 0, "body": body}
                    self._db.insert("agency_journal", row, key=["thread", "key", "attempt"])
        return keys

    def fetch(self, thread: str, held: list[Any]) -> list[Any]:
        if not (held and isinstance(held[0], str)):
            return held
        bodies = {row["key"]: row["body"] for row in self._select("key, body", thread, held)}
        if not bodies.keys() >= set(held):
            raise StoreError(
                f"Thread {thread} has lost sections of its draft. Restore the store from a backup."
            )
        return [decoded(bodies[key]) for key in held]

    def _select(self, columns: str, thread: str, keys: list[str]) -> list[dict[str, Any]]:
        marks = ", ".join("?" * len(keys))
        return self._db.execute(
            f"SELECT {columns} FROM agency_journal WHERE thread = ? AND key IN ({marks})", thread, *keys
        )
