"""What the models need from the thread that they serve."""

from contextlib import AbstractContextManager
from typing import Any, Protocol

from agency.reporter import Reporter


class SharedLimits(Protocol):
    def limits(self, key: str) -> AbstractContextManager[dict[str, Any]]:
        """A stored JSON dict, which is locked within the block and saved at its end."""


class Host(Protocol):
    reporter: Reporter

    def wait(self, seconds: float, reason: str) -> None:
        """Sleep. May raise `Stopped`."""

    def admit(self, model: str, prompt_tokens: int, max_tokens: int) -> None:
        """Called before every attempt. May raise `Paused` or `Stopped`."""

    def count(self, model: str, input_tokens: int, output_tokens: int) -> None:
        """Called for an attempt that used tokens, and whose reply is not returned."""
