"""What the order of drawing says of a page: which lines make a cell or a row, and which is read first."""

import re
from collections.abc import Iterator
from itertools import pairwise

from agency.sources.blocks import BULLET
from agency.sources.cells import FIGURE, PERIOD
from agency.sources.readers.pdf.lines import PdfLine, levels, line_of, text_of
from agency.sources.readers.pdf.page import PdfPage, Word

TICK = re.compile(r"-?[$€£¥]?\d[\d.,]{0,20}[%kKmM]?")
FEWEST_TICKS = 4
CELL_WORDS = 5
MOST_LINES = 500
LINE_STEP = 1.65
"""The most that a cell's lines are apart, in sizes of their type."""

Stack = list[PdfLine]
"""The lines of one cell."""


def remove_axes(page: PdfPage) -> bool:
    """A chart's scale says nothing, and would join the rows beside it. Whether the page had one."""
    words, stacks = [word for run in page.runs for word in run], list[list[Word]]()
    for last, word in pairwise(words[:1] + words):
        is_in_line = min(abs(last.right - word.right), abs(last.left - word.left)) < 2
        if not (stacks and is_in_line and TICK.fullmatch(last.text) and TICK.fullmatch(word.text)):
            stacks.append([])
        stacks[-1].append(word)
    ticks = {
        word for stack in stacks if len(stack) >= FEWEST_TICKS and _is_axis(stack, words) for word in stack
    }
    page.runs = [[word for word in run if word not in ticks] for run in page.runs] if ticks else page.runs
    return bool(ticks)


def _is_axis(stack: list[Word], words: list[Word]) -> bool:
    """Its figures rise up the page by equal steps. So may a table's, but those are level with its rows."""
    ticks = sorted(stack, key=lambda word: word.base)
    values = [int("".join(c for c in tick.text if c.isdecimal() or c == "-")) for tick in ticks]
    steps = {a - b for a, b in pairwise(values)}
    if len(steps) > 1 or min(steps) <= 0 or all(PERIOD.fullmatch(tick.text) for tick in ticks):
        return False
    others = [word for word in words if word not in stack]
    return not all(any(abs(w.base - t.base) < 1 and w.size == t.size for w in others) for t in ticks)


def with_cells_whole(lines: list[PdfLine]) -> list[PdfLine]:
    """Most programs draw a table a cell at a time. Each such row becomes one line, however its cells wrap."""
    rows = list(_drawn_rows(_stacks(lines)))
    wide = [i for i, row in enumerate(rows) if row[1:] and not any(map(_is_column, row))]
    tabular = {i for a, b in pairwise(wide) if _are_neighbours(rows[a : b + 1]) for i in (a, b)}
    whole: list[PdfLine] = []
    for index, row in enumerate(rows):
        parts = [part for stack in row for part in stack]
        if index in tabular:
            top = min(part.base for part in parts)
            bottom = max(stack[-1].base for stack in row if stack[0].base < top + stack[0].size / 2)
            cells = [
                [w._replace(base=top, foot=s[0].base + s[-1].base - top) for part in s for w in part.words]
                for s in row
            ]
            whole.append(PdfLine(cells, depth=bottom - top))
            continue
        for last, part in zip([None, *parts], parts, strict=False):
            if last and _is_beside(last, part):
                whole[-1] = PdfLine(whole[-1].cells + part.cells)
            else:
                whole.append(part)
    return whole


def _stacks(lines: list[PdfLine]) -> list[Stack]:
    stacks: list[Stack] = []
    for line in lines:
        first, *others = [line] if line.table else [PdfLine([cell]) for cell in line.cells]
        if stacks and _wraps_to(stacks, first, others):
            stacks[-1].append(first)
        else:
            stacks.append([first])
        stacks += [[other] for other in others]
    return stacks


def _wraps_to(stacks: list[Stack], part: PdfLine, others: list[PdfLine]) -> bool:
    above, before = stacks[-1][-1], stacks[-2][-1] if stacks[1:] else None
    is_under = 0.6 * part.size < part.base - above.base < LINE_STEP * part.size
    is_alike = above.bold == part.bold and 0.75 * above.size < part.size <= above.size
    if above.table or part.table or not (is_under and is_alike):
        return False
    if part.right < above.left or above.right < part.left or (others and others[0].left < above.right):
        return False
    if before and before.right < above.left and before.base > stacks[-1][0].base - 3 * part.size:
        return part.left > before.right
    # Over the first cell of a row may stand the label of a group.
    return not others or part.text[0].islower() or part.text[0] == "("


