"""Starting threads, here or in a process of their own: from an order, or from another thread's piece."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from agency.errors import AgencyError
from agency.runs.creation import add_thread, require_somewhere_to_write
from agency.runs.driver import drive, gather
from agency.runs.job import Job
from agency.runs.library import NoUsableSource
from agency.runs.readiness import amended, require_runnable
from agency.runs.session import Session
from agency.runs.views import Failed, Thread, resume_command, thread_of
from agency.store.threads import Record
from agents.state import AgencyState

START_SECONDS = 30


def start(session: Session, id_: str, *, wait: bool, detach: bool) -> Thread:
    """Run a thread that was just made. It is forgotten if none of its sources can be read."""
    session.watcher.started(id_)
    try:
        return (in_background if detach else drive)(session, id_, wait=wait)
    except NoUsableSource:
        session.store.ledger.threads.discard(id_)
        raise


def in_background(session: Session, id_: str, *, wait: bool = False) -> Thread:
    """In place of `drive`. The sources are read first, so that the caller hears of any that are wrong."""
    with session.open_index() as index:
        gather(session, id_, index, session.stop)
    session.store.ledger.threads.update(id_, status="queued", reason=None, retry_at=None)
    session.store.unlock(id_)
    log = session.log_of(id_)
    log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # -P keeps a folder named `agents` or `agency` in the working folder from shadowing this program.
    command = [sys.executable, "-P", "-m", "agency", "resume", "--thread", id_, *(["--wait"] if wait else [])]
    with os.fdopen(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "ab") as output:
        child = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            # From a virtual environment, DETACHED_PROCESS opens a console whose closing ends the job.
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    # Until the child owns the thread, `kill` would have nobody to ask.
    give_up_at = time.monotonic() + START_SECONDS
    while session.record(id_).status == "queued" and time.monotonic() < give_up_at:
        if child.poll() is not None and session.record(id_).status == "queued":
            raise AgencyError(f"Thread {id_} did not start: see {log}. Carry on with: {resume_command(id_)}")
        time.sleep(0.03)
    session.watcher.note(f"Running in the background, with its messages in {log}")
    return thread_of(session.store, id_)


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
