"""Reopening a finished thread to revise it or talk about it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from agency.briefs.options import check_budget, checked_message
from agency.crashpoints import crash_point
from agency.errors import InputError
from agency.render.edits.differences import Difference, compare
from agency.render.suffixes import MARKDOWN_SUFFIXES
from agency.runs.creation import as_a_step_of
from agency.runs.delivery import is_foreign
from agency.runs.driver import drive
from agency.runs.edited import Edits, mark_as_current, take_edits
from agency.runs.job import Job
from agency.runs.library import kept_passages
from agency.runs.readiness import amended, require_runnable
from agency.runs.session import Session, ThreadId, open_session
from agency.runs.snapshots import piece_at, piece_in, state_at, text_of
from agency.runs.views import Thread
from agency.runs.watching import Stop, Watcher
from agency.store.threads import Record
from agents import steering
from agents.asks import Ask, Message, new_ask
from agents.planner.revision import no_such_section, targeted
from agents.ports import Passage
from agents.router import hand_over
from agents.state import AgencyState, after, validated
from agents.text.prose import CITE


@dataclass(frozen=True)
class Turn:
    """What came of a revision, or of one message in a chat."""

    thread: Thread
    changes: list[Difference]
    """Empty when the piece is as it was."""
    answer: str = ""
    """Cites `passages` as [1], [2] and so on."""
    passages: tuple[Passage, ...] = ()


class Said(Message):
    """One message of a chat. Its text cites `passages` as [1], [2] and so on."""

    passages: tuple[Passage, ...]


def revise(
    thread: ThreadId,
    instruction: str = "",
    *,
    sections: Sequence[int] | int = (),
    model: str | None = None,
    wait: bool = False,
    force: bool = False,
    watcher: Watcher | None = None,
    stop: Stop | None = None,
) -> Turn:
    """Change a finished piece. With no instruction, only take in the user's edits to its file."""
    numbers = [sections] if isinstance(sections, int) else list(dict.fromkeys(sections))
    ask = new_ask("change", checked_message(instruction), numbers)
    with open_session(watcher, stop) as session:
        return _take_a_turn(session, session.own(thread), ask, model=model, wait=wait, force=force)


def chat(
    thread: ThreadId,
    message: str,
    *,
    model: str | None = None,
    watcher: Watcher | None = None,
    stop: Stop | None = None,
) -> Turn:
    """Say one thing about a finished piece: a question is answered, and a request becomes a revision."""
    if not (text := checked_message(message)):
        raise InputError("The message is empty. Ask a question, or say what to change.")
    with open_session(watcher, stop) as session:
        return _take_a_turn(session, session.own(thread), new_ask("chat", text), model=model)


def conversation(thread: ThreadId) -> list[Said]:
    with open_session() as session:
        record = _finished(session.record(thread))
        kept = kept_passages(session.store, record.id)
        return [_said(message, kept) for message in state_at(session, record)["conversation"]]


def _finished(record: Record) -> Record:
    if record.status != "done":
        raise InputError(
            f"Thread {record.id} is not finished. Carry it on first: agency resume --thread {record.id}"
        )
    return record


