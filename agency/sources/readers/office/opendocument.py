"""OpenDocument text and spreadsheets. A sheet's cells hold their values as they are shown."""

import html
from collections.abc import Iterator
from dataclasses import replace

from agency.office.package import attribute, open_package, part_of
from agency.sources.blocks import Contents, Element, opening_heading
from agency.sources.cells import WIDEST_SPAN, Cell
from agency.sources.dates import dateline
from agency.sources.readers.equations import linear, local_name
from agency.sources.readers.hidden_text import FOOTNOTE, seen_fragment
from agency.sources.readers.markup import flat, read_markup
from agency.sources.readers.office.numbering import spell_number
from agency.sources.readers.office.properties import title_and_date
from agency.sources.readers.spreadsheet import Cells, Sheet, read_sheets

TAGS = {"p": "p", "list": "ul", "list-item": "li", "table": "table", "table-row": "tr"}
TAGS |= {"table-header-rows": "thead", "table-cell": "td"}
SPACES = {"tab": "\t", "line-break": "<br>", "s": " "}
LEFT_OUT = {
    *("tracked-changes", "annotation", "table-of-content", "alphabetical-index", "illustration-index"),
    *("covered-table-cell", "note-citation", "binary-data", "title", "desc", "forms", "number"),
}
MOST_REPEATS = 1000


class _Document:
    def __init__(self, data: bytes, suffix: str) -> None:
        self.package = open_package(data, suffix)
        self.parts = set(self.package.namelist())
        self.content = part_of(self.package, "content.xml")
        trees = [part_of(self.package, name) for name in self.parts & {"styles.xml"}] + [self.content]
        self.styles = {attribute(s, "name"): s for tree in trees for s in tree.iter("{*}style")}
        self.lists = {attribute(s, "name"): s for tree in trees for s in tree.iter("{*}list-style")}
        self.looks: dict[str, dict[str, str]] = {}
        self.has_objects = False

    def look(self, name: str) -> dict[str, str]:
        """A style's properties with those that it inherits, and the names of all those styles."""
        if name not in self.looks:
            self.looks[name] = {}
            if (style := self.styles.get(name)) is not None:
                inherited = self.look(attribute(style, "parent-style-name"))
                own = {key.rpartition("}")[2]: value for each in style for key, value in each.items()}
                self.looks[name] = {**inherited, **own, "names": f"{inherited.get('names', '')} {name} "}
        return self.looks[name]

    def number_lists(self) -> None:
        """The file leaves the numbers to be counted. Other text refers to a step or a clause by them."""
        counts_by_style: dict[str, dict[str, int]] = {}
        for top in self.content.xpath("//*[local-name()='list'][not(ancestor::*[local-name()='list'])]"):
            name = attribute(top, "style-name")
            levels = {attribute(each, "level"): each for each in self.lists.get(name, ())}
            goes_on = attribute(top, "continue-numbering") == "true" or attribute(top, "continue-list")
            counts = counts_by_style.get(name, {}) if goes_on else {}
            for item in top.iter("{*}list-item"):
                depth = str(len(list(item.iterancestors("{*}list"))))
                if not attribute(level := levels.get(depth), "num-format") or item.find("{*}p") is None:
                    continue
                following = counts[depth] + 1 if depth in counts else _count(level, "start-value")
                counts = {n: count for n, count in counts.items() if n < depth}
                counts[depth] = int(attribute(item, "start-value") or following)
                label = ".".join(
                    spell_number(count, attribute(levels[n], "num-format"))
                    for n, count in list(counts.items())[-_count(level, "display-levels") :]
                )
                before, after = attribute(level, "num-prefix"), attribute(level, "num-suffix")
                first = item.find("{*}p")
                first.text = f"{before}{label}{after} {first.text or ''}"
            counts_by_style[name] = counts

    def html(self, element: Element) -> str:
        name, look = local_name(element), self.look(attribute(element, "style-name"))
        if name in LEFT_OUT:
            return ""
        if name in SPACES:
            return SPACES[name] * _count(element, "c")
        if name == "object":
            return self._object(attribute(element, "href").removeprefix("./") + "/content.xml")
        inner = html.escape(element.text or "")
        inner += "".join(self.html(child) + html.escape(child.tail or "") for child in element)
        if name == "note":
            return f"<{FOOTNOTE}>{html.escape(_text(inner))}</{FOOTNOTE}>"
        inner = "" if _is_unseen(look) else inner
        inner = f"<b>{inner}</b>" if look.get("font-weight") == "bold" and "<p" not in inner else inner
        if look.get("text-position", "").startswith(("super", *"123456789")):
            inner = f"<sup>{inner}</sup>"
        tag = self._tag(element, look.get("names", ""))
        if tag == "td":
            across, down = _spans(element)
            whole = f'<td colspan="{across}" rowspan="{down}">{inner}</td>'
        else:
            whole = f"<{tag}>{inner}</{tag}>" if tag else inner
        return whole * min(_count(element, "number-columns-repeated"), WIDEST_SPAN)

    def _tag(self, element: Element, styles: str) -> str:
        name = local_name(element)
        if name == "h":
            return f"h{min(_count(element, 'outline-level') + 1, 6)}"
        if name == "p" and (" Title " in styles or "Preformatted" in styles):
            return "h1" if " Title " in styles else "pre"
        return TAGS.get(name, "")

    def _object(self, name: str) -> str:
        if name in self.parts and local_name(part := part_of(self.package, name)) == "math":
            return html.escape(linear(part))
        self.has_objects = True
        return ""

    def sheets(self) -> Iterator[Sheet]:
        for table in self.content.iterfind(".//{*}spreadsheet/{*}table"):
            cells: Cells = {}
            y = 1
            for row in table.iter("{*}table-row"):
                found, repeats = dict(self._cells(row)), _count(row, "number-rows-repeated")
                cells |= {y + n: found for n in range(min(repeats, MOST_REPEATS)) if found}
                y += repeats
            is_hidden = self.look(attribute(table, "style-name")).get("display") == "false"
            yield Sheet(
                attribute(table, "name"), cells, is_hidden, _hidden(table, "row"), _hidden(table, "column")
            )

    def _cells(self, row: Element) -> Iterator[tuple[int, Cell]]:
        x = 1
        for element in row:
            look = self.look(attribute(element, "style-name"))
            repeats = _count(element, "number-columns-repeated")
            inner = "".join(map(self.html, element.iterfind("{*}p")))
            text = _text(inner) if inner else attribute(element, "date-value") or attribute(element, "value")
            if text and local_name(element) == "table-cell" and not _is_unseen(look):
                cell = Cell(text, *_spans(element), bold=look.get("font-weight") == "bold")
                yield from ((x + n, replace(cell)) for n in range(min(repeats, WIDEST_SPAN)))
            x += repeats


