"""The paragraphs and table rows of a Word document, with its tracked changes accepted or rejected."""

import io
import re
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import docx
from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.exceptions import OpcError
from docx.oxml.ns import nsmap, qn
from lxml import etree

from agency.errors import InputError
from agency.render.syntax import PARSER, printable
from agency.render.word.spans import CODE, LIVE_SCHEMES, Span

Kind = Literal["text", "heading", "item", "quote", "code", "header", "row", "rule"]

INSERTED, DELETED = {qn("w:ins"), qn("w:moveTo")}, {qn("w:del"), qn("w:moveFrom")}
CHARACTERS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
NOT_TEXT = {
    "footnoteReference": "footnotes",
    "endnoteReference": "endnotes",
    **dict.fromkeys(("drawing", "pict", "object", "AlternateContent"), "pictures and text boxes"),
    "oMath": "equations",
}
KINDS: dict[str, Kind] = {"quote": "quote", "code": "code", "rule": "rule"}
TOGGLES = {"b": "strong", "i": "em", "strike": "s"}
CHARACTER_STYLES = {"strong": "strong", "emphasis": "em", "inline code": CODE}
HYPERLINK = re.compile(r'\s*HYPERLINK\s+"([^"]+)"(?:\s+\\l\s+"([^"]+)")?')


@dataclass
class Paragraph:
    kind: Kind
    cells: list[list[Span]]
    """Only a row has more than one."""
    level: int = 0
    """A heading's, from 1 for the title, or how deep an item is nested, from 0."""
    number: int | None = None
    comments: list[str] = field(default_factory=list)
    """The ids of those that start in it."""

    @property
    def text(self) -> str:
        return " | ".join("".join(span.text for span in cell).strip() for cell in self.cells)


def opened(data: bytes) -> Document:
    try:
        return docx.Document(io.BytesIO(data))
    except (zipfile.BadZipFile, zlib.error, OpcError, KeyError, ValueError, etree.XMLSyntaxError) as error:
        cause = "has a password or is an old .doc" if data[:2] == b"\xd0\xcf" else "is damaged or not a .docx"
        raise InputError(f"The file {cause}. Save it from Word as a plain .docx.") from error


def values(element: Any, path: str) -> list[Any]:
    """python-docx knows the prefixes only for the elements that it has a class for."""
    return list(etree._Element.xpath(element, path, namespaces=nsmap))  # type: ignore[arg-type]


