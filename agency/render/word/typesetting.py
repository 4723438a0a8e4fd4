"""A piece as a Word document."""

import hashlib
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from docx.document import Document
from docx.enum.table import WD_TABLE_DIRECTION
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.shared import Emu, Inches, Twips
from docx.text.paragraph import Paragraph as WordParagraph
from docx.text.run import Run

from agency.office.package import SOURCES_BOOKMARK
from agency.render.edition import Edition
from agency.render.paragraphs import Paragraph, paragraphs_of
from agency.render.pictures import PIXELS_PER_INCH, picture_of
from agency.render.printing import SOURCES, printed
from agency.render.spans import CODE, TextRun
from agency.render.word.styles import DEEPEST_LIST, INDENT, element, new_list
from agency.render.word.template import empty_document
from agents.piece.markdown import piece_markdown, unmarked
from agents.text.language import is_right_to_left

ALIGNMENTS = {"center": WD_ALIGN_PARAGRAPH.CENTER, "right": WD_ALIGN_PARAGRAPH.RIGHT}
STYLES = {"text": "Normal", "quote": "Quote", "code": "Code", "rule": "Rule", "caption": "Caption"}
CORE_PROPERTY_LIMIT = 255
STAMP_OPENING = "agency:3:"
TALLEST_PICTURE = Inches(8)
SPARE_LETTERS, LONGEST_CELL = 5, 40
"""A column is as wide as its longest cell and a margin, and a cell longer than this wraps."""
LATIN = re.compile(r"([A-Za-zÀ-ɏ](?:[ -~À-ɏ]*[A-Za-z0-9À-ɏ])?)")


def to_docx(edition: Edition) -> bytes:
    document = empty_document(edition.language, edition.template)
    properties = document.core_properties
    properties.title = edition.title[:CORE_PROPERTY_LIMIT]
    properties.comments = edition.description[:CORE_PROPERTY_LIMIT]
    properties.identifier = stamp(edition)
    _Typesetter(document, edition).write(paragraphs_of(edition))
    return _without_clock(document)


def stamp(edition: Edition) -> str:
    """Names this version of the text, so that a reviewed copy of another is known for one."""
    text = piece_markdown(printed(replace(edition, draft=False)), unmarked)
    return STAMP_OPENING + hashlib.sha256(text.encode()).hexdigest()[:16]


