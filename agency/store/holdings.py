"""A thread's own copy of its passages and pictures, its documents, and the files that it wrote."""

import base64
import json
import platform
from collections.abc import Sequence
from typing import Any

from agency.store.database import Database, decoded

COPIED = {
    "passages": "number, body",
    "holdings": "position, digest, named, entry",
    "pictures": "source, body",
}


class Holdings:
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

    def file_digests(self, path: str) -> dict[str, set[str]]:
        """By thread, the hashes of what it last wrote to this path on each machine, or is about to."""
        written: dict[str, set[str]] = {}
        for row in self._db.execute("SELECT thread, digest FROM agency_files WHERE path = ?", path):
            written.setdefault(row["thread"], set()).add(row["digest"])
        return written

    def add_file(self, thread: str, path: str, digest: str) -> None:
        row = {"path": path, "thread": thread, "digest": digest, "machine": platform.node()}
        self._db.insert("agency_files", row, key=list(row))

    def forget_earlier_files(self, thread: str, path: str, digest: str) -> None:
        """Another machine may still hold an earlier version at this path, and that is not an edit."""
        self._db.execute(
            "DELETE FROM agency_files WHERE path = ? AND thread = ? AND digest != ? AND machine = ?",
            path,
            thread,
            digest,
            platform.node(),
        )

    def files(self, thread: str) -> list[str]:
        """Every path that the thread has written, its exports included."""
        rows = self._db.execute("SELECT path FROM agency_files WHERE thread = ? AND digest != ''", thread)
        return sorted({row["path"] for row in rows})

    def all_files(self) -> set[tuple[str, str]]:
        """The path and hash of what any thread has written."""
        return {
            (row["path"], row["digest"]) for row in self._db.execute("SELECT path, digest FROM agency_files")
        }

    def claim_path(self, thread: str, path: str) -> bool:
        """Reserve a file name, unless another thread has it."""
        with self._db.transaction():
            # Touching this row makes threads with the same topic take turns.
            self._db.execute("UPDATE agency_counters SET value = value WHERE name = 'format'")
            if set(self.file_digests(path)) - {thread}:
                return False
            self.add_file(thread, path, "")
        return True
