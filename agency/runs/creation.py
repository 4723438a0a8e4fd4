"""Adding a thread to the store."""

import re
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from agency.errors import InputError
from agency.runs.delivery import require_free, require_writable, with_overwrite_allowed
from agency.runs.job import GRAPH_VERSION, Job, Order
from agency.runs.session import Session, ThreadId
from agency.sources.documents import from_pipe
from agency.store.threads import Record, Status
from agents.state import AgencyState

VALID_ID = re.compile(r"[^\W_][\w.-]{0,63}")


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
            ledger.documents.add_document(piped.entry.digest, piped.to_json())
            ledger.documents.set_entries(id_, [(asdict(piped.entry), True)])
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
    # A fork has no draft on any site, and a resume from another shell is as wary as this one.
    job = replace(
        job, published={}, guard_urls=job.guard_urls or bool(session.settings.get("AGENCY_GUARD_URLS"))
    )
    job = with_overwrite_allowed(job, job.out)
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


def as_a_step_of(agent: str, state: AgencyState) -> AgencyState:
    return {**state, "step": state["step"] + 1, "agent_path": [*state["agent_path"], agent]}
