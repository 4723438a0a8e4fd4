"""The blocks of an HTML tree. Markdown, Word and other documents are turned into one to be read."""

import re
from dataclasses import replace

from agency.sources.blocks import (
    Element,
    TextBlock,
    clean,
    code_block,
    ends_sentence,
    join_lines,
    unwrap,
    with_notes,
)
from agency.sources.cells import Cell, spread
from agency.sources.grid import row_blocks, take_caption
from agency.sources.headers import header_of
from agency.sources.readers.hidden_text import FOOTNOTE, put_text, remove, seen_fragment
from agency.sources.readers.list_marks import integer

HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCKS = {
    *("p", "div", "section", "article", "main", "header", "footer", "aside", "blockquote", "center"),
    *("ul", "ol", "li", "dl", "dt", "dd", "table", "tr", "td", "th", "caption", "figure", "hr", "pre"),
    *("figcaption", "details", "summary", "address", "form", "fieldset", "body", *HEADINGS),
}
SIGNATURE = re.compile(r"(?:[\w.:*&<>\[\]]+ ){0,4}[\w.:*]+\(.*\)[^.]{0,60}")
LANGUAGE = re.compile(r"\b(?:language|lang|highlight)-(?!default|none|source)([\w+#]+)")
NOTE_BOXES = {"note", "tip", "warning", "caution", "important", "admonition", "callout", "alert"}
# "On 3 May at 09:12, Teo Marsh <teo@example.org> wrote:", as mail programs put it above a quotation.
ATTRIBUTION = re.compile(
    r"(?:.*\d(?: ?[AaPp]\.?[Mm]\.?| Uhr)?,? (?:schrieb |schreef )?)?\"?(?P<name>[^<>:\"]{1,60}?)\"?"
    r"(?: ?\(?<\S+@\S+ ?>\)?[^:]{0,20}| (?:wrote|writes|a écrit|escribió|ha scritto)) ?:"
)
INCLUDES = "it includes other files, which were not read. Name them too."
LINE_BREAK = "\u2028"
ITEM_END = "\u2029"
TERM_CHARACTERS = 200
CELL_CHARACTERS = 600


def read_markup(html: str) -> list[TextBlock]:
    return read_blocks(seen_fragment(html))


def read_blocks(element: Element, *, web: bool = False) -> list[TextBlock]:
    """Lines of links are menus on the `web`. Elsewhere they are so only if they lead within the document."""
    walk = _Walk(web)
    walk.descend(element, False)
    walk.end_section(0)
    return walk.blocks


def quoted(block: TextBlock, writer: str) -> TextBlock:
    """Words from an earlier message. Its headings must not stand over the answer."""
    place = f"Quoted from {writer}" if writer else "Quotation"
    return replace(
        block, kind="paragraph" if block.kind == "heading" else block.kind, place=place, speaker=writer
    )


