"""`show`, `list` and `history`. All that they tell comes from the ledger, with no snapshot loaded."""

from dataclasses import dataclass

from agency.briefs.client_file import existing_path, is_for_client
from agency.runs.session import ThreadId, open_session
from agency.runs.views import Thread, moment, thread_of, view_of
from agency.sources.given import StrPath
from agency.store.database import Row


@dataclass(frozen=True)
class Step:
    step: int
    agent: str
    next_action: str
    created_at: str
    tokens: int
    summary: str


def show(thread: ThreadId) -> Thread:
    with open_session() as session:
        return thread_of(session.store, session.record(thread).id)


def list_threads(limit: int | None = None, *, client: StrPath | None = None) -> list[Thread]:
    """The newest `limit` threads, or all of them, oldest first."""
    with open_session() as session:
        journal = session.store.ledger.journal
        records = session.store.ledger.threads.newest(None if client else limit)
        if client:
            records = [record for record in records if is_for_client(record.job, client)][-(limit or 0) :]
            if not records:
                # A mistyped name is an error, and not a client with no work.
                existing_path(client, session.settings)
        spent: dict[str, list[Row]] = {}
        for row in [row for r in records for row in journal.spending(r.id)] if limit else journal.spending():
            spent.setdefault(row["thread"], []).append(row)
        return [view_of(session.store, record, spent.get(record.id, [])) for record in records]


def history(thread: ThreadId) -> list[Step]:
    with open_session() as session:
        rows = session.store.ledger.threads.steps(session.record(thread).id)
    return [
        Step(r["step"], r["agent"], r["next_action"], moment(r["created_at"]), int(r["tokens"]), r["summary"])
        for r in rows
    ]
