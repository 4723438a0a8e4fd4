"""What comes of a turn, as callers see it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from agency.errors import InputError
from agency.render.edits.differences import Difference
from agency.runs.views import Thread
from agency.store.threads import Record
from agents.asks import Comment
from agents.piece.marks import MARK
from agents.ports import Passage
from agents.state import AgencyState


@dataclass(frozen=True)
class Response:
    """A reviewer's comment, and what was done about it."""

    author: str
    comment: str
    anchor: str
    """The words that it was about."""
    result: Literal["changed", "answered", "left"]
    detail: str
    """The change, the reason, or the answer, which cites `passages` as [1], [2] and so on."""
    passages: tuple[Passage, ...] = ()


@dataclass(frozen=True)
class Turn:
    """What came of a revision, a refresh, or one message in a chat."""

    thread: Thread
    changes: list[Difference]
    """Empty when the piece is as it was."""
    answer: str = ""
    """Cites `passages` as [1], [2] and so on."""
    passages: tuple[Passage, ...] = ()
    comments: tuple[Response, ...] = ()


def finished(record: Record) -> Record:
    if record.status != "done":
        raise InputError(
            f"Thread {record.id} is not finished. Carry it on first: agency resume --thread {record.id}"
        )
    return record


def numbered(text: str, kept: Mapping[str, Passage]) -> tuple[str, tuple[Passage, ...]]:
    """The text citing as [1], [2] and so on, and those passages."""
    ids = [id_ for id_ in dict.fromkeys(MARK.findall(text)) if id_ in kept]
    text = MARK.sub(lambda mark: f"[{ids.index(mark[1]) + 1}]" if mark[1] in ids else "", text)
    return text, tuple(kept[id_] for id_ in ids)


def responses(state: AgencyState, kept: Mapping[str, Passage]) -> tuple[Response, ...]:
    def response(comment: Comment) -> Response:
        said = (comment["author"], comment["text"], comment["anchor"])
        if comment["status"] == "answered":
            return Response(*said, "answered", *numbered(comment["outcome"], kept))
        detail = comment["outcome"] or "It asks for no change."
        return Response(*said, "changed" if comment["status"] == "planned" else "left", detail)

    return tuple(map(response, state["comments"]))
