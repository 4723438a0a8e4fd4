"""The files that each thread wrote, by hash, so that one which the user has edited is never overwritten."""

import platform

from agency.store.database import Database


class WrittenFiles:
    def __init__(self, db: Database) -> None:
        self._db = db

    def digests(self, path: str) -> dict[str, set[str]]:
        """By thread, the hashes of what it last wrote to this path on each machine, or is about to."""
        written: dict[str, set[str]] = {}
        for row in self._db.execute("SELECT thread, digest FROM agency_files WHERE path = ?", path):
            written.setdefault(row["thread"], set()).add(row["digest"])
        return written

    def add(self, thread: str, path: str, digest: str) -> None:
        row = {"path": path, "thread": thread, "digest": digest, "machine": platform.node()}
        self._db.insert("agency_files", row, key=list(row))

    def forget_earlier(self, thread: str, path: str, digest: str) -> None:
        """Another machine may still hold an earlier version at this path, and that is not an edit."""
        self._db.execute(
            "DELETE FROM agency_files WHERE path = ? AND thread = ? AND digest != ? AND machine = ?",
            path,
            thread,
            digest,
            platform.node(),
        )

    def paths(self, thread: str) -> list[str]:
        """Every path that the thread has written, its exports included."""
        rows = self._db.execute("SELECT path FROM agency_files WHERE thread = ? AND digest != ''", thread)
        return sorted({row["path"] for row in rows})

    def written(self) -> set[tuple[str, str]]:
        """The path and hash of what any thread has written."""
        return {
            (row["path"], row["digest"]) for row in self._db.execute("SELECT path, digest FROM agency_files")
        }

    def claim(self, thread: str, path: str) -> bool:
        """Reserve a file name, unless another thread has it."""
        with self._db.transaction():
            # Touching this row makes threads with the same topic take turns.
            self._db.execute("UPDATE agency_counters SET value = value WHERE name = 'format'")
            if set(self.digests(path)) - {thread}:
                return False
            self.add(thread, path, "")
        return True
