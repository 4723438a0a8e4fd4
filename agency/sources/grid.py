"""The one model of a table. Every reader lays its cells on a grid, and each row is told from that."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from agency.sources.blocks import Block, TableHeader, ends_sentence, join_lines

FIGURE = re.compile(
    r"[-+−–(<>≤≥~]{0,2} ?(?:[A-Z]{0,3} ?[$€£¥₹]|USD|EUR|GBP|CHF)? ?[-−]?\.?\d[\d.,'\s/:–-]{0,30}"
    r"(?:[%€£]|[kKmMx]|bn|[kmµ]?[gml]|[KMGT]B|USD|EUR|GBP)?\)?(?:\*|\^\d\d?)?"
)
PERIOD = re.compile(r"(?:19|20)\d\d(?:[-/.–]\d{1,4}){0,2}|(?:\d\d?[-/.]){1,2}(?:19|20)\d\d|\d\d?/\d\d?/\d\d")
NO_VALUE = re.compile(
    r"(?i)[-–—?]|n/?[ak]|none|null|nan|tb[acd]|unknown|pending|free|unlimited|custom|yes|included|varies"
)
MEASURE = re.compile(
    r"(?i)\b(?:price|cost|fee|rate|amount|total|sum|value|qty|quantity|count|number|no|id|year|date|time|age"
    r"|size|weight|stock|staff|score|share|revenue|profit|budget|preis|prix|precio)s?\b|^\w{3,}s$|\(.+\)$|[%£$€]"
)
"""What names a column of figures, as "Closed" or "On request" does not."""
UNIT = re.compile(r"[-–]?|[(\[].{1,12}[)\]]|[$€£¥%]|[kmc]?[gm]|°[CF]|USD|EUR|GBP")
CAPTION = re.compile(r"(?:Table|Tabelle|Tableau|Tabla|Tabella|Таблица|表) ?\d[\d.-]*(?:[:：]|\.? [^a-z])")
LONGEST_NAME = 200
LONGEST_LABEL = 80
WIDEST_SPAN = 64
MOST_HEADER_ROWS = 8
SAMPLE_ROWS = 20


@dataclass(frozen=True, eq=False, slots=True)
class Cell:
    """One that spans several places of a grid is the same object in each."""

    text: str = ""
    columns: int = 1
    rows: int = 1
    bold: bool = False
    heads: bool = False
    """The file says that it is a header cell."""


Row = list[Cell]
EMPTY = Cell()


def spread(rows: Sequence[Sequence[Cell]]) -> list[Row]:
    """The grid for rows that list each cell once, where it starts."""
    grid: list[Row] = []
    reaching: dict[int, tuple[Cell, int]] = {}
    for number, cells in enumerate(rows):
        row: Row = []
        for cell in [*cells, Cell(columns=0)]:
            while reaching.get(len(row), (EMPTY, 0))[1] > number:
                above = reaching[len(row)][0]
                row.append(above if len(above.text) <= LONGEST_NAME else EMPTY)
            for _ in range(min(cell.columns, WIDEST_SPAN)):
                reaching[len(row)] = (cell, number + cell.rows)
                row.append(cell)
        grid.append(row)
    return grid


def filled(row: Row) -> list[Cell]:
    return [cell for cell in dict.fromkeys(row) if cell.text]


def texts_of(row: Row) -> tuple[str, ...]:
    return tuple(cell.text for cell in row)


def header_of(grid: Sequence[Row], presumed: bool = False) -> range:
    """The rows that name the columns, or none if that is not certain. Above them stand only titles.

    `presumed` says that a header is the custom, as in a CSV file.
    """
    start = next((i for i, row in enumerate(grid) if not _is_banner(row)), len(grid))
    rows = grid[start : start + SAMPLE_ROWS]
    below = [row for row in rows[1:] if filled(row) and texts_of(row) != texts_of(rows[0])]
    if not below or not _names_columns(rows[0], below, presumed):
        return range(start, start)
    count = 1
    while count < min(len(rows) - 1, MOST_HEADER_ROWS) and _goes_on(rows[count - 1], rows[count:]):
        count += 1
    return range(start, start + count)


def _is_banner(row: Row) -> bool:
    """Whether it is empty, or one label for the rows below."""
    if len(row) > 1 and row[1].text and row[0] is not row[1]:
        return False
    cells = filled(row)
    if len(cells) != 1 or len(row) < 2:
        return not cells
    return cells[0] is row[0] and (row[0] is row[-1] or (row[0].bold and not row[-1].heads))


def _is_declared(row: Row) -> bool:
    cells = filled(row)
    return bool(cells) and all(cell.heads for cell in cells) and (len(cells) > 1 or not row[0].text)


def _is_figure(cell: Cell) -> bool:
    return bool(FIGURE.fullmatch(cell.text))


def is_bold(row: Row) -> bool:
    return all(cell.bold for cell in filled(row))


def kind_of(cell: Cell) -> str:
    """A date, words, or a figure's unit. Figures of one kind are alike."""
    if not _is_figure(cell):
        return "words"
    return "period" if PERIOD.fullmatch(cell.text) else re.sub(r"[\d\s.,'()+−–*^-]", "", cell.text)


