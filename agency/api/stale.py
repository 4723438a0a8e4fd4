"""Finding the sentences whose sources have changed, and bringing them up to date."""

import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from agency.errors import AgencyError, InputError
from agency.reporter import Reporter
from agency.revisions.outcomes import Turn, finished
from agency.revisions.rereading import Comparison, Rereader
from agency.runs.job import Job
from agency.runs.library import held_passages, kept_passages, open_index
from agency.runs.session import Session, ThreadId, open_session
from agency.runs.views import thread_of
from agency.runs.watching import Stop, Watcher
from agency.sources.given import StrPath
from agency.store.threads import Record
from agents.asks import new_ask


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
    sentences: list[StaleSentence]
    unreachable: list[Unreachable]


def stale(
    thread: ThreadId | None = None, *, client: StrPath | None = None, reporter: Reporter | None = None
) -> list[Staleness]:
    """Read again the sources of one finished piece, of a client's, or of all. No model is called."""
    with open_session() as session, open_index(session.settings, durable=session.store.durable) as index:
        records, reader, found = _chosen(session, thread, client), Rereader(session, index), []
        for done, record in enumerate(records, 1):
            found.append(staleness(session, record, reader))
            (reporter or Reporter()).progress("Comparing pieces", done, len(records))
        return found


def refresh(
    thread: ThreadId | None = None,
    *,
    client: StrPath | None = None,
    every: bool = False,
    model: str | None = None,
    wait: bool = False,
    detach: bool = False,
    force: bool = False,
    watcher: Watcher | None = None,
    stop: Stop | None = None,
) -> list[Turn]:
    """Rewrite what is stale in one piece, a client's or `every` one, and return a turn for each that was.

    Among several, a piece that cannot be refreshed does not stop the rest: its thread gives the `reason`.
    """
    from agency.revisions.turns import Manner, take_a_turn

    if (thread is not None) + (client is not None) + every != 1:
        raise InputError(
            "Give one of --thread ID, --client NAME and --all. See what is stale with: agency stale"
        )
    manner, turns = Manner(model, wait, detach, force), list[Turn]()
    with (
        open_session(watcher, stop) as session,
        open_index(session.settings, durable=session.store.durable) as index,
    ):
        reader = Rereader(session, index)
        for record in _chosen(session, thread, client):
            found = staleness(session, record, reader)
            if not found.sentences:
                for each in found.unreachable:
                    session.watcher.warn(each.reason)
                continue
            try:
                turns.append(
                    take_a_turn(session, session.own(record.id), new_ask("refresh"), manner, reader=reader)
                )
            except AgencyError as error:
                if thread is not None:
                    raise
                turns.append(Turn(replace(thread_of(session.store, record.id), reason=str(error)), []))
            if turns[-1].changes:
                _warn_of_exports(session, record)
            if not detach:
                session.store.unlock(record.id)
            if turns[-1].thread.status in ("stopped", "paused"):
                break
    return turns


def _warn_of_exports(session: Session, record: Record) -> None:
    for path in session.store.ledger.holdings.files(record.id):
        if path != record.path and Path(path).exists():
            again = shlex.join(["agency", "export", "--thread", record.id, "--out", path])
            session.watcher.warn(f"{Path(path).name} is now out of date. Make it again with: {again}")


def _chosen(session: Session, thread: ThreadId | None, client: StrPath | None) -> list[Record]:
    if thread is not None and client is not None:
        raise InputError("Give either --thread or --client, not both.")
    if thread is not None:
        return [finished(session.record(thread))]
    records = session.store.ledger.threads.newest(None)
    if client is not None:
        from agency.briefs.client_file import existing_path, is_for_client

        if not (records := [record for record in records if is_for_client(record.job, client)]):
            existing_path(client, session.settings)
    return [record for record in records if record.status == "done"]


def staleness(session: Session, record: Record, reader: Rereader) -> Staleness:
    job = Job(**record.job)
    found = reader.compare(record.id, job, held_passages(session.store, record.id))
    if job.client_file:
        brief = session.store.ledger.threads.last_input(record.id, at_a_gate=False)["brief"]
        reader.compare_client(job, brief, found)
    sentences = _sentences(session, record, found) if found.changed_sources else []
    unreachable = [Unreachable(*each) for each in found.unreachable.items()]
    return Staleness(record.id, record.topic, record.path, sentences, unreachable)


def _sentences(session: Session, record: Record, found: Comparison) -> list[StaleSentence]:
    """The only part that loads a snapshot, which takes longer than all the rest."""
    from agency.runs.snapshots import state_at
    from agents.draft.outdated import Outdated, place_of

    state = state_at(session, record)
    outdated = Outdated(state, found.superseded(), kept_passages(session.store, record.id))
    return [
        StaleSentence(
            line.text, place_of(state, line), passage["source"], rewording["was"], rewording["now"], line.own
        )
        for line, causes, is_stale, *_ in outdated.suspects()
        for passage, rewording in causes[:1]
        if is_stale
    ]
