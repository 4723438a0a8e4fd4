"""One turn on a finished thread: the user's edits go in, then what they ask, and the thread runs on."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from agency.crashpoints import crash_point
from agency.errors import InputError
from agency.render.edits.differences import compare
from agency.render.suffixes import MARKDOWN_SUFFIXES
from agency.revisions.corrections import mention_learning
from agency.revisions.outcomes import Turn, finished, numbered, responses
from agency.revisions.renewing import renewed
from agency.revisions.rereading import Rereader
from agency.revisions.word_review import read_word_review
from agency.runs.creation import as_a_step_of
from agency.runs.delivery import is_foreign
from agency.runs.driver import drive
from agency.runs.edited import Edits, edited_files, mark_as_current, take_edits
from agency.runs.job import Job
from agency.runs.library import kept_passages
from agency.runs.pictures import with_pictures
from agency.runs.readiness import amended, require_runnable
from agency.runs.session import Session
from agency.runs.snapshots import edition_at, edition_in, state_at, text_of
from agency.runs.starting import in_background
from agency.runs.views import Thread
from agency.store.threads import Record
from agents import steering
from agents.asks import Ask, Comment, new_ask
from agents.planner.changes import no_such_section
from agents.router import hand_over
from agents.state import AgencyState, Update, after, validated

_FROM = "Take your changes in with agency revise --thread {} --from FILE"


@dataclass(frozen=True)
class Manner:
    """How a turn is run."""

    model: str | None = None
    wait: bool = False
    detach: bool = False
    force: bool = False


def take_a_turn(
    session: Session,
    record: Record,
    ask: Ask,
    manner: Manner,
    *,
    sources: Sequence[str] = (),
    reviewed: Path | None = None,
    reader: Rereader | None = None,
    follow: Callable[[AgencyState], Update] | None = None,
) -> Turn:
    """A translation is refreshed from its original and not from sources: `follow` gives that update."""
    step, state = _to_build_on(session, record, ask, reviewed)
    job = replace(_job(session, record, ask, manner, reviewed), reviewed_at=step if reviewed else 0)
    published = _as_finished(state)
    edition, comments = edition_in(session, record, published), list[Comment]()
    edits: Edits | None
    if reviewed:
        edits, comments = read_word_review(session, record, state, edition, reviewed, force=job.force)
    else:
        edits = None if job.force else take_edits(session, record, state, edition)
    state = after(state, validated("user", edits.update)) if edits else state
    has_work = bool(ask["text"] or comments or ask["kind"] == "refresh")
    if not has_work and (sources or (not edits and record.status == "done")):
        raise InputError(
            f'Say what to change: agency revise --thread {record.id} "make section 2 less formal"'
        )
    # The diff shows what a request changed, or with no request, what the user did.
    before = text_of(session, record, _as_finished(state) if has_work and not reviewed else published)
    if edits and ask["kind"] == "chat" and edits.path != record.path:
        # An answer writes no file, and the thread's own must not fall behind the draft.
        if (taken := _run(session, record, job, state, edits, manner)).status != "done":
            return Turn(taken, [])
        record, state, edits = session.record(record.id), state_at(session, record), None
    state = {**state, "comments": []}
    if follow:
        state = after(state, validated("user", follow(state)))
    elif has_work:
        ask = with_pictures(session, record.id, _aimed(state, ask))
        job = replace(job, sources=list(dict.fromkeys([*job.sources, *sources])))
        with session.open_index() as index:
            state, ask = renewed(
                session, record.id, job, state, ask, reader or Rereader(session, index), sources
            )
        update = steering.commented(state, ask, comments) if comments else steering.asked(state, ask)
        state = after(state, validated("user", update))
    result = _run(session, record, job, state, edits, manner)
    if result.status == "done" and ask["kind"] != "refresh":
        mention_learning(session, record)
    return _outcome(session, record, result, before, ask) if result.status == "done" else Turn(result, [])


def take_in_edits(session: Session, record: Record) -> Record:
    """Make the user's edits to its files part of a finished piece, before anything is made from it.

    The caller owns the thread, and goes on with the record that is returned.
    """
    path, ledger = Path(record.path or ""), session.store.ledger
    if path.suffix.lower() == ".docx" and is_foreign(ledger, record.id, path):
        raise InputError(f"You have changed {path}. {_FROM.format(record.id)}.")
    if not edited_files(session, record):
        return record
    state = state_at(session, finished(record))
    if edits := take_edits(session, record, state, edition_in(session, record, state)):
        job = _job(session, record, new_ask("change"), Manner(), None)
        state = {**after(state, validated("user", edits.update)), "comments": []}
        for warning in _run(session, record, replace(job, reviewed_at=0), state, edits, Manner()).warnings:
            session.watcher.warn(warning)
    return finished(session.record(record.id))


def _job(session: Session, record: Record, ask: Ask, manner: Manner, reviewed: Path | None) -> Job:
    job = amended(session, record, model=manner.model, force=manner.force)
    job = job if job.force else replace(job, replaces="")
    require_runnable(session, record, job, detach=manner.detach)
    path = Path(record.path or "")
    # A question writes no file.
    is_unreadable = (
        ask["kind"] != "chat" and path != reviewed and path.suffix.lower() not in MARKDOWN_SUFFIXES
    )
    if is_unreadable and not job.force and is_foreign(session.store.ledger, record.id, path):
        cure = (
            _FROM.format(record.id)
            if path.suffix.lower() == ".docx"
            else "Only edits to Markdown or Word can be read back. Move it aside"
        )
        raise InputError(f"You have changed {path}. {cure}, or add --force to replace it.")
    return job


def _to_build_on(
    session: Session, record: Record, ask: Ask, reviewed: Path | None
) -> tuple[int, AgencyState]:
    """The finished piece and its step. A revision that failed half way gives way to the next one."""
    has_failed = record.status == "failed" and record.next_action != "notify_user" and ask["kind"] == "change"
    steps = session.store.ledger.threads.steps(record.id) if has_failed else []
    if not (begun := [row["step"] for row in steps if row["agent"] == "user"]):
        return record.step, state_at(session, finished(record))
    session.watcher.note("The request that failed is withdrawn.")
    # The user's edits stay, but a review that comes again is a copy of the piece as it was without them.
    step = (reviewed and Job(**record.job).reviewed_at) or begun[-1]
    latest, state = state_at(session, record), state_at(session, record, step)
    state = {**state, "ask": None, "comments": [], "step": latest["step"], "agent_path": latest["agent_path"]}
    return step, after(state, hand_over(state, "You withdrew the request that failed", {}))


def _as_finished(state: AgencyState) -> AgencyState:
    """So that it renders with no draft notice."""
    return {**state, "next_action": "end"}


def _aimed(state: AgencyState, ask: Ask) -> Ask:
    if not state["piece"]["sections"][1:]:
        # A short piece is one section, which is also its opening.
        ask = {**ask, "sections": list(dict.fromkeys(number or 1 for number in ask["sections"]))}
    if missing := no_such_section(state["piece"], ask["sections"]):
        raise InputError(missing)
    return ask


def _run(
    session: Session, record: Record, job: Job, state: AgencyState, edits: Edits | None, manner: Manner
) -> Thread:
    ledger = session.store.ledger
    with ledger.transaction():
        ledger.threads.tell(record.id, state["step"] + 1, "", as_a_step_of("user", state))
        ledger.threads.update(record.id, status="running", job=asdict(job))
        if edits and edits.path:
            ledger.files.add(record.id, edits.path, edits.digest)
    crash_point("after-answer")
    if manner.detach:
        return in_background(session, record.id, wait=manner.wait)
    result = drive(session, record.id, wait=manner.wait, try_once=True)
    if edits and edits.path and not state["ask"] and result.status == "done":
        mark_as_current(session, record, edits.path, edition_at(session, record))
    return result


def _outcome(session: Session, record: Record, thread: Thread, before: str, ask: Ask) -> Turn:
    state, kept = state_at(session, record), kept_passages(session.store, record.id)
    now = text_of(session, record, state)
    answer = numbered(state["conversation"][-1]["text"] if ask["kind"] == "chat" else "", kept)
    return Turn(thread, compare(before, now) if now != before else [], *answer, responses(state, kept))
