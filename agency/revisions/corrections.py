"""The corrections that a client's threads hold."""

import shlex
from contextlib import closing
from itertools import chain, islice, pairwise
from pathlib import Path

from agency.briefs.client_file import saved_files
from agency.runs.session import Session
from agency.runs.snapshots import states_of
from agency.store.threads import Record
from agents.corrections import Correction, corrections_in

MOST_CORRECTIONS, MOST_A_THREAD = 400, 100
THREADS_FOR_A_HINT = 5


def corrections_for(session: Session, client_file: str, most_threads: int | None = None) -> list[Correction]:
    """The newest first. By the client's file, since two clients may have one name."""
    threads = session.store.ledger.threads
    records = {r.id: r for r in reversed(threads.newest(None)) if r.job.get("client_file") == client_file}
    corrected = (
        record
        for record in records.values()
        if not record.job.get("deleting")
        and any(row["agent"] in ("user", "wait_for_user") for row in threads.steps(record.id))
    )
    found = (
        c for record in islice(corrected, most_threads) for c in _in_thread(session, record)[:MOST_A_THREAD]
    )
    return list(dict.fromkeys(islice(found, MOST_CORRECTIONS)))


def mention_learning(session: Session, record: Record) -> None:
    """Tells the user of `client learn`, if this turn repeated a correction of another piece."""
    if not (path := record.job.get("client_file")) or not (new := _in_thread(session, record, record.step)):
        return
    earlier = corrections_for(session, path, THREADS_FOR_A_HINT + 1)
    if any(one.thread != other.thread and one.repeats(other) for one in new for other in earlier):
        name = shlex.quote(Path(path).stem if Path(path) in saved_files(session.settings) else path)
        session.watcher.note(f"You have corrected this before. To make it a rule: agency client learn {name}")


def _in_thread(session: Session, record: Record, since: int = -1) -> list[Correction]:
    if record.job.get("translated_from"):
        # It repeats the edits to its original, and a client's rules hold in every language.
        return []
    found: list[Correction] = []
    piece = _original(session, record)
    with closing(states_of(session, record)) as states:
        for state, earlier in pairwise(chain(states, [None])):
            if not state or state["step"] <= since:
                break
            found += corrections_in(piece, earlier, state)
    return found


def _original(session: Session, record: Record) -> str:
    """A fork is the same piece, so what is corrected in both is corrected once."""
    parent = record.parent and session.store.ledger.threads.get(record.parent["thread"])
    is_a_fork = parent and parent.created_at < record.created_at and not record.job.get("repurposed_from")
    return _original(session, parent) if parent and is_a_fork else record.id
