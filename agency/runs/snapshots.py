"""Looking at a thread as it was at any step, and exporting it."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from agency.errors import InputError, StoreError
from agency.publish.formats import render
from agency.publish.piece import Piece
from agency.runs.delivery import checked_out, require_free, write
from agency.runs.edited import warn_of_edits
from agency.runs.job import STDOUT, Job
from agency.runs.library import kept_passages
from agency.runs.options import StrPath
from agency.runs.pieces import flags_of, piece_of
from agency.runs.session import Session, ThreadId, open_session
from agency.runs.watching import Watcher
from agency.runs.wordwise import Difference, compare
from agency.store.threads import Record
from agents.draft import outline
from agents.state import AgencyState

if TYPE_CHECKING:
    from langchain_core.runnables import RunnableConfig


@dataclass(frozen=True)
class Snapshot:
    thread: str
    step: int
    agent: str
    next_action: str
    summary: str
    words: int
    text: str
    """The draft in Markdown, or the outline while nothing is written."""
    flags: list[str]
    """The Editor's remarks on the user's own sentences."""
    state: AgencyState


def snapshot(thread: ThreadId, step: int | None = None, *, watcher: Watcher | None = None) -> Snapshot:
    """The thread as a step left it. By default, the latest."""
    with open_session(watcher) as session:
        record = session.record(thread)
        if watcher and step is None:
            warn_of_edits(session, record, "this text")
        state = state_at(session, record, step)
        agent = state["agent_path"][-1] if state["agent_path"] else "user"
        text = text_of(session, record, state)
    return Snapshot(
        record.id,
        state["step"],
        agent,
        state["next_action"],
        state["summary"],
        outline.length(state),
        text,
        flags_of(state),
        state,
    )


def diff(thread: ThreadId, first: int, second: int) -> list[Difference]:
    """What changed between two steps, word by word."""
    return compare(snapshot(thread, first).text, snapshot(thread, second).text)


def export(
    thread: ThreadId,
    out: StrPath,
    *,
    force: bool = False,
    front_matter: bool | None = None,
    watcher: Watcher | None = None,
) -> Path:
    """Write the piece in the format of `out`'s extension. An unfinished one is marked as a draft."""
    with open_session(watcher) as session:
        record, ledger, target = session.record(thread), session.store.ledger, checked_out(out)
        if target in (None, STDOUT):
            raise InputError("Name a file to export to. For the text itself, use agency.snapshot.")
        require_free(ledger, record.id, target, force=force)
        piece, path = piece_at(session, record), Path(str(target))
        if front_matter is not None:
            piece = replace(
                piece,
                front_matter=front_matter,
                own_front_matter=piece.own_front_matter if front_matter else "",
            )
        warn_of_edits(session, record, "this export", but=path)
        write(ledger, record.id, path, render(piece, path.suffix))
    return path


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


def text_of(session: Session, record: Record, state: AgencyState) -> str:
    if not any(section["text"] for section in state["sections"] if section["role"] != "plan"):
        return outline.as_text({**state, "title": state["title"] or record.topic})
    return render(piece_in(session, record, state), ".md").decode()


def piece_in(session: Session, record: Record, state: AgencyState) -> Piece:
    # A question, or a request that no work has begun on, leaves a published piece as it was.
    is_untouched = state["ask"] and state["agent_path"][-2:] in (["notify_user", "user"], ["editor", "user"])
    finished = state["next_action"] in ("notify_user", "end") or bool(is_untouched)
    passages = kept_passages(session.store, record.id)
    return piece_of(state, passages, draft=not finished, front_matter=Job(**record.job).front_matter)
