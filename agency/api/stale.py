"""Finding the sentences whose sources have changed, and bringing them up to date."""

import shlex
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from agency.errors import AgencyError, InputError
from agency.reporter import Reporter
from agency.revisions.outcomes import Turn, finished
from agency.revisions.rereading import Rereader, note_baseline
from agency.revisions.staleness import Staleness, staleness
from agency.runs.job import Job
from agency.runs.library import kept_entries
from agency.runs.session import Session, ThreadId, open_session
from agency.runs.views import thread_of
from agency.runs.watching import Stop, Watcher
from agency.sources.given import StrPath
from agency.store.threads import Record
from agents.asks import new_ask
from agents.piece.walk import walk
from agents.stale.changes import client_lines

if TYPE_CHECKING:
    from agency.revisions.turns import Manner


class _Relay(Watcher):
    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter

    def warn(self, message: str) -> None:
        self._reporter.warn(message)


def stale(
    thread: ThreadId | None = None,
    *,
    client: StrPath | None = None,
    model: str | None = None,
    reporter: Reporter | None = None,
) -> list[Staleness]:
    """Read again the sources of one finished piece, of a client's, or of all.

    The thread's fast model, or `model`, rules on the sentences that lie near a change.
    """
    reporter, found = reporter or Reporter(), []
    with open_session(_Relay(reporter)) as session, session.open_index() as index:
        records, reader = _chosen(session, thread, client), Rereader(session, index)
        for done, record in enumerate(records, 1):
            if record.status == "done":
                found.append(staleness(session, record, _job(session, record, model), reader))
            else:
                verb = "refresh" if _is_refreshing(session, record) else "resume"
                command = f"agency {verb} --thread {record.id}"
                found.append(Staleness(record.id, record.topic, record.path, unfinished=command))
            reporter.progress("Comparing pieces", done, len(records))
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
    from agency.revisions.turns import Manner

    if (thread is not None) + (client is not None) + every != 1:
        raise InputError(
            "Give one of --thread ID, --client NAME and --all. See what is stale with: agency stale"
        )
    manner, turns = Manner(model, wait, detach, force), list[Turn]()
    with open_session(watcher, stop) as session, session.open_index() as index:
        reader = Rereader(session, index)
        # Originals first, so that their translations follow in the same run.
        for record in sorted(_chosen(session, thread, client), key=lambda r: bool(session.original_of(r))):
            try:
                own = _refreshed(session, record, manner, reader)
            except AgencyError as error:
                if thread is not None:
                    raise
                own = [Turn(replace(thread_of(session.store, record.id), reason=str(error)), [])]
            turns += own
            if any(turn.changes for turn in own):
                _warn_of_copies(session, session.record(record.id))
            if own and not detach:
                session.store.unlock(record.id)
            if session.stop.asked:
                break
    return turns


def _refreshed(session: Session, record: Record, manner: "Manner", reader: Rereader) -> list[Turn]:
    """A refresh that was left half way is finished first, and the sources may have changed again since."""
    from agency.revisions.turns import take_a_turn

    turns = [_finish(session, session.own(record.id), manner)] if _is_refreshing(session, record) else []
    if turns and turns[0].thread.status != "done":
        return turns
    record = finished(session.record(record.id))
    if original := session.original_of(record):
        return [*turns, *_followed(session, record, original, manner, reader)]
    found = staleness(session, record, _job(session, record, manner.model), reader)
    if not any(not (turns and each.own) for each in found.sentences):
        for each in found.unreachable:
            session.watcher.warn(each.reason)
        return turns
    turn = take_a_turn(session, session.own(record.id), new_ask("refresh"), manner, reader=reader)
    if turn.thread.status == "done":
        _note_as_checked(session, record)
    return [*turns, turn]