def _take_a_turn(
    session: Session,
    record: Record,
    ask: Ask,
    *,
    model: str | None,
    wait: bool = False,
    force: bool = False,
) -> Turn:
    state = _to_build_on(session, record, ask)
    job = amended(session, record, model=model, out=None, force=force)
    require_runnable(session, record, job)
    check_budget(job, session.settings)
    # A question writes no file.
    if ask["kind"] == "change" and not job.force:
        _require_a_file_to_replace(session, record)
    published = _as_finished(state)
    edits = None if job.force else take_edits(session, record, state, piece_in(session, record, published))
    if edits:
        state = after(state, validated("user", edits.update))
    # The diff shows what a request changed, or with no request, what the user did.
    before = text_of(session, record, _as_finished(state) if ask["text"] else published)
    if edits and ask["kind"] == "chat" and edits.path != record.path:
        # An answer writes no file, and the thread's own must not fall behind the draft.
        if (taken := _run(session, record, job, state, edits, wait=wait)).status != "done":
            return Turn(taken, [])
        record, state, edits = session.record(record.id), state_at(session, record), None
    if ask["text"]:
        state = _asked(state, ask)
    elif edits is None and record.status == "done":
        raise InputError(
            f'Say what to change: agency revise --thread {record.id} "make section 2 less formal"'
        )
    result = _run(session, record, job, state, edits, wait=wait)
    if result.status != "done":
        return Turn(result, [])
    state = state_at(session, record)
    now = text_of(session, record, state)
    turn = Turn(result, compare(before, now) if now != before else [])
    if ask["kind"] != "chat":
        return turn
    said = _said(state["conversation"][-1], kept_passages(session.store, record.id))
    return replace(turn, answer=said["text"], passages=said["passages"])


def _to_build_on(session: Session, record: Record, ask: Ask) -> AgencyState:
    """The finished piece. A revision that failed half way gives way to the next one."""
    has_failed = record.status == "failed" and record.next_action != "notify_user" and ask["kind"] == "change"
    steps = session.store.ledger.threads.steps(record.id) if has_failed else []
    if not (begun := [row["step"] for row in steps if row["agent"] == "user"]):
        return state_at(session, _finished(record))
    session.watcher.note("The request that failed is withdrawn.")
    latest, state = state_at(session, record), state_at(session, record, begun[-1])
    state = {**state, "ask": None, "step": latest["step"], "agent_path": latest["agent_path"]}
    return after(state, hand_over(state, "You withdrew the request that failed", {}))


def _as_finished(state: AgencyState) -> AgencyState:
    """So that it renders with no draft notice."""
    return {**state, "next_action": "end"}


def _asked(state: AgencyState, ask: Ask) -> AgencyState:
    if state["sections"][0]["role"] == "whole":
        # A short piece is one section, which is also its opening.
        ask = {**ask, "sections": list(dict.fromkeys(number or 1 for number in ask["sections"]))}
    named = ask["sections"] or (targeted(ask["text"]) if ask["kind"] == "change" else [])
    if missing := no_such_section(state, named):
        raise InputError(missing)
    return after(state, validated("user", steering.asked(state, ask)))


def _run(
    session: Session, record: Record, job: Job, state: AgencyState, edits: Edits | None, *, wait: bool
) -> Thread:
    ledger = session.store.ledger
    with ledger.transaction():
        ledger.threads.tell(record.id, state["step"] + 1, "", as_a_step_of("user", state))
        ledger.threads.update(record.id, status="running", job=asdict(job))
        if edits:
            ledger.holdings.add_file(record.id, edits.path, edits.digest)
    crash_point("after-answer")
    result = drive(session, record.id, wait=wait, try_once=True)
    if edits and not state["ask"] and result.status == "done":
        mark_as_current(session, record, edits.path, piece_at(session, record))
    return result


def _require_a_file_to_replace(session: Session, record: Record) -> None:
    path = Path(record.path or "")
    if path.suffix.lower() not in MARKDOWN_SUFFIXES and is_foreign(session.store.ledger, record.id, path):
        raise InputError(
            f"You have changed {path}, and only edits to Markdown can be read back. "
            "Move it aside, or use agency revise with --force to replace it."
        )


def _said(message: Message, kept: Mapping[str, Passage]) -> Said:
    text = message["text"]
    if message["role"] == "user":
        return Said(role="user", text=text, passages=())
    ids = [id_ for id_ in dict.fromkeys(CITE.findall(text)) if id_ in kept]
    numbered = CITE.sub(lambda mark: f"[{ids.index(mark[1]) + 1}]" if mark[1] in ids else "", text)
    return Said(role=message["role"], text=numbered, passages=tuple(kept[id_] for id_ in ids))
