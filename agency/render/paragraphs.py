"""A printed piece as the flat run of paragraphs that a Word document or a PDF is made of."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from agency.render.edition import Edition
from agency.render.printing import printed
from agency.render.spans import PICTURE, TextRun, spans_of
from agency.render.syntax import plain_text, printable
from agency.render.wording import subtags
from agents.piece.markdown import block_markdown, margins, unmarked
from agents.piece.parse import cells
from agents.piece.types import Block, Section

Look = Literal["text", "heading", "item", "quote", "code", "header", "row", "rule", "caption"]
A4, LETTER = (210.0, 297.0), (215.9, 279.4)


@dataclass
class Paragraph:
    look: Look
    cells: list[list[TextRun]]
    """Only a table's row has more than one."""
    level: int = 0
    """A heading's, from 1 for the title. For anything else, how many lists it stands in."""
    number: int | None = None
    markdown: list[str] = field(default_factory=list)
    """Each cell as the piece spells it."""
    block: Block | None = None
    section: Section | None = None
    comments: list[str] = field(default_factory=list)
    """The ids of the Word comments that start in it."""

    @property
    def text(self) -> str:
        return " | ".join("".join(span.text for span in cell).strip() for cell in self.cells)


def paragraphs_of(edition: Edition) -> list[Paragraph]:
    piece = printed(edition)
    title = piece["title"]["text"]
    found = [Paragraph("heading", [spans_of(title)], 1, markdown=[title])] if title else []
    for section in piece["sections"]:
        if label := section["heading"]["text"]:
            found.append(
                Paragraph("heading", [spans_of(label)], section["level"], None, [label], None, section)
            )
        for block, (markers, _, kept) in zip(section["blocks"], margins(section["blocks"]), strict=True):
            for paragraph in _in_lists(block, markers, kept, edition.keeps_lines):
                paragraph.block, paragraph.section = block, section
                found.append(paragraph)
    return found


def page_size(language: str) -> tuple[float, float]:
    """In millimetres."""
    return LETTER if {"us", "ca"} & set(subtags(language)[1:]) else A4


def _in_lists(block: Block, markers: list[str], kept: int, lines: bool) -> Iterator[Paragraph]:
    lists = [at for at, marker in enumerate(block.get("within", [])) if marker != ">"]
    own = list(_paragraphs(block, lines))
    for paragraph in own:
        paragraph.level = len(lists)
    for level, at in enumerate(lists, 1):
        number = int(markers[at][:-2]) if at >= kept and markers[at][0].isdigit() else None
        if at >= kept and level == len(lists) and own[0].look in ("text", "quote"):
            own[0].look, own[0].number = "item", number
        elif at >= kept:
            # An item that opens with code, a table or another list has a line for its marker.
            yield Paragraph("item", [[]], level, number)
    yield from own


def _paragraphs(block: Block, lines: bool) -> Iterator[Paragraph]:
    texts = [sentence["text"] for sentence in block["sentences"]]
    match block["kind"]:
        case "table":
            for index, row in enumerate(map(cells, texts)):
                yield Paragraph("row" if index else "header", list(map(spans_of, row)), markdown=row)
        case "code" | "html":
            yield Paragraph("code", [[TextRun(printable(texts[0]))]])
        case "rule":
            yield Paragraph("rule", [[]])
        case "figure":
            yield Paragraph("text", [[TextRun(PICTURE, source=block["source"], alt=plain_text(texts[0]))]])
            yield from (Paragraph("caption", [spans_of(text)], markdown=[text]) for text in texts[1:])
        case _:
            text, is_quoted = block_markdown(block, unmarked), ">" in block.get("within", [])
            yield Paragraph("quote" if is_quoted else "text", [spans_of(text, lines)], markdown=[text])
