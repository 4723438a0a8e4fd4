"""Finds the tables on a sheet, be it a CSV file or part of a workbook. Each row is cited by its number."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from dataclasses import replace
from functools import lru_cache
from itertools import groupby, islice, pairwise
from typing import NamedTuple

from agency.sources.blocks import Contents, TextBlock, clean
from agency.sources.cells import (
    EMPTY,
    LONGEST_NAME,
    NO_VALUE,
    WIDEST_SPAN,
    Cell,
    Row,
    filled,
    is_bold,
    is_figure,
    kind_of,
)
from agency.sources.grid import row_blocks
from agency.sources.headers import SAMPLE_ROWS, header_of, stands_out
from agency.sources.tables import LOOK_AHEAD, all_rows, header_index

TAG = re.compile(r"</?(?:(p|br|div|ul|ol|li|h\d)|a|b|i|u|em|strong|span|font)(?: [^<>]*)?/?>", re.IGNORECASE)
ENTITY = re.compile(r"&#?\w+;")
FORMULA_ERRORS = ("#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "Err:5")
MOST_TITLES = 8
MOST_GAPS = 12

Cells = dict[int, dict[int, Cell]]
"""By row and then by column, both from 1. No row or cell is empty."""


class Sheet(NamedTuple):
    name: str
    cells: Cells
    hidden: bool = False
    hidden_rows: Set[int] = frozenset()
    hidden_columns: Set[int] = frozenset()


def read_csv(text: str) -> Contents:
    shown = lru_cache(4096)(cell_text)
    cells = {y: {x: Cell(shown(text)) for x, text in enumerate(row, 1)} for y, row in all_rows(text)}
    return read_sheets([Sheet("", cells)])


def cell_text(cell: str) -> str:
    """Exports from shops and help desks leave HTML in their cells."""
    if "<" in cell or "&" in cell:
        cell = ENTITY.sub(
            lambda entity: html.unescape(entity[0]), TAG.sub(lambda tag: " " * bool(tag[1]), cell)
        )
    return clean(cell)


def read_sheets(sheets: Iterable[Sheet]) -> Contents:
    blocks: list[TextBlock] = []
    titles, warnings = [], []
    for sheet in sheets:
        name, (cells, has_hidden) = clean(sheet.name), _shown(sheet)
        if has_hidden:
            what = "is hidden" if sheet.hidden else "has hidden rows or columns"
            warnings.append(
                f"the sheet {name!r} {what}. What is hidden was not read: unhide it if it counts."
            )
        place = f"{name}, row" if name else "row"
        if found := [
            replace(b, place=f"{place} {y}")
            for table in _tables(_regions(cells, sheet))
            for y, b in _rows(table)
        ]:
            titles.append("" if found[0].unsettled else found[0].caption)
            blocks += [TextBlock(name, "heading", 1), *found]
    return Contents(titles[0] if len(titles) == 1 else "", blocks, warnings=warnings)


def _shown(sheet: Sheet) -> tuple[Cells, bool]:
    """The cells that show a value, with a merged one in each of its rows, and whether any is hidden."""
    shown: Cells = {}
    has_hidden = False
    reaching: dict[int, tuple[Cell, int]] = {}
    for y in sorted(sheet.cells):
        row = {
            x: c for x, c in sheet.cells.pop(y).items() if c.text and not c.text.startswith(FORMULA_ERRORS)
        }
        hidden = set(row) if sheet.hidden or y in sheet.hidden_rows else row.keys() & sheet.hidden_columns
        has_hidden = has_hidden or bool(hidden)
        for x in hidden:
            del row[x]
        reaching |= {x: (c, y + c.rows) for x, c in row.items() if c.rows > 1 and len(c.text) <= LONGEST_NAME}
        if row:
            shown[y] = {x: cell for x, (cell, end) in reaching.items() if y < end} | row
    return shown, has_hidden


def _columns(rows: Iterable[dict[int, Cell]]) -> list[int]:
    return sorted(set[int]().union(*rows))


def _grid(cells: Cells, most: int | None = None) -> list[Row]:
    """Without the columns that hold nothing."""
    rows = list(islice(cells.values(), most))
    columns, grid = _columns(rows), []
    for row in rows:
        spans = {
            x + n: c for x, c in row.items() if c.columns > 1 for n in range(min(c.columns, WIDEST_SPAN))
        }
        grid.append([row.get(x) or spans.get(x, EMPTY) for x in columns])
    return grid


def _regions(cells: Cells, sheet: Sheet) -> Iterator[Cells]:
    """The sheet cut at each empty row, and at each empty column that has a table on both sides."""
    top, bottom = min(cells, default=0), max(cells, default=0)
    used = sorted(cells.keys() | {y for y in sheet.hidden_rows if top < y < bottom})
    for _, run in groupby(enumerate(used), lambda pair: pair[1] - pair[0]):
        band = {y: cells[y] for _, y in run if y in cells}
        if sides := _sides(band, sheet.hidden_columns):
            yield from (region for side in sides for region in _regions(side, sheet))
        elif band:
            yield band


def _sides(band: Cells, hidden: Set[int]) -> list[Cells]:
    """An empty column is only spacing, unless what follows has its own labels, or its own header and rows.

    With no empty column, a second table is known by a header that starts again.
    """
    top = next(iter(band.values()), {})
    again = [x for x in list(top)[2:] if top[x].text == top[min(top)].text != top.get(x - 1, EMPTY).text]
    gaps = (
        (a, b)
        for a, b in pairwise(_columns(band.values())[1:-1])
        if {*range(a + 1, b)} - hidden or b in again
    )
    for last, edge in islice(gaps, MOST_GAPS):
        sides = [
            {y: part for y, row in band.items() if (part := {x: row[x] for x in row if (x >= edge) == side})}
            for side in (False, True)
        ]
        left, right = ([y for y, row in side.items() if len(row) > 1] for side in sides)
        is_bridged = all(band[y].get(last, EMPTY).columns >= edge - last for y in left) and edge not in again
        if not (left[1:] and right[1:]) or is_bridged:
            continue
        labels = (band[y].get(edge, EMPTY) for y in right[1:])
        has_labels = all(kind_of(c) in ("words", "period") and not NO_VALUE.fullmatch(c.text) for c in labels)
        is_offset = (left[0], left[-1]) != (right[0], right[-1])
        if has_labels or (is_offset and header_of(_grid(sides[1], SAMPLE_ROWS))):
            return sides
    return []


def _tables(regions: Iterable[Cells]) -> list[Cells]:
    """Regions joined to the table that they continue. Lone cells are titles of what follows, or notes."""
    tables: list[Cells] = []
    titles: Cells = {}
    for region in regions:
        if all(len(row) == 1 for row in region.values()) and (len(region) < MOST_TITLES or tables):
            titles |= region
            continue
        first = _columns(region.values())[0]
        near = (t for t in tables[:-9:-1] if any(first in row for row in islice(t.values(), SAMPLE_ROWS)))
        above = next(near, None)
        if above is None or not _continues(above, titles | region):
            tables.append(above := {})
        for y, row in (titles | region).items():
            above.setdefault(y, {}).update(row)
        titles = {}
    return [*tables, *([{y: row} for y, row in titles.items()] if tables else [titles] * bool(titles))]


def _continues(table: Cells, region: Cells) -> bool:
    """Whether rows after a gap have the columns above, and no header of their own."""
    above, rows = ([r for r in islice(each.values(), SAMPLE_ROWS) if len(r) > 1] for each in (table, region))
    if not above or not set(rows[0]).intersection(*rows) <= set(_columns(above)):
        return False
    grid, is_titled = _grid(dict(enumerate(rows))), len(next(iter(region.values()))) == 1
    if header_of(grid) or len(above) == 1:
        return not header_of(grid) and len(above[0]) >= len(rows[0])
    has_groups = any(len(a) > 1 == len(b) for a, b in pairwise(islice(table.values(), SAMPLE_ROWS)))
    is_vague = len(rows) > 1 and len(rows[0]) > 2 and sum(map(is_figure, rows[0].values())) < 2
    if len(above) == 2 and not has_groups and (is_titled or is_vague):
        # One row of values under its labels may be a form.
        return False
    # A row of totals has a word where the others may have a date.
    misfits = [x for x in list(rows[0])[len(rows) == 1 :] if _is_misfit(rows[0], x, above[1:])]
    if misfits[1:] or any(_is_misfit(rows[-1], x, above[1:]) for x in misfits[: len(rows) - 1]):
        return False
    # One word among figures may be a value, such as "On leave".
    return not ((misfits or (is_titled and not has_groups)) and header_of(grid, presumed=True))


def _is_misfit(row: dict[int, Cell], x: int, others: list[dict[int, Cell]]) -> bool:
    """Whether it has words in a column of figures, or a figure in a column of words."""
    own, usual = (
        {is_figure(r[x]) for r in rows if x in r and not NO_VALUE.fullmatch(r[x].text)}
        for rows in ([row], others)
    )
    return bool(own and usual) and own.isdisjoint(usual)


def _header_start(grid: list[Row]) -> int:
    """The first full row, or a shorter one above it that names the columns."""
    texts = [[c.text if c is not left else "" for left, c in pairwise([EMPTY, *row])] for row in grid]
    full = header_index([(0, row[: max(x for x, text in enumerate(row, 1) if text)]) for row in texts])
    is_header = header_of(grid[full:], presumed=True)
    for start in range(full):
        if any(texts[start][1:]) and (header := header_of(grid[start:], presumed=True)) and not header.start:
            count = len(filled(grid[start]))
            is_marked = count > 1 and is_bold(grid[start]) and not is_bold(grid[full])
            fits = not is_header and 2 * count >= len(filled(grid[full])) and count > 1
            if start + len(header) > full or is_marked or fits:
                return start
    has_groups = (
        full and len(filled(grid[full - 1])) > 1 and not (grid[full - 1][0].text and grid[full][0].text)
    )
    return full - bool(has_groups)


def _rows(table: Cells) -> Iterator[tuple[int, TextBlock]]:
    start, numbers = _header_start(_grid(table, LOOK_AHEAD)), list(table)
    titles = (" | ".join(cell.text for cell in table.pop(y).values()) for y in numbers[:start])
    title = ". ".join(each.lstrip("# ").rstrip(".").replace(": |", ":") for each in titles)
    grid = _grid(table)
    table.clear()
    header = header_of(grid, presumed=len(grid[0]) != 2 or not _are_facts(grid[:40]))
    is_in_doubt = len(header) == 1 and not stands_out(grid[header.start], grid[header.stop :][:LOOK_AHEAD])
    header = header[:0] if is_in_doubt else header
    for index, block in row_blocks(grid, header, title, may_be_form=not (is_in_doubt and grid[0][1:])):
        yield numbers[start + index], block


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
