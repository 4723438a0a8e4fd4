"""Deleting threads."""

import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from agency.briefs.client_file import owner_of
from agency.crashpoints import crash_point
from agency.errors import InputError, StoreError
from agency.runs.job import Job
from agency.runs.session import Session, ThreadId, open_session
from agency.runs.watching import Watcher
from agency.store.threads import Record

if TYPE_CHECKING:
    from agency.sources.index.searching import Index

DAY = 86_400


def delete(
    thread: ThreadId | None = None, *, older_than: float | None = None, watcher: Watcher | None = None
) -> list[str]:
    """Remove one thread, or the finished ones untouched for so many days. Written files stay."""
    if (thread is None) == (older_than is None):
        raise InputError("Give either --thread ID or --older-than DAYS.")
    if older_than is not None and not older_than >= 0:
        raise InputError(f"--older-than must be zero or more days, not {older_than}.")
    with open_session(watcher) as session, session.open_index() as index:
        if thread is not None:
            record = session.own(thread, to_delete=True)
            _remove(session, index, record)
            deleted = [record.id]
        else:
            deleted = _remove_older(session, index, time.time() - DAY * (older_than or 0))
        forget_unused(session, index)
        session.store.reclaim(shrink=thread is None)
    return deleted


def forget_unused(session: Session, index: "Index") -> None:
    """Remove the text and the replies that `check`, `audit` and the like have left, and nobody owns."""
    ledger, prefix = session.store.ledger, owner_of("")
    index.forget(index.never_held() - ledger.documents.held_digests())
    for owner in ledger.journal.owners():
        # On a shared store, a client's file may be on another machine.
        is_gone = not (session.store.shared or Path(owner.removeprefix(prefix)).is_file())
        if owner in ("", prefix) or (owner.startswith(prefix) and is_gone):
            ledger.journal.forget(owner)


def _remove_older(session: Session, index: "Index", moment: float) -> list[str]:
    deleted, ledger = [], session.store.ledger
    for record in ledger.threads.newest(None):
        job = Job(**record.job)
        if not job.deleting and (record.status != "done" or record.updated_at > moment):
            continue
        if job.on_a_worker and not job.deleting and not ledger.files.paths(record.id):
            session.watcher.warn(
                f"Thread {record.id} is kept, since the store has the only copy of its piece. "
                f"Fetch it with: agency resume --thread {record.id}"
            )
        elif session.store.try_lock(record.id):
            if ledger.threads.get(record.id) == record:
                _remove(session, index, record)
                deleted.append(record.id)
            session.store.unlock(record.id)
    return deleted


def _remove(session: Session, index: "Index", record: Record) -> None:
    store, ledger, id_ = session.store, session.store.ledger, record.id
    ledger.threads.update(
        id_,
        job={**record.job, "deleting": True},
        status="failed",
        reason="Its deletion was cut short.",
        carry_on=f"agency delete --thread {id_}",
        step=0,
        batch_key=None,
    )
    # The record goes last: a kill before that leaves a thread to delete again, and no text without an owner.
    if digests := ledger.documents.held_alone(id_):
        index.forget(digests)
    is_foreign = False
    # Snapshots that cannot be read are the very reason to delete some threads.
    with suppress(StoreError):
        is_foreign = store.has_foreign_snapshots(record)
    with store.faults():
        if not is_foreign:
            store.saver.delete_thread(id_)
        session.log_of(id_).unlink(missing_ok=True)
    crash_point("during-delete")
    with ledger.transaction():
        ledger.documents.drop_documents(id_)
        ledger.threads.remove(id_)
