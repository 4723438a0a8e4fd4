"""Handing a thread to a process of its own."""

import os
import subprocess
import sys
import time

from agency.errors import AgencyError
from agency.runs.driver import gather
from agency.runs.session import Session
from agency.runs.views import Thread, resume_command, thread_of

START_SECONDS = 30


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
