"""How long work tells its caller what is going on."""


class Reporter:
    """Ignores everything. Override what you want to show; calls may come from any thread."""

    def note(self, message: str) -> None:
        """A line worth reading."""

    def warn(self, message: str) -> None:
        """Something was skipped or fell short, and the work goes on."""

    def progress(self, label: str, done: int, total: int) -> None:
        """A download or an index has got this far. It is over when `done` reaches `total`."""
