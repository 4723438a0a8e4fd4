"""Stopping a thread that runs elsewhere."""

import time

from agency.errors import AgencyError
from agency.runs.session import ThreadId, open_session
from agency.runs.views import Thread, thread_of

PATIENCE_SECONDS = 20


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