def _drawn_rows(stacks: list[Stack]) -> Iterator[list[Stack]]:
    row: list[Stack] = []
    for stack in stacks:
        if row and not _goes_on(row, stack):
            yield row
            row = []
        row.append(stack)
    yield from [row] if row else []


def _goes_on(row: list[Stack], stack: Stack) -> bool:
    """A cell that spans rows is drawn with the first of them, though its text may stand lower."""
    first, size = stack[0], stack[0].size
    if first.table or row[-1][0].table or min(p.left for p in stack) < max(p.right for p in row[-1]):
        return False
    top, bottom = min(each[0].base for each in row), max(each[-1].base for each in row)
    return first.base < bottom + 0.7 * size and stack[-1].base > top - (0.7 if row[1:] else 6) * size


def _is_column(stack: Stack) -> bool:
    return sum(bool(FIGURE.fullmatch(part.text)) for part in stack) > 1


def _are_neighbours(rows: list[list[Stack]]) -> bool:
    """Whether the first and the last are rows of one table. Cards and columns of prose step to the right."""
    upper, *between, lower = rows
    if len(between) > 1 or any(row[0][1:] for row in between):
        return False
    drop = min(stack[0].base for stack in lower) - min(stack[-1].base for stack in upper)
    is_level = any(_is_level(row) or len(row) > 2 for row in (upper, lower))
    return is_level and drop > 0 and lower[0][0].right < upper[-1][0].left


def _is_level(row: list[Stack]) -> bool:
    return max(stack[0].base for stack in row) < min(stack[-1].base for stack in row) + row[0][0].size


def _is_beside(last: PdfLine, line: PdfLine) -> bool:
    is_level = abs(line.base - last.base) < 0.3 * line.size and line.left > last.right
    return is_level and not (line.table or last.table or line.depth or last.depth)


def _is_over(line: PdfLine, other: PdfLine) -> bool:
    return other.left < line.right and line.left < other.right and other.base > line.base + line.size / 2


def in_reading_order(lines: list[PdfLine]) -> list[PdfLine]:
    """As drawn, which keeps columns apart, but no line comes after one that stands under it."""
    if len(lines) > MOST_LINES:
        return lines
    ordered: list[PdfLine] = []
    for line in lines:
        at = next((i for i, other in enumerate(ordered) if _is_over(line, other)), len(ordered))
        over = [other for other in ordered[at:] if _is_over(other, line)]
        ordered[at:] = [*over, line, *(other for other in ordered[at:] if not _is_over(other, line))]
    joined = ordered[:1]
    for line in ordered[1:]:
        if _is_beside(joined[-1], line):
            joined[-1] = line_of(joined[-1].words + line.words)
        else:
            joined.append(line)
    return joined


def with_rows_whole(lines: list[PdfLine]) -> list[PdfLine]:
    """A table may be drawn a column at a time. Short lines and figures that keep level are its rows."""
    rows = [
        row
        for row in levels(line for line in lines if not line.table)
        if row[1:]
        and not all(line.cells[1:] for line in row)
        and all(len(c) <= CELL_WORDS and not BULLET.match(text_of(c)) for line in row for c in line.cells)
    ]
    groups: list[list[list[PdfLine]]] = []
    for row in rows:
        if not groups or row[0].base - groups[-1][-1][0].base > 4 * row[0].size:
            groups.append([])
        groups[-1].append(row)
    replaced: dict[PdfLine, list[PdfLine]] = {}
    for group in groups:
        figures = sum(
            any(FIGURE.fullmatch(text_of(c)) for line in row[1:] for c in line.cells) for row in group
        )
        goes_on = sum(line.text[0].islower() for row in group for line in row)
        if len(group) > 2 and (figures > len(group) / 2 or (not goes_on and group[0][2:])):
            replaced |= {line: [] for row in group for line in row}
            replaced[group[0][0]] = [PdfLine([cell for line in row for cell in line.cells]) for row in group]
    return [each for line in lines for each in replaced.get(line, [line])]
