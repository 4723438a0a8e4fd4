"""Starting a thread, here or in the background."""

import os
import subprocess
import sys
import time
from typing import Unpack

from agency.briefs.options import Options, take_order
from agency.errors import AgencyError, InputError
from agency.models.lineup import require_ready
from agency.runs.creation import create, discard, require_new_id, require_somewhere_to_write
from agency.runs.driver import drive, gather
from agency.runs.job import STDOUT
from agency.runs.library import NoUsableSource, open_index
from agency.runs.session import Session, ThreadId, open_session
from agency.runs.views import Thread, thread_of
from agency.runs.watching import Stop, Watcher

START_SECONDS = 30


def run(
    topic: str,
    *,
    thread: ThreadId | None = None,
    wait: bool = False,
    detach: bool = False,
    watcher: Watcher | None = None,
    stop: Stop | None = None,
    **options: Unpack[Options],
) -> Thread:
    """Write a piece. Returns when it is done, waiting, paused or stopped, and raises `Failed` if it fails."""
    with open_session(watcher, stop) as session:
        require_new_id(session, None if thread is None else str(thread))
        order = take_order(topic, options, session.settings)
        require_ready(order.job.models, session.settings)
        require_somewhere_to_write(session, order.job)
        if detach and (order.job.out == STDOUT or not session.store.durable):
            raise InputError(
                "--detach needs a store on disk and a file to write. Drop --out - or AGENCY_STORE=memory."
            )
        id_ = create(session, order, thread)
        session.watcher.started(id_)
        if not session.store.durable:
            session.watcher.warn(
                "AGENCY_STORE=memory keeps nothing: this thread will not resume if it stops."
            )
        try:
            return _detach(session, id_, wait=wait) if detach else drive(session, id_, wait=wait)
        except NoUsableSource:
            discard(session, id_)
            raise


def _detach(session: Session, id_: str, *, wait: bool) -> Thread:
    with open_index(session.settings) as index:
        gather(session, id_, index, session.stop)
    threads = session.store.ledger.threads
    threads.update(id_, status="queued")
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
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )
    # Until the child owns the thread, `kill` would have nobody to ask.
    give_up_at = time.monotonic() + START_SECONDS
    while session.record(id_).status == "queued" and time.monotonic() < give_up_at:
        if child.poll() is not None and session.record(id_).status == "queued":
            raise AgencyError(
                f"Thread {id_} did not start: see {log}. Carry on with: agency resume --thread {id_}"
            )
        time.sleep(0.03)
    session.watcher.note(f"Running in the background, with its messages in {log}")
    return thread_of(session.store, id_)
