"""Lays a PDF's tables on a grid: by their rules where they have them, and else by how their cells line up."""

import io
import logging
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from agency.sources.blocks import ends_sentence, join_lines
from agency.sources.grid import FIGURE, Cell, Row
from agency.sources.readers.pdf_lines import (
    Line,
    in_reading_order,
    is_bold,
    levels,
    line_of,
    runs_of,
    text_of,
    with_rows_whole,
)
from agency.sources.readers.pdf_words import Box, Page, Word

MOST_SHAPES = 5_000
PROSE_WORDS = 4

# It logs every oddity of a font or a colour, and only the rules are taken from it.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())


def lines_by_page(data: bytes, pages: Sequence[Page]) -> list[list[Line]]:
    ruled = _ruled_cells(data, [number for number, page in enumerate(pages, 1) if _may_be_ruled(page)])
    return [_lines(runs_of(page), ruled.get(number, [])) for number, page in enumerate(pages, 1)]


def _may_be_ruled(page: Page) -> bool:
    """pdfplumber is slow, so it sees only the pages with lines both ways."""
    across = sum(shape.right - shape.left > 15 for shape in page.shapes)
    down = sum(shape.bottom - shape.top > 6 for shape in page.shapes)
    return bool(across and down and any(page.runs)) and len(page.shapes) < MOST_SHAPES


def _ruled_cells(data: bytes, numbers: list[int]) -> dict[int, list[list[Box]]]:
    if not numbers:
        return {}
    import pdfplumber
    from pdfplumber.utils.exceptions import MalformedPDFException, PdfminerException

    def cells(page: Any) -> list[list[Box]]:
        left, top = page.bbox[:2]
        found = [
            [Box(a - left, b - top, c - left, d - top) for a, b, c, d in t.cells] for t in page.find_tables()
        ]
        page.close()
        return found

    try:
        with pdfplumber.open(io.BytesIO(data), pages=numbers) as pdf:
            return {page.page_number: cells(page) for page in pdf.pages}
    except (PdfminerException, MalformedPDFException):
        # PDFium has read the file, so its tables can still be told by their alignment.
        return {}


def _lines(runs: list[list[Word]], tables: list[list[Box]]) -> list[Line]:
    grids: dict[Word, Line] = {}
    taken: set[Word] = set()
    for boxes in sorted(tables, key=len, reverse=True):
        grid, words = _ruled_grid(boxes, [word for run in runs for word in run if word not in taken])
        if grid:
            left, right = _extent(words)
            whole = words[0]._replace(left=left, right=right, base=min(word.base for word in words))
            grids[words[0]] = Line([[whole]], grid)
            taken.update(words)
    lines = []
    for run in runs:
        lines += [line_of(rest)] if (rest := [word for word in run if word not in taken]) else []
        lines += [grids.pop(word) for word in run if word in grids]
    return in_reading_order(with_rows_whole(lines))


def _ruled_grid(boxes: list[Box], words: list[Word]) -> tuple[list[Row], list[Word]]:
    """The table and its words. A frame around columns or rows that have no rules of their own is none."""
    xs = sorted({x for box in boxes for x in (box.left, box.right)})
    ys = sorted({y for box in boxes for y in (box.top, box.bottom)})
    owners = {
        (y, x): box
        for box in boxes
        for y in range(bisect(ys, box.top), bisect(ys, box.bottom))
        for x in range(bisect(xs, box.left), bisect(xs, box.right))
    }
    inside: dict[Box, list[Word]] = defaultdict(list)
    for word in words:
        y, x = (
            bisect(ys, word.base - 0.3 * word.size),
            bisect(xs, min(word.left + word.size, (word.left + word.right) / 2)),
        )
        if 0 < y < len(ys) and 0 < x < len(xs):
            # A cell that is open on one side is not found.
            inside[owners.setdefault((y, x), Box(xs[x - 1], ys[y - 1], xs[x], ys[y]))].append(word)
    stacks = {box: _stacked(found) for box, found in inside.items()}
    hidden = sum(sum(len(line.cells) > 1 for line in stack) > 1 for stack in stacks.values())
    hidden += sum(sum(bool(FIGURE.fullmatch(line.text)) for line in stack) > 2 for stack in stacks.values())
    rows, columns = ({(box.top, box.left)[way] for box in inside} for way in (0, 1))
    if len(columns) < 2 or len(inside) < max(3, 0.15 * len(boxes)) or hidden > len(inside) / 20:
        return [], []
    cells = {
        box: Cell(join_lines(line.text for line in stack), bold=is_bold(inside[box]))
        for box, stack in stacks.items()
    }
    kept = [
        [i for i, edge in enumerate(edges, 1) if edge in used] for edges, used in ((ys, rows), (xs, columns))
    ]
    grid = [[cells.get(owners.get((y, x), Box(0, 0, 0, 0))) or Cell() for x in kept[1]] for y in kept[0]]
    return grid, [word for found in inside.values() for word in found]


def _stacked(words: list[Word]) -> list[Line]:
    """A cell's lines."""
    breaks = [
        i for i, (a, b) in enumerate(pairwise(words), 1) if abs(a.base - b.base) > 0.6 * max(a.size, b.size)
    ]
    return [line_of(words[a:b]) for a, b in pairwise([0, *breaks, len(words)])]


