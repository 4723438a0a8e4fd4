"""Word documents, as they read with every tracked change accepted.

mammoth makes HTML of them. What it would lose or misplace is first rewritten as what it knows.
"""

import io
import re
from collections.abc import Iterator
from itertools import filterfalse, groupby
from typing import Any
from zipfile import ZipFile

import lxml.etree
import lxml.html
import mammoth

from agency.office.package import SOURCES_BOOKMARK, attribute, open_package, part_of
from agency.office.word_runs import Styles, keep_what_shows, runs_with, style_chain
from agency.sources.blocks import (
    MARGINS,
    Contents,
    Element,
    TextBlock,
    clean,
    ends_sentence,
    opening_heading,
    without_citations,
)
from agency.sources.cells import WIDEST_SPAN
from agency.sources.dates import dateline
from agency.sources.readers.equations import linear, local_name
from agency.sources.readers.hidden_text import remove, seen_fragment
from agency.sources.readers.markup import read_blocks
from agency.sources.readers.office.numbering import Numbering
from agency.sources.readers.office.properties import PROPERTIES, title_and_date
from agency.sources.readers.transcript import read_turns
from agency.sources.readers.typed_tables import typed_table

BODY = ("word/document", "word/footnotes", "word/endnotes")
MARGIN = ("word/header", "word/footer")
PAGE_NUMBER = re.compile(r"(?i)(?:page|of|[\W\d])*")
NUMBERING = "word/numbering.xml"
OWN_STAMP = b"identifier>agency:"
ROLES = {
    "skip": ("toc ", "table of", "index "),
    "code": ("macro text",),
    "item": ("list",),
    "h1": ("title",),
    **{f"h{level + 1}": (f"heading {level}",) for level in range(1, 5)},
    "h6": tuple(f"heading {level}" for level in range(5, 10)),
}
"""By how a style's name starts."""
CODE_STYLE = re.compile(r"(?i)\b(?:code|codeblock|sourcecode|preformatted|listing|verbatim)\b")
STYLE_MAP = "\n".join(
    [
        "p[style-name='code'] => pre:separator('\\n')",
        "p[style-name='item'] => ul > li:fresh",
        *(f"p[style-name='h{level}'] => h{level}:fresh" for level in range(1, 7)),
    ]
)
UNREAD = ("word/charts/chart", "word/diagrams/data", "word/embeddings/", "word/afchunk")
HEADING_CHARACTERS = 80


def read_word(data: bytes, numbered: bool = True) -> Contents:
    package, rewritten = open_package(data, ".docx"), io.BytesIO()
    names = package.namelist()
    styles = part_of(package, "word/styles.xml").iter("{*}style") if "word/styles.xml" in names else ()
    by_id = {attribute(style, "styleId"): style for style in styles}
    roles = {name: _role(name, by_id) for name in by_id}
    plain: list[str] = []
    is_own = PROPERTIES in names and OWN_STAMP in package.read(PROPERTIES)
    with ZipFile(rewritten, "w") as copy:
        for name in dict.fromkeys(names):
            if name.startswith(BODY) and name.endswith(".xml"):
                part = _rewritten(part_of(package, name), by_id)
                if numbered and NUMBERING in names and not is_own:
                    _number(part, Numbering(part_of(package, NUMBERING)), by_id)
                copy.writestr(name, lxml.etree.tostring(part))
                plain += _paragraphs(part)
            elif name.endswith((".xml", ".rels")):
                copy.writestr(name, package.read(name))

    def with_role(paragraph: Any) -> Any:
        role = roles.get(paragraph.style_id)
        is_bullet = role == "item" and paragraph.numbering
        return paragraph.copy(style_id=None, style_name=None if is_bullet else role)

    converted = mammoth.convert_to_html(
        rewritten,
        style_map=STYLE_MAP,
        include_embedded_style_map=False,
        transform_document=mammoth.transforms.paragraph(with_role),
        convert_image=lambda image: [],
    )
    margins = (part_of(package, name) for name in sorted(names) if name.startswith(MARGIN))
    # A header may say "Draft", and a footer who the company is. A page number says nothing.
    typed = (line for part in margins for line in _paragraphs(_rewritten(part, by_id)))
    lines = dict.fromkeys(filterfalse(PAGE_NUMBER.fullmatch, typed))
    blocks = _blocks(converted.value)
    if is_own:
        blocks, plain = without_citations(blocks, is_listed=SOURCES_BOOKMARK in converted.value), []
    blocks += [TextBlock("", "heading"), *(TextBlock(line, "item", place=MARGINS) for line in lines)]
    warnings = []
    if any(name.startswith(UNREAD) for name in names):
        warnings.append("its charts, diagrams or embedded files were not read. Add their figures as a table.")
    if any("w:sym" in message.message for message in converted.messages):
        warnings.append("it has symbols in a font that is not known. Type them again as ordinary characters.")
    title, date = title_and_date(package)
    return Contents(
        title or opening_heading(blocks), blocks, dateline(blocks) or date, "", warnings, [" ".join(plain)]
    )


def _paragraphs(part: Element) -> list[str]:
    pieces = ("{*}t", "{*}tab", "{*}ptab", "{*}br")
    return [clean("".join(each.text or " " for each in p.iter(*pieces))) for p in part.iter("{*}p")]