def _could_be_names(row: Row, below: Sequence[Row]) -> bool:
    """Dates, a scale from 1 and bold figures may name columns, unless more like them stand below."""
    if any(len(cell.text) > LONGEST_NAME for cell in row):
        return False
    figures = [(x, cell) for x, cell in enumerate(row) if _is_figure(cell)]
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
        if is_name and column and sum(map(_is_figure, column)) >= 0.7 * len(column):
            names.add(cell.text)
    return names


def _names_columns(row: Row, below: Sequence[Row], presumed: bool) -> bool:
    if _is_declared(row) and not all(map(_is_declared, below)):
        return True
    if not _could_be_names(row, below) or _is_form(row, below):
        return False
    if is_bold(row) and not all(map(is_bold, below)):
        return True
    if presumed or _recurs(row, below):
        return not _recurs(row, below)
    if any(_is_label(*pair) for pair in pairwise(filled(row))):
        return False
    if _goes_on(row, below):
        return True
    names = _over_figures(row, below)
    if len(row) == 2:
        # Two plain columns are as likely to be names and values, unless both hold figures.
        return len(names) == 2
    has_corner = not row[0].text and all(cell.text for cell in [*row[1:], below[-1][0]])
    return has_corner or len(names) > 1 or any(map(MEASURE.search, names))


def _is_label(cell: Cell, following: Cell) -> bool:
    """Whether it is marked as the name of the value beside it."""
    stands_out = (cell.bold or cell.heads) and not (following.bold or following.heads)
    return stands_out or cell.text.endswith(":")


def _is_form(row: Row, below: Sequence[Row]) -> bool:
    """Whether it only has titles, over labels and values that stand side by side."""
    return 1 < len(filled(row)) <= sum(_is_label(*pair) for pair in pairwise(filled(below[0])))


def _recurs(row: Row, below: Sequence[Row]) -> bool:
    """Whether much of it comes again in the same columns, as values do and names do not."""
    again = {
        x
        for other in below
        for x, (a, b) in enumerate(zip(row, other, strict=False))
        if a.text and a is not b and a.text == b.text
    }
    return bool(again) and len(again) >= len(filled(row)) / 3


def _goes_on(above: Row, rows: Sequence[Row]) -> bool:
    """Whether the first of `rows` is header too: it gives units, or names with a mark of a header."""
    row, below = rows[0], rows[1:]
    if not below or _is_banner(row) or _is_declared(row):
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


def _names(header: Sequence[Row], width: int) -> tuple[str, ...]:
    """A column's name is all that stands over it. In an upper row, a name reaches over blanks after it."""
    columns: list[list[str]] = [[] for _ in range(width)]
    for depth, row in enumerate(header):
        are_units = depth and all(UNIT.fullmatch(cell.text) for cell in row)
        is_upper = depth + 1 < len(header) and not all(UNIT.fullmatch(c.text) for c in header[depth + 1])
        left = Cell()
        for x, cell in enumerate([*row, *[Cell()] * (len(columns) - len(row))]):
            reaches = is_upper and x > 1 and left.columns == 1 and not cell.text
            text = (left := left if reaches else cell).text.rstrip(":")[:LONGEST_NAME]
            if are_units and (text := text.strip("()[]-–")):
                text = f"({text})"
            if text and text not in columns[x]:
                columns[x].append(text)
    return tuple(map(join_lines, columns))


