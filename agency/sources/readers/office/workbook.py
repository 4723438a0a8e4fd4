"""Excel workbooks, with each value as the sheet shows it.

openpyxl and xlrd give number formats and fonts. python-calamine gives neither, so 25% would read as 0.25.
"""

import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from agency.errors import SourceError
from agency.sources.blocks import Contents
from agency.sources.grid import Cell
from agency.sources.readers.office.number_formats import as_shown
from agency.sources.readers.office.package import LOCKED, OLE_MARK, open_package, title_and_date
from agency.sources.readers.spreadsheet import Cells, Sheet, cell_text, read_sheets

NEVER_WORKED_OUT = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
EMPTY_TEXT = re.compile(rb't="str"><f[^<]*</f>')
Span = tuple[int, int, int, int]
"""A merged range's first row, first column, last row and last column, from 1."""


def read_workbook(data: bytes) -> Contents:
    if data.startswith(OLE_MARK):
        return read_sheets(_old_sheets(data))
    package = open_package(data, ".xlsx")
    contents = read_sheets(_sheets(data))
    title, date = title_and_date(package)
    parts = (package.read(name) for name in package.namelist() if name.startswith("xl/worksheets/"))
    causes = list(contents.warnings)
    if any(NEVER_WORKED_OUT.search(EMPTY_TEXT.sub(b"", part)) for part in parts):
        causes.append("some formulas have no saved result. Open it in a spreadsheet program and save it.")
    return replace(contents, title=title or contents.title, date=date, warnings=causes)


def _sheets(data: bytes) -> Iterator[Sheet]:
    import openpyxl

    with warnings.catch_warnings():
        # It warns of features that it could not write back, and nothing is written here.
        warnings.filterwarnings("ignore", module="openpyxl")
        book: Any = openpyxl.load_workbook(io.BytesIO(data), data_only=True, keep_links=False)
    for sheet in book.worksheets:
        # Asking by row would make a cell for every place up to the last one that has a style.
        cells = {
            place: Cell(cell_text(as_shown(cell.value, cell.number_format)), bold=bool(cell.font.b))
            for place, cell in sheet._cells.items()
            if cell.value is not None and not cell.font.strike
        }
        spans = [(r.min_row, r.min_col, r.max_row, r.max_col) for r in sheet.merged_cells.ranges]
        rows = {y for y, row in sheet.row_dimensions.items() if row.hidden}
        columns = {x for c in sheet.column_dimensions.values() if c.hidden for x in range(c.min, c.max + 1)}
        yield Sheet(sheet.title, _merged(cells, spans), sheet.sheet_state != "visible", rows, columns)


def _old_sheets(data: bytes) -> Iterator[Sheet]:
    import xlrd

    if "EncryptedPackage".encode("utf-16-le") in data:
        raise SourceError(f"{LOCKED} .xlsx.")
    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, logfile=io.StringIO())
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError) as error:
        cause = f"{LOCKED} .xlsx." if "encrypted" in str(error) else "it is damaged. Save it again as .xlsx."
        raise SourceError(cause) from error
    for sheet in book.sheets():
        cells = {}
        for y, row in enumerate(sheet.get_rows(), 1):
            for x, cell in enumerate(row, 1):
                style = book.xf_list[cell.xf_index]
                font, code = book.font_list[style.font_index], book.format_map[style.format_key].format_str
                value = bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
                if cell.ctype == xlrd.XL_CELL_DATE and book.datemode and value >= 1:
                    value = xlrd.xldate_as_datetime(value, book.datemode)
                if cell.ctype != xlrd.XL_CELL_ERROR and not font.struck_out:
                    cells[y, x] = Cell(cell_text(as_shown(value, code or "General")), bold=font.weight > 500)
        spans = [(top + 1, left + 1, bottom, right) for top, bottom, left, right in sheet.merged_cells]
        rows, columns = (
            {n + 1 for n, each in way.items() if each.hidden}
            for way in (sheet.rowinfo_map, sheet.colinfo_map)
        )
        yield Sheet(sheet.name, _merged(cells, spans), bool(sheet.visibility), rows, columns)


def _merged(cells: Cells, spans: list[Span]) -> Cells:
    for top, left, bottom, right in spans:
        if cell := cells.get((top, left)):
            cells[top, left] = replace(cell, rows=bottom - top + 1, columns=right - left + 1)
    return cells