def _followed(
    session: Session, record: Record, original: Record, manner: "Manner", reader: Rereader
) -> list[Turn]:
    """A translation takes over what its original has changed."""
    from agency.revisions.translations import changes_in, following
    from agency.revisions.turns import take_a_turn, take_in_edits

    if changes_in(session, record, original):
        original = take_in_edits(session, session.own(original.id))
        session.store.unlock(original.id)
    if not all(each.own for each in staleness(session, original, Job(**original.job), reader).sentences):
        notice = (
            f"Thread {original.id}, the original of thread {record.id}, is stale itself. "
            f"Mend it first with: agency refresh --thread {original.id}"
        )
        if not changes_in(session, record, original):
            raise AgencyError(notice)
        session.watcher.warn(notice)
    if not changes_in(session, record, original):
        return []
    follow = partial(following, session, record.id, original, reader.index)
    return [take_a_turn(session, session.own(record.id), new_ask("refresh"), manner, follow=follow)]


def _note_as_checked(session: Session, record: Record) -> None:
    """Today's sources are no longer news to the piece, unless it keeps a stale sentence of the user's."""
    from agency.runs.snapshots import state_at

    ledger, state = session.store.ledger, state_at(session, record)
    ask = ledger.threads.last_input(record.id, at_a_gate=False)["ask"]
    theirs = {at.sentence["id"] for at in walk(state["piece"]) if at.owner in ("user", "client")}
    if theirs.isdisjoint(line["sentence"] for line in ask["stale"]):
        held = {entry.source: entry.digest for entry, _ in reversed(kept_entries(session.store, record.id))}
        note_baseline(
            ledger, record.id, {"documents": [*held.values()], "lines": client_lines(state["brief"])}
        )


def _finish(session: Session, record: Record, manner: "Manner") -> Turn:
    from agency.render.edits.differences import compare
    from agency.runs.driver import drive
    from agency.runs.readiness import amended, require_runnable
    from agency.runs.snapshots import state_at, text_of
    from agency.runs.starting import in_background

    threads, job = (
        session.store.ledger.threads,
        amended(session, record, model=manner.model, force=manner.force),
    )
    require_runnable(session, record, job)
    threads.update(record.id, job=asdict(job))
    if manner.detach:
        return Turn(in_background(session, record.id, wait=manner.wait), [])
    before = text_of(session, record, threads.last_input(record.id, at_a_gate=False) | {"next_action": "end"})
    result = drive(session, record.id, wait=manner.wait, try_once=True)
    now = text_of(session, record, state_at(session, record)) if result.status == "done" else before
    return Turn(result, compare(before, now) if now != before else [])


def _is_refreshing(session: Session, record: Record) -> bool:
    if record.status == "done":
        return False
    ask = session.store.ledger.threads.last_input(record.id, at_a_gate=False).get("ask")
    return bool(ask) and ask["kind"] == "refresh"


def _job(session: Session, record: Record, model: str | None) -> Job:
    """A thread keeps its own models: its sources may have been kept from any other on purpose."""
    if model is None:
        return Job(**record.job)
    from agency.runs.readiness import amended

    return amended(session, record, model=model)


def _warn_of_copies(session: Session, record: Record) -> None:
    for path in session.store.ledger.files.paths(record.id):
        if path != record.path and Path(path).exists():
            again = shlex.join(["agency", "export", "--thread", record.id, "--out", path])
            session.watcher.warn(f"{Path(path).name} is now out of date. Make it again with: {again}")
    for site, post in Job(**record.job).published.items():
        session.watcher.warn(
            f"The post at {post.get('url') or site} is now behind. "
            f"Update it with: agency publish --thread {record.id} --to {post.get('to', 'SITE')}"
        )


def _chosen(session: Session, thread: ThreadId | None, client: StrPath | None) -> list[Record]:
    """The threads that have been finished at least once. The others are named."""
    if thread is not None and client is not None:
        raise InputError("Give either --thread or --client, not both.")
    threads = session.store.ledger.threads
    records = threads.newest(None) if thread is None else [session.record(thread)]
    if client is not None:
        from agency.briefs.client_file import existing_path, is_for_client

        if not (records := [record for record in records if is_for_client(record.job, client)]):
            existing_path(client, session.settings)
    unwritten = [
        record.id
        for record in records
        if record.status != "done" and all(row["agent"] != "notify_user" for row in threads.steps(record.id))
    ]
    if unwritten and thread is not None:
        finished(records[0])
    if unwritten:
        session.watcher.warn(
            f"Not checked, because they have no finished piece yet: thread {', '.join(unwritten)}."
        )
    return [record for record in records if record.id not in unwritten]
