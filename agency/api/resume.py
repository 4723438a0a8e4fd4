"""Carrying a thread on, with whatever the user has to add."""

from dataclasses import asdict, replace
from pathlib import Path

from agency.crashpoints import crash_point
from agency.options import as_text
from agency.runs.delivery import deliver, may_be_stale
from agency.runs.driver import drive
from agency.runs.job import STDOUT, Job
from agency.runs.readiness import amended, check_budget, require_runnable
from agency.runs.reviews import ReviewAnswer, record_answer
from agency.runs.session import Session, ThreadId, open_session
from agency.runs.snapshots import edition_at
from agency.runs.starting import in_background
from agency.runs.views import Thread, thread_of
from agency.runs.watching import Stop, Watcher
from agency.runs.webhook import notify
from agency.sources.given import StrPath
from agency.store.threads import Record


def resume(
    thread: ThreadId,
    *,
    approve: bool = False,
    feedback: str | None = None,
    edited: str | None = None,
    shown: str | None = None,
    model: str | None = None,
    max_cost: float | None = None,
    max_tokens: int | None = None,
    strict: bool | None = None,
    wait: bool = False,
    out: StrPath | None = None,
    force: bool = False,
    detach: bool = False,
    watcher: Watcher | None = None,
    stop: Stop | None = None,
) -> Thread:
    """Carry on from the last saved step.

    At a review, give one of `approve`, `feedback` and `edited` (the Markdown of `snapshot`, changed).
    With `shown`, the gate's digest, the answer is refused if the draft has changed since.
    """
    answer = ReviewAnswer(approve, None if feedback is None else as_text(feedback), edited, shown)
    with open_session(watcher, stop) as session:
        record = session.own(thread)
        if record.status == "done" and out == STDOUT:
            # Printing the piece does not change where its revisions go.
            return replace(thread_of(session.store, record.id), out=STDOUT)
        job = amended(session, record, model=model, out=out, force=force)
        changes = {"max_cost": max_cost, "max_tokens": max_tokens, "strict": strict}
        job = replace(job, **{name: value for name, value in changes.items() if value is not None})  # type: ignore[arg-type]
        check_budget(job, session.settings)
        if record.status != "done":
            require_runnable(session, record, job, detach=detach)
        with session.store.ledger.transaction():
            record_answer(session, record, answer)
            session.store.ledger.threads.update(record.id, job=asdict(job))
        crash_point("after-answer")
        if record.status == "done":
            return _already_done(session, record, job, moved=out is not None)
        session.watcher.started(record.id)
        if detach:
            return in_background(session, record.id, wait=wait)
        return drive(session, record.id, wait=wait, try_once=True)


def _already_done(session: Session, record: Record, job: Job, *, moved: bool) -> Thread:
    """No call is made. The file is written only if another was asked for, or this machine lacks it."""
    path, ledger = Path(record.path or ""), session.store.ledger
    if moved or job.force or not path.is_file() or may_be_stale(ledger, record.id, path):
        edition = edition_at(session, record)
        deliver(ledger, record.id, job, edition, record.topic, record.path)
    return notify(session, thread_of(session.store, record.id))
