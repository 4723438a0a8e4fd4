"""The queue, on procrastinate. A job is only a nudge: the thread's lock and status decide what happens."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

from agency.errors import InputError
from agency.store.base import Store

if TYPE_CHECKING:
    from procrastinate import App
    from procrastinate.connector import BaseConnector

    from agency.store.postgres import PostgresStore

TASK, QUEUE = "agency.carry_on", "agency"
MOST_JOBS = 64


def require_jobs(jobs: int) -> None:
    if not 1 <= jobs <= MOST_JOBS:
        raise InputError(f"--jobs must be from 1 to {MOST_JOBS}, not {jobs}.")


def shared(store: Store, who: str) -> "PostgresStore":
    if not store.shared:
        raise InputError(f"{who} needs a store that machines share. Set AGENCY_STORE to a postgresql:// URL.")
    return cast("PostgresStore", store)


def app_on(store: "PostgresStore", connector: "BaseConnector") -> "App":
    from procrastinate import App
    from procrastinate.schema import SchemaManager

    # It logs with a traceback what reaches the user as an error or a warning anyway.
    logging.getLogger("procrastinate").addHandler(logging.NullHandler())
    store.install("procrastinate_jobs", SchemaManager.get_schema())
    return App(connector=connector)


def enqueue(store: "PostgresStore", threads: Sequence[str]) -> None:
    """See that each thread has a job that is due."""
    from procrastinate import SyncPsycopgConnector

    from agency.store.postgres import unescaped_json

    connector = SyncPsycopgConnector(
        json_dumps=unescaped_json, kwargs=store.parameters, min_size=1, max_size=1
    )
    with store.faults(), app_on(store, connector).open() as app:
        waiting = app.job_manager.list_jobs(task=TASK, status="todo")
        due = {job.task_kwargs["thread"] for job in waiting if job.scheduled_at is None}
        wanted: list[dict[str, Any]] = [{"thread": thread} for thread in threads if thread not in due]
        if wanted:
            app.configure_task(TASK, queue=QUEUE).batch_defer(*wanted)
