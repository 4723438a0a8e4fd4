"""CSV and TSV as spreadsheets and people write them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

from agency.errors import SourceError

Row = tuple[int, list[str]]

DELIMITERS = "\t;,|"
LOOK_AHEAD = 200
END = "\ue000"
"""Read as a last row of its own, unless an open quote swallows it."""


@dataclass(frozen=True)
class CsvTable:
    title: str
    """Whatever stands above the header."""
    header: list[str]
    rows: list[Row]
    """Each with its number as a spreadsheet shows it, and at least a cell for each header."""


def read_table(text: str, known: Collection[str] = ()) -> CsvTable:
    """The header is the first row with a `known` lower-case name, or else the first full row."""
    if not (rows := all_rows(text, known)):
        return CsvTable("", [], [])
    start = header_index(rows, known)
    title = " ".join(cell for _, cells in rows[:start] for cell in cells if cell).lstrip("# ")
    margin = min(next(i for i, cell in enumerate(cells) if cell) for _, cells in rows[start:])
    header, *body = [(number, cells[margin:]) for number, cells in rows[start:]]
    names = header[1]
    return CsvTable(
        title, names, [(n, row + [""] * (len(names) - len(row))) for n, row in body if row != names]
    )


def all_rows(text: str, known: Collection[str] = ()) -> list[Row]:
    text = text.removeprefix("\ufeff")
    if text.lstrip().startswith("```"):
        # Pasted from a chat. The fences become empty rows, so that the others keep their numbers.
        text = re.sub(r"(?m)^```\w*[ \t\r]*$", "", text)
    if hint := re.match(r'"?sep=(.)"?[,;\t]*\r?\n', text, re.IGNORECASE):
        text, delimiter = text[hint.end() :], hint[1]
    else:
        delimiter = _delimiter(text, known)
    try:
        *rows, last = _rows(f"{text}\n{END}", delimiter)
    except csv.Error as error:
        raise SourceError(f"it is not a valid table ({error}). Look for an unclosed quote.") from error
    if last[1] != [END]:
        raise SourceError(f"a quote in row {last[0]} is never closed. Close it, or take it out.")
    return rows


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    for number, raw in enumerate(reader, 1):
        cells = [cell.strip() for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield number, cells


def _delimiter(text: str, known: Collection[str]) -> str:
    sample = text[:100_000]
    tables = {mark: list(islice(_rows(sample, mark), LOOK_AHEAD)) for mark in DELIMITERS}
    named = {mark: max((_named(cells, known) for _, cells in tables[mark]), default=0) for mark in tables}
    best = max(tables, key=lambda mark: (named[mark], _regularity(tables[mark])))
    rows = tables[best]
    if rows and len(rows[header_index(rows, known)][1]) > 1 and (named[best] or _regularity(rows) >= 0.5):
        return best
    # One column: its commas are punctuation, unless a spreadsheet padded every row with one.
    padded = (
        mark for mark in DELIMITERS if all(line.endswith(mark) for line in sample.strip("\n").split("\n"))
    )
    return next(padded, "\x1f")


def _named(cells: list[str], known: Collection[str]) -> int:
    return sum(cell.lower() in known for cell in cells)


def _regularity(rows: list[Row]) -> float:
    """The share of rows that have several cells and fit under the header."""
    if not rows:
        return 0
    start = header_index(rows, ())
    width = len(rows[start][1])
    fitting = sum(1 if len(cells) == width else 0.6 for _, cells in rows[start:] if len(cells) <= width)
    split = sum(len(cells) > 1 for _, cells in rows[start:])
    return min(fitting, split) / (len(rows) - 0.75 * start)


def header_index(rows: list[Row], known: Collection[str] = ()) -> int:
    top = rows[:LOOK_AHEAD]
    named = [_named(cells, known) for _, cells in top]
    if any(named):
        return named.index(max(named))
    filled = [sum(map(bool, cells)) for _, cells in top]
    rows_by_count = Counter(count for count in filled if count > 1)
    usual = max(rows_by_count, key=lambda count: (count * rows_by_count[count], count), default=0)
    # Some of a header's cells may be blank, as over a column of row names.
    full = (i for i, (_, cells) in enumerate(top) if len(cells) >= usual and filled[i] * 2 > usual)
    return next(full, 0)