def table_end(lines: list[Line], start: int, leading: float) -> int:
    """Where the unruled table that starts here ends. One line with a wide gap is only loose justification."""
    first = lines[start]
    if len(first.cells) < 2:
        return start
    end = start + 1
    while end < len(lines) and not lines[end].table:
        above, line = lines[end - 1], lines[end]
        step = abs(line.base - above.base)
        if step > 3 * max(leading, 1.2 * line.size) or line.size >= 1.15 * max(first.size, above.size):
            break
        wraps = line.left > first.cells[1][0].left - 3 * line.size and step < 1.4 * leading
        is_label = line.right < first.cells[-1][0].left and not ends_sentence(line.text)
        ahead = [each for each in lines[end + 1 : end + 3] if 0 < each.base - line.base < 3.5 * leading]
        goes_on = is_label and step < 2 * leading and any(len(each.cells) > 1 for each in ahead)
        if len(line.cells) < 2 and not (
            wraps or goes_on or (is_label and step < 1.1 * leading and line.text[0].islower())
        ):
            break
        end += 1
    return end if sum(len(line.cells) > 1 for line in lines[start:end]) > 1 else start


def _columns(lines: Sequence[Line]) -> list[tuple[float, float]]:
    """The stretches that cells cover. Fuller lines come first, and a cell that would join two spans them."""
    columns: list[tuple[float, float]] = []
    for line in sorted(lines, key=lambda line: -len(line.cells)):
        for cell in line.cells:
            left, right = _extent(cell)
            met = [i for i, (a, b) in enumerate(columns) if a < right and left < b]
            if not met and len(line.cells) > 1:
                columns.append((left, right))
            elif len(met) == 1 and len(line.cells) > 1:
                columns[met[0]] = (min(left, columns[met[0]][0]), max(right, columns[met[0]][1]))
    return sorted(columns)


def _extent(cell: Sequence[Word]) -> tuple[float, float]:
    return min(word.left for word in cell), max(word.right for word in cell)


def _laid_out(lines: Sequence[Line]) -> list[list[list[Word]]]:
    """The words of each line, by column. A cell that spans is the same list in each."""
    columns, rows = _columns(lines), []
    for level in levels(lines):
        row: list[list[Word]] = [[] for _ in columns]
        for cell in (cell for line in level for cell in line.cells):
            left, right = _extent(cell)
            apart = [max(a - right, left - b, 0) for a, b in columns]
            met = [i for i, distance in enumerate(apart) if not distance] or [apart.index(min(apart))]
            row[met[0]] += cell
            row[met[0] : met[-1] + 1] = [row[met[0]]] * (met[-1] + 1 - met[0])
        rows.append(row)
    return rows


def prose_columns(lines: Sequence[Line]) -> list[list[Line]]:
    """Nothing, unless what looks like a table is columns of prose that were drawn line by line."""
    columns = [[Line([cell]) for cell in column if cell] for column in zip(*_laid_out(lines), strict=True)]
    for column in columns:
        runs_on = sum(b.text[0].islower() and not ends_sentence(a.text) for a, b in pairwise(column))
        if runs_on < max(1, len(column) / 3) or sum(len(line.words) for line in column) < PROSE_WORDS * len(
            column
        ):
            return []
    return columns


def aligned_grid(lines: Sequence[Line]) -> list[Row]:
    rows: list[list[list[Word]]] = []
    for row in _laid_out(lines):
        if rows and _wraps(rows[-1], row, len(rows) == 1):
            for cell, rest in {
                id(cell): (cell, rest) for cell, rest in zip(rows[-1], row, strict=True)
            }.values():
                cell += rest
        else:
            rows.append(row)
    return [list(_cells(row)) for row in rows]


def _cells(row: list[list[Word]]) -> Iterator[Cell]:
    cell = Cell()
    for left, words in pairwise([[], *row]):
        cell = cell if words is left else Cell(text_of(words), bold=is_bold(words))
        yield cell


def _wraps(above: list[list[Word]], row: list[list[Word]], is_top: bool) -> bool:
    """Whether this line goes on with the cells above it. A line of figures is a row of its own."""
    pairs = [(upper, cell) for upper, cell in zip(above, row, strict=True) if cell]
    upper, cell = next(((upper, cell) for upper, cell in pairs if upper), ([], []))
    if (
        not upper
        or cell[0].base - upper[-1].base > 1.5 * cell[0].size
        or max(Counter(map(id, above)).values()) > 1
    ):
        return False
    if any(FIGURE.fullmatch(text_of(c)) and FIGURE.fullmatch(text_of(u)) for u, c in pairs):
        return False
    is_lower = any(c[0].text[0].islower() or c[0].text[0] == "(" for _, c in pairs)
    if is_top and all(is_bold(c) for _, c in pairs) and is_bold(upper):
        return not (row[0] and all(row) and not is_lower)
    is_short = len(pairs) < sum(map(bool, above))
    return all(u for u, _ in pairs) and is_short and (is_lower or (not row[0] and len(pairs) == 1))
