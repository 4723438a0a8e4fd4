"""The paragraphs and table rows of a reviewed Word document."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from lxml import etree

from agency.errors import InputError
from agency.office.package import attribute, is_on
from agency.office.word_runs import style_chain
from agency.render.images import cropped
from agency.render.paragraphs import Look, Paragraph
from agency.render.spans import CODE, LIVE_SCHEMES, PICTURE, TextRun
from agency.render.syntax import PARSER, one_line, printable
from agency.render.word.accepting import accept_all
from agency.render.word.package import COMMENT_MARKS, text_in, value, values
from agency.render.word.styles import CODE_FONT

CHARACTERS = {"t": "", "tab": "\t", "br": "\n", "noBreakHyphen": "-"}
NOT_TEXT = {
    **dict.fromkeys(("drawing", "pict", "object"), "shapes and charts"),
    "oMath": "equations",
    "sym": "symbols in unknown fonts",
}
LOOKS: dict[str, Look] = {"quote": "quote", "code": "code", "rule": "rule", "caption": "caption"}
HEADINGS = {"title": 1} | {f"heading {level}": min(level + 1, 6) for level in range(1, 10)}
TOGGLES = {"b": "strong", "i": "em", "strike": "s", "dstrike": "s"}
CHARACTER_STYLES = {"strong": "strong", "emphasis": "em", "inline code": CODE}
HYPERLINK = re.compile(r'\s*HYPERLINK\s+"([^"]+)"(?:\s+\\l\s+"([^"]+)")?')


class Body:
    def __init__(self, document: Document, source_of: Callable[[bytes, str], str]) -> None:
        """`source_of` names a picture, given its bytes and its alt text. The document is changed."""
        self._part, self._source_of = document.part, source_of
        self._styles = {style.style_id: style.element for style in document.styles}
        self._counts: Counter[tuple[str, int]] = Counter()
        self._fields: list[str] = []
        self._open: set[str] = set()
        self._started: list[str] = []
        self.anchors: dict[str, str] = {}
        """By a comment's id, the text that it is on."""
        self.boxes: dict[str, str] = {}
        """The words of each text box, under an id that stands among the comments' ids."""
        self.left_out: set[str] = set()
        accept_all(document, self._styles)
        self.paragraphs = [*map(self._with_comments, self._paragraphs(document.element.body))]

    def _paragraphs(self, parent: Any) -> Iterator[Paragraph]:
        for child in parent:
            if child.tag == qn("w:p"):
                yield self._styled(child, list(self._spans(child, TextRun(""))))
            elif child.tag == qn("w:tbl"):
                for at, row in enumerate(values(child, "w:tr | w:sdt/w:sdtContent/w:tr")):
                    cells = map(self._cell, values(row, "w:tc | w:sdt/w:sdtContent/w:tc"))
                    yield Paragraph("row" if at else "header", list(cells))
            elif child.tag in COMMENT_MARKS:
                self._follow_comment(child)
            else:
                yield from self._paragraphs(child)

    def _with_comments(self, paragraph: Paragraph) -> Paragraph:
        for id_ in self._open:
            self.anchors[id_] += "\n"
        started, self._started = self._started, []
        return replace(paragraph, comments=started)

    def _cell(self, cell: Any) -> list[TextRun]:
        spans = [span for p in self._paragraphs(cell) for each in p.cells for span in (*each, TextRun(" "))]
        return [span._replace(text=span.text.replace("\n", " ")) for span in spans]

    def _styled(self, paragraph: Any, spans: list[TextRun]) -> Paragraph:
        styles = list(style_chain(value(paragraph, "w:pPr/w:pStyle/@w:val"), self._styles))
        names = [_name(style) for style in styles]
        if names and names[0] in HEADINGS:
            return Paragraph("heading", [spans], HEADINGS[names[0]])
        lists = [found for each in (paragraph, *styles) for found in values(each, "w:pPr/w:numPr")]
        list_id = value(lists[0], "w:numId/@w:val") if lists else ""
        if not list_id.isdecimal() or not int(list_id):
            return Paragraph(next((LOOKS[name] for name in names if name in LOOKS), "text"), [spans])
        level = int(value(lists[0], "w:ilvl/@w:val") or 0)
        return Paragraph("item", [spans], level + 1, self._number(list_id, level))

    def _number(self, list_id: str, level: int) -> int | None:
        defined = f"w:abstractNum[@w:abstractNumId=../w:num[@w:numId={list_id}]/w:abstractNumId/@w:val]"
        for found in values(self._part.numbering_part.element, f"{defined}/w:lvl[@w:ilvl={level}]"):
            if value(found, "w:numFmt/@w:val") != "bullet":
                self._counts[list_id, level] += 1
                self._counts[list_id, level + 1] = 0
                return int(value(found, "w:start/@w:val") or 1) + self._counts[list_id, level] - 1
        return None

    def _spans(self, parent: Any, outer: TextRun) -> Iterator[TextRun]:
        for child in parent.iterchildren(etree.Element):
            name = etree.QName(child).localname
            if child.tag in COMMENT_MARKS:
                self._follow_comment(child)
            elif name in ("fldChar", "instrText"):
                self._follow_field(child)
            elif name in NOT_TEXT:
                yield from self._picture(child, NOT_TEXT[name])
            elif name in CHARACTERS:
                text = printable(child.text or CHARACTERS[name]).replace(PICTURE, "")
                if text and child.get(qn("w:type")) not in ("page", "column"):
                    for id_ in self._open:
                        self.anchors[id_] += text
                    yield outer._replace(text=text, url=outer.url or _address("".join(self._fields[-1:])))
            elif name not in ("pPr", "rPr"):
                yield from self._spans(child, self._inside(child, outer))

    def _picture(self, element: Any, what: str) -> Iterator[TextRun]:
        """Whatever else the element holds is kept as a text box, or noted as left out."""
        boxes = list(filter(None, map(text_in, values(element, ".//w:txbxContent"))))
        for text in boxes:
            self.boxes[id_ := f"box {len(self.boxes)}"] = text
            self._started.append(id_)
        link = self._part.rels.get(value(element, ".//pic:pic//a:blip/@r:embed"))
        if link is None or link.is_external:
            # Google Docs draws a rule as a shape.
            self.left_out.update([] if boxes or element.find("{*}rect") is not None else [what])
            return
        edges = (value(element, f".//a:srcRect/@{side}") or "0" for side in "ltrb")
        shares = [float(edge[:-1]) / 100 if edge.endswith("%") else int(edge) / 100_000 for edge in edges]
        alt = one_line(value(element, "*/wp:docPr/@descr"))
        try:
            yield TextRun(
                PICTURE, source=self._source_of(cropped(link.target_part.blob, shares), alt), alt=alt
            )
        except InputError as error:
            self.left_out.add(f"pictures that cannot be read ({error})")

    def _inside(self, element: Any, outer: TextRun) -> TextRun:
        if element.tag == qn("w:r"):
            style = self._styles.get(value(element, "w:rPr/w:rStyle/@w:val"))
            named = "" if style is None else CHARACTER_STYLES.get(_name(style), "")
            toggles = (etree.QName(each).localname for each in values(element, "w:rPr/*") if is_on(each))
            is_code = value(element, "w:rPr/w:rFonts/@w:ascii") == CODE_FONT
            styles = {CODE if is_code else named, *map(TOGGLES.get, toggles)}
            return outer._replace(styles=frozenset(filter(None, styles)))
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

    def _follow_comment(self, mark: Any) -> None:
        id_ = mark.get(qn("w:id"))
        if id_ not in self.anchors:
            self.anchors[id_] = ""
            self._started.append(id_)
        if mark.tag == qn("w:commentRangeStart"):
            self._open.add(id_)
        else:
            self._open.discard(id_)


def _name(style: Any) -> str:
    return attribute(style.find("{*}name"), "val").lower()


def _address(instruction: str) -> str:
    return _joined(link[1], link[2]) if (link := HYPERLINK.match(instruction)) else ""


def _joined(url: str, fragment: str | None) -> str:
    whole = f"{url}#{fragment}" if fragment else url
    return PARSER.normalizeLink(whole) if whole.lower().startswith(LIVE_SCHEMES) else ""
