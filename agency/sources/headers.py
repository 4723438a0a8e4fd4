"""Which rows of a table name its columns, where the file or its layout settles that."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from agency.sources.blocks import join_lines
from agency.sources.cells import (
    EMPTY,
    LONGEST_NAME,
    NO_VALUE,
    Cell,
    Row,
    filled,
    is_banner,
    is_bold,
    is_figure,
    is_label,
    kind_of,
    texts_of,
)

UNIT = re.compile(r"[-–]?|[(\[].{1,12}[)\]]|[$€£¥%]|[kmc]?[gm]|°[CF]|USD|EUR|GBP")
MOST_HEADER_ROWS = 8
SAMPLE_ROWS = 20
MANY_ROWS = 10


def header_of(grid: Sequence[Row], presumed: bool = False) -> range:
    """The rows that name the columns, or none if that is not certain. Above them stand only titles.

    `presumed` says that a header is the custom, as in a CSV file.
    """
    start = next((i for i, row in enumerate(grid) if not is_banner(row)), len(grid))
    rows = grid[start : start + SAMPLE_ROWS]
    below = [row for row in rows[1:] if filled(row) and texts_of(row) != texts_of(rows[0])]
    if not below or not _is_header(rows[0], below, presumed):
        return range(start, start)
    count = 1
    while count < min(len(rows) - 1, MOST_HEADER_ROWS) and _continues_header(rows[count - 1], rows[count:]):
        count += 1
    # More plain words over figures may be names or values.
    if count == 1 and len(_over_figures(below[0], below[1:])) > 1 and not any(map(is_figure, below[0])):
        count = 0
    return range(start, start + count * all(_group_labels(*pair) for pair in pairwise(rows[:count])))


def _is_declared(row: Row) -> bool:
    cells = filled(row)
    return bool(cells) and all(cell.heads for cell in cells) and (len(cells) > 1 or not row[0].text)


def _could_be_names(row: Row, below: Sequence[Row]) -> bool:
    """Dates, a scale from 1 and bold figures may name columns, unless more like them stand below."""
    if any(len(cell.text) > LONGEST_NAME for cell in row):
        return False
    figures = [(x, cell) for x, cell in enumerate(row) if is_figure(cell)]
    if len(figures) > 2 and all(cell.text == str(n) for n, (_, cell) in enumerate(figures, 1)):
        return True
    under = next((each for each in below if len(filled(each)) > 1), below[0])
    alike = [
        kind_of(other) == kind_of(cell)
        for x, cell in figures
        for other in under[x : x + 1]
        if other is not cell
    ]
    if len(row) > 2 and is_bold(row) and not is_bold(under) and not any(alike):
        return True
    return all(kind_of(cell) == "period" for _, cell in figures) and not (alike and all(alike))


def _over_figures(row: Row, below: Sequence[Row]) -> set[str]:
    """The names in it that stand over a column of figures."""
    names = set()
    for x, cell in enumerate(row):
        column = [c for other in below for c in other[x : x + 1] if c.text and not NO_VALUE.fullmatch(c.text)]
        is_name = cell.text and not NO_VALUE.fullmatch(cell.text)
        if is_name and column and sum(map(is_figure, column)) >= 0.7 * len(column):
            names.add(cell.text)
    return names


def _is_header(row: Row, below: Sequence[Row], presumed: bool) -> bool:
    if _is_declared(row) and not all(map(_is_declared, below)):
        return True
    if not _could_be_names(row, below) or _is_form(row, below):
        return False
    if is_bold(row) and not all(map(is_bold, below)):
        return True
    if (is_data := has_values(row, below)) or presumed:
        return not is_data
    if any(is_label(*pair) for pair in pairwise(filled(row))):
        return False
    if _continues_header(row, below):
        return True
    names = _over_figures(row, below)
    if len(row) == 2:
        # Two plain columns are as likely to be names and values, unless both hold figures.
        return len(names) == 2
    has_corner = not row[0].text and all(cell.text for cell in [*row[1:], below[-1][0]])
    # One word over a few figures may be a value, such as "On request".
    return has_corner or len(names) > (len(below) < MANY_ROWS)


def stands_out(row: Row, below: Sequence[Row]) -> bool:
    """Whether it is unlike the rows below. If not, only custom makes a sheet's first row its header."""
    if is_bold(row) or not row[0].text or _over_figures(row, below):
        return True
    for name, *cells in zip(row, *below, strict=False):
        cells = [cell for cell in cells if cell.text]
        is_category = 3 * len({cell.text for cell in cells}) <= len(cells)
        unlike = sum(_signs(c) != _signs(name) or len(c.text) > 3 * len(name.text) + 10 for c in cells)
        if cells and (is_category or unlike > len(cells) / 2):
            return True
    return False


