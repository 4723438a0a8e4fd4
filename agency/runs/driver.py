"""Runs a thread from its last snapshot until it is done or has to halt. The caller holds its lock."""

import time
from concurrent import futures
from contextlib import closing, suppress
from dataclasses import asdict, replace
from functools import partial
from typing import Any, cast

from agency.crashpoints import crash_point
from agency.errors import AgencyError, Paused, Stopped, StoreError
from agency.models.lineup import is_embedded, preview_notice
from agency.reporter import Reporter
from agency.runs.calls import abandonable
from agency.runs.job import Job
from agency.runs.library import NoUsableSource, ThreadLibrary
from agency.runs.session import Session
from agency.runs.steps import ThreadRunner, gate_digest
from agency.runs.views import Failed, Thread, resume_command, thread_of
from agency.runs.watching import Stop
from agency.runs.webhook import notify
from agency.sources.index.searching import Index
from agency.store.threads import Record
from agents.ports import NothingLeft, Unsourced, WrongLanguage
from agents.state import AgencyState, InvalidUpdate

GRACE_SECONDS = 5
POLL_SECONDS = 0.2
MOST_STEPS = 10_000
Outcome = dict[str, Any]


def drive(session: Session, id_: str, *, wait: bool = False, try_once: bool = False) -> Thread:
    """Returns the thread unless it failed. A KeyboardInterrupt stops it safely, and is raised again."""
    threads, stop = session.store.ledger.threads, Stop()
    carry_on = resume_command(id_, wait=wait)
    threads.update(id_, status="running", stop=None, reason=None, retry_at=None, gate=None, carry_on=carry_on)
    if session.stop.asked:
        stop.request()
    work = abandonable(lambda: _work(session, id_, stop, wait=wait, try_once=try_once), f"thread {id_}")
    try:
        interrupted = _supervise(session, id_, work, stop)
        error = work.exception() if work.done() else Stopped("Stopped.")
    except StoreError as lost:
        interrupted, error = False, lost
    finally:
        stop.request(now=True)
    if isinstance(error, NoUsableSource):
        threads.update(id_, status="failed", reason=str(error), carry_on=None)
        # `run` refuses such a job as wrong input, but a row of a batch stays, as failed.
        if session.record(id_).batch_key:
            notify(session, thread_of(session.store, id_))
        raise error
    if error is None or isinstance(error, Stopped):
        thread = _settle(session, id_, work.result() if error is None else {"status": "stopped"})
        if interrupted:
            raise KeyboardInterrupt
        return thread
    raise _failure(session, id_, error, wait=wait) from error


def _supervise(session: Session, id_: str, work: futures.Future[Outcome], stop: Stop) -> bool:
    """Wait for the work, passing on requests to stop. True if one of them was a KeyboardInterrupt."""
    interrupted, give_up_at = False, float("inf")
    while not stop.now and time.monotonic() < give_up_at:
        try:
            if futures.wait([work], POLL_SECONDS).done:
                break
            requested = session.store.ledger.threads.stop_request(id_)
        except KeyboardInterrupt:
            requested, interrupted = "now" if interrupted else "soon", True
        if requested == "now" or session.stop.now:
            stop.request(now=True)
        elif (requested or session.stop.asked) and not stop.asked:
            stop.request()
            give_up_at = time.monotonic() + GRACE_SECONDS
            session.watcher.note("Stopping: the call in flight has a few seconds to finish.")
    return interrupted


def _settle(session: Session, id_: str, outcome: Outcome) -> Thread:
    crash_point("before-status")
    session.store.ledger.threads.update(id_, stop=None, **outcome)
    thread = thread_of(session.store, id_)
    session.watcher.ended(id_, thread.status)
    return notify(session, thread)


def _failure(session: Session, id_: str, error: BaseException, *, wait: bool) -> AgencyError:
    carry_on = resume_command(id_, error.needs if isinstance(error, AgencyError) else "", wait=wait)
    if isinstance(error, Unsourced):
        reason = f"{error} --strict forbids that. Resume once a source can be reached, or with --no-strict."
    elif isinstance(error, NothingLeft):
        reason = f"{error} Start again with fuller sources, or let a stronger model write it."
        # A resume would hold the same draft against the same passages.
        steps = session.store.ledger.threads.steps(id_)
        researched = min((step["step"] for step in steps if step["agent"] == "writer"), default=1) - 1
        carry_on = f"agency fork --thread {id_} --step {researched} --model M"
    elif isinstance(error, WrongLanguage):
        reason, carry_on = str(error), resume_command(id_, "--model M", wait=wait)
    elif isinstance(error, AgencyError):
        reason = str(error)
    else:
        reason = f"{type(error).__name__}: {error} This is a fault in agency; --debug shows where."
    # A store that cannot take the status leaves the thread "stopped", and the first error is the one to tell.
    with suppress(StoreError):
        outcome = {"status": "failed", "reason": reason, "carry_on": carry_on}
        return Failed(reason, id_, _settle(session, id_, outcome))
    session.watcher.ended(id_, "failed")
    return Failed(reason, id_, None)


