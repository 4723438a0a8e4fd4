"""Starting a thread, here or in the background."""

from typing import Unpack

from agency.briefs.orders import take_order
from agency.options import Options
from agency.runs.creation import create, require_new_id, require_somewhere_to_write
from agency.runs.readiness import require_runnable
from agency.runs.session import ThreadId, open_session
from agency.runs.starting import start
from agency.runs.views import Thread
from agency.runs.watching import Stop, Watcher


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
        require_runnable(session, None, order.job, detach=detach)
        require_somewhere_to_write(session, order.job)
        id_ = create(session, order, thread)
        if not session.store.durable:
            session.watcher.warn(
                "AGENCY_STORE=memory keeps nothing: this thread will not resume if it stops."
            )
        return start(session, id_, wait=wait, detach=detach)
