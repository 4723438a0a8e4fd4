"""The web as one thread uses it: journalled, kept to its sites, and paced along with every other process."""

import hashlib
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from agency.errors import Paused
from agency.reporter import Reporter
from agency.runs.job import Job
from agency.runs.watching import Stop, Watcher
from agency.settings import Settings
from agency.sources.web.finder import Found, Web
from agency.sources.web.rate_limit import RateLimit
from agency.store.ledger import Ledger


class _SharedRateLimit(RateLimit):
    def __init__(self, ledger: Ledger, reporter: Reporter, stop: Stop) -> None:
        self._ledger, self._reporter, self._stop = ledger, reporter, stop

    def update(self, key: str, change: Callable[[dict[str, Any]], float]) -> float:
        with self._ledger.limits(key) as count:
            return change(count)

    def wait(self, seconds: float, reason: str) -> None:
        if isinstance(self._reporter, Watcher):
            self._reporter.waiting(seconds, reason)
        self._stop.sleep(seconds)


def pause_if_put_off(found: Found) -> None:
    """For a thread that has nothing else to write from."""
    if found.retry_at:
        cause = found.problems[0]
        raise Paused(f"{cause} The piece would be unsourced, so the thread waits.", found.retry_at)


def thread_web(ledger: Ledger, thread: str, settings: Settings, reporter: Reporter, stop: Stop) -> Web:
    def job() -> Job:
        record = ledger.threads.get(thread)
        return Job(**record.job) if record else Job({})

    def remember(kind: str, key: str, do: Callable[[], Any]) -> Any:
        name = f"{kind} {hashlib.sha256(key.encode(errors='replace')).hexdigest()[:32]}"
        if saved := ledger.journal.latest(thread, name):
            return saved.body
        stop.sleep(0)
        ledger.journal.add(thread, name, 0, 0, value := do())
        return value

    def searched(services: list[str]) -> None:
        before = job()
        if new := [service for service in services if service not in before.searched]:
            ledger.threads.update(thread, job=asdict(replace(before, searched=[*before.searched, *new])))
            reporter.note(f"Searched {' and '.join(new)}.")

    rules = job()
    return Web(
        settings,
        remember,
        only_sites=rules.only_sites,
        skip_sites=rules.skip_sites,
        guard_urls=rules.guard_urls,
        rate_limit=_SharedRateLimit(ledger, reporter, stop),
        searched=searched,
    )