def _role(style_id: str, by_id: Styles) -> str | None:
    for each in style_chain(style_id, by_id):
        name, outline = (attribute(each.find(path), "val") for path in ("{*}name", "{*}pPr/{*}outlineLvl"))
        if CODE_STYLE.search(name):
            return "code"
        for known in (name.lower(), f"heading {int(outline) + 1}" if outline in tuple("012345") else ""):
            if role := next((role for role, starts in ROLES.items() if f"{known} ".startswith(starts)), None):
                return role
    return None


def _rewritten(part: Element, by_id: Styles) -> Element:
    space = part.tag.partition("}")[0] + "}"

    def new(*path: str, text: str | None = None) -> Element:
        top = inner = part.makeelement(space + path[0])
        for name in path[1:]:
            inner = lxml.etree.SubElement(inner, space + name)
        inner.text = text
        return top

    keep_what_shows(part, by_id)
    for element in list(_unsaid(part, by_id)):
        element.clear()
    for formula in list(part.iter("{*}oMathPara", "{*}oMath")):
        if formula.getparent() is not None and local_name(formula.getparent()) != "oMathPara":
            formula.getparent().replace(formula, new("r", "t", text=linear(formula)))
    # mammoth drops what a field holds, and closes up the words around a page break.
    lxml.etree.strip_tags(part, f"{space}fldSimple")
    for gap in part.iter(f"{space}br"):
        gap.attrib.clear()
    for late in list(part.iter("{*}gridBefore")):
        blanks = [new("tc", "p") for _ in range(min(int(attribute(late, "val") or 0), WIDEST_SPAN))]
        late.getparent().getparent()[:0] = blanks
    headers = (table.find("{*}tr") for table in part.iter(f"{space}tbl") if _has_header_row(table, by_id))
    for run in [run for row in headers for run in row.iter(f"{space}r")]:
        if run.find("{*}rPr") is None:
            run.insert(0, new("rPr"))
        run.find("{*}rPr").insert(0, new("b"))
    return part


def _number(part: Element, numbering: Numbering, by_id: Styles) -> None:
    """Other text refers to a clause by its number."""
    for paragraph in part.iterfind(".//{*}p"):
        if not paragraph.xpath("*/*/*[local-name()='del'] | ancestor::*[local-name()='Choice']"):
            styles = style_chain(attribute(paragraph.find("{*}pPr/{*}pStyle"), "val"), by_id)
            label, first = numbering.label([paragraph, *styles]), paragraph.find(".//{*}t")
            if label and first is not None:
                first.text = f"{label} {first.text or ''}"


def _unsaid(part: Element, by_id: Styles) -> Iterator[Element]:
    """Struck runs, and tables of contents."""
    for name in ("strike", "dstrike"):
        yield from runs_with(part, name, by_id)
    skipped = {name for name in by_id if _role(name, by_id) == "skip"}
    for style in part.iter("{*}pStyle"):
        if attribute(style, "val") in skipped:
            yield from style.getparent().getparent().iter("{*}r")


def _has_header_row(table: Element, by_id: Styles) -> bool:
    """Whether the table's style, or shading of its own, sets the first row apart."""
    rows, look = table.findall("{*}tr")[:3], table.find("{*}tblPr/{*}tblLook")
    fills = [[attribute(c.find("{*}tcPr/{*}shd"), "fill") for c in row.iterfind("{*}tc")] for row in rows]
    if len(rows) > 1 and all(fills[0]) and not set(fills[0]) & {"auto", *fills[1], *fills[-1]}:
        return True
    is_used = attribute(look, "firstRow") in ("1", "true") or int(attribute(look, "val") or "0", 16) & 0x20
    styles = style_chain(attribute(table.find("{*}tblPr/{*}tblStyle"), "val"), by_id)
    kinds = (attribute(each, "type") for style in styles for each in style.iterfind("{*}tblStylePr"))
    return bool(rows and is_used) and "firstRow" in kinds


def _blocks(html: str) -> list[TextBlock]:
    body = seen_fragment(html.replace("ol>", "ul>"))  # Each item has its number already.
    _tabulate(body)
    for paragraph in body.xpath(
        "p[strong][not(text()[normalize-space()])][not(*[not(self::strong)][. != ''])]"
    ):
        text = paragraph.text_content().strip()
        if len(text) < HEADING_CHARACTERS and not (
            ends_sentence(text) or set("$€£%") & set(text) or ": " in text
        ):
            paragraph.tag = "h6"
    blocks = read_blocks(body)
    is_talk = not any(block.kind in ("row", "code") for block in blocks)
    return (is_talk and read_turns([block.text for block in blocks])) or blocks


def _tabulate(body: Element) -> None:
    """Paragraphs whose columns are made with the Tab key."""
    for is_tabbed, group in groupby(
        list(body), lambda each: each.tag == "p" and "\t" in each.text_content().strip()
    ):
        paragraphs = list(group)
        if is_tabbed and (table := typed_table([each.text_content() for each in paragraphs])):
            paragraphs[0].addprevious(lxml.html.fragment_fromstring(table))
            remove(paragraphs)