def _values(names: Sequence[str], row: Row) -> tuple[str, ...]:
    """A value that spans is given under each name. A label that spreads from the left is given once."""
    values = [cell.text for cell in row] + [""] * (len(names) - len(row))
    for x in range(1, len(row)):
        is_same_column = names[x] == names[x - 1]
        if row[x] is row[x - 1] and (is_same_column or row[x] is row[0] or not names[x - 1]):
            values[x] = ""
        elif is_same_column and (values[x - 1] in tuple("$€£¥") or values[x] in ("%", ")", ")%")):
            # Accounts give the sign a cell of its own.
            values[x - 1 : x + 1] = ["", values[x - 1] + values[x]]
    return tuple(values)


def _row_block(header: TableHeader, row: Row, caption: str) -> Block:
    """A row that can be read alone, such as "Plan: Team; Price: $12"."""
    if not any(header.columns):
        return Block(_unnamed(row), "row", caption=caption)
    values = _values(header.columns, row)
    pairs = zip(header.columns, values, strict=True)
    text = "; ".join(f"{name}: {value}" if name else value for name, value in pairs if value)
    return Block(text, "row", caption=caption, header=header, cells=values)


def _unnamed(row: Row) -> str:
    cells, parts = filled(row), []
    for cell, following in pairwise([*cells, EMPTY]):
        is_pair = len(row) == 2 and not is_bold(row) and ": " not in cell.text
        is_name = (is_pair or _is_label(cell, following)) and len(cell.text) <= LONGEST_LABEL
        joint = " " if cell.text in tuple("•☒☐$€£") else ": " if is_name and following.text else "; "
        parts += [cell.text.rstrip(":"), joint]
    return "".join(parts[:-1])


def _names_anew(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row in the body is the header of those that follow."""
    if not any(cell.bold or cell.heads for cell in row):
        return False
    if _is_declared(row):
        return not _is_declared(below[0]) and _could_be_names(row, below)
    is_set_apart = is_bold(row) and not is_bold(below[0]) and not any(map(_is_figure, row))
    return is_set_apart and len(_over_figures(row, below)) > 1


def row_blocks(grid: Sequence[Row], header: range, caption: str = "") -> Iterator[tuple[int, Block]]:
    """Each row's text, with its index. The caption and the label of a group go with every row under them."""
    titles = [caption, *(cell.text for row in grid[: header.start] for cell in filled(row))]
    caption = ". ".join(title.rstrip(".:") for title in titles if title)
    if len(caption) > 2 * LONGEST_NAME or not any(map(filled, grid[header.stop :])):
        yield from [(0, Block(caption))] if caption else []
        caption = ""
    width, group = max(map(len, grid), default=0), ""
    names = TableHeader(caption, _names(grid[header.start : header.stop], width))
    repeats = {texts_of(grid[i]) for i in header}
    for index in range(header.stop, len(grid)):
        row, following = grid[index], grid[index + 1 : index + 2]
        if not filled(row) or texts_of(row) in repeats:
            continue
        opens = bool(following) and not _is_banner(following[0])
        if _is_banner(row) and opens and len(row[0].text) <= LONGEST_LABEL:
            group = row[0].text
        elif _is_banner(row):
            yield index, Block(row[0].text, "row", caption=caption)
        elif opens and _names_anew(row, grid[index + 1 : index + 4]):
            names = TableHeader(caption, _names([row], width))
        else:
            lead = ". ".join(filter(None, (caption, group)))
            yield index, _row_block(names, row, lead)


def take_caption(blocks: list[Block]) -> str:
    """Takes away the last block, if it is the caption of the table that follows. It often holds the unit."""
    text = blocks[-1].text if blocks and blocks[-1].kind != "row" else ""
    is_label = len(text) <= LONGEST_LABEL and re.search(r"\(.+\)$", text) and not ends_sentence(text)
    if CAPTION.match(text) or (is_label and blocks[-1].kind == "paragraph"):
        return blocks.pop().text
    return ""


def table_blocks(grid: Sequence[Row], caption: str = "") -> list[Block]:
    return [block for _, block in row_blocks(grid, header_of(grid), caption)]
