"""Excel workbooks, with each value as the sheet shows it.

A sheet's XML is read as a stream. openpyxl takes three times as long, and opens no Strict file.
python-calamine gives no number formats, so 25% would read as 0.25.
"""

import io
import posixpath
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple
from zipfile import ZipFile

import lxml.etree
import xlrd
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils import column_index_from_string, range_boundaries
from openpyxl.utils.escape import unescape

from agency.errors import SourceError
from agency.office.package import LOCKED, attribute, is_on, open_package, part_of
from agency.sources.blocks import Contents, Element, as_raised
from agency.sources.cells import Cell
from agency.sources.files import read_contents
from agency.sources.readers.equations import local_name
from agency.sources.readers.office.number_formats import as_shown
from agency.sources.readers.office.properties import title_and_date
from agency.sources.readers.spreadsheet import Cells, Sheet, cell_text, read_sheets

DAYS_TO_1904 = 1462
LAST_COLUMN = 16_384
UNCALCULATED = "some formulas have no saved result. Open it in a spreadsheet program and save it."


class CellStyle(NamedTuple):
    number_format: str = "General"
    bold: bool = False
    struck: bool = False


def read_workbook(data: bytes) -> Contents:
    kind = xlrd.inspect_format(content=data)
    if kind is None:
        # Many programs export a web page or a CSV file, and call it a workbook.
        return read_contents(data, "html" if b"<table" in data.lower() else "table")
    if kind == "xls":
        return read_sheets(_xls_sheets(data))
    book = _Workbook(package := open_package(data, ".xlsx"))
    contents, (title, date) = read_sheets(book.sheets()), title_and_date(package)
    return replace(
        contents, title=title or contents.title, date=date, warnings=[*contents.warnings, *book.warnings]
    )


class _Workbook:
    def __init__(self, package: ZipFile) -> None:
        self.package, self.book = package, part_of(package, "xl/workbook.xml")
        self.warnings: set[str] = set()
        self.parts = {
            key: posixpath.join("/xl", link.get("Target"))[1:]
            for link in part_of(package, "xl/_rels/workbook.xml.rels")
            for key in (link.get("Id"), link.get("Type").rpartition("/")[2])
        }
        self.from_1904 = attribute(self.book.find("{*}workbookPr"), "date1904") in ("1", "true")
        self.styles = list(_styles(part_of(package, self.parts["styles"]))) if "styles" in self.parts else []
        shared = self._stream(self.parts["sharedStrings"], "si") if "sharedStrings" in self.parts else ()
        self.strings = [_unstruck(string) for string in shared]

    def _stream(self, part: str, *names: str) -> Iterator[Element]:
        tags = [f"{{*}}{name}" for name in names]
        for _, element in lxml.etree.iterparse(self.package.open(part), tag=tags, resolve_entities=False):
            yield element
            element.clear()

    def sheets(self) -> Iterator[Sheet]:
        for sheet in self.book.iterfind("{*}sheets/{*}sheet"):
            cells: Cells = {}
            y, rows, columns = 0, set(), set[int]()
            for each in self._stream(self.parts[attribute(sheet, "id")], "row", "col", "mergeCell"):
                is_hidden = each.get("hidden") in ("1", "true") or each.get("ht", each.get("width")) == "0"
                if (name := local_name(each)) == "row":
                    y = int(each.get("r") or y + 1)
                    cells[y] = self._cells(each)
                    rows.update([y] * is_hidden)
                elif name == "mergeCell":
                    _merge(cells, *range_boundaries(each.get("ref")))
                elif is_hidden:
                    columns.update(range(int(each.get("min")), min(int(each.get("max")), LAST_COLUMN) + 1))
            yield Sheet(sheet.get("name"), cells, sheet.get("state", "visible") != "visible", rows, columns)

    def _cells(self, row: Element) -> dict[int, Cell]:
        cells, x = {}, 0
        for cell in row:
            stated = dict(cell.items())
            x = column_index_from_string(stated["r"].rstrip("0123456789")) if "r" in stated else x + 1
            style = self.styles[int(stated.get("s", 0))] if self.styles else CellStyle()
            kind, value = self._value(cell, stated.get("t", "n"), style.struck)
            if value and kind != "e":
                cells[x] = Cell(_shown(value, kind, style.number_format, self.from_1904), 1, 1, style.bold)
        return cells

    def _value(self, cell: Element, kind: str, is_struck: bool) -> tuple[str, str]:
        """Its kind, and what of it is not struck out."""
        for part in cell:
            if (tag := part.tag).endswith("}is"):
                return "str", _unstruck(part)[is_struck]
            if tag.endswith("}v") and (value := part.text):
                if kind == "s":
                    return "str", self.strings[int(value)][is_struck]
                return kind, "" if is_struck else value
        if kind != "str" and len(cell) and cell.find("{*}f") is not None:
            self.warnings.add(UNCALCULATED)
        return kind, ""


