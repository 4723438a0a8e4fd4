"""Starting new threads: from an order, or from another thread's piece."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from agency.runs.background import in_background
from agency.runs.creation import add_thread, require_somewhere_to_write
from agency.runs.driver import drive
from agency.runs.job import Job
from agency.runs.library import NoUsableSource
from agency.runs.readiness import amended, require_runnable
from agency.runs.session import Session
from agency.runs.views import Failed, Thread, thread_of
from agency.store.threads import Record
from agents.state import AgencyState


def start(session: Session, id_: str, *, wait: bool, detach: bool) -> Thread:
    """Run a thread that was just made. It is forgotten if none of its sources can be read."""
    session.watcher.started(id_)
    try:
        return (in_background if detach else drive)(session, id_, wait=wait)
    except NoUsableSource:
        session.store.ledger.threads.discard(id_)
        raise


def job_from(
    session: Session, parent: Record, model: str | None, *, detach: bool = False, **changes: Any
) -> Job:
    """The job of a thread that is made from `parent`, once it is known that it can run here."""
    job = replace(
        amended(session, parent, model=model), **{"out": None, "folder": str(Path.cwd()), **changes}
    )
    require_runnable(session, parent, job, detach=detach)
    require_somewhere_to_write(session, job)
    return job


def start_each(
    session: Session, parent: Record, states: Sequence[AgencyState], job: Job, *, wait: bool, detach: bool
) -> list[Thread]:
    """A thread for each state, with the parent's documents. One that fails stops no other."""
    ledger, threads = session.store.ledger, []
    with ledger.transaction():
        ids = [add_thread(session, None, state, replace(job, notices=[], searched=[])) for state in states]
        for id_ in ids:
            ledger.documents.copy(parent.id, id_)
    for id_ in ids:
        try:
            if session.stop.asked:
                ledger.threads.update(id_, status="stopped")
                threads.append(thread_of(session.store, id_))
            else:
                threads.append(start(session, id_, wait=wait, detach=detach))
        except Failed as failure:
            if failure.thread is None:
                raise
            threads.append(failure.thread)
    return threads
