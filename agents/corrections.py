"""What the user corrected in a piece, read from its snapshots."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from agents.piece.apply import same_words
from agents.piece.types import Piece
from agents.piece.walk import Located, is_written, walk
from agents.state import AgencyState
from agents.text.likeness import likeness
from agents.text.words import one_line, plain_words

ALIKE = 0.6


@dataclass(frozen=True)
class Correction:
    thread: str
    before: str = ""
    """The text that was changed, cut or commented on."""
    after: str = ""
    said: str = ""
    """A comment or a request."""

    def __str__(self) -> str:
        if self.said:
            return f"said “{self.said}”" + (self.before and f" of “{self.before}”")
        if self.before and self.after:
            return f"changed “{self.before}” to “{self.after}”"
        return f"cut “{self.before}”" if self.before else f"added “{self.after}”"

    def repeats(self, other: "Correction") -> bool:
        """A guess from the words alone, for hints and for what to read first."""
        if self.before and self.after and other.before and other.after:
            return not _changes(self).isdisjoint(_changes(other))
        own, theirs = (each.said or each.after or each.before for each in (self, other))
        return likeness(own, theirs) >= ALIKE


@lru_cache(1024)
def _changes(correction: Correction) -> set[tuple[str, ...]]:
    old, new = plain_words(correction.before), plain_words(correction.after)
    spans = SequenceMatcher(None, old, new).get_opcodes()
    return {(*old[a:b], ">", *new[c:d]) for kind, a, b, c, d in spans if kind != "equal"}


def corrections_in(thread: str, earlier: AgencyState | None, state: AgencyState) -> Iterator[Correction]:
    """What one step brought."""
    ask = state["ask"]
    if ask and ask["kind"] == "change" and ask["text"] and not (earlier and earlier["ask"] == ask):
        yield Correction(thread, said=one_line(ask["text"]))
    if earlier and state["agent_path"][-1:] in (["user"], ["wait_for_user"]):
        for comment in state["comments"]:
            if comment["status"] == "open":
                yield Correction(thread, one_line(comment["anchor"]), said=one_line(comment["text"]))
        # After a failed revision, what differs is the model's work being withdrawn.
        if earlier["next_action"] in ("end", "wait_for_user") and is_written(earlier["piece"]):
            yield from _edits(thread, earlier["piece"], state["piece"])


def _edits(thread: str, old: Piece, new: Piece) -> Iterator[Correction]:
    was, now = ({each.sentence["id"]: each for each in walk(piece)} for piece in (old, new))
    # A sentence that is rewritten beyond recognition goes, and another comes in its paragraph.
    rest: dict[str, tuple[list[str], list[str]]] = {}
    for id_, each in was.items():
        if id_ not in now and each.sentence["author"] != "client":
            rest.setdefault(_place(each), ([], []))[0].append(each.sentence["text"])
    for id_, each in now.items():
        text, is_theirs = each.sentence["text"], each.sentence["author"] == "user"
        if is_theirs and id_ not in was:
            rest.setdefault(_place(each), ([], []))[1].append(text)
        elif is_theirs and not same_words(before := was[id_].sentence["text"], text):
            yield Correction(thread, one_line(before), one_line(text))
    for gone, come in rest.values():
        yield Correction(thread, one_line(" ".join(gone)), one_line(" ".join(come)))


def _place(each: Located) -> str:
    return (each.block or each.sentence)["id"]
