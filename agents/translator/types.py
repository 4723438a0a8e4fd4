"""What a translation holds beside its piece. It is part of the state, and plain JSON."""

from typing import Literal

from typing_extensions import TypedDict

from agents.piece.types import Piece


class DueLine(TypedDict):
    """A sentence or a label that is not done yet. The piece has its original words until a try passes."""

    id: str
    """The sentence's, or empty for a label."""
    original: str
    text: str
    """The last try, or how it was put before the original changed."""
    fault: str
    tries: int
    stage: Literal["translate", "compare", "left"]


class Translation(TypedDict):
    original: Piece
    """As it was when last translated. A node of the translation has the id of its original."""
    language: str
    """The original's."""
    terms: dict[str, str]
    """What each of the client's fixed terms must become."""
    labels: dict[str, str]
    """The words of its charts and its front matter, by their originals."""
    lines: list[DueLine]
