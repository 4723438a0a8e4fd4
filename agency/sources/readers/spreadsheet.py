"""Finds the tables on a sheet, be it a CSV file or part of a workbook. Each row is cited by its number."""

import html
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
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
    Row,
    filled,
    header_of,
    is_bold,
    kind_of,
    row_blocks,
)
from agency.sources.tables import all_rows, header_index

TAG = re.compile(r"</?(?:(p|br|div|ul|ol|li|h\d)|a|b|i|u|em|strong|span|font)(?: [^<>]*)?/?>", re.IGNORECASE)
ENTITY = re.compile(r"&#?\w+;")
FORMULA_ERROR = re.compile(r"#(?:DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!)|Err:\d+")

Cells = dict[tuple[int, int], Cell]
"""By the row and column where each starts, from 1."""


class Sheet(NamedTuple):
    name: str
    cells: Cells
    hidden: bool = False
    hidden_rows: Container[int] = ()
    hidden_columns: Container[int] = ()


class Line(NamedTuple):
    number: int
    cells: list[Cell]


def read_csv(text: str) -> Contents:
    cells = {
        (y, x): Cell(cell_text(text)) for y, row in all_rows(text) for x, text in enumerate(row, 1) if text
    }
    return read_sheets([Sheet("", cells)])


def cell_text(cell: str) -> str:
    """Exports from shops and help desks leave HTML in their cells."""
    text = TAG.sub(lambda tag: " " if tag[1] else "", cell)
    return clean(ENTITY.sub(lambda entity: html.unescape(entity[0]), text))


def read_sheets(sheets: Iterable[Sheet]) -> Contents:
    blocks: list[Block] = []
    titles, warnings = [], []
    for sheet in sheets:
        name = clean(sheet.name)
        cells = {at: c for at, c in sheet.cells.items() if c.text and not FORMULA_ERROR.fullmatch(c.text)}
        shown = {
            (y, x): cell
            for (y, x), cell in cells.items()
            if not (sheet.hidden or y in sheet.hidden_rows or x in sheet.hidden_columns)
        }
        if len(shown) < len(cells):
            what = "is hidden" if sheet.hidden else "has hidden rows or columns"
            warnings.append(
                f"the sheet {name!r} {what}. What is hidden was not read: unhide it if it counts."
            )
        if shown:
            tables = (table for part in _side_by_side(shown) for table in _tables(_lines(part)))
            found = [pair for table in tables for pair in _rows(table)]
            titles.append(found[0][1].caption if found else "")
            place = f"{name}, row" if name else "row"
            blocks += [Block(name, "heading", 1), *(replace(b, place=f"{place} {n}") for n, b in found)]
    return Contents(titles[0] if len(titles) == 1 else "", blocks, warnings=warnings)


def _side_by_side(cells: Cells) -> list[Cells]:
    """An empty column parts two tables if words start the second, and it has rows that the first has not."""
    used = {x + n for (_, x), cell in cells.items() for n in range(min(cell.columns, WIDEST_SPAN))}
    for edge in sorted(x for x in used if x + 1 in used and x - 1 not in used and x > min(used) + 2)[:1]:
        left, right = (
            {at: c for at, c in cells.items() if (at[1] >= edge) == side} for side in (False, True)
        )
        rows, others = ({y for y, _ in part} for part in (left, right))
        labels = {y for (y, x), cell in right.items() if x == edge and kind_of(cell) == "words"}
        if labels == others and rows != others:
            return [left, *_side_by_side(right)]
    return [cells]


def _lines(cells: Cells) -> list[Line]:
    """The rows that hold something, without the columns that hold nothing."""
    placed = dict(cells)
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
    """After an empty row may come another table, with or without a title, or the notes to this one."""
    start, last = 0, [EMPTY]
    for i, line in enumerate(lines):
        gap = line.number - lines[i - 1].number - 1
        if len(last) > 1 and gap > 0 and i - start > 1:
            rest = [each.cells for each in lines[i : i + 5]]
            titles = next((n for n, cells in enumerate(rest) if len(filled(cells)) > 1), len(rest))
            if titles == len(rest) == len(lines) - i:
                yield lines[start:i]
                yield from ([note] for note in lines[i:])
                return
            if len(rest) > titles + 1 and _is_new_header(rest[titles:], last, titles > 0 or gap > 1):
                yield lines[start:i]
                start, last = i, [EMPTY]
        last = line.cells if len(filled(line.cells)) > 1 and len(line.cells) >= len(last) else last
    yield lines[start:]


def _is_new_header(rows: list[Row], last: Row, is_set_apart: bool) -> bool:
    """`last` is a full row of the table above. One word among figures is only a cell such as "On leave"."""
    row, below = rows[:2]
    if not header_of(rows, presumed=True) or any(NO_VALUE.fullmatch(cell.text) for cell in row):
        return False
    if len(row) > len(last) or (is_bold(row) and not is_bold(below)):
        return True
    over, under = (
        sum(bool(a.text and FIGURE.fullmatch(b.text)) for a, b in zip(row, other, strict=False))
        for other in (below, last)
    )
    if is_set_apart and under:
        return True
    return len(row) == len(below) and over + is_set_apart > (len(row) == len(last))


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
    titles = (" ".join(cell.text for cell in filled(line.cells)) for line in lines[:start])
    title = ". ".join(each.lstrip("# ").rstrip(".") for each in titles)
    lines = lines[start:]
    margin = min(next(x for x, cell in enumerate(line.cells) if cell.text) for line in lines)
    width = max(len(line.cells) for line in lines[:20]) - margin
    grid = [cells[margin:] + [EMPTY] * (width + margin - len(cells)) for _, cells in lines]
    header = header_of(grid, presumed=width != 2 or not _are_facts(grid[:40]))
    yield from ((lines[index].number, block) for index, block in row_blocks(grid, header, title))


def _are_facts(rows: list[Row]) -> bool:
    """A column under a name holds one kind of thing. "Founded, 2011" over "Staff, 240" has no such name."""
    kinds = Counter(
        kind_of(row[1]) for row in rows[1:] if row[1].text and not NO_VALUE.fullmatch(row[1].text)
    )
    is_mixed = len(kinds) > 1 and (
        kinds["words"] >= kinds.total() / 2 or max(kinds.values()) <= kinds.total() / 2
    )
    return rows[0][0].text.endswith(":") or (
        is_mixed and max(kinds.values()) <= 0.8 * kinds.total() and kinds.total() > 2
    )
