"""A thread's state, piece and text at any step."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from typing import cast, get_args

from agency.errors import InputError, StoreError
from agency.render.edition import Edition, edition_of
from agency.render.suffixes import render
from agency.runs.job import Job
from agency.runs.library import kept_passages
from agency.runs.session import Session
from agency.store.threads import Record
from agents import outline
from agents.brief import Citations
from agents.piece.walk import is_written
from agents.state import AgencyState


def states_of(
    session: Session, record: Record, limit: int | None = None
) -> Generator[AgencyState, None, None]:
    """The newest first. Close it when done, since it holds the saver's lock."""
    listing = session.store.saver.list({"configurable": {"thread_id": record.id}}, limit=limit)
    with session.store.faults(), closing(listing):
        for values in (saved.checkpoint["channel_values"] for saved in listing):
            if "step" in values:
                yield cast(AgencyState, {k: values[k] for k in AgencyState.__annotations__ if k in values})


def state_at(session: Session, record: Record, step: int | None = None) -> AgencyState:
    store = session.store
    with closing(states_of(session, record, limit=1 if step is None else None)) as states:
        if state := next((state for state in states if step in (None, state["step"])), None):
            return state
    if record.step and store.last_snapshot(record.id) is None:
        raise StoreError(
            f"Thread {record.id} has lost its snapshots in {store.where}. Restore it from a backup."
        )
    first = store.ledger.threads.last_input(record.id, at_a_gate=False)
    if "brief" in first and step in (None, first["step"]):
        return cast(AgencyState, first)
    raise InputError(
        f"Thread {record.id} has no step {step}. See its steps with: agency history --thread {record.id}"
    )


def edition_at(session: Session, record: Record) -> Edition:
    return edition_in(session, record, state_at(session, record))


def cited_as(edition: Edition, style: str | None) -> Edition:
    if style and style.lower() not in get_args(Citations):
        raise InputError(f"--citations must be numbered, links or none, not {style!r}.")
    return replace(edition, citations=cast(Citations, style.lower())) if style else edition


def text_of(session: Session, record: Record, state: AgencyState, citations: str | None = None) -> str:
    if not is_written(state["piece"]):
        return outline.as_text(state)
    return render(cited_as(edition_in(session, record, state), citations), ".md").decode()


def edition_in(session: Session, record: Record, state: AgencyState) -> Edition:
    # A question, or a request that no work has begun on, leaves a published piece as it was.
    is_untouched = state["ask"] and state["agent_path"][-2:] in (["notify_user", "user"], ["editor", "user"])
    finished = state["next_action"] in ("notify_user", "end") or bool(is_untouched)
    passages = kept_passages(session.store, record.id)
    edition = edition_of(state, passages, draft=not finished, front_matter=Job(**record.job).front_matter)
    return replace(edition, pictures=session.store.ledger.documents.pictures(record.id))
