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
        self._db.insert("agency_files", path=path, thread=thread, digest=digest, machine=platform.node())

    def forget_earlier(self, thread: str, path: str, digest: str) -> None:
        """Another machine may still hold an earlier version at this path, and that is not an edit."""
        sql = "DELETE FROM agency_files WHERE path = ? AND thread = ? AND digest != ? AND machine = ?"
        self._db.execute(sql, path, thread, digest, platform.node())

    def paths(self, thread: str) -> list[str]:
        """Every path that the thread has written, its exports included."""
        sql = "SELECT DISTINCT path FROM agency_files WHERE thread = ? AND digest != ''"
        return sorted(self._db.column(sql, thread))

    def written(self) -> set[tuple[str, str]]:
        """The path and hash of what any thread has written."""
        rows = self._db.execute("SELECT path, digest FROM agency_files")
        return {(row["path"], row["digest"]) for row in rows}

    def claim(self, thread: str, path: str) -> bool:
        """Reserve a file name, unless another thread has it."""
        with self._db.transaction():
            # Touching this row makes threads with the same topic take turns.
            self._db.execute("UPDATE agency_counters SET value = value WHERE name = 'format'")
            if set(self.digests(path)) - {thread}:
                return False
            self.add(thread, path, "")
        return True