class _Walk:
    def __init__(self, web: bool) -> None:
        self.web = web
        self.blocks: list[TextBlock] = []
        self.text: list[str] = []
        self.notes: list[tuple[int, str]] = []
        self.length = self.linked = self.list_depth = 0
        self.term = self.number = self.writer = ""
        self.after_menu = self.opens_with_words = False
        self.signature_level = len(HEADINGS)

    def visit(self, element: Element, in_link: bool) -> None:
        tag = element.tag
        if tag == FOOTNOTE:
            self.notes += [(self.length, note)] if (note := element.text_content().strip()) else []
        elif tag not in BLOCKS:
            self.descend(element, in_link or (tag == "a" and self._leads_away(element)))
        else:
            self.flush()
            if element.get("data-name"):
                self._read_named(element, in_link)
            elif tag == "blockquote":
                self._read_quotation(element, in_link)
            elif not self._read_whole(element):
                self.number = element.get("data-number", self.number)
                self.descend(element, in_link)
                self.number = "" if tag == "li" else self.number

    def _read_named(self, element: Element, in_link: bool) -> None:
        """A tab. Each of its blocks takes its name, since a passage may start at any of them."""
        self._name("")
        name, start = clean(element.get("data-name")).rstrip(":"), len(self.blocks)
        self.term = name
        if not self._read_whole(element):
            self.descend(element, in_link)
        self._name("")
        for index, block in enumerate(self.blocks[start:], start):
            if block.text and block.kind != "code" and not block.text.startswith(name):
                self.blocks[index] = replace(block, text=f"{name}: {block.text}")

    def _read_quotation(self, element: Element, in_link: bool) -> None:
        """In an answer written between the lines, one attribution serves each quotation after it."""
        if found := self.blocks and ATTRIBUTION.fullmatch(self.blocks[-1].text[-300:]):
            self.writer = found["name"]
        writer, self.writer, start = self.writer, "", len(self.blocks)
        self.descend(element, in_link)
        self.writer = writer
        if found or element.get("type") == "cite":
            self.blocks[start:] = [b if b.place else quoted(b, writer) for b in self.blocks[start:]]

    def descend(self, element: Element, in_link: bool) -> None:
        tag, level = element.tag, self.signature_level
        self.list_depth += tag == "li"
        self._add(LINE_BREAK if tag == "br" else element.text, in_link)
        for child in element:
            self.visit(child, in_link)
            self._add(child.tail, in_link)
        if tag in BLOCKS:
            self.flush()
        self.list_depth -= tag == "li"
        if tag == "dl" and self.signature_level != level:
            self.blocks.append(TextBlock("", "heading", level + 1))
            self.signature_level = level

    def _read_whole(self, element: Element) -> bool:
        tag = element.tag
        if tag == "pre":
            classes = " ".join(element.xpath("code/@class | @class | ../@class | ../../@class"))
            language = LANGUAGE.search(classes)
            self._append(code_block(_spaced(element, "\n", "br", "div"), language[1] if language else ""))
        elif tag == "table":
            return self._read_table(element)
        elif tag == "figcaption":
            return bool(self.blocks) and self.blocks[-1].caption.startswith(
                flat(element).rstrip(".:") or "\n"
            )
        elif tag == "dt" or _titles_a_note(element):
            return self._read_term(element)
        elif tag in HEADINGS and not _is_left_open(element):
            remove([link for link in element.iter("a") if link.text_content().strip() in ("#", "§")])
            if title := flat(element).rstrip("¶ "):
                self.end_section(HEADINGS[tag])
                self.blocks.append(TextBlock(title, "heading", HEADINGS[tag]))
        else:
            return False
        return True

    def _read_term(self, element: Element) -> bool:
        term = flat(element)
        if "sig" in element.get("class", "").split() or SIGNATURE.fullmatch(term[:1000]):
            before = element.getprevious()
            if is_first := before is None or before.tag != "dt":
                depth = sum(1 for _ in element.iterancestors("dl"))
                self.signature_level = len(HEADINGS) + depth
                self._name("")
                self.blocks.append(TextBlock(term[: TERM_CHARACTERS - 1], "heading", self.signature_level))
            # Its parameters and their defaults are evidence too.
            self._append(
                code_block(term) if not is_first or "=" in term or "(" in term.replace("()", "") else []
            )
        elif len(term) <= TERM_CHARACTERS and not self._is_entry(element):
            self._name(term)
        else:
            return False
        return True

    def _is_entry(self, term: Element) -> bool:
        """In a table of contents, a term is a link with no description."""
        after = term.getnext()
        is_described = after is not None and after.tag == "dd" and after.find("dl") is None
        return not is_described and any(map(self._leads_away, term.iter("a")))

    def _name(self, term: str) -> None:
        """A term opens the text that follows it, or stands alone if there is none."""
        self.blocks += [TextBlock(self.term, "item")] if self.term else []
        self.term = term

    def _append(self, blocks: list[TextBlock]) -> None:
        if blocks:
            self.term = self.term and self.term.rstrip(":") + ":"
            self._name("")
            self.blocks += blocks
            self.after_menu = False

    def end_section(self, level: int) -> None:
        """A heading over nothing but a menu goes with it."""
        self._name("")
        last = self.blocks[-1] if self.blocks else None
        if self.after_menu and last and last.kind == "heading" and last.level >= level:
            self.blocks[-1] = replace(last, text="")
        self.after_menu = False

    def _leads_away(self, link: Element) -> bool:
        target = link.get("href", "#" * ("onclick" in link.attrib))
        return bool(target) and (self.web or target.startswith("#"))

    def _add(self, text: str | None, in_link: bool) -> None:
        if text:
            if not self.linked and in_link:
                self.opens_with_words = any(map(str.isalpha, "".join(self.text)))
            self.text.append(text)
            self.length += len(text)
            self.linked += len("".join(text.split())) if in_link else 0

    def flush(self) -> None:
        if not (self.text or self.notes):
            return
        # "Added the <a>…</a>" in a list says something. An entry in a menu opens with its link.
        is_statement = self.opens_with_words and (self.list_depth or self.term or not self.web)
        raw, linked = with_notes("".join(self.text), self.notes), self.linked
        self.text, self.notes, self.length, self.linked = [], [], 0, 0
        if not raw.strip():
            return
        if linked and _is_menu(raw, linked) and not is_statement:
            self.after_menu = True
            return
        lines = [clean(line) for line in raw.split(LINE_BREAK)]
        for paragraph in "\n".join(lines).split("\n\n"):
            for block in unwrap([line for line in paragraph.split("\n") if line], self.list_depth > 0):
                if self.term:
                    joint = " " if ends_sentence(self.term) else ": "
                    block, self.term = replace(block, text=self.term.rstrip(":") + joint + block.text), ""
                if self.number:
                    block, self.number = replace(block, text=f"{self.number} {block.text}"), ""
                self._append([replace(block, kind="item") if self.list_depth else block])

    def _read_table(self, table: Element) -> bool:
        """Old pages and emails use tables for layout, and their cells hold whole articles."""
        lines = table.xpath("thead/tr") + table.xpath("tr | tbody/tr | form/tr") + table.xpath("tfoot/tr")
        rows = [list(line.iterchildren("td", "th")) for line in lines]
        is_list = max(map(len, rows), default=0) < 2 and not table.xpath("thead/tr/th")
        # DocBook lays out a note as a table, with a picture beside it.
        if is_list or table.get("role") == "presentation" or table.get("summary", "").lower() in NOTE_BOXES:
            return False
        cells = {element: _cell(element) for row in rows for element in row}
        header = header_of(spread([[cells[element] for element in row] for row in rows]))
        is_long = any(len(cell.text) > CELL_CHARACTERS for cell in cells.values())
        if not header and (is_long or table.xpath(".//table | .//pre | .//h1 | .//h2 | .//h3")):
            return False
        linked = sum(len("".join(a.text_content().split())) for a in table.iter("a") if self._leads_away(a))
        if not header and linked and _is_menu(" ".join(cell.text for cell in cells.values()), linked):
            self.after_menu = True
            return True
        for element, cell in cells.items():
            if element.find(".//table") is not None:
                inner = (b.text + "." * (not ends_sentence(b.text)) for b in read_blocks(element) if b.text)
                cells[element] = replace(cell, text=f"({join_lines(inner).rstrip('.')})")
        grid = spread([[cells[element] for element in row] for row in rows])
        captions = table.xpath("caption | parent::figure[count(table) = 1]/figcaption")
        caption = " ".join(map(flat, captions)) or take_caption(self.blocks)
        self._append([block for _, block in row_blocks(grid, header, caption)])
        return True


