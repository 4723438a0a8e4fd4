"""How a caller follows a running thread, and stops it."""

import time
from dataclasses import dataclass

from agency.errors import Stopped
from agency.reporter import Reporter


@dataclass(frozen=True)
class Activity:
    thread: str
    agent: str
    section: str
    """Such as "section 2 of 5". Empty when the work is on the whole piece."""
    words: int
    target: int
    tokens: int


class Watcher(Reporter):
    """Ignores everything. Override what you want to show; calls may come from any OS thread."""

    def expecting(self, threads: int) -> None:
        """A batch of this many threads is about to run."""

    def started(self, thread: str) -> None:
        """The thread exists, and can be resumed from now on."""

    def working(self, activity: Activity) -> None:
        """An agent has begun a step."""

    def estimated(self, line: str) -> None:
        """What the rest of a thread will take."""

    def stepped(self, thread: str, step: int, agent: str, summary: str) -> None:
        """A step is saved."""

    def waiting(self, seconds: float, reason: str) -> None:
        """A wait for a quota or a retry has begun."""

    def ended(self, thread: str, status: str) -> None:
        """The thread is no longer running."""


class Stop:
    """A request to stop. It takes no lock, so a signal handler may make it as well as any OS thread."""

    def __init__(self) -> None:
        self.asked = self.now = False

    def request(self, *, now: bool = False) -> None:
        """The first request lets the call in flight finish, for a few seconds. A second does not."""
        self.now = self.now or now or self.asked
        self.asked = True

    def sleep(self, seconds: float) -> None:
        """Raises `Stopped` as soon as a stop is requested, even when `seconds` is 0."""
        # The wall clock, because a quota refills while a laptop sleeps.
        until = time.time() + seconds
        while not self.asked:
            if (left := until - time.time()) <= 0:
                return
            time.sleep(min(left, 0.05))
        raise Stopped("Stopped.")
