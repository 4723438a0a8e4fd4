"""A thread's state, piece and text at any step."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast, get_args

from agency.errors import InputError, StoreError
from agency.render.composing import piece_of
from agency.render.piece import Piece
from agency.render.suffixes import render
from agency.runs.job import Job
from agency.runs.library import kept_passages
from agency.runs.session import Session
from agency.store.threads import Record
from agents.draft import outline
from agents.state import AgencyState, Citations

if TYPE_CHECKING:
    from langchain_core.runnables import RunnableConfig


def state_at(session: Session, record: Record, step: int | None = None) -> AgencyState:
    store = session.store
    config: RunnableConfig = {"configurable": {"thread_id": record.id}}
    saver = store.saver
    # A listing holds the saver's lock until it is closed.
    with (
        store.faults(),
        closing(
            cast(Generator[Any, None, None], saver.list(config, limit=1 if step is None else None))
        ) as saved,
    ):
        for values in (each.checkpoint["channel_values"] for each in saved):
            if "step" in values and step in (None, values["step"]):
                return cast(AgencyState, {name: values[name] for name in AgencyState.__annotations__})
    if store.has_lost_snapshots(record):
        raise StoreError(
            f"Thread {record.id} has lost its snapshots in {store.where}. Restore it from a backup."
        )
    first = store.ledger.threads.last_input(record.id, at_a_gate=False)
    if "brief" in first and step in (None, first["step"]):
        return cast(AgencyState, first)
    raise InputError(
        f"Thread {record.id} has no step {step}. See its steps with: agency history --thread {record.id}"
    )


def piece_at(session: Session, record: Record) -> Piece:
    return piece_in(session, record, state_at(session, record))


def cited_as(piece: Piece, style: str | None) -> Piece:
    if style and style.lower() not in get_args(Citations):
        raise InputError(f"--citations must be numbered, links or none, not {style!r}.")
    return replace(piece, citations=cast(Citations, style.lower())) if style else piece


def text_of(session: Session, record: Record, state: AgencyState, citations: str | None = None) -> str:
    if not any(section["text"] for section in state["sections"] if section["role"] != "plan"):
        return outline.as_text({**state, "title": state["title"] or record.topic})
    return render(cited_as(piece_in(session, record, state), citations), ".md").decode()


def piece_in(session: Session, record: Record, state: AgencyState) -> Piece:
    # A question, or a request that no work has begun on, leaves a published piece as it was.
    is_untouched = state["ask"] and state["agent_path"][-2:] in (["notify_user", "user"], ["editor", "user"])
    finished = state["next_action"] in ("notify_user", "end") or bool(is_untouched)
    passages = kept_passages(session.store, record.id)
    return piece_of(state, passages, draft=not finished, front_matter=Job(**record.job).front_matter)
