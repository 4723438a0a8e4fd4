"""Errors meant for the user. Each message gives the cause and the cure in a line or two."""


class AgencyError(Exception):
    """Something failed. Whatever was saved before it is still there."""

    exit_code = 1

    def __init__(self, message: str, *, needs: str = "") -> None:
        super().__init__(message)
        self.needs = needs
        """The flag without which `resume` would meet the same error, such as "--model M"."""


class InputError(AgencyError):
    """Wrong usage or input, found before any work was done."""

    exit_code = 2


class ModelError(AgencyError):
    """A model could not be reached, or kept giving replies that cannot be used."""


class SourceError(AgencyError):
    """A file, page or search service could not be read."""


class StoreError(AgencyError):
    """The store could not be opened, read or written."""


class Paused(AgencyError):
    """A quota or a budget does not allow the next call."""

    exit_code = 75

    def __init__(self, message: str, retry_at: float | None = None, *, needs: str = "") -> None:
        super().__init__(message, needs=needs)
        self.retry_at = retry_at
        """When the quota frees, in seconds since the epoch. None when waiting would not help."""


class Stopped(AgencyError):
    """The user asked the thread to stop."""

    exit_code = 130