def _is_left_open(heading: Element) -> bool:
    return len(heading.text_content()) > TERM_CHARACTERS and bool(heading.xpath(".//p | .//li | .//table"))


def _titles_a_note(element: Element) -> bool:
    """The "Warning" on a box. It names the box, and the text after that is not under it."""
    if element.tag not in HEADINGS:
        names = element.get("class", "").lower()
        is_title = "title" in names or "heading" in names
        return is_title and any(box in names for box in ("admonition", "callout", "alert"))
    box = element.getparent()
    return (
        box.tag != "section"
        and box[0] is element
        and bool(NOTE_BOXES & set(box.get("class", "").lower().split()))
    )


def _is_menu(text: str, linked: int) -> bool:
    return linked > len("".join(text.split())) * (0.9 if ends_sentence(text.strip()) else 0.6)


def _spaced(element: Element, space: str, *tags: str) -> str:
    for part in element.iterdescendants(*tags):
        part.tail = space + (part.tail or "").removeprefix(space)
    return str(element.text_content())


def flat(element: Element) -> str:
    if not len(element):
        return clean(element.text or "")
    for note in list(element.iter(FOOTNOTE)):
        put_text(note, with_notes("", [(0, note.text_content())]))
    _spaced(element, " ", "br", "p", "div", "td", "th", "ul", "ol")
    for item in element.iterdescendants("li", "p"):
        following = "" if item.getnext() is None else item.getnext().text_content().strip()
        is_wrapped = item.tag == "p" and (following[:1].islower() or following[:1] == "(")
        if following and not is_wrapped and item.text_content().strip()[-1:].isalnum():
            item.tail = ITEM_END + (item.tail or "")
    return ", ".join(filter(None, map(clean, element.text_content().split(ITEM_END))))


def _cell(element: Element) -> Cell:
    text = clean(f"{flat(element)} {element.tail or ''}")
    bold = (part.text_content() for part in element.iter("b", "strong"))
    is_bold = len("".join("".join(bold).split())) >= len(text.partition(" (")[0].replace(" ", "")) > 0
    heads = element.tag == "th" or element.getparent().getparent().tag == "thead"
    across, down = (max(1, integer(element.get(name), 1)) for name in ("colspan", "rowspan"))
    return Cell(text, across, down, is_bold, heads)
