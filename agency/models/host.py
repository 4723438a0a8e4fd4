"""What a `Caller` needs from the thread that it serves, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from agency.errors import ModelError
from agency.reporter import Reporter
from agents.ports import TooLarge

T = TypeVar("T")


class NoUsableReply(ModelError):
    """The model works, and its reply cannot be used. Another request may fare better."""

    def __init__(self, message: str, *, complaint: str = "", is_final: bool = False) -> None:
        super().__init__(message)
        self.complaint = complaint
        """What to tell the model, if the fault was its own and not a lack of room."""
        self.is_final = is_final
        """Whether asking again would get the same."""


class RequestTooLarge(ModelError, TooLarge):
    """Fails the thread, unless the agent can ask for less."""


class SharedLimits(Protocol):
    def update_limits(self, key: str, change: Callable[[dict[str, Any]], T]) -> T:
        """Run `change` on the stored JSON dict in one transaction, save it, and return the result."""


class Host(Protocol):
    reporter: Reporter

    def wait(self, seconds: float, reason: str) -> None:
        """Sleep. May raise `Stopped`."""

    def admit(self, model: str, prompt_tokens: int, max_tokens: int) -> None:
        """Called before every attempt. May raise `Paused` or `Stopped`."""

    def count(self, model: str, input_tokens: int, output_tokens: int) -> None:
        """Called for an attempt that used tokens and gave no `Completion`."""


@dataclass(frozen=True)
class Completion:
    text: str
    sent: tuple[str, ...]
    model: str
    input_tokens: int
    output_tokens: int


@dataclass(frozen=True)
class Forecast:
    seconds: float
    warning: str | None
    fits_at: float | None
    """When the day's quota will cover the work, or as much of it as a day can. None if it does now."""
    seconds_if_free: float = 0
    """What it would take on the provider's free plan, while the key's own plan is not known."""
