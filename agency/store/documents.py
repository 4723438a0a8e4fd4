"""A thread's own copy of its passages, its pictures and its source documents."""

import base64
import json
from collections.abc import Sequence
from typing import Any

from agency.store.database import Database, decoded

COPIED = {
    "passages": "number, body",
    "holdings": "position, digest, named, entry",
    "pictures": "source, body",
}


class ThreadDocuments:
    def __init__(self, db: Database) -> None:
        self._db = db

    def passages(self, thread: str) -> list[Any]:
        rows = self._db.execute("SELECT body FROM agency_passages WHERE thread = ? ORDER BY number", thread)
        return [decoded(row["body"]) for row in rows]

    def add_passages(self, thread: str, first_number: int, passages: Sequence[Any]) -> None:
        with self._db.transaction():
            for number, passage in enumerate(passages, first_number):
                self._db.insert(
                    "agency_passages", {"thread": thread, "number": number, "body": json.dumps(passage)}
                )

    def entries(self, thread: str) -> list[tuple[Any, bool]]:
        """Each document's entry, and whether the user named it."""
        rows = self._db.execute(
            "SELECT entry, named FROM agency_holdings WHERE thread = ? ORDER BY position", thread
        )
        return [(decoded(row["entry"]), bool(row["named"])) for row in rows]

    def set_entries(self, thread: str, entries: Sequence[tuple[Any, bool]]) -> None:
        with self._db.transaction():
            self._db.execute("DELETE FROM agency_holdings WHERE thread = ?", thread)
            for position, (entry, named) in enumerate(entries):
                row = {"thread": thread, "position": position, "digest": entry["digest"], "named": int(named)}
                self._db.insert("agency_holdings", {**row, "entry": json.dumps(entry)})

    def document(self, digest: str) -> Any:
        rows = self._db.execute("SELECT body FROM agency_documents WHERE digest = ?", digest)
        return decoded(rows[0]["body"]) if rows else None

    def document_digests(self) -> set[str]:
        return {row["digest"] for row in self._db.execute("SELECT digest FROM agency_documents")}

    def add_document(self, digest: str, document: Any) -> None:
        self._db.insert("agency_documents", {"digest": digest, "body": json.dumps(document)}, key=["digest"])

    def pictures(self, thread: str) -> dict[str, bytes]:
        """By the path that the user gave."""
        rows = self._db.execute("SELECT source, body FROM agency_pictures WHERE thread = ?", thread)
        return {row["source"]: base64.b64decode(row["body"]) for row in rows}

    def set_picture(self, thread: str, source: str, data: bytes) -> None:
        row = {"thread": thread, "source": source, "body": base64.b64encode(data).decode()}
        self._db.insert("agency_pictures", row, key=["thread", "source"], replace=True)

    def copy(self, parent: str, child: str) -> None:
        for table, columns in COPIED.items():
            self._db.execute(
                f"INSERT INTO agency_{table} (thread, {columns}) "
                f"SELECT ?, {columns} FROM agency_{table} WHERE thread = ?",
                child,
                parent,
            )

    def held_digests(self) -> set[str]:
        return {row["digest"] for row in self._db.execute("SELECT DISTINCT digest FROM agency_holdings")}

    def held_alone(self, thread: str) -> list[str]:
        """The digests of the documents that no other thread draws on."""
        rows = self._db.execute(
            """SELECT digest FROM agency_holdings AS own WHERE thread = ? AND NOT EXISTS
                (SELECT 1 FROM agency_holdings WHERE digest = own.digest AND thread != own.thread)""",
            thread,
        )
        return [row["digest"] for row in rows]

    def drop_documents(self, thread: str) -> None:
        for digest in self.held_alone(thread):
            self._db.execute("DELETE FROM agency_documents WHERE digest = ?", digest)
