"""How one finished piece stands to its sources."""

from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from agency.errors import AgencyError, InputError, Stopped
from agency.revisions.rereading import Comparison, Rereader
from agency.runs.job import Job
from agency.runs.library import held_passages, kept_passages
from agency.runs.session import Session
from agency.store.threads import Record
from agents.piece.types import Piece
from agents.piece.walk import Located, label
from agents.ports import Passage

if TYPE_CHECKING:
    from agents.stale.rulings import Standing
    from agents.stale.suspects import Suspect


@dataclass(frozen=True)
class StaleSentence:
    text: str
    place: str
    """Such as "section 2 of 5", "the title" or "the description"."""
    source: str
    old: str
    new: str
    """Empty when the source no longer says it."""
    own: bool
    """The user wrote it, so `refresh` leaves it."""
    ruling: Literal["contradicted", "gone", "unsure"] = "contradicted"
    """One that is "unsure" lies near a change, and no model has ruled on it."""
    new_date: str = ""
    old_source: str = ""
    """A source that still gives the old fact."""
    old_date: str = ""


@dataclass(frozen=True)
class Unreachable:
    source: str
    reason: str


@dataclass(frozen=True)
class Staleness:
    """How one finished piece stands to its sources."""

    thread: str
    topic: str
    path: str | None
    sentences: list[StaleSentence] = field(default_factory=list)
    unreachable: list[Unreachable] = field(default_factory=list)
    unfinished: str = ""
    """For a piece that a refresh or a revision left half way, the command that finishes it."""


def staleness(
    session: Session, record: Record, job: Job, reader: Rereader, *, urls: bool = True
) -> Staleness:
    if original := session.original_of(record):
        return _of_a_translation(session, record, original, reader, urls=urls)
    found = reader.compare(record.id, job, held_passages(session.store, record.id), urls=urls)
    if job.client_file:
        brief = session.store.ledger.threads.last_input(record.id, at_a_gate=False)["brief"]
        reader.compare_client(job, brief, found)
    sentences = _sentences(session, record, job, reader, found) if found.left or found.came else []
    unreachable = [Unreachable(*each) for each in found.unreachable.items()]
    return Staleness(record.id, record.topic, record.path, sentences, unreachable)


def _of_a_translation(
    session: Session, record: Record, original: Record, reader: Rereader, *, urls: bool
) -> Staleness:
    """It is stale where it is behind its original, and where that is behind its sources."""
    from agency.revisions.translations import changes_in

    try:
        sentences, unreachable = changes_in(session, record, original), []
    except InputError as error:
        sentences, unreachable = [], [Unreachable(f"thread {original.id}", str(error))]
    if original.status == "done":
        theirs = staleness(session, original, Job(**original.job), reader, urls=urls)
        sentences += [replace(s, place=f"{s.place} of thread {original.id}") for s in theirs.sentences]
        unreachable += theirs.unreachable
    return Staleness(record.id, record.topic, record.path, sentences, unreachable)


def stale_by_local_sources(session: Session, record: Record) -> list[StaleSentence]:
    """What its files and its client's file have made stale. No page is fetched."""
    with session.open_index() as index:
        return staleness(session, record, Job(**record.job), Rereader(session, index), urls=False).sentences


def date_of(passage: Passage | None) -> str:
    """Its document's own date, or else the day on which its file was last changed."""
    if passage and not passage.date and (path := Path(passage.source)).is_absolute() and path.exists():
        return date.fromtimestamp(path.stat().st_mtime).isoformat()
    return passage.date if passage else ""


def _sentences(
    session: Session, record: Record, job: Job, reader: Rereader, found: Comparison
) -> list[StaleSentence]:
    """The only part that loads a snapshot, which takes longer than all the rest."""
    from agency.revisions.rechecking import rechecker_for
    from agency.runs.readiness import require_runnable
    from agency.runs.snapshots import state_at

    state, cited = state_at(session, record), kept_passages(session.store, record.id)
    judge = rechecker_for(session, record.id, job, state, cited, reader.changes_in(found, state["withheld"]))
    try:
        if judge.waiting():
            require_runnable(session, record, job)
            judge.ask()
    except Stopped:
        raise
    except AgencyError as error:
        session.watcher.warn(f"The model could not rule on all of thread {record.id}. {error}")
    return [_sentence(state["piece"], *fault) for fault in judge.faults()]


def _sentence(piece: Piece, suspect: "Suspect", standing: "Standing") -> StaleSentence:
    from agents.stale.rulings import by_code

    assert standing.ruling != "holds"
    text, new, older = suspect.sentence["text"], standing.passage, standing.older
    author = suspect.located.owner
    return StaleSentence(
        text,
        place_of(piece, suspect.located),
        (new or [*suspect.gone, *suspect.news, *suspect.swept][0]).source,
        standing.was(suspect),
        standing.now,
        author == "user" or (author == "client" and not by_code(suspect)),
        # A chart's description may still hold, but its values are known to be old.
        "contradicted" if standing.ruling == "unsure" and by_code(suspect) else standing.ruling,
        date_of(new),
        older.source if older else "",
        date_of(older),
    )


def place_of(piece: Piece, at: Located) -> str:
    return label(piece, at.section) if at.section else f"the {at.field.replace('_', ' ')}"
