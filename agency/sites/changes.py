"""What is to change in a post that the site already has."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class NewBlock(NamedTuple):
    html: str
    """One element. An `li` or a `tr` joins a list or a table, and any other stands by itself."""
    beside: str
    """A sentence of its neighbour, as it reads after the change."""
    nth: int = 0
    """How often that sentence stands higher up."""
    goes_above: bool = False

    @property
    def tag(self) -> str:
        return self.html[1:].partition(">")[0].partition(" ")[0]


@dataclass(frozen=True)
class PostChange:
    sentences: Sequence[tuple[str, str]] = ()
    """Each old sentence with its new one, in plain text. A block that is left empty goes."""
    blocks: Sequence[NewBlock] = ()
    """In reading order."""
    title: str = ""
    """Empty to keep it."""


class ChangedPost(NamedTuple):
    edit_url: str
    staged: bool
    """Readers see no change until a person approves it at `edit_url`."""
