"""What stands on a PDF's page. Places are in points from its top left corner, as a viewer shows it."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Word(NamedTuple):
    text: str
    left: float
    right: float
    base: float
    size: float
    bold: bool = False
    monospace: bool = False
    slanted: bool = False
    """It runs diagonally, as a watermark does."""
    spans: bool = False
    """Rules show which columns it stands over."""
    foot: float = 0
    """The base of the last line that its cell covers, if the text is centred in that."""


@dataclass
class PdfPage:
    runs: list[list[Word]] = field(default_factory=list)
    """The words of each line, in the order in which they are drawn."""
    fields: list[Word] = field(default_factory=list)
    shapes: list[Box] = field(default_factory=list)
    rules: list[Box] = field(default_factory=list)
    pictured: float = 0
    """The share of the page that pictures cover."""
    unmapped: int = 0
    """How many words are in a font that does not say which letters it draws."""
    bookmarks: list[str] = field(default_factory=list)
