"""Tables whose cells have rules around them. pdfplumber finds the cells, and PDFium's words fill them."""

import io
import logging
from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from agency.sources.blocks import join_lines
from agency.sources.cells import FIGURE, Cell, Row
from agency.sources.readers.pdf.drawing_order import in_reading_order, with_cells_whole, with_rows_whole
from agency.sources.readers.pdf.lines import (
    PdfLine,
    extent,
    is_bold,
    line_of,
    runs_of,
)
from agency.sources.readers.pdf.page import Box, PdfPage, Word

MOST_SHAPES = 5_000
THICKEST_RULE = 3
NARROWEST_COLUMN = 20

# It logs every oddity of a font or a colour, and only the rules are taken from it.
logging.getLogger("pdfminer").addHandler(logging.NullHandler())


def lines_by_page(data: bytes, pages: Sequence[PdfPage]) -> list[list[PdfLine]]:
    ruled = _ruled_cells(data, {number: page for number, page in enumerate(pages, 1) if _may_be_ruled(page)})
    return [_lines(runs_of(page), ruled.get(number, [])) for number, page in enumerate(pages, 1)]


def _may_be_ruled(page: PdfPage) -> bool:
    """pdfplumber is slow, so it sees only the pages with lines both ways."""
    across = sum(shape.right - shape.left > 15 for shape in page.shapes)
    down = sum(shape.bottom - shape.top > 6 for shape in page.shapes)
    return bool(across and down and any(page.runs)) and len(page.shapes) < MOST_SHAPES


def _ruled_cells(data: bytes, pages: dict[int, PdfPage]) -> dict[int, list[list[Box]]]:
    """Each page also gains its single rules, which one path may draw together."""
    if not pages:
        return {}
    import pdfplumber
    from pdfplumber.utils.exceptions import MalformedPDFException, PdfminerException

    def is_rule(shape: dict[str, Any]) -> bool:
        """Shading is none: in a striped table, each stripe would be a table of its own."""
        return bool(shape.get("stroke")) or min(shape["width"], shape["height"]) <= THICKEST_RULE

    def cells(page: Any) -> list[list[Box]]:
        left, top = page.bbox[:2]
        finder = page.filter(is_rule).debug_tablefinder()
        tables, edges = finder.tables, finder.edges
        rules = (Box(e["x0"] - left, e["top"] - top, e["x1"] - left, e["bottom"] - top) for e in edges)
        pages[page.page_number].rules += rules
        found = [[Box(a - left, b - top, c - left, d - top) for a, b, c, d in t.cells] for t in tables]
        page.close()
        return found

    try:
        with pdfplumber.open(io.BytesIO(data), pages=list(pages)) as pdf:
            return {page.page_number: cells(page) for page in pdf.pages}
    except (PdfminerException, MalformedPDFException):
        # PDFium has read the file, so its tables can still be told by their alignment.
        return {}


def _lines(runs: list[list[Word]], tables: list[list[Box]]) -> list[PdfLine]:
    grids: dict[Word, PdfLine] = {}
    taken: set[Word] = set()
    for boxes in sorted(tables, key=len, reverse=True):
        grid, words = _ruled_grid(boxes, [word for run in runs for word in run if word not in taken])
        inside = set(words)
        within = [inside.issuperset(run) for run in runs if not inside.isdisjoint(run)]
        # Where most lines go on beyond the rules, the outer columns are open at the side.
        if grid and 2 * sum(within) >= len(within):
            left, right = extent(words)
            whole = words[0]._replace(left=left, right=right, base=min(word.base for word in words))
            grids[words[0]] = PdfLine([[whole]], grid)
            taken.update(words)
    lines = []
    for run in runs:
        lines += [line_of(rest)] if (rest := [word for word in run if word not in taken]) else []
        lines += [grids.pop(word) for word in run if word in grids]
    return in_reading_order(with_rows_whole(with_cells_whole(lines)))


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
    spanning = {box for box in stacks if bisect(xs, box.right) - bisect(xs, box.left) > 1}
    hidden += sum(len(stacks[box]) == 1 < len(stacks[box][0].cells) for box in spanning)
    rows, columns = ({(box.top, box.left)[way] for box in inside} for way in (0, 1))
    if len(columns) < 2 or len(inside) < max(3, 0.15 * len(boxes)) or hidden > len(inside) / 20:
        return [], []
    cells = {
        box: Cell(join_lines(line.text for line in stack), 1 + (box in spanning), bold=is_bold(inside[box]))
        for box, stack in stacks.items()
    }
    # An empty column counts, since it may be filled overleaf.
    columns |= {box.left for box in boxes if box.right - box.left > NARROWEST_COLUMN}
    kept = [
        [i for i, edge in enumerate(edges, 1) if edge in used] for edges, used in ((ys, rows), (xs, columns))
    ]
    grid = [[cells.get(owners.get((y, x), Box(0, 0, 0, 0))) or Cell() for x in kept[1]] for y in kept[0]]
    return grid, [word for found in inside.values() for word in found]


def _stacked(words: list[Word]) -> list[PdfLine]:
    """A cell's lines."""
    breaks = [
        i for i, (a, b) in enumerate(pairwise(words), 1) if abs(a.base - b.base) > 0.6 * max(a.size, b.size)
    ]
    return [line_of(words[a:b]) for a, b in pairwise([0, *breaks, len(words)])]