def _styles(part: Element) -> Iterator[CellStyle]:
    own = {int(each.get("numFmtId")): each.get("formatCode") for each in part.iterfind("{*}numFmts/*")}
    fonts = part.findall("{*}fonts/{*}font")
    for style in part.iterfind("{*}cellXfs/{*}xf"):
        number, font = int(style.get("numFmtId", 0)), fonts[int(style.get("fontId", 0))]
        code = own.get(number) or BUILTIN_FORMATS.get(number, "General")
        yield CellStyle(code, is_on(font.find("{*}b")), is_on(font.find("{*}strike")))


def _unstruck(string: Element) -> tuple[str, str]:
    """What shows of a text in an ordinary cell, and in a struck one. A run's own font decides."""
    if len(string) == 1 and not len(only := string[0]):
        return only.text or "", ""
    ordinary = struck = ""
    for run in string.iterchildren("{*}t", "{*}r"):
        text, font = run.findtext("{*}t", run.text or ""), run.find("{*}rPr")
        if font is None:
            ordinary += text
        elif not is_on(font.find("{*}strike")):
            text = as_raised(text) if attribute(font.find("{*}vertAlign"), "val") == "superscript" else text
            ordinary, struck = ordinary + text, struck + text
    return ordinary, struck


@lru_cache(maxsize=20_000)
def _shown(text: str, kind: str, code: str, from_1904: bool) -> str:
    value: object = unescape(text) if kind == "str" else text
    if kind == "n":
        value = float(text) + DAYS_TO_1904 * (from_1904 and _has_day(code))
    elif kind == "d" and "-" in text:
        value = datetime.fromisoformat(text)
    elif kind == "b":
        value = text == "1"
    return cell_text(as_shown(value, code))


def _has_day(code: str) -> bool:
    return is_date_format(code) and any(letter in code.lower() for letter in "dy")


def _merge(cells: Cells, left: Any, top: Any, right: Any, bottom: Any) -> None:
    """What the other cells of a merged range hold is not shown."""
    for y in range(top, min(bottom, top + len(cells)) + 1):
        for x in [x for x in cells.get(y, ()) if left <= x <= right and (y, x) != (top, left)]:
            del cells[y][x]
    if cell := cells.get(top, {}).get(left):
        cell.rows, cell.columns = bottom - top + 1, right - left + 1


def _xls_sheets(data: bytes) -> Iterator[Sheet]:
    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, logfile=io.StringIO())
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError) as error:
        # A protected XLSX file is an old container with no workbook in it.
        is_locked = "encrypted" in str(error) or "Can't find workbook" in str(error)
        raise SourceError(
            f"{LOCKED} .xlsx." if is_locked else "it is damaged. Save it again as .xlsx."
        ) from error
    kinds = {
        xlrd.XL_CELL_NUMBER: "n",
        xlrd.XL_CELL_DATE: "n",
        xlrd.XL_CELL_BOOLEAN: "b",
        xlrd.XL_CELL_TEXT: "str",
    }
    for sheet in book.sheets():
        cells: Cells = {}
        for y, row in enumerate(sheet.get_rows()):
            for x, cell in enumerate(row):
                style, whole = book.xf_list[cell.xf_index], str(cell.value)
                runs = pairwise(
                    [(0, style.font_index), *sheet.rich_text_runlist_map.get((y, x), ()), (None, 0)]
                )
                text = "".join(
                    whole[a:b] for (a, font), (b, _) in runs if not book.font_list[font].struck_out
                )
                if text and cell.ctype in kinds:
                    code = book.format_map[style.format_key].format_str or "General"
                    text = _shown(text, kinds[cell.ctype], code, bool(book.datemode))
                    cells.setdefault(y + 1, {})[x + 1] = Cell(
                        text, bold=book.font_list[style.font_index].weight > 500
                    )
        for top, bottom, left, right in sheet.merged_cells:
            _merge(cells, left + 1, top + 1, right, bottom)
        rows, columns = (
            {n + 1 for n, each in way.items() if each.hidden}
            for way in (sheet.rowinfo_map, sheet.colinfo_map)
        )
        yield Sheet(sheet.name, cells, bool(sheet.visibility), rows, columns)
