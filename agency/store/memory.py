"""A store that lasts as long as the process."""

import sqlite3
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from agency.store.base import Store
from agency.store.database import Database
from agency.store.ledger import Ledger
from agency.store.migrations import migrate

# By home. `setdefault` is atomic, so OS threads that open a store together get the same one.
_ledgers: dict[Path, Ledger] = {}
_checkpointers: dict[Path, Any] = {}
_owners: dict[Path, dict[str, Store]] = {}


def scratch_ledger() -> Ledger:
    connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    db = Database(connection, nullcontext)
    migrate(db, 0)
    return Ledger(db)


class MemoryStore(Store):
    where, durable = "memory", False

    def __init__(self, home: Path) -> None:
        self.ledger = _ledgers.get(home) or _ledgers.setdefault(home, scratch_ledger())
        self._home, self._owners = home, _owners.setdefault(home, {})

    def _open_checkpointer(self, serde: Any) -> Any:
        from langgraph.checkpoint.memory import InMemorySaver

        return _checkpointers.setdefault(self._home, InMemorySaver(serde=serde))

    def try_lock(self, thread: str) -> bool:
        return self._owners.setdefault(thread, self) is self

    def unlock(self, thread: str) -> None:
        if self._owners.get(thread) is self:
            del self._owners[thread]

    def is_owned(self, thread: str) -> bool:
        return thread in self._owners

    def reclaim(self, *, shrink: bool) -> None:
        """Nothing is on disk."""

    def close(self) -> None:
        for thread, owner in list(self._owners.items()):
            if owner is self:
                self.unlock(thread)
