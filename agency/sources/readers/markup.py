"""The blocks that a reader of an HTML tree would see as text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import lxml.etree
import lxml.html

from agency.errors import SourceError
from agency.sources.blocks import Block, as_raised, clean, ends_sentence, join_lines, unwrap
from agency.sources.tables import describe_row

# lxml's stubs leave out most of lxml.html.
Element = Any

NOT_TEXT = {
    *("script", "style", "noscript", "template", "svg", "canvas", "iframe", "object", "video", "audio"),
    *("nav", "button", "select", "textarea", "dialog", "figcaption", "rt", "rp", "del", "s", "strike"),
    *("annotation", "annotation-xml"),
}
HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCKS = {
    *("p", "div", "section", "article", "main", "header", "footer", "aside", "blockquote", "center"),
    *("ul", "ol", "li", "dl", "dt", "dd", "table", "tr", "td", "th", "caption", "figure", "hr", "pre"),
    *("details", "summary", "address", "form", "fieldset", "body", *HEADINGS),
}
HIDING = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|(?<![-\w])color\s*:\s*transparent"
    r"|(?:opacity|font-size)\s*:\s*0(?:\.0+)?(?:px|pt|r?em|%)?\s*(?:[;!]|$)"
    r"|(?<![-\w])(?:left|top|text-indent|margin-left)\s*:\s*-\d{4}"
    r"|^(?=.*overflow\s*:\s*hidden).*(?<![-\w])(?:max-)?(?:height|width)\s*:\s*[01](?:px)?\s*(?:[;!]|$)",
    re.IGNORECASE | re.DOTALL,
)
HIDING_CLASSES = {".sr-only", ".visually-hidden", ".screen-reader-text", ".headerlink", ".mw-editsection"}
FOOTNOTE_MARK = re.compile(r"\s*\[[^\]]{1,20}\]\s*")
LINE_BREAK = "\u2028"
MAX_HEADING_CHARACTERS = 200


def parse(text: str) -> Element:
    """The tree, without whatever a browser would not show as text."""
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    # A parser drops what follows a closing tag that a browser would overlook.
    text = re.sub(r"</(?:body|html)\s*>", "", text, flags=re.IGNORECASE)
    try:
        tree: Element = lxml.html.document_fromstring(text.encode(), parser=parser)
    except lxml.etree.ParserError as error:
        raise SourceError("it has no text.") from error
    if parser.error_log.filter_from_fatals():
        # The parser has stopped part of the way through.
        raise SourceError("its tags are nested too deeply to read. Print it to PDF from a browser.")
    _move_into_the_body(tree)
    _open_accordions(tree)
    hiding = HIDING_CLASSES | set(_hiding_selectors(tree))
    for element in [e for e in tree.iterfind("body//*") if _is_unseen(e, hiding)]:
        element.drop_tree()
    for raised in tree.iter("sup"):
        raised.text = f".{raised.text}" if _is_cents(raised) else as_raised(raised.text or "")
    return tree


def _is_cents(raised: Element) -> bool:
    """A price tag, where the raised digits are no footnote: nothing but a price stands before them."""
    parent = raised.getparent()
    if not re.fullmatch(r"\d\d", raised.text or "") or len(parent) > 4:
        return False
    return bool(re.match(rf"[^.]{{0,20}}?[$€£] ?\d{{1,3}}{raised.text}(?!\d)", parent.text_content()))


def _move_into_the_body(tree: Element) -> None:
    """The <body> tag is optional, and the parser does not know that an <article> opens it."""
    if stray := tree.xpath("head/*[self::article or self::main or self::section or self::header]"):
        body = tree.find("body") if tree.find("body") is not None else lxml.etree.SubElement(tree, "body")
        body[:0] = [stray[0], *stray[0].itersiblings()]


def _open_accordions(tree: Element) -> None:
    """A reader can open a question's panel, so its answer is not hidden text."""
    for button in tree.xpath("//button[@aria-expanded][contains(., '?') or contains(., '？')]"):
        panels = tree.xpath("//*[@id=$id]", id=button.get("aria-controls", ""))
        for panel in panels or button.xpath("following-sibling::*[1]"):
            panel.attrib.clear()
        button.tag = "span" if button.getparent().tag in HEADINGS else "p"


def _hiding_selectors(tree: Element) -> Iterator[str]:
    """Those of the page's own style sheets. Rules for print or for some screens do not count."""
    for sheet in tree.iter("style"):
        if sheet.get("media", "all") not in ("all", "screen"):
            continue
        depth, before = 0, ""
        for text, brace in re.findall(
            r"([^{}]*)([{}]|$)", re.sub(r"(?s)/\*.*?(?:\*/|$)", "", sheet.text or "")
        ):
            if brace == "}" and depth == 1 and HIDING.search(text.strip()):
                yield from (selector.strip() for selector in before.split(";")[-1].split(","))
            depth, before = depth + (1 if brace == "{" else -1), text


