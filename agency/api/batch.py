"""Many pieces from one file. Each row is a thread, found again by its key when the file is run again."""

import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Unpack

from agency.api.resume import resume
from agency.batches.admission import admit, job_for
from agency.batches.queue import enqueue, require_jobs, shared
from agency.batches.sheet import Row
from agency.errors import AgencyError, InputError, StoreError
from agency.options import Options, listed
from agency.runs.driver import drive, gather
from agency.runs.job import GRAPH_VERSION
from agency.runs.library import NoUsableSource
from agency.runs.line import PlaceInLine
from agency.runs.session import Session, open_session
from agency.runs.views import Failed, Thread, thread_of
from agency.runs.watching import Stop, Watcher
from agency.sources.given import StrPath, is_url
from agency.store.threads import Record


@dataclass(frozen=True)
class Result:
    row: int
    thread: Thread
    """Its `reason` also tells why a row could not be run or fetched."""


def batch(
    file: StrPath,
    *,
    jobs: int = 1,
    queue: bool = False,
    wait: bool = False,
    watcher: Watcher | None = None,
    stop: Stop | None = None,
    **defaults: Unpack[Options],
) -> list[Result]:
    """Run every row that is not done, `jobs` at a time, or with `queue` leave them to the workers.

    `defaults` hold where a row is silent. Here `out` is the folder for the pieces.
    """
    require_jobs(jobs)
    if "-" in listed(defaults.get("sources")) or is_url(str(file)):
        raise InputError("A batch reads neither standard input nor a sheet by its URL. Name a file.")
    with open_session(watcher, stop) as session:
        if queue:
            shared(session.store, "--queue")
        rows = admit(session, Path(file).expanduser().resolve(), defaults, queue=queue)
        if not session.store.durable:
            session.watcher.warn("AGENCY_STORE=memory keeps nothing: this batch will not resume if it stops.")
        records = [session.record(id_) for id_ in rows]
        troubles = {
            r.id: _fetch(session, r, rows[r.id])
            for r in records
            if r.status == "done" and not (r.path and Path(r.path).exists())
        }
        left = [(record, rows[record.id]) for record in records if record.status not in ("done", "waiting")]
        if queue:
            _hand_to_workers(session, left)
        else:
            troubles |= _Runner(session, wait=wait).run_all(
                [(_lined_up(session, r), row) for r, row in left], jobs
            )
        return [
            Result(row.number, _with_trouble(thread_of(session.store, id_), troubles.get(id_)))
            for id_, row in rows.items()
            if session.store.ledger.threads.get(id_)
        ]


class _Runner:
    def __init__(self, session: Session, *, wait: bool) -> None:
        self._watcher, self._stop, self._wait = session.watcher, session.stop, wait
        self._quota_is_spent = threading.Event()

    def run_all(self, left: list[tuple[Record, Row]], jobs: int) -> dict[str, str | None]:
        """By thread, what went wrong. Only trouble with the store stops the other rows."""
        self._watcher.expecting(len(left))
        with ThreadPoolExecutor(jobs) as pool:
            try:
                running, place = {}, None
                for record, row in left:
                    place = PlaceInLine(place)
                    running[pool.submit(self._run, record, row, place)] = record.id
                return {running[future]: future.result() for future in as_completed(running)}
            except BaseException:
                self._stop.request()
                raise

    def _run(self, admitted: Record, row: Row, place: PlaceInLine) -> str | None:
        try:
            if not self._stop.asked:
                with open_session(self._watcher, self._stop) as session:
                    self._drive(replace(session, place=place), admitted, row)
        except StoreError:
            raise
        except Failed as failure:
            if isinstance(failure.__cause__, StoreError):
                raise StoreError(str(failure)) from failure
        except AgencyError as error:
            self._watcher.ended(admitted.id, "not run")
            return str(error)
        finally:
            place.give_up()
        return None

    def _drive(self, session: Session, admitted: Record, row: Row) -> None:
        record = session.own(admitted.id)
        # While it waited its turn, the user may have killed it, or another process may have run it.
        if record.status != admitted.status and record.status in ("stopped", "waiting", "done"):
            self._watcher.ended(record.id, record.status)
            return
        session.store.ledger.threads.update(record.id, job=asdict(job_for(session, record, row)))
        self._watcher.started(record.id)
        # The plan may have changed since the pause, but one refusal answers for all the rows.
        try_once = record.status == "paused" and not self._quota_is_spent.is_set()
        if drive(session, record.id, wait=self._wait, try_once=try_once).retry_at:
            self._quota_is_spent.set()


def _lined_up(session: Session, record: Record) -> Record:
    """A stopped thread is queued again, so that a `kill` while it waits its turn can be seen."""
    if record.status != "stopped" or not session.store.try_lock(record.id):
        return record
    if session.record(record.id).status == "stopped":
        session.store.ledger.threads.update(record.id, status="queued")
    session.store.unlock(record.id)
    return replace(record, status="queued")


def _fetch(session: Session, record: Record, row: Row) -> str | None:
    """Write the file of a piece that is not on this disk. Returns what went wrong, if anything did."""
    try:
        resume(record.id, force=bool(row.options.get("force")), watcher=session.watcher)
    except StoreError:
        raise
    except AgencyError as error:
        return str(error)
    return None


def _hand_to_workers(session: Session, left: list[tuple[Record, Row]]) -> None:
    store, threads, queued = session.store, session.store.ledger.threads, []
    with session.open_index() as index:
        for id_, row in ((record.id, row) for record, row in left if store.try_lock(record.id)):
            try:
                if session.record(id_).status not in ("done", "waiting"):
                    # Workers share no disk with this machine, so the sources go into the store now.
                    job = job_for(session, gather(session, id_, index, session.stop), row)
                    job = replace(job, on_a_worker=True)
                    threads.set_graph_version(id_, GRAPH_VERSION)
                    threads.update(id_, status="queued", job=asdict(job), reason=None, retry_at=None)
                    queued.append(id_)
            except NoUsableSource as error:
                threads.update(id_, status="failed", reason=str(error))
            store.unlock(id_)
    enqueue(shared(store, "--queue"), queued)


def _with_trouble(thread: Thread, trouble: str | None) -> Thread:
    return replace(thread, reason=trouble) if trouble else thread
