"""Word documents, as they read with every tracked change accepted."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import docx
from docx.opc.exceptions import OpcError
from docx.oxml.exceptions import XmlchemyError
from docx.oxml.ns import qn

from agency.errors import SourceError
from agency.sources.blocks import Block, Contents, as_raised, clean, unwrap
from agency.sources.limits import MAX_UNPACKED_BYTES, MAX_XML_BYTES, megabytes
from agency.sources.tables import describe_row, looks_like_header

Element = Any

# Word wraps a protected document in the container of the old .doc format.
OLE_MARK = b"\xd0\xcf\x11\xe0"
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    OpcError,
    XmlchemyError,
    EOFError,
    KeyError,
    ValueError,
    SyntaxError,
    RuntimeError,
    AttributeError,
)
SHOWN_RUNS = (
    ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom"
    " or w:rPr/*[self::w:vanish or self::w:strike or self::w:dstrike][not(@w:val='0' or @w:val='false')])]"
)
SPACING = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
HEADING_CHARACTERS = 80


def read_word(data: bytes) -> Contents:
    if data.startswith(OLE_MARK):
        raise SourceError("it is password-protected, or in the old .doc format. Save it as a plain .docx.")
    try:
        _check_unpacked_size(data)
        document = docx.Document(io.BytesIO(data))
        styles = {style.style_id: _lineage(style) for style in document.styles}
        blocks = list(_blocks(document.element.body, styles))
    except DAMAGE as error:
        raise SourceError("it is damaged, or not a Word document. Save it again as .docx.") from error
    opening = blocks[0].text if blocks and blocks[0].kind == "heading" else ""
    named = clean(document.core_properties.title or "")
    # python-docx makes this title up for a file that has no properties.
    return Contents(named if named not in ("", "Word Document") else opening, blocks)


def _check_unpacked_size(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
    markup = [part for part in parts if part.filename.endswith((".xml", ".rels"))]
    for group, limit in ((parts, MAX_UNPACKED_BYTES), (markup, MAX_XML_BYTES)):
        if sum(part.file_size for part in group) > limit:
            raise SourceError(f"it unpacks to more than {megabytes(limit)}. Split it into smaller files.")


def _lineage(style: Any) -> str:
    """Its name and its parent's, since house styles are built on the standard ones."""
    parent = getattr(style, "base_style", None)
    return f"{style.name}|{parent.name if parent else ''}".lower()


def _blocks(parent: Element, styles: dict[str, str]) -> Iterator[Block]:
    for child in parent:
        if child.tag == qn("w:p"):
            yield from _paragraph(child, styles)
            for box in child.xpath(".//w:txbxContent[not(ancestor::*[local-name()='Fallback'])]"):
                yield from _blocks(box, styles)
        elif child.tag == qn("w:tbl"):
            yield from _table(child, styles)
        elif child.tag in (qn("w:sdt"), qn("w:sdtContent"), qn("w:customXml")):
            yield from _blocks(child, styles)


def _runs(paragraph: Element) -> list[Element]:
    return [run for run in paragraph.xpath(SHOWN_RUNS) if next(run.iterancestors(qn("w:p"))) is paragraph]


def _text(runs: list[Element]) -> str:
    pieces = []
    for raised, group in groupby(runs, _is_raised):
        parts = (part for run in group for part in run)
        text = "".join(
            (part.text or "") if part.tag == qn("w:t") else SPACING.get(part.tag, "") for part in parts
        )
        pieces.append(as_raised(text) if raised else text)
    return "".join(pieces)


def _is_raised(run: Element) -> bool:
    return any(each.get(qn("w:val")) == "superscript" for each in run.iter(qn("w:vertAlign")))


def _paragraph(paragraph: Element, styles: dict[str, str]) -> list[Block]:
    style, runs = styles.get(paragraph.style, ""), _runs(paragraph)
    lines = [line for line in map(clean, _text(runs).split("\n")) if line]
    if not lines or style.startswith(("toc", "caption", "table of", "index")):
        return []
    text = " ".join(lines)
    if heading := re.search(r"(?:^|\|)(?:heading (\d)|title)", style):
        return [Block(text, "heading", int(heading[1] or 0) + 1)]
    if style.startswith("list") or paragraph.xpath("w:pPr/w:numPr"):
        return [Block(text, "item")]
    if _is_bold(runs) and len(text) < HEADING_CHARACTERS and not re.search(r"[.!。$€£%]|: ", text):
        return [Block(text, "heading", 2)]
    return unwrap(lines)


def _is_bold(runs: list[Element]) -> bool:
    return all(run.xpath("w:rPr/w:b[not(@w:val='0' or @w:val='false')]") for run in runs if run.text.strip())


def _is_marked_header(row: list[Element]) -> bool:
    runs = [run for cell in row for run in cell.xpath(SHOWN_RUNS)]
    return bool(row[0].xpath("../w:trPr/w:tblHeader")) or _is_bold(runs)


def _table(table: Element, styles: dict[str, str]) -> Iterator[Block]:
    rows = [list(row.iterchildren(qn("w:tc"))) for row in table.iterchildren(qn("w:tr"))]
    if len(rows) < 2 or max(map(len, rows)) < 2:
        for cell in (cell for row in rows for cell in row):
            yield from _blocks(cell, styles)
        return
    header: list[str] = []
    above: list[str] = []
    for row in rows:
        cells = _cells(row, above)
        is_first_full_row = len(row) > 1 and not above
        if is_first_full_row and looks_like_header(cells, _is_marked_header(row)):
            header = cells
        elif text := describe_row(header if len(row) > 1 else [], cells):
            yield Block(text, "row")
        above = cells if len(row) > 1 else above


def _cells(row: list[Element], above: list[str]) -> list[str]:
    cells: list[str] = []
    for cell in row:
        text = clean(" ".join(_text(_runs(paragraph)) for paragraph in cell.iter(qn("w:p"))))
        if cell.vMerge == "continue" and len(cells) < len(above):
            text = above[len(cells)]
        cells += [text] + [""] * (min(cell.grid_span, 63) - 1)
    return cells
