"""What the user says to a thread once it has begun. It is part of the state, and plain JSON."""

from collections.abc import Iterable
from typing import Literal

from typing_extensions import TypedDict

Kind = Literal["change", "chat", "refresh"]


class Message(TypedDict):
    role: Literal["user", "agency"]
    text: str


class Comment(TypedDict):
    """A reviewer's remark in a Word file."""

    author: str
    text: str
    anchor: str
    """The words that it is about."""
    section: str
    """The id of the section that holds them, or empty."""
    status: Literal["open", "question", "answered", "planned", "left"]
    outcome: str
    """The answer, the changes that were planned, or why it was left."""
    rewrites: dict[str, str]
    """By id, a key of each section's text before the rewrite that it led to."""


class Rewording(TypedDict):
    was: str
    now: str
    """Empty when the sentence is gone."""


class Superseded(TypedDict):
    """A passage that its source no longer holds as it was."""

    passage: str
    """Its id, or empty for one of the client's facts."""
    source: str
    changed: list[Rewording]
    """Empty when it has only moved."""
    unchanged: list[str]
    successors: list[str]
    """The ids of the passages that stand for it now."""


class Ask(TypedDict):
    """Something that the user said and no agent has dealt with yet."""

    kind: Kind
    text: str
    sections: list[int]
    superseded: list[Superseded]
    brought: list[str]
    """The ids of the passages that suit it best, in the sources that came with it."""


def new_ask(kind: Kind, text: str = "", sections: Iterable[int] = ()) -> Ask:
    return {"kind": kind, "text": text, "sections": list(sections), "superseded": [], "brought": []}


