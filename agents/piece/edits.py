"""The changes that can be made to a piece. Each names the ids of sections, blocks or sentences."""

from dataclasses import dataclass

from agents.piece.types import Block, Section, Sentence, Verdict

Node = Section | Block | Sentence


@dataclass(frozen=True)
class Replace:
    """Give a node the values of another. Its id and what stands inside it stay."""

    id: str
    node: Node


@dataclass(frozen=True)
class Insert:
    """Add a node, with all that stands inside it. An id that starts with "+" holds for the later edits."""

    node: Node
    parent: str = ""
    """Empty for a section."""
    after: str = ""
    """Empty to come first."""


@dataclass(frozen=True)
class Move:
    id: str
    parent: str = ""
    after: str = ""


@dataclass(frozen=True)
class Remove:
    id: str
    reason: str = ""
    """With one, the sentences are listed among the piece's cuts."""


@dataclass(frozen=True)
class SetField:
    """Set a field, the "title" or the "front_matter". Empty text takes a field away."""

    name: str
    text: str


@dataclass(frozen=True)
class SetWording:
    """None brings the usual words back."""

    name: str
    text: str | None


@dataclass(frozen=True)
class SetVerdict:
    """What checking found. None has the sentence checked again."""

    id: str
    verdict: Verdict | None
    cites: list[str] | None = None
    mended: bool = False


Edit = Replace | Insert | Move | Remove | SetField | SetWording | SetVerdict
