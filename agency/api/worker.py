"""Serving the queue of a shared store."""

import asyncio

from agency.batches.queue import app_on, require_jobs, shared
from agency.batches.workers import Worker, register, serve
from agency.runs.session import open_session
from agency.runs.watching import Stop, Watcher


def worker(*, jobs: int = 1, watcher: Watcher | None = None, stop: Stop | None = None) -> list[str]:
    """Run queued threads, `jobs` at a time, until `stop` is requested. Returns those that it finished."""
    require_jobs(jobs)
    with open_session(watcher, stop) as session:
        store = shared(session.store, "A worker")
        from procrastinate import PsycopgConnector

        from agency.store.postgres import unescaped_json

        connector = PsycopgConnector(
            json_dumps=unescaped_json, kwargs=store.parameters, min_size=1, max_size=4
        )
        app = app_on(store, connector)
        serving = Worker(session.watcher, session.stop)
        register(app, serving)
        session.watcher.note(f"Waiting for work from {store.where}")
        # psycopg cannot use the event loop that Windows has by default.
        with store.faults(), asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(serve(app, store, jobs, session.stop))
    return serving.finished