def _is_unseen(look: dict[str, str]) -> bool:
    return look.get("text-line-through-style", "none") != "none" or look.get("display") == "none"


def _spans(cell: Element) -> tuple[int, int]:
    return _count(cell, "number-columns-spanned"), _count(cell, "number-rows-spanned")


def _hidden(table: Element, way: str) -> set[int]:
    numbers, start = set[int](), 1
    for each in table.iter(f"{{*}}table-{way}"):
        repeats = _count(each, f"number-{way}s-repeated")
        if attribute(each, "visibility") in ("collapse", "filter"):
            numbers.update(range(start, start + min(repeats, MOST_REPEATS)))
        start += repeats
    return numbers


def _count(element: Element, name: str) -> int:
    count = int(attribute(element, name) or 1)
    return min(count, MOST_REPEATS) if name == "c" else count


def _text(markup: str) -> str:
    return flat(seen_fragment(markup))


def read_odt(data: bytes) -> Contents:
    document = _Document(data, ".odt")
    document.number_lists()
    markup = document.html(document.content.find("{*}body")).replace("</pre><pre>", "\n")
    blocks, (title, date) = read_markup(markup), title_and_date(document.package, "meta.xml")
    warnings = [
        "its charts or embedded files were not read. Add their figures as a table."
    ] * document.has_objects
    return Contents(
        title or opening_heading(blocks), blocks, dateline(blocks) or date, "", warnings, [_text(markup)]
    )


def read_ods(data: bytes) -> Contents:
    document = _Document(data, ".ods")
    contents, (title, date) = read_sheets(document.sheets()), title_and_date(document.package, "meta.xml")
    return replace(contents, title=title or contents.title, date=date)
