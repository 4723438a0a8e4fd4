"""A table's cells, and what kind of value each holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

FIGURE = re.compile(
    r"[-+−–(<>≤≥~]{0,2} ?(?:[A-Z]{0,3} ?[$€£¥₹]|USD|EUR|GBP|CHF)? ?[-−]?\.?\d[\d.,'\s/:–-]{0,30}"
    r"(?:[%€£]|[kKmMx]|bn|[kmµ]?[gml]|[KMGT]B|USD|EUR|GBP)?\)?(?:\*|\^\d\d?|[⁰¹²³⁴-⁹]{1,2})?"
)
PERIOD = re.compile(r"(?:19|20)\d\d(?:[-/.–]\d{1,4}){0,2}|(?:\d\d?[-/.]){1,2}(?:19|20)\d\d|\d\d?/\d\d?/\d\d")
NO_VALUE = re.compile(
    r"(?i)[-–—?]|n/?[ak]|none|null|nan|tb[acd]|unknown|pending|free|unlimited|custom|yes|included|varies"
)
NUMERALS = str.maketrans("", "", "0123456789⁰¹²³⁴⁵⁶⁷⁸⁹ .,'()+−–*^-")
LONGEST_NAME = 200
WIDEST_SPAN = 64


@dataclass(eq=False, slots=True)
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
    return tuple([cell.text for cell in row])


def is_figure(cell: Cell) -> bool:
    return bool(FIGURE.fullmatch(cell.text))


def is_bold(row: Row) -> bool:
    return all(cell.bold for cell in filled(row))


def kind_of(cell: Cell) -> str:
    """A date, words, or a figure's unit. Figures of one kind are alike."""
    if not is_figure(cell):
        return "words"
    return "period" if PERIOD.fullmatch(cell.text) else cell.text.translate(NUMERALS)


def is_banner(row: Row) -> bool:
    """Whether it is empty, or one label for the rows below."""
    if len(row) > 1 and row[1].text and row[0] is not row[1]:
        return False
    cells = filled(row)
    if len(cells) != 1 or len(row) < 2:
        return not cells
    return cells[0] is row[0] and (row[0] is row[-1] or (row[0].bold and not row[-1].heads))


def is_label(cell: Cell, following: Cell) -> bool:
    """Whether it is marked as the name of the value beside it."""
    stands_out = (cell.bold or cell.heads) and not (following.bold or following.heads)
    return stands_out or cell.text.endswith(":")
