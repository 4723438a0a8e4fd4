"""How a model changes text: it is shown numbered paragraphs, and returns those that it rewrites."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from agents.instructions import required_sentences
from agents.piece.align import align
from agents.piece.apply import apply
from agents.piece.edits import Edit, Remove, Replace
from agents.piece.markdown import Spell, blocks_markdown, heading_markdown, marked
from agents.piece.types import Block, Piece, Section
from agents.piece.walk import cited, paragraphs, walk
from agents.prompts.notation import as_post, read_markdown
from agents.prompts.schemas import Shape
from agents.state import AgencyState
from agents.text.likeness import likeness
from agents.text.words import plain_words

SAME_FACT = 0.7


class ShownParagraph(NamedTuple):
    """A paragraph, a whole list, a table or a block of code. With no blocks, its section's heading."""

    section: Section
    blocks: Sequence[Block] = ()

    @property
    def id(self) -> str:
        return self.blocks[0]["id"] if self.blocks else self.section["id"]

    def markdown(self, spell: Spell = marked) -> str:
        if self.blocks:
            return blocks_markdown(self.blocks, spell)
        return heading_markdown(self.section["level"], self.section["heading"]["text"])


class Fix(Shape):
    first: int
    last: int
    text: str


class Addition(Shape):
    after: int
    text: str


def paragraphs_of(sections: Iterable[Section]) -> list[ShownParagraph]:
    """A model knows each by its place in this list, from 1."""
    return [
        ShownParagraph(section, blocks)
        for section in sections
        for blocks in [*([[]] if section["heading"]["text"] else []), *paragraphs(section["blocks"])]
    ]


def shown(listed: Sequence[ShownParagraph], spell: Spell = marked) -> str:
    def line(number: int, paragraph: ShownParagraph) -> str:
        text = paragraph.markdown(spell)
        return f"¶{number}\n{text}" if "\n" in text else f"¶{number} {text}"

    return "\n\n".join(line(number, paragraph) for number, paragraph in enumerate(listed, 1))


def with_fixes(
    state: AgencyState,
    listed: Sequence[ShownParagraph],
    changes: Iterable[Fix | Addition],
    sent: Collection[str],
    unlocked: Collection[str] = (),
) -> Piece:
    """The piece with changes to the `listed` paragraphs. One that overlaps an earlier one is passed over."""
    piece = state["piece"]
    known = {*sent, *cited(piece), *state["shared"]}
    instead: dict[str, list[Section]] = {}
    behind: dict[str, list[Section]] = {}
    for change in changes:
        written = read_markdown(change.text, known)["sections"]
        if isinstance(change, Addition) and 0 < change.after <= len(listed):
            behind.setdefault(listed[change.after - 1].id, []).extend(written)
        elif isinstance(change, Fix) and 0 < change.first <= len(listed):
            ids = [each.id for each in listed[change.first - 1 : max(change.first, change.last)]]
            if instead.keys().isdisjoint(ids):
                instead |= {id_: written if id_ == ids[0] else [] for id_ in ids}
    sections: list[Section] = []
    for section in piece["sections"]:
        for each in [
            ShownParagraph(section),
            *(ShownParagraph(section, own) for own in paragraphs(section["blocks"])),
        ]:
            if each.blocks and each.id not in instead:
                sections[-1]["blocks"] += each.blocks
            elif not each.blocks and (each.id not in instead or "platform" in section):
                sections.append({**section, "blocks": []})
            _extend(sections, [*instead.get(each.id, []), *behind.get(each.id, [])])
    return rewritten(state, {**piece, "sections": sections}, unlocked)


def _extend(sections: list[Section], written: Iterable[Section]) -> None:
    for new in written:
        if "platform" in sections[-1]:
            sections[-1]["blocks"] += map(as_post, new["blocks"])
        elif new["heading"]["text"]:
            sections.append(new)
        else:
            sections[-1]["blocks"] += new["blocks"]


def rewritten(state: AgencyState, copy: Piece, unlocked: Collection[str] = ()) -> Piece:
    """Take in a model's version of the piece. Words that the user required become the client's."""
    old = state["piece"]
    piece = apply(old, align(old, copy), by="model", unlocked=unlocked)
    required = {tuple(plain_words(text)) for text in required_sentences(state)}
    removed = [cut["text"] for cut in old["cuts"] if cut["by"] == "user"]
    fresh = [s for s, _, block, _ in walk(piece) if block and s["author"] == "model" and not s["verdict"]]
    theirs = [s for s in fresh if tuple(plain_words(s["text"])) in required]
    back: list[Edit] = [
        Remove(s["id"], "you had removed this")
        for s in fresh
        if s not in theirs and any(likeness(s["text"], text) >= SAME_FACT for text in removed)
    ]
    piece = (
        apply(piece, [Replace(s["id"], {**s, "cites": []}) for s in theirs], by="client") if theirs else piece
    )
    return apply(piece, back, by="model") if back else piece
