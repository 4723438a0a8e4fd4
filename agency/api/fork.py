"""Starting a new thread from a snapshot of another."""

from agency.briefs.orders import checked_message
from agency.revisions.rereading import changes_since
from agency.runs.creation import add_thread, as_a_step_of
from agency.runs.delivery import checked_out
from agency.runs.edited import warn_of_edits
from agency.runs.library import held_ids, kept_passages, some
from agency.runs.pictures import with_pictures
from agency.runs.session import ThreadId, open_session
from agency.runs.snapshots import state_at
from agency.runs.starting import job_from, start
from agency.runs.views import Thread
from agency.runs.watching import Stop, Watcher
from agency.sources.given import StrPath
from agents import steering
from agents.asks import Ask, new_ask
from agents.router import hand_over
from agents.state import AgencyState, after


def fork(
    thread: ThreadId,
    step: int,
    *,
    as_thread: ThreadId | None = None,
    feedback: str | None = None,
    model: str | None = None,
    out: StrPath | None = None,
    force: bool = False,
    wait: bool = False,
    watcher: Watcher | None = None,
    stop: Stop | None = None,
) -> Thread:
    """Start a new thread from a snapshot of another, and run it."""
    with open_session(watcher, stop) as session:
        parent, ledger = session.record(thread), session.store.ledger
        # The fork gets a copy of its parent's pictures.
        ask = with_pictures(session, parent.id, new_ask("change", checked_message(feedback or "")))
        state = _forked(state_at(session, parent, step), parent.id, ask)
        job = job_from(session, parent, model, out=checked_out(out), force=force)
        if step == parent.step:
            warn_of_edits(session, parent, "this fork")
        kept = kept_passages(session.store, parent.id)
        held = {id_: kept[id_] for id_ in held_ids(state) or kept}
        if changed := changes_since(session, parent, held):
            notice = (
                f"{some(changed)} changed after thread {parent.id} read it. This fork keeps the old text: "
                "agency refresh brings it up to date."
            )
            session.watcher.warn(notice)
            state["caveats"] = [*state["caveats"], notice]
        with ledger.transaction():
            id_ = add_thread(session, as_thread, state, job, parent={"thread": parent.id, "step": step})
            ledger.documents.copy(parent.id, id_)
        return start(session, id_, wait=wait, detach=False)


def _forked(state: AgencyState, parent: str, ask: Ask) -> AgencyState:
    origin = f"Forked from thread {parent} at step {state['step']}"
    # A conversation belongs to its own thread.
    pending = state["ask"] if state["ask"] and state["ask"]["kind"] != "chat" else None
    state = {**state, "conversation": [], "comments": state["comments"] if pending else [], "ask": pending}
    update = steering.asked(state, ask) if ask["text"] else {}
    summary = f"{origin}. {update['summary']}" if ask["text"] else origin
    return as_a_step_of("fork", after(state, hand_over(state, summary, update)))
