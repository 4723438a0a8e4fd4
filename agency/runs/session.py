"""What one command works with: the settings, an open store, and whoever is watching."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from agency.errors import InputError
from agency.runs.job import GRAPH_VERSION
from agency.runs.line import PlaceInLine
from agency.runs.watching import Stop, Watcher
from agency.settings import Settings
from agency.store.base import Store
from agency.store.opening import open_store
from agency.store.threads import Record

if TYPE_CHECKING:
    from agency.sources.index.searching import Index

ThreadId = str | int
LOCK_PATIENCE = 2
"""`list` and `show` hold a thread's lock for a moment, and Postgres holds a dead process's for one."""


class Busy(InputError):
    """Another process owns the thread."""


@dataclass(frozen=True)
class Session:
    settings: Settings
    store: Store
    watcher: Watcher
    stop: Stop
    place: PlaceInLine = field(default_factory=PlaceInLine)

    def record(self, thread: ThreadId, *, to_delete: bool = False) -> Record:
        id_ = str(thread)
        if id_.isprintable() and (record := self.store.ledger.threads.get(id_)):
            if record.job.get("deleting") and not to_delete:
                raise InputError(f"Thread {id_} is partly deleted. Finish that with: {record.carry_on}")
            return record
        newest = reversed(self.store.ledger.threads.newest(5))
        recent = ", ".join(f"{r.id} ({r.topic[:40].rstrip()}{'…' * bool(r.topic[40:])})" for r in newest)
        cure = (
            f"The recent ones are: {recent}"
            if recent
            else 'There are none yet: start one with agency run "TOPIC"'
        )
        raise InputError(f"There is no thread {id_!r} in {self.store.where}. {cure}")

    def original_of(self, record: Record) -> Record | None:
        """Of a translation. None once that is deleted, even if a later thread has taken its id."""
        parent = self.store.ledger.threads.get(record.job.get("translated_from", ""))
        return parent if parent and parent.created_at <= record.created_at else None

    def own(self, thread: ThreadId, *, to_delete: bool = False) -> Record:
        """Take the thread's lock, which closing the store gives back."""
        id_ = self.record(thread, to_delete=to_delete).id
        give_up_at = time.monotonic() + LOCK_PATIENCE
        while not self.store.try_lock(id_):
            if time.monotonic() > give_up_at:
                raise Busy(
                    f"Thread {id_} is running in another process. Stop it with: agency kill --thread {id_}"
                )
            time.sleep(0.02)
        record = self.record(id_, to_delete=to_delete)
        if record.graph_version > GRAPH_VERSION:
            raise InputError(f"Thread {id_} was made by a newer release. Upgrade agency to carry it on.")
        if record.graph_version < GRAPH_VERSION:
            # Its owner is about to write to it, and a worker of the earlier release must leave that alone.
            self.store.ledger.threads.set_graph_version(id_, GRAPH_VERSION)
        return record

    def open_index(self) -> "Index":
        from agency.sources.index.searching import Index

        return Index(self.settings.index_folder if self.store.durable else None)

    def log_of(self, id_: str) -> Path:
        """Where a detached run of the thread writes its messages."""
        return self.settings.home / "logs" / f"{id_}.log"


@contextmanager
def open_session(watcher: Watcher | None = None, stop: Stop | None = None) -> Iterator[Session]:
    settings = Settings.load()
    with open_store(settings) as store:
        yield Session(settings, store, watcher or Watcher(), stop or Stop())
