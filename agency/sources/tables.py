"""CSV and TSV as spreadsheets and people write them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from agency.errors import SourceError

Row = tuple[int, list[str]]

DELIMITERS = "\t;,|"
LOOK_AHEAD = 200
END = "\ue000"
"""Read as a last row of its own, unless an open quote swallows it."""
NUMBER = re.compile(r"[-+$€£]?\d[\d.,\s/:-]*[%€]?")
NO_VALUE = re.compile(r"(?i)|[-–?]|n/?a|none|null|nan|tb[acd]|unknown|pending|free|unlimited|custom")


@dataclass(frozen=True)
class Table:
    title: str
    """Whatever stands above the header."""
    header: list[str]
    rows: list[Row]
    """Each with its number as a spreadsheet shows it, and at least a cell for each header."""


def read_table(text: str, known: Collection[str] = ()) -> Table:
    """The header is the first row with a `known` lower-case name, or else the first full row."""
    return _table(_all_rows(text, known), known)


def read_tables(text: str) -> list[Table]:
    """A sheet may hold several. One starts where an empty row is followed by names over numbers."""
    rows, starts = _all_rows(text, ()), [0]
    for i in range(1, len(rows) - 1):
        # Two rows are more likely a title and a date than a table.
        if rows[i][0] > rows[i - 1][0] + 1 and i - starts[-1] > 2 and _heads_a_table(*rows[i - 1 : i + 2]):
            starts.append(i)
    return [_table(rows[start:end], ()) for start, end in pairwise([*starts, len(rows)])]


def _heads_a_table(above: Row, row: Row, below: Row) -> bool:
    """In a table of the same width, one word among numbers is only a cell such as "On leave"."""
    cells = row[1]
    is_names = all(re.match(r"[^\W\d]", cell) and not NO_VALUE.fullmatch(cell) for cell in cells)
    figures = sum(bool(NUMBER.fullmatch(cell)) for cell in below[1])
    is_whole = len(cells) == len(below[1]) > 1 and any(map(NUMBER.fullmatch, above[1]))
    return is_names and is_whole and figures > (len(cells) == len(above[1]))


def _all_rows(text: str, known: Collection[str]) -> list[Row]:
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


def _table(rows: list[Row], known: Collection[str]) -> Table:
    if not rows:
        return Table("", [], [])
    start = _header_index(rows, known)
    title = " ".join(cell for _, cells in rows[:start] for cell in cells if cell).lstrip("# ")
    margin = min(next(i for i, cell in enumerate(cells) if cell) for _, cells in rows[start:])
    header, *body = [(number, cells[margin:]) for number, cells in rows[start:]]
    names = header[1]
    return Table(title, names, [(n, row + [""] * (len(names) - len(row))) for n, row in body if row != names])


def describe_row(header: Sequence[str], cells: Sequence[str]) -> str:
    """A row that can be read alone, such as "Plan: Team; Price: $12"."""
    names = [*header, *[""] * len(cells)]
    pairs = [(name.rstrip(":"), cell) for name, cell in zip(names, cells, strict=False) if cell]
    if not header and len(pairs) == 2:
        return f"{pairs[0][1].rstrip(':')}: {pairs[1][1]}"
    return "; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs)


def looks_like_header(cells: Sequence[str], marked: bool) -> bool:
    """Whether a table's first row names its columns. `marked` says that it is set apart, as in bold.

    Two plain columns are as likely to be names and values. Years may name columns, other numbers not.
    """
    if marked or len(cells) < 3:
        return marked
    figures = [cell for cell in cells if NUMBER.fullmatch(cell) and not re.fullmatch(r"(19|20)\d\d", cell)]
    return not figures and all(len(cell) <= 60 for cell in cells)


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
    if rows and len(rows[_header_index(rows, known)][1]) > 1 and (named[best] or _regularity(rows) >= 0.5):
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
    start = _header_index(rows, ())
    width = len(rows[start][1])
    fitting = sum(1 if len(cells) == width else 0.6 for _, cells in rows[start:] if len(cells) <= width)
    split = sum(len(cells) > 1 for _, cells in rows[start:])
    return min(fitting, split) / (len(rows) - 0.75 * start)


def _header_index(rows: list[Row], known: Collection[str]) -> int:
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
