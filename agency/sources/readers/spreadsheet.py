"""Finds the tables on a sheet, be it a CSV file or part of a workbook. Each row is cited by its number."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from agency.sources.blocks import Block, Contents, clean
from agency.sources.grid import (
    EMPTY,
    FIGURE,
    LONGEST_NAME,
    NO_VALUE,
    WIDEST_SPAN,
    Cell,
    filled,
    header_of,
    row_blocks,
)
from agency.sources.tables import all_rows, header_index

TAG = re.compile(r"</?(?:(p|br|div|ul|ol|li|h\d)|a|b|i|u|em|strong|span|font)(?: [^<>]*)?/?>", re.IGNORECASE)
ENTITY = re.compile(r"&#?\w+;")
FORMULA_ERROR = re.compile(r"#(?:DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!)|Err:\d+")
FACT = re.compile(
    r"(?i)(?:founded|founders?|employees|staff|headquarters|ceo|website|address|phone|e-?mail|industry"
    r"|launch date|price|weight|dimensions):?"
)


class Sheet(NamedTuple):
    name: str
    cells: dict[tuple[int, int], Cell]
    """By the row and column where each starts, from 1."""
    hidden: bool = False


class Line(NamedTuple):
    number: int
    cells: list[Cell]


def read_csv(text: str) -> Contents:
    cells = {(y, x): Cell(_value(text)) for y, row in all_rows(text) for x, text in enumerate(row, 1) if text}
    return read_sheets([Sheet("", cells)])


def _value(cell: str) -> str:
    """Exports from shops and help desks leave HTML in their cells."""
    text = TAG.sub(lambda tag: " " if tag[1] else "", cell)
    return clean(ENTITY.sub(lambda entity: html.unescape(entity[0]), text))


def read_sheets(sheets: Iterable[Sheet]) -> Contents:
    blocks: list[Block] = []
    titles, warnings = [], []
    for sheet in sheets:
        name, lines = clean(sheet.name), _lines(sheet.cells)
        if sheet.hidden:
            warnings += [f"the sheet {name!r} is hidden, and was not read. Unhide it if it counts."] * bool(
                lines
            )
        elif lines:
            found = [pair for table in _tables(lines) for pair in _rows(table)]
            titles.append(found[0][1].caption if found else "")
            place = f"{name}, row" if name else "row"
            blocks += [Block(name, "heading", 1), *(replace(b, place=f"{place} {n}") for n, b in found)]
    return Contents(titles[0] if len(titles) == 1 else "", blocks, warnings=warnings)


def _lines(cells: dict[tuple[int, int], Cell]) -> list[Line]:
    """The rows that hold something, without the columns that hold nothing."""
    placed = {at: c for at, c in cells.items() if c.text and not FORMULA_ERROR.fullmatch(c.text)}
    rows, columns = {y for y, _ in placed}, {x: n for n, x in enumerate(sorted({x for _, x in placed}))}
    for (top, left), cell in list(placed.items()):
        for y in range(top, top + (cell.rows if len(cell.text) <= LONGEST_NAME else 1)):
            if y not in rows:
                break
            placed |= {
                (y, x): cell for x in range(left, left + min(cell.columns, WIDEST_SPAN)) if x in columns
            }
    lines = []
    for y, places in groupby(sorted(placed), lambda place: place[0]):
        row = {columns[x]: placed[y, x] for _, x in places}
        lines.append(Line(y, [row.get(n, EMPTY) for n in range(max(row) + 1)]))
    return lines


def _tables(lines: list[Line]) -> Iterator[list[Line]]:
    """A sheet may hold several. One starts where an empty row is followed by names, or a title and names."""
    start, width = 0, 0
    for i, line in enumerate(lines):
        if width and line.number > lines[i - 1].number + 1 and i - start > 2:
            rest = [each.cells for each in lines[i : i + 5]]
            titles = next((n for n, cells in enumerate(rest) if len(filled(cells)) > 1), len(rest))
            if len(rest) > titles + 1 and _is_new_header(rest[titles], rest[titles + 1], width, titles > 0):
                yield lines[start:i]
                start, width = i, 0
        width = max(width, len(line.cells) if len(filled(line.cells)) > 1 else 0)
    yield lines[start:]


def _is_new_header(row: list[Cell], below: list[Cell], width: int, titled: bool) -> bool:
    """In a table of the same width, one word among figures is only a cell such as "On leave"."""
    if not header_of([row, below], presumed=True) or any(NO_VALUE.fullmatch(cell.text) for cell in row):
        return False
    if len(row) > width or (
        all(cell.bold for cell in filled(row)) and not all(c.bold for c in filled(below))
    ):
        return True
    figures = sum(bool(a.text and FIGURE.fullmatch(b.text)) for a, b in zip(row, below, strict=False))
    return len(row) == len(below) and figures + titled > (len(row) == width)


def _rows(lines: list[Line]) -> Iterator[tuple[int, Block]]:
    texts = [
        (n, [cell.text if cell is not left else "" for left, cell in pairwise([EMPTY, *cells])])
        for n, cells in lines[:200]
    ]
    start = header_index(texts)
    # The upper row of a header has few names, each over several columns.
    while start and lines[start].number == lines[start - 1].number + 1 and any(texts[start - 1][1][1:]):
        if len(header_of([line.cells for line in lines[start - 1 : start + 20]], presumed=True)) < 2:
            break
        start -= 1
    title = " ".join(cell.text for line in lines[:start] for cell in filled(line.cells)).lstrip("# ")
    lines = lines[start:]
    margin = min(next(x for x, cell in enumerate(line.cells) if cell.text) for line in lines)
    width = max(len(line.cells) for line in lines[:20]) - margin
    grid = [cells[margin:] + [EMPTY] * (width + margin - len(cells)) for _, cells in lines]
    # Nothing but its names tells a list of facts, as in "Founded,2011", from a table.
    is_facts = width == 2 and sum(bool(FACT.fullmatch(row[0].text)) for row in grid[1:40]) > 1
    header = header_of(grid, presumed=not is_facts)
    yield from ((lines[index].number, block) for index, block in row_blocks(grid, header, title))