def _work(session: Session, id_: str, stop: Stop, *, wait: bool, try_once: bool) -> Outcome:
    store = session.store
    with session.open_index() as index:
        embedded = set(filter(is_embedded, session.record(id_).job["models"].values()))
        for model in embedded:
            session.watcher.note(preview_notice(model))
        runner = ThreadRunner(session, gather(session, id_, index, stop), index, stop, try_once=try_once)
        with closing(runner.caller):
            for model in embedded:
                runner.caller.prepare(model)
            while True:
                try:
                    return _run_graph(session, id_, runner)
                except Paused as pause:
                    if not (wait and pause.retry_at):
                        return _paused(id_, runner, pause, wait=wait)
                    store.ledger.threads.update(id_, reason=f"Sleeping. {pause}", retry_at=pause.retry_at)
                    try:
                        runner.meter.wait(max(1, pause.retry_at - time.time()), "the day's quota")
                    finally:
                        store.ledger.threads.update(id_, reason=None, retry_at=None)


def gather(session: Session, id_: str, index: Index, stop: Stop) -> Record:
    """Read the thread's named sources, unless that is done."""
    job = Job(**session.record(id_).job)
    if not job.gathered:
        notices = list(job.notices)

        class Noting(Reporter):
            def warn(self, message: str) -> None:
                notices.append(message)
                session.watcher.warn(message)

            def progress(self, label: str, done: int, total: int) -> None:
                stop.sleep(0)
                session.watcher.progress(label, done, total)

        ThreadLibrary(session.store, id_, session.settings, index, Noting(), stop).gather(job.sources)
        gathered = replace(job, gathered=True, notices=notices)
        session.store.ledger.threads.update(id_, job=asdict(gathered), warnings=notices)
    return session.record(id_)


def _paused(id_: str, runner: ThreadRunner, pause: Paused, *, wait: bool) -> Outcome:
    retry_at = pause.retry_at
    if retry_at and runner.state:
        retry_at = max(retry_at, runner.estimate(runner.state).fits_at or 0)
    carry_on = resume_command(id_, pause.needs, wait=wait)
    return {"status": "paused", "reason": str(pause), "retry_at": retry_at, "carry_on": carry_on}


def _run_graph(session: Session, id_: str, runner: ThreadRunner) -> Outcome:
    from agency.store.saver import is_current
    from agency.workflow import Context, compile_graph

    record = session.record(id_)
    if session.store.has_foreign_snapshots(record):
        raise AgencyError(
            f"{session.store.where} holds snapshots under the id {id_} that this thread did not make. "
            "They are untouched. Start again with another --thread, or in a store of its own."
        )
    config: Any = {"configurable": {"thread_id": id_}, "metadata": record.mark, "recursion_limit": MOST_STEPS}
    graph = compile_graph(session.store.saver)
    run_from = partial(graph.invoke, config=config, context=Context(runner), durability="sync")
    order = session.store.ledger.threads.last_input(id_, at_a_gate=False)
    try:
        with session.store.faults():
            saved = session.store.saver.get_tuple(config)
            stored = saved.checkpoint["channel_values"] if saved else {}
            if saved and order["step"] <= stored.get("step", -1):
                order = None if is_current(saved) else stored
            result = run_from(order)
            if result["next_action"] != "end" and "__interrupt__" not in result:
                # An empty `next` proves nothing. The state knows who is next, so go in again from the top.
                result = run_from(cast(AgencyState, result))
    except InvalidUpdate as error:
        runner.model.reject_this_step("It led to an update of the wrong shape.")
        raise AgencyError(str(error)) from error
    except (AgencyError, Unsourced, NothingLeft, WrongLanguage):
        raise
    except Exception:
        # The same replies would lead to the same fault on every resume.
        runner.model.reject_this_step("It could not be read. Write it afresh, in plain form.")
        raise
    state = cast(AgencyState, result)
    runner.saved(state)
    if state["next_action"] == "end":
        return {"status": "done"}
    gate = {"name": state["gates"][0], "step": state["step"], "digest": gate_digest(state)}
    return {"status": "waiting", "gate": gate}
