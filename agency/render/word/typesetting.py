"""A piece as a Word document."""

import hashlib
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from docx.document import Document
from docx.enum.table import WD_TABLE_DIRECTION
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.shared import Twips
from docx.text.paragraph import Paragraph
from docx.text.run import Run
from markdown_it.tree import SyntaxTreeNode

from agency.render.as_markdown import plain_description, plain_title, to_markdown
from agency.render.piece import Piece
from agency.render.syntax import PARSER
from agency.render.word.spans import CODE, Span, spans_of
from agency.render.word.styles import DEEPEST_LIST, INDENT, blank_document, element, new_list
from agents.text.language import is_right_to_left

ALIGNMENTS = {"text-align:center": WD_ALIGN_PARAGRAPH.CENTER, "text-align:right": WD_ALIGN_PARAGRAPH.RIGHT}
CORE_PROPERTY_LIMIT = 255
STAMP_OPENING = "agency:"
LATIN = re.compile(r"([A-Za-zÀ-ɏ](?:[ -~À-ɏ]*[A-Za-z0-9À-ɏ])?)")


def to_docx(piece: Piece) -> bytes:
    right_to_left = is_right_to_left(piece.language)
    document = blank_document(piece.language, right_to_left)
    document.core_properties.title = plain_title(piece)[:CORE_PROPERTY_LIMIT]
    document.core_properties.comments = plain_description(piece)[:CORE_PROPERTY_LIMIT]
    printed = as_printed(piece)
    document.core_properties.identifier = stamp(printed)
    tree = SyntaxTreeNode(PARSER.parse(to_markdown(printed)))
    _Typesetter(document, right_to_left, piece.keeps_lines).blocks(tree, _Place())
    return _without_clock(document)


def as_printed(piece: Piece) -> Piece:
    """Word has no front matter, and shows all markup as text."""
    parts = tuple(replace(part, typed=()) for part in piece.parts)
    return replace(piece, parts=parts, front_matter=False, own_front_matter="")


def stamp(printed: Piece) -> str:
    """Names this version of the text, so that a reviewed copy of another is known for one."""
    return (
        STAMP_OPENING + hashlib.sha256(to_markdown(replace(printed, draft=False)).encode()).hexdigest()[:16]
    )


@dataclass(frozen=True)
class _Place:
    """Where a block stands: how many lists deep, and in what style."""

    depth: int = 0
    style: str = "Normal"


class _Typesetter:
    def __init__(self, document: Document, right_to_left: bool, keeps_lines: bool) -> None:
        self._document = document
        self._right_to_left = right_to_left
        self._keeps_lines = keeps_lines

    def blocks(self, parent: SyntaxTreeNode, place: _Place) -> None:
        for node in parent.children:
            self._block(node, place)

    def _block(self, node: SyntaxTreeNode, place: _Place) -> None:
        match node.type:
            case "heading":
                level = int(node.tag[1]) - 1
                self._inline(node, self._paragraph(f"Heading {level}" if level else "Title"))
            case "bullet_list" | "ordered_list":
                self._list(node, place)
            case "blockquote":
                self.blocks(node, replace(place, style="Quote"))
            case "fence" | "code_block":
                self._paragraph("Code", place.depth).add_run(node.content.rstrip("\n"))
            case "table":
                self._table(node)
            case "hr":
                self._paragraph("Rule")
            case _:
                self._inline(node, self._paragraph(place.style, place.depth))

    def _paragraph(self, style: str, depth: int = 0) -> Paragraph:
        paragraph = self._document.add_paragraph(style=style)
        if depth:
            paragraph.paragraph_format.left_indent = Twips(INDENT * depth)
        return self._directed(paragraph) if style != "Code" else paragraph

    def _directed(self, paragraph: Paragraph) -> Paragraph:
        if self._right_to_left:
            properties = paragraph._p.get_or_add_pPr()
            properties.insert_element_before(element("bidi"), "w:spacing", "w:ind", "w:jc")
        return paragraph

    def _list(self, node: SyntaxTreeNode, place: _Place) -> None:
        ordered, level = node.type == "ordered_list", min(place.depth, DEEPEST_LIST)
        list_id = new_list(self._document, level, int(node.attrs.get("start", 1)) if ordered else None)
        for item in node.children:
            paragraph = self._paragraph("List Number" if ordered else "List Bullet")
            numbering = element("numPr", element("ilvl", val=level), element("numId", val=list_id))
            paragraph._p.get_or_add_pPr().insert_element_before(numbering, "w:bidi")
            for index, child in enumerate(item.children):
                if index == 0 and child.type == "paragraph":
                    self._inline(child, paragraph)
                else:
                    self._block(child, replace(place, depth=level + 1))

    def _table(self, node: SyntaxTreeNode) -> None:
        rows = [row for group in node.children for row in group.children]
        table = self._document.add_table(len(rows), len(rows[0].children), style="Table Grid")
        table.table_direction = WD_TABLE_DIRECTION.RTL if self._right_to_left else None
        table.rows[0]._tr.get_or_add_trPr().append(element("tblHeader"))
        for row, table_row in zip(rows, table.rows, strict=True):
            for cell, table_cell in zip(row.children, table_row.cells, strict=True):
                paragraph = table_cell.paragraphs[0]
                paragraph.style = "Table Text"
                paragraph.alignment = ALIGNMENTS.get(str(cell.attrs.get("style")))
                self._inline(cell, self._directed(paragraph), *["strong"] * (cell.type == "th"))
        # A table has no space of its own below it, and two that touch become one.
        self._paragraph("Table Text")

    def _inline(self, parent: SyntaxTreeNode, paragraph: Paragraph, *styles: str) -> None:
        spans = spans_of(parent, self._keeps_lines, Span("", frozenset(styles)))
        for url, linked in groupby(spans, lambda span: span.url):
            runs = [run for span in linked for run in self._runs(span, paragraph)]
            if url:
                link = element("hyperlink", *(run._r for run in runs))
                link.rId = paragraph.part.relate_to(url, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
                paragraph._p.append(link)

    def _runs(self, span: Span, paragraph: Paragraph) -> Iterator[Run]:
        style = "Inline Code" if CODE in span.styles else "Hyperlink" if span.url else None
        # Word reverses the order of Latin words in a run that is marked right to left.
        for stretch in filter(None, LATIN.split(span.text)) if self._right_to_left else [span.text]:
            run = paragraph.add_run(stretch, style)
            run.font.bold = run.font.cs_bold = "strong" in span.styles or None
            run.font.italic = run.font.cs_italic = "em" in span.styles or None
            run.font.strike = "s" in span.styles or None
            run.font.rtl = (self._right_to_left and not LATIN.match(stretch)) or None
            yield run


def _without_clock(document: Document) -> bytes:
    saved, repacked = io.BytesIO(), io.BytesIO()
    document.save(saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(repacked, "w") as archive:
        for name in source.namelist():
            archive.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return repacked.getvalue()
