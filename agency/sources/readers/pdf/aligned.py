"""Tables with no rules between their columns, laid on a grid by how their cells line up."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from agency.sources.blocks import ends_sentence
from agency.sources.cells import FIGURE, Cell, Row
from agency.sources.headers import SAMPLE_ROWS
from agency.sources.readers.pdf.lines import WIDEST_SPACE, PdfLine, extent, is_bold, levels, text_of
from agency.sources.readers.pdf.page import Box, Word

PROSE_WORDS = 4

Column = tuple[float, float]


def table_end(lines: list[PdfLine], start: int, leading: float) -> int:
    """Where the unruled table that starts here ends. One line with a wide gap is only loose justification."""
    first = lines[start]
    if len(first.cells) < 2:
        return start
    end = start + 1
    while end < len(lines) and not lines[end].table:
        above, line = lines[end - 1], lines[end]
        step = abs(line.base - above.base - above.depth)
        if step > 3.3 * max(leading, 1.2 * line.size) or line.size >= 1.15 * max(first.size, above.size):
            break
        if end - start > 1 and _opens_another(lines[end - 2 : end + 1]):
            break
        wraps = line.left > first.cells[1][0].left - 3 * line.size and step < 1.4 * leading
        is_label = (
            line.right < first.cells[-1][0].left
            and line.left < extent(first.cells[0])[1]
            and not ends_sentence(line.text)
        )
        ahead = [each for each in lines[end + 1 : end + 3] if 0 < each.base - line.base < 4.5 * leading]
        # The label of a group is followed by cells in the same columns, and a heading by other ones.
        goes_on = is_label and any(
            len(each.cells) > 1 and (step < 2 * leading or _shares_columns(each, lines[start:end]))
            for each in ahead
        )
        if len(line.cells) < 2 and not (
            wraps or goes_on or (is_label and step < 1.1 * leading and line.text[0].islower())
        ):
            break
        end += 1
    # A page break may leave one row by itself.
    is_parted = start in (0, len(lines) - 1) and len(first.cells) > 2
    is_row = is_parted and not any(cell[0].text[0].islower() for cell in first.cells)
    return end if is_row or sum(len(line.cells) > 1 for line in lines[start:end]) > 1 else start


def _opens_another(lines: Sequence[PdfLine]) -> bool:
    """Whether the last of three lines is a new header: bold words, after a wider gap."""
    one, other, last = lines
    steps = (other.base - one.base - one.depth, last.base - other.base - other.depth)
    are_names = (
        len(last.cells) > 1 and last.bold and not any(FIGURE.fullmatch(text_of(c)) for c in last.cells)
    )
    return are_names and not other.bold and steps[1] > 1.25 * steps[0]


def _shares_columns(line: PdfLine, above: Sequence[PdfLine]) -> bool:
    edges = [extent(cell) for other in above[-5:] for cell in other.cells]
    return all(
        any(min(abs(a - left), abs(b - right), abs(a + b - left - right)) < 2 for a, b in edges)
        for left, right in map(extent, line.cells)
    )


def _columns(lines: Sequence[PdfLine]) -> list[Column]:
    """The stretches that cells cover. Full rows of data come first, and a cell that joins two spans them."""
    columns: list[Column] = []
    full = [line for line in lines if line.cells[1:]]
    is_data = any(FIGURE.fullmatch(text_of(c)) for line in full[1:2] if not line.bold for c in line.cells)
    top = full[: 1 if is_data else 2]
    for line in sorted(full, key=lambda line: (line in top, -len(line.cells))):
        spans = sorted(map(extent, line.cells))
        skipped = len(columns) - len(spans)
        # A name may be set to the left of a column whose figures are set to the right.
        is_top = line in top
        is_in_step = is_top and skipped in (0, 1) and _fit(spans, columns, skipped)
        for index, (left, right) in enumerate(spans, skipped):
            met = [index] if is_in_step else [i for i, (a, b) in enumerate(columns) if a < right and left < b]
            if not met and is_top and skipped > 1 and (left, right) == spans[0] and right < columns[1][0]:
                met = [0]
            if not met:
                columns = sorted([*columns, (left, right)])
            elif len(met) == 1:
                columns[met[0]] = (min(left, columns[met[0]][0]), max(right, columns[met[0]][1]))
    return columns


def _fit(spans: Sequence[Column], columns: Sequence[Column], skipped: int) -> bool:
    """Whether each, taken in turn, keeps clear of the columns on either side of its own."""
    return all(
        all(b < left for _, b in columns[:index][-1:])
        and all(right < a for a, _ in columns[index + 1 : index + 2])
        for index, (left, right) in enumerate(spans, skipped)
    )


def _fullest(lines: Sequence[PdfLine]) -> list[PdfLine]:
    most = max(len(line.cells) for line in lines)
    return [line for line in lines if len(line.cells) == most]


def _laid_out(lines: Sequence[PdfLine]) -> list[list[list[Word]]]:
    """The words of each line, by column. A cell that spans is the same list in each."""
    full, rows = _fullest(lines), []
    # Where the header and a row have every cell, the other rows can only blur the columns.
    is_firm = len(full) > 1 and full[0] is lines[0]
    columns = _columns(full if is_firm else lines)
    for level in levels(lines):
        row: list[list[Word]] = [[] for _ in columns]
        for cell in (cell for line in level for cell in line.cells):
            left, right = extent(cell)
            apart = [max(a - right, left - b, 0) for a, b in columns]
            met = [i for i, distance in enumerate(apart) if not distance] or [apart.index(min(apart))]
            row[met[0]] += cell
            row[met[0] : met[-1] + 1] = [row[met[0]]] * (met[-1] + 1 - met[0])
        for x, cell in enumerate(row):
            if cell and row.count(cell) == 1 and is_firm and not _shares_columns(PdfLine([cell]), full):
                _widen(row, x, columns)
        rows.append(row)
    return rows


def _widen(row: list[list[Word]], x: int, columns: Sequence[Column]) -> None:
    """A cell that lines up with no column spans the empty ones over which it is centred."""
    runs = [(a, b) for a in range(x + 1) for b in range(x, len(row)) if sum(map(bool, row[a : b + 1])) == 1]
    off = {(a, b): abs(columns[a][0] + columns[b][1] - sum(extent(row[x]))) / 2 for a, b in runs}
    a, b = min(runs, key=off.__getitem__)
    if off[a, b] < row[x][0].size:
        row[a : b + 1] = [row[x]] * (b + 1 - a)


def prose_columns(lines: Sequence[PdfLine]) -> list[list[PdfLine]]:
    """Nothing, unless what looks like a table is columns of prose that were drawn line by line."""
    columns = [[PdfLine([cell]) for cell in column if cell] for column in zip(*_laid_out(lines), strict=True)]
    if len(lines) == 2 and lines[0].size > 1.5 * lines[1].size:
        # Large figures, each over its words.
        return columns
    for column in columns:
        runs_on = sum(b.text[0].islower() and not ends_sentence(a.text) for a, b in pairwise(column))
        if runs_on < max(1, len(column) / 3) or sum(len(line.words) for line in column) < PROSE_WORDS * len(
            column
        ):
            return []
    return columns


def aligned_grid(lines: Sequence[PdfLine], shapes: Sequence[Box]) -> list[Row]:
    rows: list[list[list[Word]]] = []
    full = _fullest(lines)[:SAMPLE_ROWS]
    laid_out = _laid_out([_parted(line, full) for line in lines])
    for upper, lower in pairwise(laid_out[:3]):
        if not all(upper[1:]) and all(lower[1:]):
            _span_by_rules(upper, lower, shapes)
    for row in laid_out:
        if rows and _wraps(rows[-1], row, len(rows) == 1):
            for cell, rest in {
                id(cell): (cell, rest) for cell, rest in zip(rows[-1], row, strict=True)
            }.values():
                cell += rest
        else:
            rows.append(row)
    for above, row in pairwise(rows):
        base = min((cell[0].base for cell in row if cell), default=0)
        row[:] = [c or (u if u and u[0].foot > base - 2 else []) for u, c in zip(above, row, strict=True)]
    return [list(_cells(row)) for row in rows]


def _parted(line: PdfLine, full: Sequence[PdfLine]) -> PdfLine:
    """Cells may be only a space apart. They part where every full row does, if that space is no usual one."""
    cells = []
    for cell in line.cells:
        cells.append(cell[:1])
        for a, b in pairwise(cell):
            between = [
                (one[-1].right, other[0].left)
                for each in full
                for one, other in pairwise(each.cells)
                if one[-1].right < b.left and a.right < other[0].left
            ]
            is_at_edge = any(min(abs(a.right - x), abs(b.left - y)) < 1 for x, y in between)
            is_unusual = (b.left - a.right > WIDEST_SPACE * b.size and not b.monospace) or (
                is_at_edge and any(FIGURE.fullmatch(word.text) for word in (a, b))
            )
            if is_unusual and len(between) == len(full) and len(line.cells) < len(full[0].cells):
                cells.append([])
            cells[-1].append(b)
    return PdfLine(cells, depth=line.depth)


def _span_by_rules(upper: list[list[Word]], lower: list[list[Word]], shapes: Sequence[Box]) -> None:
    """A label heads the columns that are between the rules on its two sides, or over the rule under it."""
    middles = [sum(extent(cell)) / 2 if x else -math.inf for x, cell in enumerate(lower)]
    for label in {id(cell): cell for cell in upper[1:] if cell}.values():
        (left, right), base, size = extent(label), label[0].base, label[0].size
        walls = [s.left for s in shapes if s.right - s.left < 3 and s.top < base - size / 3 < s.bottom]
        reaches = [
            (s.left, s.right)
            for s in shapes
            if base < s.top < s.bottom + 1 < base + size and s.left <= left < right <= s.right
        ]
        reaches += [(a, b) for a, b in pairwise(sorted(walls)) if a <= left < right <= b]
        for a, b in reaches:
            covered = [x for x, middle in enumerate(middles) if a < middle < b]
            is_whole_width = bool(lower[0]) and a < lower[0][-1].right
            if covered[1:] and not is_whole_width and all(upper[x] in ([], label) for x in covered):
                upper[covered[0] : covered[-1] + 1] = [label] * len(covered)
                label[0] = label[0]._replace(spans=True)


def _cells(row: list[list[Word]]) -> Iterator[Cell]:
    cell = Cell()
    for left, words in pairwise([[], *row]):
        if words is not left:
            cell = Cell(text_of(words), 1 + any(word.spans for word in words), bold=is_bold(words))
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
        return is_lower or not (row[0] and (all(row) or len(pairs) == 1))
    is_short = len(pairs) < sum(map(bool, above))
    return all(u for u, _ in pairs) and is_short and (is_lower or (not row[0] and len(pairs) == 1))
