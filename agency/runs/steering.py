"""Reopening a finished thread to revise it or talk about it, and starting a new one from a snapshot."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from agency.crashpoints import crash_point
from agency.errors import InputError
from agency.models.lineup import require_ready
from agency.publish.formats import MARKDOWN_SUFFIXES
from agency.runs.delivery import checked_out, is_foreign
from agency.runs.driver import drive
from agency.runs.edited import take_edits, warn_of_edits
from agency.runs.library import kept_passages
from agency.runs.options import StrPath, as_text, check_budget
from agency.runs.resuming import amended
from agency.runs.session import Session, ThreadId, open_session
from agency.runs.snapshots import piece_at, state_at, text_of
from agency.runs.starting import add_thread, require_somewhere_to_write
from agency.runs.views import Thread
from agency.runs.watching import Stop, Watcher
from agency.runs.wordwise import Difference, compare
from agency.store.threads import Record
from agents import steering
from agents.handover import after, hand_over
from agents.ports import Passage
from agents.revision import no_such_section, targeted
from agents.state import AgencyState, Ask, Message
from agents.text.prose import CITE
from agents.text.words import count_words
from agents.validation import validated

MOST_WORDS_A_MESSAGE = 1_000


@dataclass(frozen=True)
class Turn:
    """What came of a revision, or of one message in a chat."""

    thread: Thread
    changes: list[Difference]
    """Empty when the piece is as it was."""
    answer: str = ""
    """Cites `passages` as [1], [2] and so on."""
    passages: tuple[Passage, ...] = ()


def revise(
    thread: ThreadId,
    instruction: str = "",
    *,
    sections: Sequence[int] = (),
    model: str | None = None,
    wait: bool = False,
    force: bool = False,
    watcher: Watcher | None = None,
    stop: Stop | None = None,
) -> Turn:
    """Change a finished piece. With no instruction, only take in the user's edits to its file."""
    ask = Ask(kind="change", text=_message(instruction), sections=list(dict.fromkeys(sections)))
    with open_session(watcher, stop) as session:
        return _take_a_turn(session, thread, ask, model=model, wait=wait, force=force)


def chat(
    thread: ThreadId,
    message: str,
    *,
    model: str | None = None,
    watcher: Watcher | None = None,
    stop: Stop | None = None,
) -> Turn:
    """Say one thing about a finished piece: a question is answered, and a request becomes a revision."""
    if not (text := _message(message)):
        raise InputError("The message is empty. Ask a question, or say what to change.")
    with open_session(watcher, stop) as session:
        return _take_a_turn(session, thread, Ask(kind="chat", text=text, sections=[]), model=model)


def conversation(thread: ThreadId) -> list[Message]:
    with open_session() as session:
        return state_at(session, _finished(session.record(thread)))["conversation"]


def _message(text: str) -> str:
    if count_words(text) > MOST_WORDS_A_MESSAGE:
        raise InputError(
            f"That is over {MOST_WORDS_A_MESSAGE:,} words. Say it in parts, or edit the file itself."
        )
    return as_text(text)


def _finished(record: Record) -> Record:
    if record.status != "done":
        raise InputError(
            f"Thread {record.id} is not finished. Carry it on first: agency resume --thread {record.id}"
        )
    return record


def _take_a_turn(
    session: Session,
    thread: ThreadId,
    ask: Ask,
    *,
    model: str | None,
    wait: bool = False,
    force: bool = False,
) -> Turn:
    record, ledger = _finished(session.own(thread)), session.store.ledger
    job = amended(session, record, model=model, out=None, force=force)
    require_ready(job.models, session.settings)
    check_budget(job, session.settings)
    # A question writes no file.
    if ask["kind"] == "change" and not job.force:
        _require_a_file_to_replace(session, record)
    state = state_at(session, record)
    if edits := None if job.force else take_edits(session, record, state, piece_at(session, record)):
        state = after(state, validated("user", edits.update))
    before = text_of(session, record, {**state, "next_action": "end"})
    if state["sections"][0]["role"] == "whole":
        # A short piece is one section, which is also its opening.
        ask = {**ask, "sections": list(dict.fromkeys(number or 1 for number in ask["sections"]))}
    if ask["text"]:
        named = ask["sections"] or (targeted(ask["text"]) if ask["kind"] == "change" else [])
        if missing := no_such_section(state, named):
            raise InputError(missing)
        state = after(state, validated("user", steering.asked(state, ask)))
    elif edits is None:
        raise InputError(
            f'Say what to change: agency revise --thread {record.id} "make section 2 less formal"'
        )
    with ledger.transaction():
        ledger.threads.tell(record.id, state["step"] + 1, "", _as_a_step_of("user", state))
        ledger.threads.update(record.id, status="running", job=asdict(job))
        if edits:
            ledger.holdings.add_file(record.id, edits.path, edits.digest)
    crash_point("after-answer")
    result = drive(session, record.id, wait=wait, try_once=True)
    if result.status != "done":
        return Turn(result, [])
    state = state_at(session, record)
    now = text_of(session, record, state)
    turn = Turn(result, compare(before, now) if now != before else [])
    return _with_answer(session, turn, state["conversation"][-1]["text"]) if ask["kind"] == "chat" else turn


def _require_a_file_to_replace(session: Session, record: Record) -> None:
    path = Path(record.path or "")
    if path.suffix.lower() not in MARKDOWN_SUFFIXES and is_foreign(session.store.ledger, record.id, path):
        raise InputError(
            f"You have changed {path}, and only edits to Markdown can be read back. "
            "Move it aside, or use agency revise with --force to replace it."
        )


def _as_a_step_of(agent: str, state: AgencyState) -> AgencyState:
    return {**state, "step": state["step"] + 1, "agent_path": [*state["agent_path"], agent]}


def _with_answer(session: Session, turn: Turn, text: str) -> Turn:
    ids, kept = list(dict.fromkeys(CITE.findall(text))), kept_passages(session.store, turn.thread.thread)
    ids = [id_ for id_ in ids if id_ in kept]
    numbered = CITE.sub(lambda mark: f"[{ids.index(mark[1]) + 1}]" if mark[1] in ids else "", text)
    return replace(turn, answer=numbered, passages=tuple(kept[id_] for id_ in ids))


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
        state = _forked(state_at(session, parent, step), parent.id, _message(feedback or ""))
        job = amended(session, parent, model=model, out=None, force=force)
        job = replace(job, out=checked_out(out), folder=str(Path.cwd()), force=force)
        require_ready(job.models, session.settings)
        check_budget(job, session.settings)
        require_somewhere_to_write(session, job)
        if step == parent.step:
            warn_of_edits(session, parent, "this fork")
        with ledger.transaction():
            id_ = add_thread(session, as_thread, state, job, parent={"thread": parent.id, "step": step})
            ledger.holdings.copy(parent.id, id_)
        session.watcher.started(id_)
        return drive(session, id_, wait=wait)


def _forked(state: AgencyState, parent: str, feedback: str) -> AgencyState:
    origin = f"Forked from thread {parent} at step {state['step']}"
    # A conversation belongs to its own thread.
    pending = state["ask"] if state["ask"] and state["ask"]["kind"] == "change" else None
    state = {**state, "conversation": [], "ask": pending}
    update = steering.asked(state, Ask(kind="change", text=feedback, sections=[])) if feedback else {}
    summary = f"{origin}. {update['summary']}" if feedback else origin
    return _as_a_step_of("fork", after(state, hand_over(state, summary, update)))
