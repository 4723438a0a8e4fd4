"""The rows of a batch claim their quota in order, however fast each reads its sources."""

import threading


class PlaceInLine:
    """Entering waits until every earlier place has been left once."""

    def __init__(self, ahead: "PlaceInLine | None" = None) -> None:
        self._ahead, self._left = ahead, threading.Event()

    def __enter__(self) -> None:
        if self._ahead:
            self._ahead._left.wait()

    def __exit__(self, *error: object) -> None:
        self._left.set()

    def give_up(self) -> None:
        """For a row that ended before its turn. Those behind it still wait for those ahead."""
        with self:
            pass
