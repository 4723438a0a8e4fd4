"""The paragraphs and table rows of a Word document, with its tracked changes accepted or rejected."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from lxml import etree

from agency.errors import InputError
from agency.office.package import attribute, is_on
from agency.office.word_runs import keep_what_shows, style_chain
from agency.render.images import cropped
from agency.render.paragraphs import Look, Paragraph
from agency.render.spans import CODE, LIVE_SCHEMES, PICTURE, Span
from agency.render.syntax import PARSER, one_line, printable
from agency.render.word.package import values
from agency.render.word.styles import CODE_FONT

INSERTED, DELETED = {qn("w:ins"), qn("w:moveTo")}, {qn("w:del"), qn("w:moveFrom")}
CHARACTERS = {"tab": "\t", "br": "\n", "noBreakHyphen": "-"}
NOT_TEXT = {
    "footnoteReference": "footnotes",
    "endnoteReference": "endnotes",
    **dict.fromkeys(("drawing", "pict", "object", "AlternateContent"), "shapes, charts and text boxes"),
    "oMath": "equations",
    "sym": "symbols in unknown fonts",
}
LOOKS: dict[str, Look] = {"quote": "quote", "code": "code", "rule": "rule", "caption": "caption"}
HEADINGS = {"title": 1} | {f"heading {level}": min(level + 1, 6) for level in range(1, 10)}
TOGGLES = {"b": "strong", "i": "em", "strike": "s", "dstrike": "s"}
CHARACTER_STYLES = {"strong": "strong", "emphasis": "em", "inline code": CODE}
HYPERLINK = re.compile(r'\s*HYPERLINK\s+"([^"]+)"(?:\s+\\l\s+"([^"]+)")?')


class Body:
    def __init__(
        self, document: Document, source_of: Callable[[bytes, str], str], accept: bool = True
    ) -> None:
        """`source_of` names a picture, given its bytes and its alt text."""
        self._part, self._gone, self._source_of = document.part, DELETED if accept else INSERTED, source_of
        self._styles = {style.style_id: style.element for style in document.styles}
        keep_what_shows(document.element, self._styles)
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
        if paragraph:
            for id_ in self._open:
                self.anchors[id_] += "\n"
            started, self._started = self._started, []
            yield replace(paragraph, comments=started)

    def _rows(self, table: Any) -> Iterator[Paragraph]:
        look: Look = "header"
        for row in values(table, "w:tr | w:sdt/w:sdtContent/w:tr"):
            cells = [self._cell(cell) for cell in values(row, "w:tc | w:sdt/w:sdtContent/w:tc")]
            if not self._is_gone(row, "w:trPr/*"):
                yield from self._closed(Paragraph(look, cells))
                look = "row"

    def _cell(self, cell: Any) -> list[Span]:
        spans = [span for p in cell.iter(qn("w:p")) for span in (*self._spans(p, Span("")), Span(" "))]
        return [span._replace(text=span.text.replace("\n", " ")) for span in spans]

    def _is_gone(self, element: Any, path: str) -> bool:
        return any(mark.tag in self._gone for mark in values(element, path))

    def _styled(self, paragraph: Any, spans: list[Span]) -> Paragraph:
        styles = list(style_chain("".join(values(paragraph, "w:pPr/w:pStyle/@w:val")), self._styles))
        names = [attribute(style.find("{*}name"), "val").lower() for style in styles]
        if names and names[0] in HEADINGS:
            return Paragraph("heading", [spans], HEADINGS[names[0]])
        lists = [found for each in (paragraph, *styles) for found in values(each, "w:pPr/w:numPr")]
        list_id = "".join(values(lists[0], "w:numId/@w:val")) if lists else ""
        if not list_id.isdecimal() or not int(list_id):
            return Paragraph(next((LOOKS[name] for name in names if name in LOOKS), "text"), [spans])
        level = int("".join(values(lists[0], "w:ilvl/@w:val")) or 0)
        return Paragraph("item", [spans], level + 1, self._number(list_id, level))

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
                yield from () if gone else self._picture(child, NOT_TEXT[name])
            elif name in ("fldChar", "instrText", "delInstrText"):
                self._follow_field(child)
            elif name in ("t", "delText", *CHARACTERS):
                text = printable(child.text or CHARACTERS.get(name, "")).replace(PICTURE, "")
                if text and not gone and child.get(qn("w:type")) not in ("page", "column"):
                    for id_ in self._open:
                        self.anchors[id_] += text
                    yield outer._replace(text=text, url=outer.url or _address("".join(self._fields[-1:])))
            else:
                yield from self._spans(child, self._inside(child, outer), gone or child.tag in self._gone)

    def _picture(self, element: Any, what: str) -> Iterator[Span]:
        """Whatever else the element holds is noted as left out."""
        links = [
            self._part.rels.get(id_) for id_ in values(element, "*/a:graphic/*/pic:pic//a:blip/@r:embed")
        ]
        if not links or links[0] is None or links[0].is_external:
            # Google Docs draws a rule as a shape.
            self.left_out.update([] if element.find("{*}rect") is not None else [what])
            return
        edges = ("".join(values(element, f".//a:srcRect/@{side}")) or "0" for side in "ltrb")
        shares = [float(edge[:-1]) / 100 if edge.endswith("%") else int(edge) / 100_000 for edge in edges]
        alt = one_line("".join(values(element, "*/wp:docPr/@descr")))
        try:
            yield Span(
                PICTURE, source=self._source_of(cropped(links[0].target_part.blob, shares), alt), alt=alt
            )
        except InputError as error:
            self.left_out.add(f"pictures that cannot be read ({error})")

    def _inside(self, element: Any, outer: Span) -> Span:
        if element.tag == qn("w:r"):
            style = self._styles.get("".join(values(element, "w:rPr/w:rStyle/@w:val")))
            name = attribute(style.find("{*}name"), "val").lower() if style is not None else ""
            styles = {
                TOGGLES.get(etree.QName(e).localname, "") for e in values(element, "w:rPr/*") if is_on(e)
            }
            is_code = values(element, "w:rPr/w:rFonts/@w:ascii") == [CODE_FONT]
            styles.add(CODE if is_code else CHARACTER_STYLES.get(name, ""))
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
