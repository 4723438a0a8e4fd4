"""CSV and TSV: a block for each row, which names its columns."""

import html
import re
from itertools import zip_longest

from agency.sources.blocks import Block, Contents, clean
from agency.sources.tables import NUMBER, Row, Table, describe_row, read_tables

TAG = re.compile(r"</?(?:(p|br|div|ul|ol|li|h\d)|a|b|i|u|em|strong|span|font)(?: [^<>]*)?/?>", re.IGNORECASE)
ENTITY = re.compile(r"&#?\w+;")
FORMULA_ERROR = re.compile(r"#(?:DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!)")
PERIOD = re.compile(r"(?:19|20)\d\d(?:[-/.]\d{1,4}){0,2}|(?:\d\d?[-/.]){1,2}(?:19|20)\d\d|\d\d?/\d\d?/\d\d")
FACT = re.compile(
    r"(?i)(?:founded|founders?|employees|staff|headquarters|ceo|website|address|phone|e-?mail|industry"
    r"|launch date|price|weight|dimensions):?"
)
UNIT = re.compile(r"[-–]?|[(\[].{1,12}[)\]]|[$€£¥%]|[kmc]?[gm]|°[CF]|USD|EUR|GBP")


def read_spreadsheet(text: str) -> Contents:
    tables = read_tables(text)
    return Contents(clean(tables[0].title), [block for table in tables for block in _blocks(table)])


def _blocks(table: Table) -> list[Block]:
    header = [_value(name) for name in table.header]
    rows = [(number, [_value(cell) for cell in cells]) for number, cells in table.rows]
    if rows and not table.title and (_is_data(header, rows[0][1]) or _is_fact_sheet(header, rows)):
        header, rows = [], [(rows[0][0] - 1, header), *rows]
    elif _continues_header(rows):
        header, rows = _two_row_header(header, rows[0][1]), rows[1:]
    return [Block(describe_row(header, cells), "row", place=f"row {number}") for number, cells in rows]


def _value(cell: str) -> str:
    """Exports from shops and help desks leave HTML in their cells."""
    text = TAG.sub(lambda tag: " " if tag[1] else "", cell)
    return "" if FORMULA_ERROR.fullmatch(cell) else clean(ENTITY.sub(lambda e: html.unescape(e[0]), text))


def _is_data(first: list[str], second: list[str]) -> bool:
    """Whether the file has no header. Taking data for one would label every row with it."""
    figures = [pair for pair in zip(first, second, strict=False) if NUMBER.fullmatch(pair[0])]
    are_periods = all(PERIOD.fullmatch(cell) for cell, _ in figures)
    name_columns = are_periods and not (figures and all(PERIOD.fullmatch(below) for _, below in figures))
    is_scale = len(figures) > 2 and [cell for cell, _ in figures] == [str(n + 1) for n in range(len(figures))]
    return not (name_columns or is_scale) or any(len(cell) > 200 for cell in first)


def _is_fact_sheet(first: list[str], rows: list[Row]) -> bool:
    """Names and values, as in "Founded,2011". Nothing but those names tells it from a table."""
    return len(first) == 2 and sum(bool(FACT.fullmatch(cells[0])) for _, cells in rows[:40]) > 1


def _continues_header(rows: list[Row]) -> bool:
    """Whether the first row holds units, in the columns where all the others hold numbers."""
    if len(rows) < 2:
        return False
    first, *others = (cells for _, cells in rows[:20])
    columns = zip(first, zip(*others, strict=False), strict=False)
    over_numbers = [cell for cell, below in columns if all(map(NUMBER.fullmatch, below))]
    return any(over_numbers) and all(map(UNIT.fullmatch, first))


def _two_row_header(names: list[str], units: list[str]) -> list[str]:
    pairs = zip_longest(names, (unit.strip("()[]-–") for unit in units), fillvalue="")
    return [f"{name} ({unit})" if unit else name for name, unit in pairs]
