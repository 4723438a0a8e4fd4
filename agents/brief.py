"""What the user asked for. It is part of the state, and plain JSON."""

from dataclasses import dataclass
from typing import Any, Literal, cast

from typing_extensions import TypedDict

Citations = Literal["numbered", "links", "none"]


class Format(TypedDict):
    name: str
    kind: Literal["factual", "opinion", "marketing", "posts"]
    words: int
    section_words: int
    citations: Citations
    may_repeat: list[Literal["call_to_action", "facts"]]
    structure: str
    style: str
    opening: str
    closing: str


class Platform(TypedDict):
    name: str
    characters: int
    words: int
    style: str


class Voice(TypedDict):
    guide: str
    banned: list[str]


class Brief(TypedDict):
    topic: str
    words: int
    format: Format
    language: str
    """Empty until the Planner has read it off the topic."""
    variety: str
    """A tag such as "pt-BR", or empty for the plain language."""
    audience: str
    voice: Voice
    notes: str
    citations: Citations
    platforms: list[Platform]
    posts: int
    web: bool
    sections: int
    """How many the piece must have, or 0 to leave it to the Planner."""
    depth: Literal["standard", "deep"]
    numbering: Literal["document", "place"]
    """What one citation number stands for. A thread keeps the one that its files were written with."""


@dataclass(frozen=True)
class Traits:
    """What a format's `kind` means for the work."""

    factual: bool = False
    """It is as long as its sources can fill, and notes alone do not carry it."""
    selling: bool = False
    """It speaks for the client, whose own words need no other source."""
    carries_notes: bool = False
    """Every price, date and link of the notes must be in it."""
    posts: bool = False
    """Its parts are read one at a time, days apart."""


KINDS = {
    "factual": Traits(factual=True),
    "opinion": Traits(),
    "marketing": Traits(selling=True, carries_notes=True),
    "posts": Traits(selling=True, posts=True),
}


def traits(form: Format) -> Traits:
    return KINDS[form["kind"]]


def upgraded_brief(stored: dict[str, Any]) -> Brief:
    """A stored brief, with what its release meant by each field that it lacks."""
    return cast(Brief, {"sections": 0, "depth": "standard", "numbering": "place", **stored})


def stated(brief: Brief) -> list[str]:
    """What the user wrote. A fact or a link that stands here needs no other source."""
    return [brief["topic"], brief["audience"], brief["notes"]]
