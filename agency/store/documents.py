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
        sql = "SELECT body FROM agency_passages WHERE thread = ? ORDER BY number"
        return [decoded(body) for body in self._db.column(sql, thread)]

    def add_passages(self, thread: str, first_number: int, passages: Sequence[Any]) -> None:
        sql = "INSERT INTO agency_passages (thread, number, body) VALUES (?, ?, ?)"
        with self._db.transaction():
            for number, passage in enumerate(passages, first_number):
                self._db.execute(sql, thread, number, json.dumps(passage))

    def entries(self, thread: str) -> list[tuple[Any, bool]]:
        """Each document's entry, and whether the user named it."""
        sql = "SELECT entry, named FROM agency_holdings WHERE thread = ? ORDER BY position"
        return [(decoded(row["entry"]), bool(row["named"])) for row in self._db.execute(sql, thread)]

    def set_entries(self, thread: str, entries: Sequence[tuple[Any, bool]]) -> None:
        sql = "INSERT INTO agency_holdings (thread, position, digest, named, entry) VALUES (?, ?, ?, ?, ?)"
        with self._db.transaction():
            self._db.execute("DELETE FROM agency_holdings WHERE thread = ?", thread)
            for position, (entry, named) in enumerate(entries):
                self._db.execute(sql, thread, position, entry["digest"], int(named), json.dumps(entry))

    def document(self, digest: str) -> Any:
        bodies = self._db.column("SELECT body FROM agency_documents WHERE digest = ?", digest)
        return decoded(bodies[0]) if bodies else None

    def document_digests(self) -> set[str]:
        return set(self._db.column("SELECT digest FROM agency_documents"))

    def add_document(self, digest: str, document: Any) -> None:
        self._db.insert("agency_documents", digest=digest, body=json.dumps(document))

    def pictures(self, thread: str) -> dict[str, bytes]:
        """By the path that the user gave."""
        rows = self._db.execute("SELECT source, body FROM agency_pictures WHERE thread = ?", thread)
        return {row["source"]: base64.b64decode(row["body"]) for row in rows}

    def set_picture(self, thread: str, source: str, data: bytes) -> None:
        body = base64.b64encode(data).decode()
        self._db.insert(
            "agency_pictures", thread=thread, source=source, body=body, replacing="thread, source"
        )

    def copy(self, parent: str, child: str) -> None:
        for table, columns in COPIED.items():
            rows = f"SELECT ?, {columns} FROM agency_{table} WHERE thread = ?"
            self._db.execute(f"INSERT INTO agency_{table} (thread, {columns}) {rows}", child, parent)

    def held_digests(self) -> set[str]:
        return set(self._db.column("SELECT DISTINCT digest FROM agency_holdings"))

    def held_alone(self, thread: str) -> list[str]:
        """The digests of the documents that no other thread draws on."""
        sql = """SELECT digest FROM agency_holdings AS own WHERE thread = ? AND NOT EXISTS
            (SELECT 1 FROM agency_holdings WHERE digest = own.digest AND thread != own.thread)"""
        return self._db.column(sql, thread)

    def drop_documents(self, thread: str) -> None:
        for digest in self.held_alone(thread):
            self._db.execute("DELETE FROM agency_documents WHERE digest = ?", digest)
