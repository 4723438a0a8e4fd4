"""Stopping a thread that runs elsewhere, and deleting threads."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING

from agency.errors import AgencyError, InputError, StoreError
from agency.runs.job import Job
from agency.runs.session import Session, ThreadId, open_session
from agency.runs.views import Thread, thread_of
from agency.runs.watching import Watcher

if TYPE_CHECKING:
    from agency.sources.index import Index

PATIENCE_SECONDS = 20
DAY = 86_400


def kill(thread: ThreadId, *, now: bool = False) -> Thread:
    """Ask the thread's owner to stop, and wait until it has. Without `now`, the call in flight may finish."""
    with open_session() as session:
        store, id_ = session.store, session.record(thread).id
        give_up_at = time.monotonic() + PATIENCE_SECONDS
        while not store.try_lock(id_):
            if time.monotonic() > give_up_at:
                raise AgencyError(
                    f"Thread {id_} has not stopped yet. It is safe to end its process by other means."
                )
            # Asked each time round: an owner that has only just started clears older requests.
            if store.ledger.threads.stop_request(id_) != "now":
                store.ledger.threads.update(id_, stop="now" if now else "soon")
            time.sleep(0.1)
        # A worker or a batch would otherwise take up a thread that is queued, paused or has lost its owner.
        if session.record(id_).status in ("queued", "running", "paused"):
            store.ledger.threads.update(id_, status="stopped", stop=None, reason=None, retry_at=None)
        return thread_of(store, id_)


def delete(
    thread: ThreadId | None = None, *, older_than: float | None = None, watcher: Watcher | None = None
) -> list[str]:
    """Remove one thread, or the finished ones untouched for so many days. Written files stay."""
    from agency.runs.library import open_index

    if (thread is None) == (older_than is None):
        raise InputError("Give either --thread ID or --older-than DAYS.")
    if older_than is not None and not older_than >= 0:
        raise InputError(f"--older-than must be zero or more days, not {older_than}.")
    with (
        open_session(watcher) as session,
        open_index(session.settings, durable=session.store.durable) as index,
    ):
        if thread is not None:
            deleted = [session.own(thread).id]
            _remove(session, index, deleted[0])
        else:
            deleted = _remove_older(session, index, time.time() - DAY * (older_than or 0))
        session.store.reclaim(shrink=thread is None)
    return deleted


def _remove_older(session: Session, index: "Index", moment: float) -> list[str]:
    deleted, ledger = [], session.store.ledger
    for record in ledger.threads.newest(None):
        if record.status != "done" or record.updated_at > moment:
            continue
        if Job(**record.job).on_a_worker and not ledger.holdings.files(record.id):
            session.watcher.warn(
                f"Thread {record.id} is kept, since the store has the only copy of its piece. "
                f"Fetch it with: agency resume --thread {record.id}"
            )
        elif session.store.try_lock(record.id):
            if ledger.threads.get(record.id) == record:
                _remove(session, index, record.id)
                deleted.append(record.id)
            session.store.unlock(record.id)
    return deleted


def _remove(session: Session, index: "Index", id_: str) -> None:
    store, ledger = session.store, session.store.ledger
    # The record goes last: a kill before that leaves a thread to delete again, and no text without an owner.
    if digests := ledger.holdings.held_alone(id_):
        index.forget(digests)
    is_foreign = False
    # Snapshots that cannot be read are the very reason to delete some threads.
    with suppress(StoreError):
        is_foreign = store.has_foreign_snapshots(session.record(id_))
    with store.faults():
        if not is_foreign:
            store.saver.delete_thread(id_)
        session.log_of(id_).unlink(missing_ok=True)
    with ledger.transaction():
        ledger.holdings.drop_documents(id_)
        ledger.threads.remove(id_)