def _is_form(row: Row, below: Sequence[Row]) -> bool:
    """Whether it only has titles, over labels and values that stand side by side."""
    return 1 < len(filled(row)) <= sum(is_label(*pair) for pair in pairwise(filled(below[0])))


def has_values(row: Row, below: Sequence[Row]) -> bool:
    """Whether its cells come again in the same columns, or look like those below, as names do not."""
    pairs = [
        (x, a, b) for each in below for x, (a, b) in enumerate(zip(row, each, strict=False)) if a is not b
    ]
    again = {x for x, a, b in pairs if a.text and a.text == b.text}
    is_alike = any(
        _signs(cell) and all(_signs(cell) == _signs(b) for _, a, b in pairs if a is cell and b.text)
        for cell in {a for _, a, b in pairs if b.text and not is_figure(a)}
    )
    return is_alike or (bool(again) and len(again) >= len(filled(row)) / 3)


def _signs(cell: Cell) -> tuple[bool, ...]:
    """What marks a code, a quantity or an address. Plain words have none."""
    signs = (cell.text[:1].isdigit(), cell.text[-3:].isdigit(), "@" in cell.text, "://" in cell.text)
    return signs if any(signs) else ()


def _continues_header(above: Row, rows: Sequence[Row]) -> bool:
    """Whether the first of `rows` is header too: it gives units, or names with a mark of a header."""
    row, below = rows[0], rows[1:]
    if not below or is_banner(row) or _is_declared(row):
        return bool(below) and _is_declared(row)
    if not _could_be_names(row, below):
        return False
    names = _over_figures(row, below)
    if all(UNIT.fullmatch(cell.text) for cell in row):
        return bool(names) or not any(cell.text.strip("-–") for cell in row)
    is_split = any(
        a.text and b.text in (a.text, "") and d.text not in (c.text, "")
        for a, b, c, d in zip(above, [*above[1:], Cell()], row, row[1:], strict=False)
    )
    is_marked = is_bold(row) and not is_bold(below[0])
    has_corner = row[0] is above[0] or not row[0].text
    if is_split and (is_marked or len(names) > 1 or (has_corner and (names or len(set(above)) < len(above)))):
        return True
    # Words over figures are not enough, or "Ana, Absent, Exempt" would name the columns.
    return bool(names) if is_marked and is_bold(above) else has_corner and len(names) > 1


def _group_labels(upper: Row, lower: Row) -> Row:
    """The upper of two header rows, with each label over all its columns. Empty if that is not settled."""
    upper = upper + [EMPTY] * (len(lower) - len(upper))
    named = [x for x, cell in enumerate(lower) if x and cell.text and cell is not upper[x]]
    labels = [x for x in named if upper[x].text and upper[x] is not upper[x - 1]]
    is_given = any(cell.columns > 1 for cell in upper) or all(UNIT.fullmatch(cell.text) for cell in lower)
    if is_given or not labels or all(upper[x].text for x in named):
        return upper
    names = [lower[x].text for x in named]
    recurring = [x for x in named if names.count(lower[x].text) > 1]
    starts = [x for x in recurring if lower[x].text == lower[recurring[0]].text]
    # "Sales, Profit, Sales, Profit" shows its own groups. Or else each label opens a group of one size.
    groups = [
        list(takewhile(recurring.__contains__, range(a, b))) for a, b in pairwise([*starts, len(lower)])
    ]
    if sum(any(x in group for x in labels) for group in groups) < len(labels):
        groups = [list(range(a, b)) for a, b in pairwise([*labels, named[-1] + 1])]
        is_regular = {len(group) for group in groups} == {len(groups[0]) if groups[1:] else 2}
        if labels[0] != named[0] or not is_regular:
            return []
    owners = {x: upper[label] for group in groups for label in labels if label in group for x in group}
    return [owners.get(x, cell) for x, cell in enumerate(upper)]


def column_names(header: Sequence[Row], width: int) -> tuple[str, ...]:
    """A column's name is all that stands over it."""
    columns: list[list[str]] = [[] for _ in range(width)]
    for depth, row in enumerate([*(_group_labels(*pair) for pair in pairwise(header)), *header[-1:]]):
        are_units = depth and all(UNIT.fullmatch(cell.text) for cell in row)
        for cell, parts in zip(row, columns, strict=False):
            text = cell.text.rstrip(":")[:LONGEST_NAME]
            if are_units and (text := text.strip("()[]-–")):
                text = f"({text})"
            if text and text not in parts:
                parts.append(text)
    return tuple(map(join_lines, columns))


def is_new_header(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row in the body is the header of those that follow."""
    if (row[0].text and not (row[0].bold or row[0].heads)) or is_banner(below[0]):
        return False
    if _is_declared(row):
        return not _is_declared(below[0]) and _could_be_names(row, below)
    is_set_apart = is_bold(row) and not is_bold(below[0]) and not any(map(is_figure, row))
    return is_set_apart and len(_over_figures(row, below)) > 1
