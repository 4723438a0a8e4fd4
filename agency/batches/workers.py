"""A worker runs queued threads, and puts back those of a worker that has died."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from agency.batches.queue import QUEUE, TASK, shared
from agency.errors import AgencyError, StoreError
from agency.models.lineup import require_ready
from agency.runs.driver import drive
from agency.runs.job import Job
from agency.runs.library import NoUsableSource
from agency.runs.session import Busy, Session, open_session
from agency.runs.views import Failed
from agency.runs.watching import Stop, Watcher
from agency.store.base import Store
from agency.store.threads import Record

if TYPE_CHECKING:
    from procrastinate import App

HEARTBEAT_SECONDS = 2
STALLED_SECONDS = 8
FROZEN_SECONDS = 120
"""A running thread uses its connection several times a second, so one that is silent so long is frozen."""
POLL_SECONDS = 1
LEAVING_SECONDS = 15
LOOK_AGAIN = timedelta(seconds=10)


class Worker:
    def __init__(self, watcher: Watcher, stop: Stop) -> None:
        self._watcher, self._stop = watcher, stop
        self.finished: list[str] = []

    def carry_on(self, thread: str) -> datetime | None:
        """Run a thread if it is the queue's to run. Returns when to look at it again, if ever."""
        try:
            with open_session(self._watcher, self._stop) as session:
                return self._take(session, thread) if session.store.ledger.threads.get(thread) else None
        except Busy:
            return datetime.now(UTC) + LOOK_AGAIN
        except AgencyError as error:
            # The fault is this worker's, such as a missing key or a lost connection, and not the thread's.
            self._watcher.warn(f"Thread {thread} goes back to the queue. {error}")
            return datetime.now(UTC) + LOOK_AGAIN

    def _take(self, session: Session, thread: str) -> datetime | None:
        shared(session.store, "A worker").expire_when_silent(FROZEN_SECONDS)
        threads, record = session.store.ledger.threads, session.own(thread)
        if (due := _due(record)) is None or due > datetime.now(UTC) or self._stop.asked:
            return due
        job = replace(Job(**record.job), on_a_worker=True)
        require_ready(job.models, session.settings)
        threads.update(thread, job=asdict(job))
        self._watcher.started(thread)
        try:
            status = drive(session, thread).status
        except (Failed, NoUsableSource) as error:
            if isinstance(error, Failed) and error.thread is None:
                raise
            self._watcher.warn(f"Thread {thread}: {error}")
            return None
        if status == "done":
            self.finished.append(thread)
        elif status == "stopped" and self._stop.asked:
            threads.update(thread, status="queued")
            self._watcher.note(f"Thread {thread} is back in the queue.")
        return _due(session.record(thread))


def _due(record: Record) -> datetime | None:
    """When a worker that holds its lock should run the thread. None if only the user can carry it on."""
    if record.status == "paused" and record.retry_at:
        return datetime.fromtimestamp(record.retry_at, UTC)
    return datetime.now(UTC) if record.status in ("queued", "running") else None


def register(app: "App", worker: Worker) -> None:
    from procrastinate import RetryStrategy

    @app.task(name=TASK, queue=QUEUE, retry=RetryStrategy(max_attempts=50, wait=5))
    async def carry_on(thread: str) -> None:
        if again_at := await asyncio.to_thread(worker.carry_on, thread):
            await carry_on.configure(schedule_at=again_at).defer_async(thread=thread)

    # procrastinate leaves a dead worker's job "doing" for ever unless something retries it.
    @app.periodic(cron="* * * * * */3")
    @app.task(name="agency.reap", queue=QUEUE, queueing_lock="agency.reap", priority=1)
    async def reap(timestamp: int) -> None:
        manager = app.job_manager
        for job in await manager.get_stalled_jobs(task_name=TASK, seconds_since_heartbeat=STALLED_SECONDS):
            await manager.retry_job(job)


async def serve(app: "App", store: Store, jobs: int, stop: Stop) -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(jobs + 2))
    async with app.open_async():
        serving = asyncio.create_task(
            app.run_worker_async(
                queues=[QUEUE],
                concurrency=jobs,
                install_signal_handlers=False,
                delete_jobs="successful",
                fetch_job_polling_interval=POLL_SECONDS,
                update_heartbeat_interval=HEARTBEAT_SECONDS,
            )
        )
        try:
            while not (stop.asked or serving.done()):
                await asyncio.wait([serving], timeout=0.25)
                # Raises if the server has gone, which the queue's own pool would hide by waiting for it.
                store.is_owned("")
            if not stop.asked:
                cause = serving.exception()
                raise StoreError(
                    f"The worker lost the queue at {store.where}. What was saved is safe. Start it again."
                ) from cause
        finally:
            # A second request would mean "now", and the calls in flight would be paid for twice.
            if not stop.asked:
                stop.request()
            serving.cancel()
            await asyncio.wait([serving], timeout=LEAVING_SECONDS)
