"""What the user says to a thread once it has begun. It is part of the state, and plain JSON."""

from collections.abc import Iterable
from typing import Literal, NotRequired

from typing_extensions import TypedDict

Kind = Literal["change", "rewrite", "chat", "refresh"]
"""A change becomes a "rewrite" once it is planned."""


class Message(TypedDict):
    role: Literal["user", "agency"]
    text: str


class Comment(TypedDict):
    """A reviewer's remark in a Word file."""

    author: str
    text: str
    anchor: str
    """The words that it is about."""
    block: str
    """The id of the block where they begin, or empty."""
    status: Literal["open", "question", "answered", "planned", "left"]
    outcome: str
    """The answer, the changes that were made, or why it was left."""


class Rewrite(TypedDict):
    """New wording that a request calls for."""

    blocks: list[str]
    """The ids of those that still wait for it."""
    note: str
    search: str
    """Keywords for the facts that it needs, or empty."""
    scale: float
    """The new length over the old, or 0 if the request sets none."""
    comment: int | None
    """The index of the comment that asked for it."""


class Superseded(TypedDict):
    """A passage that its source no longer holds as it was."""

    passage: str
    successors: list[str]
    """The ids of the passages that are most like it now. Empty when there is none."""


class StaleLine(TypedDict):
    """A sentence that the sources no longer bear out."""

    sentence: str
    """Its id."""
    ruling: Literal["contradicted", "gone", "unsure"]
    was: str
    now: str
    """What the source said, and what it says now. Either may be empty."""
    passages: list[str]
    """The ids of today's passages on it, best first."""
    lost: list[str]
    """Its figures and links that those passages no longer give."""
    proposal: str


class Ask(TypedDict):
    """Something that the user said and no agent has dealt with yet."""

    kind: Kind
    text: str
    sections: list[int]
    superseded: list[Superseded]
    stale: NotRequired[list[StaleLine]]
    """What a refresh is to mend. A refresh that 0.2.0 began has none, and looks for itself."""
    brought: list[str]
    """The ids of the passages that suit it best, in the sources that came with it."""
    pictures: NotRequired[dict[str, str]]
    """The files that the user named: by the words that they typed, the source that its figure gets."""
    rewrites: NotRequired[list[Rewrite]]


def new_ask(kind: Kind, text: str = "", sections: Iterable[int] = ()) -> Ask:
    return {"kind": kind, "text": text, "sections": list(sections), "superseded": [], "brought": []}


def current_ids(ids: Iterable[str], superseded: Iterable[Superseded]) -> list[str]:
    """The same passages, or those that stand for them today."""
    successors = {each["passage"]: each["successors"] for each in superseded}
    return list(dict.fromkeys(new for id_ in ids for new in successors.get(id_, [id_])))


def noted(comment: Comment, outcome: str, *, is_done: bool) -> Comment:
    """With one more thing that came of it."""
    status: Literal["planned", "left"] = "planned" if is_done or comment["status"] == "planned" else "left"
    said = comment["outcome"] if outcome in comment["outcome"] else f"{comment['outcome']} {outcome}".strip()
    return {**comment, "status": status, "outcome": said}
