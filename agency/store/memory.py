"""A store that lasts as long as the process."""

import sqlite3
import threading
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agency.store.base import Store
from agency.store.database import Database
from agency.store.ledger import Ledger
from agency.store.migrations import migrate

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver


@dataclass
class _Memory:
    ledger: Ledger
    owners: dict[str, object] = field(default_factory=dict)
    saver: "BaseCheckpointSaver[Any] | None" = None


_memories: dict[Path, _Memory] = {}
_lock = threading.Lock()


def scratch_ledger() -> Ledger:
    connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    db = Database(connection, nullcontext, begin="BEGIN", placeholder="?")
    migrate(db, 0)
    return Ledger(db)


class MemoryStore(Store):
    where, durable = "memory", False

    def __init__(self, home: Path) -> None:
        with _lock:
            if home not in _memories:
                _memories[home] = _Memory(scratch_ledger())
        self._memory = _memories[home]
        self.ledger = self._memory.ledger

    def _open_saver(self) -> "BaseCheckpointSaver[Any]":
        from langgraph.checkpoint.memory import InMemorySaver

        from agency.store.serializer import Serializer

        with _lock:
            if self._memory.saver is None:
                self._memory.saver = InMemorySaver(serde=Serializer())
            return self._memory.saver

    def faults(self) -> AbstractContextManager[None]:
        return nullcontext()

    def try_lock(self, thread: str) -> bool:
        return self._memory.owners.setdefault(thread, self) is self

    def unlock(self, thread: str) -> None:
        del self._memory.owners[thread]

    def is_owned(self, thread: str) -> bool:
        return thread in self._memory.owners

    def reclaim(self, *, shrink: bool) -> None:
        """Nothing is on disk."""

    def damage(self) -> list[str]:
        return []

    def close(self) -> None:
        for thread, owner in list(self._memory.owners.items()):
            if owner is self:
                self.unlock(thread)
