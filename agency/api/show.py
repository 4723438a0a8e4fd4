"""`show` and `history`. All that they tell comes from the ledger, with no snapshot loaded."""

from dataclasses import dataclass

from agency.runs.session import ThreadId, open_session
from agency.runs.views import Thread, moment, thread_of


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


def history(thread: ThreadId) -> list[Step]:
    with open_session() as session:
        rows = session.store.ledger.threads.steps(session.record(thread).id)
    return [
        Step(r["step"], r["agent"], r["next_action"], moment(r["created_at"]), int(r["tokens"]), r["summary"])
        for r in rows
    ]