class _Typesetter:
    def __init__(self, document: Document, edition: Edition) -> None:
        self._document, self._edition = document, edition
        self._right_to_left = is_right_to_left(edition.language)
        self._lists: dict[tuple[int, int | None], int] = {}
        """The list that would go on with an item of this level and number."""
        # python-docx searches every style each time that it is given a name.
        self._style_ids = {(style.name or "").lower(): style.style_id for style in document.styles}

    def write(self, paragraphs: list[Paragraph]) -> None:
        for table, group in groupby(paragraphs, lambda each: each.look in ("header", "row") and each.block):
            if table:
                self._table(list(group), table["alignments"])
            else:
                for paragraph in group:
                    self._paragraph(paragraph)

    def _paragraph(self, paragraph: Paragraph) -> None:
        written, level = self._document.add_paragraph(), paragraph.level
        if paragraph.look == "heading":
            self._style(written, f"Heading {level - 1}" if level > 1 else "Title")
            if paragraph.section and paragraph.section["id"] == SOURCES:
                written._p.append(element("bookmarkStart", id=0, name=SOURCES_BOOKMARK))
                written._p.append(element("bookmarkEnd", id=0))
        elif paragraph.look == "item":
            self._style(written, "List Bullet" if paragraph.number is None else "List Number")
            self._number(written, min(level - 1, DEEPEST_LIST), paragraph.number)
        else:
            self._style(written, STYLES[paragraph.look])
            written.paragraph_format.left_indent = Twips(INDENT * level) if level else None
        if paragraph.look == "code":
            written.add_run(paragraph.cells[0][0].text)
        else:
            self._inline(paragraph.cells[0], written)
        if paragraph.block and paragraph.block["kind"] == "figure" and paragraph.block["sentences"][1:]:
            written.paragraph_format.keep_with_next = paragraph.look != "caption"

    def _style(self, written: WordParagraph, style: str) -> None:
        written._p.style = self._style_ids[style.lower()]
        if self._right_to_left and style != "Code":
            written._p.get_or_add_pPr().append(element("bidi"))

    def _number(self, written: WordParagraph, level: int, number: int | None) -> None:
        list_id = self._lists.pop((level, number), None) or new_list(self._document, level, number)
        self._lists[level, None if number is None else number + 1] = list_id
        numbering = element("numPr", element("ilvl", val=level), element("numId", val=list_id))
        written._p.get_or_add_pPr().insert_element_before(numbering, "w:bidi")

    def _table(self, rows: list[Paragraph], alignments: list[str]) -> None:
        table = self._document.add_table(len(rows), len(alignments), style="Table Grid")
        table.table_direction = WD_TABLE_DIRECTION.RTL if self._right_to_left else None
        table.rows[0]._tr.get_or_add_trPr().append(element("tblHeader"))
        lengths = zip(
            *([sum(len(span.text) for span in cell) for cell in row.cells] for row in rows), strict=False
        )
        shares = [SPARE_LETTERS + min(max(column), LONGEST_CELL) for column in lengths]
        for column, share in zip(table.columns, shares, strict=False):
            for each in (column, *column.cells):
                each.width = Emu(self._document._block_width * share // sum(shares))
        for row, table_row in zip(rows, table.rows, strict=True):
            bold = {"strong"} if row.look == "header" else set()
            for spans, cell, alignment in zip(row.cells, table_row.cells, alignments, strict=False):
                written = cell.paragraphs[0]
                self._style(written, "Table Text")
                written.alignment = ALIGNMENTS.get(alignment)
                self._inline([span._replace(styles=span.styles | bold) for span in spans], written)
        # A table has no space of its own below it, and two that touch become one.
        self._style(self._document.add_paragraph(), "Table Text")

    def _inline(self, spans: list[TextRun], written: WordParagraph) -> None:
        for url, linked in groupby(spans, lambda span: span.url):
            runs = [run for span in linked for run in self._runs(span, written)]
            if url:
                link = element("hyperlink", *(run._r for run in runs))
                link.rId = written.part.relate_to(url, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
                written._p.append(link)

    def _runs(self, span: TextRun, written: WordParagraph) -> Iterator[Run]:
        if span.source:
            yield self._picture(span, written.add_run())
            return
        style = "Inline Code" if CODE in span.styles else "Hyperlink" if span.url else ""
        # Word reverses the order of Latin words in a run that is marked right to left.
        for stretch in filter(None, LATIN.split(span.text)) if self._right_to_left else [span.text]:
            run = written.add_run(stretch)
            run._r.style = self._style_ids.get(style.lower())
            run.font.bold = run.font.cs_bold = "strong" in span.styles or None
            run.font.italic = run.font.cs_italic = "em" in span.styles or None
            run.font.strike = "s" in span.styles or None
            run.font.rtl = (self._right_to_left and not LATIN.match(stretch)) or None
            yield run

    def _picture(self, span: TextRun, run: Run) -> Run:
        picture = picture_of(self._edition, span.source, span.alt)
        width, height = (Inches(pixels / PIXELS_PER_INCH) for pixels in picture.size)
        scale = min(1, self._document._block_width / width, TALLEST_PICTURE / height)
        shape = run.add_picture(io.BytesIO(picture.data), int(width * scale), int(height * scale))
        shape._inline.attrib.update({"distL": "0", "distR": "0"})
        shape._inline.docPr.set("descr", span.alt)
        return run


def _without_clock(document: Document) -> bytes:
    saved, repacked = io.BytesIO(), io.BytesIO()
    document.save(saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(repacked, "w") as archive:
        for name in source.namelist():
            archive.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return repacked.getvalue()
