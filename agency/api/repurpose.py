"""Making new pieces from a finished one and its passages, with no new research."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from agency.briefs.orders import check_budget, in_format
from agency.errors import InputError
from agency.revisions.outcomes import finished
from agency.revisions.rereading import changes_since
from agency.revisions.turns import take_in_edits
from agency.runs.background import in_background, require_detachable
from agency.runs.creation import add_thread, as_a_step_of, require_somewhere_to_write
from agency.runs.driver import drive
from agency.runs.library import ThreadLibrary, kept_passages, open_index, some
from agency.runs.readiness import amended, require_runnable
from agency.runs.session import Session, ThreadId, open_session
from agency.runs.snapshots import state_at
from agency.runs.views import Failed, Thread, thread_of
from agency.runs.watching import Stop, Watcher
from agents.brief import Brief, traits
from agents.reuse import derived, with_imported_words
from agents.router import hand_over
from agents.state import AgencyState, after


def repurpose(
    thread: ThreadId,
    to: Sequence[str] | str,
    *,
    platforms: Sequence[str] | None = None,
    posts: int | None = None,
    start: date | str | None = None,
    model: str | None = None,
    wait: bool = False,
    detach: bool = False,
    watcher: Watcher | None = None,
    stop: Stop | None = None,
) -> list[Thread]:
    """A new thread for each format. All are saved at once, and one that fails stops no other."""
    with open_session(watcher, stop) as session:
        parent, ledger = finished(session.record(thread)), session.store.ledger
        state = state_at(session, parent)
        briefs = _briefs(state["brief"], [to] if isinstance(to, str) else to, platforms, posts, start)
        job = replace(amended(session, parent, model=model, out=None, force=False), translated_from="")
        job = replace(
            job, out=None, folder=str(Path.cwd()), notices=[], searched=[], repurposed_from=parent.id
        )
        require_runnable(session, parent, job)
        check_budget(job, session.settings)
        require_somewhere_to_write(session, job)
        if detach:
            require_detachable(session, job)
        parent = take_in_edits(session, session.own(parent.id))
        session.store.unlock(parent.id)
        state = state_at(session, parent)
        with open_index(session.settings, durable=session.store.durable) as index:
            library = ThreadLibrary(
                session.store, parent.id, session.settings, index, session.watcher, session.stop
            )
            state = {**state, "shared": with_imported_words(state, library)}
        kept = kept_passages(session.store, parent.id)
        states = [_first_step(derived(state, brief, kept), parent.id) for brief in briefs]
        if changed := changes_since(session, parent, {id_: kept[id_] for id_ in states[0]["shared"]}):
            notice = f"{some(changed)} changed after thread {parent.id} read it. See: agency stale"
            session.watcher.warn(notice)
            states = [{**each, "caveats": [notice]} for each in states]
        with ledger.transaction():
            ids = [add_thread(session, None, each, job) for each in states]
            for id_ in ids:
                ledger.holdings.copy(parent.id, id_)
        if detach:
            return [in_background(session, id_, wait=wait) for id_ in ids]
        return [run_new(session, id_, wait=wait) for id_ in ids]


def _briefs(
    brief: Brief,
    formats: Sequence[str],
    platforms: Sequence[str] | None,
    posts: int | None,
    start: date | str | None,
) -> list[Brief]:
    if not formats:
        raise InputError("Say what to make of it, as in: --to newsletter --to social")
    briefs = [
        in_format(brief, name, platforms=platforms, posts=posts, start=start)
        for name in dict.fromkeys(formats)
    ]
    if (platforms or posts is not None) and not any(traits(each["format"]).posts for each in briefs):
        raise InputError("--platform and --posts go with --to social or --to x-thread.")
    if start and not any(each["start"] for each in briefs):
        raise InputError("--start dates posts, so it goes with --to social or --to x-thread.")
    return briefs


def _first_step(state: AgencyState, origin: str) -> AgencyState:
    summary = f"Repurposed thread {origin} as {state['brief']['format']['name']}"
    return as_a_step_of("repurpose", after(state, hand_over(state, summary, {})))


def run_new(session: Session, id_: str, *, wait: bool) -> Thread:
    if session.stop.asked:
        session.store.ledger.threads.update(id_, status="stopped")
        return thread_of(session.store, id_)
    session.watcher.started(id_)
    try:
        return drive(session, id_, wait=wait)
    except Failed as failure:
        if failure.thread is None:
            raise
        return failure.thread