class Body:
    def __init__(self, document: Document, *, accept: bool) -> None:
        self._part, self._gone = document.part, DELETED if accept else INSERTED
        self._styles = {style.style_id: style for style in document.styles}
        self._counts: Counter[tuple[str, int]] = Counter()
        self._fields: list[str] = []
        self._open: set[str] = set()
        self._started: list[str] = []
        self.anchors: dict[str, str] = defaultdict(str)
        """By a comment's id, the text that it is on."""
        self.left_out: set[str] = set()
        self.paragraphs = list(self._paragraphs(document.element.body))
        for last in self.paragraphs[-1:]:
            last.comments += self._started

    def _paragraphs(self, parent: Any) -> Iterator[Paragraph]:
        held: Paragraph | None = None
        for block in self._blocks(parent):
            if block.tag == qn("w:tbl"):
                yield from self._closed(held)
                yield from self._rows(block)
                held = None
                continue
            spans = list(self._spans(block, Span("")))
            if held and held.text:
                held.cells[0] += spans
            elif spans or not self._is_gone(block, "w:pPr/w:rPr/*"):
                held = self._styled(block, spans)
            # A paragraph whose end was deleted runs on into the next.
            if not self._is_gone(block, "w:pPr/w:rPr/*"):
                yield from self._closed(held)
                held = None
        yield from self._closed(held)

    def _blocks(self, parent: Any) -> Iterator[Any]:
        for child in parent:
            if child.tag in (qn("w:p"), qn("w:tbl")):
                yield child
            elif not self._marks_a_comment(child):
                yield from self._blocks(child)

    def _closed(self, paragraph: Paragraph | None) -> Iterator[Paragraph]:
        if paragraph and (paragraph.text.strip("| ") or paragraph.kind in ("rule", "header")):
            for id_ in self._open:
                self.anchors[id_] += "\n"
            started, self._started = self._started, []
            yield replace(paragraph, comments=started)

    def _rows(self, table: Any) -> Iterator[Paragraph]:
        kind: Kind = "header"
        for row in values(table, "w:tr | w:sdt/w:sdtContent/w:tr"):
            cells = [self._cell(cell) for cell in values(row, "w:tc | w:sdt/w:sdtContent/w:tc")]
            if not self._is_gone(row, "w:trPr/*"):
                yield from self._closed(Paragraph(kind, cells))
                kind = "row"

    def _cell(self, cell: Any) -> list[Span]:
        spans = [span for p in cell.iter(qn("w:p")) for span in (*self._spans(p, Span("")), Span(" "))]
        return [span._replace(text=span.text.replace("\n", " ")) for span in spans]

    def _is_gone(self, element: Any, path: str) -> bool:
        return any(mark.tag in self._gone for mark in values(element, path))

    def _styled(self, paragraph: Any, spans: list[Span]) -> Paragraph:
        style = self._styles.get("".join(values(paragraph, "w:pPr/w:pStyle/@w:val")))
        name = (style.name or "").lower() if style else ""
        if heading := re.fullmatch(r"title|heading ([1-9])", name):
            return Paragraph("heading", [spans], min(int(heading[1] or 0) + 1, 6))
        lists = values(paragraph, "w:pPr/w:numPr") + (values(style.element, "w:pPr/w:numPr") if style else [])
        list_id = "".join(values(lists[0], "w:numId/@w:val")) if lists else ""
        if not list_id.isdecimal() or not int(list_id):
            return Paragraph(KINDS.get(name, "text"), [spans])
        level = int("".join(values(lists[0], "w:ilvl/@w:val")) or 0)
        return Paragraph("item", [spans], level, self._number(list_id, level) if spans else None)

    def _number(self, list_id: str, level: int) -> int | None:
        defined = f"w:abstractNum[@w:abstractNumId=../w:num[@w:numId={list_id}]/w:abstractNumId/@w:val]"
        for found in values(self._part.numbering_part.element, f"{defined}/w:lvl[@w:ilvl={level}]"):
            if values(found, "w:numFmt/@w:val") != ["bullet"]:
                self._counts[list_id, level] += 1
                self._counts[list_id, level + 1] = 0
                return int("".join(values(found, "w:start/@w:val")) or 1) + self._counts[list_id, level] - 1
        return None

    def _spans(self, parent: Any, outer: Span, gone: bool = False) -> Iterator[Span]:
        for child in parent.iterchildren(etree.Element):
            name = etree.QName(child).localname
            if name in ("pPr", "rPr") or self._marks_a_comment(child):
                continue
            if name in NOT_TEXT:
                self.left_out.update(() if gone else [NOT_TEXT[name]])
            elif name in ("fldChar", "instrText", "delInstrText"):
                self._follow_field(child)
            elif name in ("t", "delText") or child.tag in CHARACTERS:
                text = printable(child.text or CHARACTERS.get(child.tag, ""))
                if text and not gone and child.get(qn("w:type")) not in ("page", "column"):
                    for id_ in self._open:
                        self.anchors[id_] += text
                    yield outer._replace(text=text, url=outer.url or _address("".join(self._fields[-1:])))
            else:
                yield from self._spans(child, self._inside(child, outer), gone or child.tag in self._gone)

    def _inside(self, element: Any, outer: Span) -> Span:
        if element.tag == qn("w:r"):
            style = self._styles.get("".join(values(element, "w:rPr/w:rStyle/@w:val")))
            on = values(element, "w:rPr/*[not(@w:val='0' or @w:val='false' or @w:val='off')]")
            styles = {TOGGLES.get(etree.QName(toggle).localname, "") for toggle in on}
            styles.add(CHARACTER_STYLES.get((style.name or "").lower(), "") if style else "")
            return outer._replace(styles=frozenset(styles - {""}))
        link = self._part.rels.get(element.get(qn("r:id")))
        if link is not None and link.reltype == RELATIONSHIP_TYPE.HYPERLINK:
            return outer._replace(url=_joined(link.target_ref, element.get(qn("w:anchor"))))
        return outer._replace(url=_address(element.get(qn("w:instr"), "")) or outer.url)

    def _follow_field(self, element: Any) -> None:
        """Word turns a link into a field when a change in it is tracked."""
        step = element.get(qn("w:fldCharType"))
        if step == "begin":
            self._fields.append("")
        elif step == "end":
            del self._fields[-1:]
        elif self._fields:
            self._fields[-1] += element.text or ""

    def _marks_a_comment(self, element: Any) -> bool:
        id_ = element.get(qn("w:id"))
        if element.tag == qn("w:commentRangeEnd"):
            self._open.discard(id_)
        elif element.tag in (qn("w:commentRangeStart"), qn("w:commentReference")):
            self._started += [id_] * (id_ not in self.anchors)
            self.anchors.setdefault(id_, "")
            self._open.update([id_] * (element.tag == qn("w:commentRangeStart")))
        else:
            return False
        return True


def _address(instruction: str) -> str:
    return _joined(link[1], link[2]) if (link := HYPERLINK.match(instruction)) else ""


def _joined(url: str, fragment: str | None) -> str:
    whole = f"{url}#{fragment}" if fragment else url
    return PARSER.normalizeLink(whole) if whole.lower().startswith(LIVE_SCHEMES) else ""
