"""What every kind of store offers."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from agency.store.ledger import Ledger
from agency.store.threads import Record

if TYPE_CHECKING:
    from langgraph.checkpoint.base import CheckpointTuple

    from agency.store.saver import SnapshotSaver


class Store(ABC):
    """One connection. Closing it releases its locks, and nothing can be written through it afterwards."""

    ledger: Ledger
    where: str
    """Its place, fit to print."""
    durable = True
    shared = False
    """Whether machines with no disk in common may use it."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def saver(self) -> "SnapshotSaver":
        """Made on first use, since importing LangGraph takes longer than most commands."""
        from agency.store.saver import Serializer, SnapshotSaver

        with self.faults():
            return SnapshotSaver(self._open_checkpointer(Serializer()), self.ledger.journal)

    def has_foreign_snapshots(self, record: Record) -> bool:
        """Whether its id is taken by another LangGraph program, or by a thread whose ledger was lost."""
        last = self.last_snapshot(record.id)
        return last is not None and not record.mark.items() <= last.metadata.items()

    def last_snapshot(self, thread: str) -> "CheckpointTuple | None":
        with self.faults():
            return self.saver.get_tuple({"configurable": {"thread_id": thread}})

    def faults(self) -> AbstractContextManager[None]:
        """Turns the driver's errors into a `StoreError` with the cause and the cure."""
        return nullcontext()

    def damage(self) -> list[str]:
        """What an integrity check finds."""
        return []

    @abstractmethod
    def _open_checkpointer(self, serde: Any) -> Any: ...

    @abstractmethod
    def try_lock(self, thread: str) -> bool:
        """Become the thread's one owner, until `unlock`, `close` or the death of the process."""

    @abstractmethod
    def unlock(self, thread: str) -> None: ...

    @abstractmethod
    def is_owned(self, thread: str) -> bool: ...

    @abstractmethod
    def reclaim(self, *, shrink: bool) -> None:
        """Leave no trace of deleted rows, and with `shrink` give their space back."""

    @abstractmethod
    def close(self) -> None: ...
