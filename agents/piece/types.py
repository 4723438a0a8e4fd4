"""A piece is sections of blocks of sentences. It is plain JSON, and is never changed in place."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

Author = Literal["model", "user", "client", "imported"]
Ruling = Literal["supported", "unsupported", "no_claim"]
CheckedBy = Literal["code", "judge", "guess"]
Fault = Literal["not_stated", "contradicted", "private", "removed", "not_for_readers", "style", "syntax"]
Kind = Literal["paragraph", "table", "code", "figure", "rule", "html"]

CHART = "chart:"
"""A figure whose source is `chart:bars:E12` is drawn from the result that passage E12 holds."""
ENTRY = "entry "
"""In a piece's wording, this starts the name of an entry of the source list."""


class Verdict(TypedDict):
    ruling: Ruling
    by: CheckedBy
    """A guess rests on shared words alone, because there was no judge."""
    reason: NotRequired[str]
    """Why it is unsupported."""
    fault: NotRequired[Fault]
    """The kind of reason. Only a judge tells "contradicted" from "not_stated"."""
    working: NotRequired[list[str]]
    """The arithmetic behind figures that no source states, as code worked it out."""
    queries: NotRequired[list[str]]
    """The SQL behind figures that come from a whole table."""
    common: NotRequired[list[str]]
    """Names that no passage has, which the judge passed as common knowledge."""
    unnamed: NotRequired[list[str]]
    """Functions, flags and settings in a piece of code that no source names."""


class Sentence(TypedDict):
    """What is checked as one: a sentence, a table row, a block of code, a heading or a field."""

    id: str
    text: str
    """Inline Markdown with no citation marks. A row is `| a | b |`, and code has no fences."""
    cites: list[str]
    """Passage ids, such as E12."""
    author: Author
    verdict: Verdict | None
    """None until it is checked."""
    gap: NotRequired[str]
    """What parts it from the sentence before, where that is not one space."""
    mended: NotRequired[bool]
    """It has been sent back once, so it is cut if it fails."""


class Block(TypedDict):
    """Lists and quotations are not blocks of their own. Each block says which of them it stands in."""

    id: str
    kind: Kind
    sentences: list[Sentence]
    """A table's first is its header. A figure has its alt text, and then any caption."""
    within: NotRequired[list[str]]
    """Outermost first: ">" for a quotation, and for a list its first marker, such as "-" or "1."."""
    opens: NotRequired[int]
    """How many of those, from the innermost, begin a new item or quotation here."""
    language: NotRequired[str]
    """Of code."""
    alignments: NotRequired[list[str]]
    """Of a table's columns: "left", "center", "right" or ""."""
    source: NotRequired[str]
    """Of a figure: the path that the user gave, or a `CHART`."""


class Span(TypedDict):
    """Passages of a document, by their first and last position."""

    source: str
    first: int
    last: int


class Plan(TypedDict):
    aim: str
    words: int
    parts: list[Span]
    """What to read for it, most needed first."""
    queries: list[str]


class Section(TypedDict):
    id: str
    heading: Sentence
    """Its text is empty for the opening. A post's has no number or platform."""
    level: int
    blocks: list[Block]
    plan: NotRequired[Plan]
    """Held until it is written."""
    platform: NotRequired[str]
    """It is a post."""
    date: NotRequired[str]
    unsourced: NotRequired[bool]


class Cut(TypedDict):
    section: str
    text: str
    reason: str
    by: Author
    """A fact that the user cut stays out of whatever is written later."""


class Piece(TypedDict):
    title: Sentence
    fields: dict[str, Sentence]
    """What goes with the text, such as its description."""
    front_matter: str
    """The user's own, as they typed it."""
    wording: NotRequired[dict[str, str]]
    """The user's own words for what printing adds, such as an entry of the source list. Empty hides it."""
    sections: list[Section]
    """The first is always the opening, though it may be empty."""
    cuts: list[Cut]
    serial: int
    """The number in the newest id."""


def new_sentence(text: str, cites: list[str] | None = None) -> Sentence:
    """`apply` gives it its id and its author."""
    return {"id": "", "text": text, "cites": cites or [], "author": "model", "verdict": None}


def new_section(heading: str = "", blocks: list[Block] | None = None, level: int = 2) -> Section:
    return {"id": "", "heading": new_sentence(heading), "level": level, "blocks": blocks or []}


def empty_piece() -> Piece:
    opening: Section = {**new_section(), "id": "2", "heading": {**new_sentence(""), "id": "3"}}
    title: Sentence = {**new_sentence(""), "id": "1"}
    return {"title": title, "fields": {}, "front_matter": "", "sections": [opening], "cuts": [], "serial": 3}


def own_entries(piece: Piece) -> dict[str, str]:
    """What the user made of its source list, which holds for any piece that is made from it."""
    return {name: text for name, text in piece.get("wording", {}).items() if name.startswith(ENTRY)}


def failed(verdict: Verdict | None) -> bool:
    return verdict is not None and verdict["ruling"] == "unsupported"


def confirmed(verdict: Verdict | None) -> bool:
    return verdict is not None and verdict["ruling"] == "supported" and verdict["by"] != "guess"
