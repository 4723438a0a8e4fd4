"""Keeping to a service's rate, and waiting when it asks for that."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from agency.sources.web.failures import RateLimited

T = TypeVar("T")

WINDOW_SECONDS = 61
"""A second over the minute, since a request arrives a little after its turn."""
LONGEST_WAIT = 90
WAITS = 3


class RateLimit:
    """Counts for this process alone, and waits in silence. A thread shares its count, and shows its waits."""

    def __init__(self) -> None:
        self._counts: dict[str, dict[str, Any]] = {}

    def update(self, key: str, change: Callable[[dict[str, Any]], float]) -> float:
        return change(self._counts.setdefault(key, {}))

    def wait(self, seconds: float, reason: str) -> None:
        time.sleep(seconds)

    def take(self, key: str, per_minute: int, reason: str) -> None:
        """Book the next free moment and wait for it, so that those who asked first go first."""

        def book(count: dict[str, Any]) -> float:
            now = time.time()
            booked = [moment for moment in count.get("booked", []) if moment > now - WINDOW_SECONDS]
            free_at = booked[-per_minute] + WINDOW_SECONDS if len(booked) >= per_minute else now
            count["booked"] = sorted([*booked, free_at])
            return float(free_at - now)

        if (seconds := self.update(key, book)) > 0:
            self.wait(seconds, reason)

    def patiently(self, service: str, ask: Callable[[], T]) -> T:
        """Ask again while the service names a short wait."""
        for _ in range(WAITS):
            try:
                return ask()
            except RateLimited as later:
                if later.seconds is None or later.seconds > LONGEST_WAIT:
                    raise
                self.wait(later.seconds, f"{service}'s rate limit")
        return ask()
