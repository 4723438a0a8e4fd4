"""Finding things in a piece."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from agents.piece.types import Author, Block, Piece, Section, Sentence
from agents.text.words import count_words


class Located(NamedTuple):
    sentence: Sentence
    section: Section | None = None
    """None for the title and the fields."""
    block: Block | None = None
    """None for those, and for a heading."""
    field: str = ""
    """The name of a field, or "title"."""

    @property
    def owner(self) -> Author:
        """Its author. No model rewrites HTML, so even an imported block of it is the user's."""
        return "user" if self.block and self.block["kind"] == "html" else self.sentence["author"]


def walk(piece: Piece) -> Iterator[Located]:
    """Every sentence that has text, in reading order, with the title and the fields first."""
    for name, sentence in {"title": piece["title"], **piece["fields"]}.items():
        if sentence["text"]:
            yield Located(sentence, field=name)
    for section in piece["sections"]:
        if section["heading"]["text"]:
            yield Located(section["heading"], section)
        for block in section["blocks"]:
            yield from (Located(sentence, section, block) for sentence in block["sentences"])


def sentences_in(blocks: Iterable[Block]) -> list[Sentence]:
    return [sentence for block in blocks for sentence in block["sentences"]]


def blocks_in(sections: Iterable[Section]) -> list[Block]:
    return [block for section in sections for block in section["blocks"]]


def cited(piece: Piece) -> list[str]:
    """Passage ids, in order of first use."""
    return list(dict.fromkeys(id_ for each in walk(piece) for id_ in each.sentence["cites"]))


def paragraphs(blocks: Sequence[Block]) -> list[list[Block]]:
    """What a reader would call one: a whole list or quotation counts as a single paragraph."""
    found: list[list[Block]] = []
    for block in blocks:
        outer = block.get("within", [])[:1]
        is_new_quote = outer == [">"] and block.get("opens") == len(block["within"])
        if outer and found and found[-1][-1].get("within", [])[:1] == outer and not is_new_quote:
            found[-1].append(block)
        else:
            found.append([block])
    return found


def words_in_blocks(blocks: Iterable[Block]) -> int:
    return sum(count_words(s["text"]) for b in blocks if b["kind"] != "figure" for s in b["sentences"])


def words_in_sections(sections: Iterable[Section]) -> int:
    return sum(count_words(s["heading"]["text"]) + words_in_blocks(s["blocks"]) for s in sections)


def length(piece: Piece) -> int:
    """Words in the title, the headings and the body."""
    return count_words(piece["title"]["text"]) + words_in_sections(piece["sections"])


def preface(piece: Piece) -> list[Section]:
    """What stands ahead of section 1: the opening, and the Audience and Themes of a plan of posts."""
    sections = piece["sections"]
    if any("platform" in section for section in sections):
        return list(takewhile(lambda section: "platform" not in section, sections))
    return sections[:1] if sections[1:] else []


def is_written(piece: Piece) -> bool:
    """Whether it is more than an outline."""
    posts = [section for section in piece["sections"] if "platform" in section]
    return bool(blocks_in(posts or piece["sections"]))


def numbered(piece: Piece) -> dict[int, Section]:
    """Sections by the number that users know them by: 0 is the opening, and 1 the first heading or post."""
    return dict(enumerate(piece["sections"], 1 - len(preface(piece))))


def subsections(piece: Piece, parent: Section) -> list[Section]:
    if not parent["heading"]["text"]:
        return []
    ids = [section["id"] for section in piece["sections"]]
    following = piece["sections"][ids.index(parent["id"]) + 1 :]
    return list(takewhile(lambda section: section["level"] > parent["level"], following))


def label(piece: Piece, *sections: Section) -> str:
    """Such as "section 2 of 5", or "the opening and sections 1 to 3 of 5"."""
    if len(piece["sections"]) in (0, 1, len(sections)):
        return "the piece"
    numbers = {section["id"]: number for number, section in numbered(piece).items()}
    ahead = (section["heading"]["text"] for section in sections if numbers[section["id"]] < 1)
    names = [f"“{heading}”" if heading else "the opening" for heading in ahead]
    if own := [numbers[section["id"]] for section in sections if numbers[section["id"]] > 0]:
        noun = "post" if "platform" in sections[-1] else "section"
        which = f"s {own[0]} to {own[-1]}" if own[1:] else f" {own[0]}"
        names.append(f"{noun}{which} of {max(numbers.values())}")
    return " and ".join(names)
