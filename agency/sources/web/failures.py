"""Which failures are worth remembering, and how an outcome goes into the journal."""

from collections.abc import Callable
from typing import Any

from agency.errors import SourceError
from agency.sources.documents import Document

Remember = Callable[[str, str, Callable[[], Any]], Any]
"""`remember(kind, key, do)` returns the saved JSON value, or else runs `do` and saves what it returns."""


class Outage(SourceError):
    """It may work another time: the network is down, or the server is busy or broken."""


class RateLimited(Outage):
    """A search service has had too many requests."""

    def __init__(self, message: str, seconds: float | None) -> None:
        super().__init__(message)
        self.seconds = seconds
        """How long it asked to be left alone, if it said."""


class Blocked(SourceError):
    """The site turns this program away."""


class PrivateAddress(SourceError):
    """Not remembered, since the user may allow the host and resume."""


def remembered_document(remember: Remember, key: str, read: Callable[[], Document]) -> Document:
    """A final failure is saved too, and raised again on replay."""

    def attempt() -> dict[str, Any]:
        try:
            return {"document": read().to_json()}
        except (Outage, PrivateAddress):
            raise
        except SourceError as error:
            return {"problem": str(error), "blocked": isinstance(error, Blocked)}

    outcome = remember("fetch", key, attempt)
    if "problem" in outcome:
        raise (Blocked if outcome["blocked"] else SourceError)(outcome["problem"])
    return Document.from_json(outcome["document"])