def _is_unseen(element: Element, hiding: set[str]) -> bool:
    tag = element.tag
    if tag in NOT_TEXT or (tag == "sup" and _is_footnote_mark(element)):
        return True
    if not element.attrib:
        return False
    names = [f".{name}" for name in element.get("class", "").split()] + [f"#{element.get('id')}"]
    return (
        element.get("hidden") not in (None, "until-found")
        or element.get("aria-hidden") == "true"
        or element.get("role") == "navigation"
        or any(name in hiding or tag + name in hiding for name in names)
        or bool(HIDING.search(element.get("style", "")))
    )


def _is_footnote_mark(element: Element) -> bool:
    linked = element.find(".//a") is not None or element.getparent().tag == "a"
    return linked or bool(FOOTNOTE_MARK.fullmatch(element.text_content()))


def read_blocks(element: Element) -> list[Block]:
    walk = _Walk()
    walk.visit(element)
    walk.flush()
    return walk.blocks


class _Walk:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.text: list[str] = []
        self.linked = 0
        self.list_depth = 0
        self.term = ""

    def visit(self, element: Element, in_link: bool = False) -> None:
        tag = element.tag
        if tag in BLOCKS:
            self.flush()
        if tag == "pre":
            return
        if tag == "table" and _holds_data(element):
            self.blocks += _rows(element)
        elif tag in HEADINGS and len(title := _flat(element)) <= MAX_HEADING_CHARACTERS:
            self.blocks += [Block(title.rstrip("¶ "), "heading", HEADINGS[tag])] if title else []
        elif tag == "dt" and len(term := _flat(element)) <= MAX_HEADING_CHARACTERS:
            self.term = term
        else:
            self._descend(element, in_link or (tag == "a" and "href" in element.attrib))

    def _descend(self, element: Element, in_link: bool) -> None:
        tag = element.tag
        self.list_depth += tag == "li"
        self._add(LINE_BREAK if tag == "br" else element.text, in_link)
        for child in element:
            self.visit(child, in_link)
            self._add(child.tail, in_link)
        if tag in BLOCKS:
            self.flush()
        self.list_depth -= tag == "li"

    def _add(self, text: str | None, in_link: bool) -> None:
        if text:
            self.text.append(text)
            self.linked += len("".join(text.split())) if in_link else 0

    def flush(self) -> None:
        raw, linked = "".join(self.text), self.linked
        self.text, self.linked = [], 0
        if not raw.strip() or _is_menu(raw, linked):
            return
        for paragraph in re.split(f"{LINE_BREAK}\\s*{LINE_BREAK}", raw):
            for block in unwrap([line for line in map(clean, paragraph.split(LINE_BREAK)) if line]):
                if self.term:
                    joint = " " if ends_sentence(self.term) else ": "
                    block, self.term = replace(block, text=self.term.rstrip(":") + joint + block.text), ""
                self.blocks.append(replace(block, kind="item") if self.list_depth else block)


def _is_menu(text: str, linked: int) -> bool:
    share = linked / len("".join(text.split()))
    return share > (0.9 if ends_sentence(text.strip()) else 0.6)


def _flat(element: Element) -> str:
    for part in element.iter("br", "p", "div", "li"):
        part.tail = " " + (part.tail or "")
    return clean(element.text_content())


def _holds_data(table: Element) -> bool:
    """Old pages and emails use tables for layout, and their cells hold whole articles."""
    if table.get("role") == "presentation" or table.xpath(".//table|.//h1|.//h2|.//h3|.//td[count(p)>2]"):
        return False
    return bool(table.xpath("count(.//tr[count(td|th)>1])") > 1)


def _rows(table: Element) -> Iterator[Block]:
    header: list[str] = []
    carried: dict[int, tuple[str, int]] = {}
    for row in table.iter("tr"):
        cells = row.xpath("td|th")
        texts = _spread(cells, carried)
        if len(cells) > 1 and all(_is_header_cell(cell) for cell in cells):
            header = texts
        elif text := describe_row(header if len(cells) > 1 else [], texts):
            linked = sum(len("".join(link.text_content().split())) for link in row.iterfind(".//a[@href]"))
            if not _is_menu(join_lines(texts), linked):
                yield Block(text, "row")


def _is_header_cell(cell: Element) -> bool:
    bold = "".join(cell.xpath(".//b//text()|.//strong//text()"))
    return cell.tag == "th" or clean(bold) == clean(cell.text_content())


def _spread(cells: list[Element], carried: dict[int, tuple[str, int]]) -> list[str]:
    """The row's text by column, with cells that reach down from the rows above."""
    texts: list[str] = []

    def fill() -> None:
        while len(texts) in carried:
            text, rows = carried.pop(len(texts))
            if rows > 1:
                carried[len(texts)] = (text, rows - 1)
            texts.append(text)

    for cell in cells:
        fill()
        text = _flat(cell)
        if (rows := _span(cell, "rowspan")) > 1:
            carried[len(texts)] = (text, rows - 1)
        texts += [text] + [""] * (_span(cell, "colspan") - 1)
    fill()
    return texts


def _span(cell: Element, name: str) -> int:
    value = cell.get(name, "")
    return int(value) if re.fullmatch("[0-9]{1,3}", value) else 1
