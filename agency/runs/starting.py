"""Creating a thread, and starting it here or in the background."""

import os
import re
import subprocess
import sys
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any, Unpack

from agency.errors import AgencyError, InputError
from agency.models.lineup import require_ready
from agency.runs.delivery import require_free, require_writable
from agency.runs.driver import drive, gather
from agency.runs.job import GRAPH_VERSION, STDOUT, Job
from agency.runs.library import NoUsableSource, open_index
from agency.runs.options import Options, Order, take_order
from agency.runs.session import Session, ThreadId, open_session
from agency.runs.views import Thread, thread_of
from agency.runs.watching import Stop, Watcher
from agency.sources.documents import from_pipe
from agency.store.threads import Record, Status
from agents.state import AgencyState

VALID_ID = re.compile(r"[^\W_][\w.-]{0,63}")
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


def require_somewhere_to_write(session: Session, job: Job) -> None:
    require_free(session.store.ledger, None, job.out, force=job.force)
    if job.out is None:
        require_writable(Path(job.folder))


def create(session: Session, order: Order, thread: ThreadId | None, **columns: Any) -> str:
    """A new thread, owned by this session, with all that it needs to start from any process."""
    piped = None if order.piped is None else from_pipe(order.piped)
    if piped and not piped.passages:
        raise InputError("Standard input held no text. Pipe a document in, or leave out --source -.")
    ledger = session.store.ledger
    with ledger.transaction():
        id_ = add_thread(session, thread, order.state, order.job, **columns)
        if piped:
            ledger.holdings.add_document(piped.entry.digest, piped.to_json())
            ledger.holdings.set_entries(id_, [(asdict(piped.entry), True)])
    return id_


def add_thread(
    session: Session,
    thread: ThreadId | None,
    state: AgencyState,
    job: Job,
    status: Status = "running",
    **columns: Any,
) -> str:
    """Call this inside a transaction, so that nobody sees the thread before its lock is taken."""
    threads = session.store.ledger.threads
    id_ = threads.next_id() if thread is None else str(thread)
    require_new_id(session, id_)
    record = Record(
        id_, state["brief"]["topic"], status, GRAPH_VERSION, asdict(job), warnings=job.notices, **columns
    )
    if not threads.add(record) or not session.store.try_lock(id_):
        raise _taken(id_)
    threads.tell(id_, state["step"], "", state)
    return id_


def require_new_id(session: Session, id_: str | None) -> None:
    if id_ is not None and not VALID_ID.fullmatch(id_):
        raise InputError(
            f"{id_!r} cannot be a thread id. Use up to 64 letters, digits, dots, dashes and underscores."
        )
    if id_ is not None and session.store.ledger.threads.get(id_):
        raise _taken(id_)


def _taken(id_: str) -> InputError:
    return InputError(
        f"Thread {id_} exists already. Choose another id, or carry it on with: agency resume --thread {id_}"
    )


def discard(session: Session, id_: str) -> None:
    """Forget a thread that never got to its first step."""
    with session.store.ledger.transaction():
        session.store.ledger.threads.remove(id_)
        session.store.ledger.threads.give_back(id_)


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
