"""Reads a batch file: a CSV as spreadsheets save it, or a text file of topics."""

import difflib
import hashlib
import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, cast

from agency.batches.cells import read_cell
from agency.batches.dates import DateColumn
from agency.errors import InputError, SourceError
from agency.options import OPTIONS, TYPES, Day, Names, Options, Paths, flag_of
from agency.reporter import Reporter
from agency.sources.given import read_plain
from agency.sources.tables import read_table

LISTS = {flag_of(name)[2:].replace("-", "_"): name for name in OPTIONS if TYPES[name] in (Names, Paths)}
"""Options that take several values, and so may have several columns."""
ALIASES = {**LISTS, "voices": "voice", "topics": "topic", "word_count": "words"}
COLUMNS = ("topic", "thread", *OPTIONS)
PER_RUN = [name for name, option in OPTIONS.items() if option.per_run]
ADDED = ("client", "sections", "depth", "keyword", "start", "only_sites", "skip_sites")
"""Columns that 0.1.0 ignored, so that its files may have them for another purpose."""
REMARKS = ("date", "why")
"""Columns of a calendar from `plan` that are for its reader."""
TITLE_LINES = 5
BULLET = re.compile(r"^([-*•]|\d{1,3}[.)])\s+")
TOTAL = re.compile(r"(grand |sub-?)?totals?:?|sum:?", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    number: int
    topic: str
    thread: str | None
    options: Options
    key: str
    """The same for the same row of the same file, wherever it stands. Its first word is the row's alone."""
    former_key: str
    """The key that 0.1.0 gave it."""


class RowError(NamedTuple):
    row: int
    text: str
    column: str = ""


def mistake(path: Path, number: int, column: str, problem: object) -> RowError:
    name = next((alias for alias, option in LISTS.items() if option == column), column)
    return RowError(number, f"{path.name}, row {number}, column {name.replace('_', '-')}: {problem}", column)


def read_rows(path: Path, reporter: Reporter) -> tuple[list[Row], list[RowError]]:
    """The rows that could be read, and a line for each cell that could not."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f"{path.name} is a workbook. Save it as CSV, and give that file.")
    text = read_plain(path)
    lines = [(n, line.strip()) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    # Excel saves a table as .txt too.
    if lines and (path.suffix.lower() in (".csv", ".tsv") or _has_a_header([line for _, line in lines])):
        cells = _without_totals(_table(path, text, reporter), reporter)
    else:
        cells = [(n, {"topic": BULLET.sub("", line)}) for n, line in lines if not re.match(r"#+(\s|$)", line)]
    if not cells:
        raise InputError(f"{path.name} holds no topics. Put one in each row.")
    rows, mistakes = [], []
    seen: Counter[str] = Counter()
    seen_formerly: Counter[str] = Counter()
    dates = {c: DateColumn(row.get(c, "") for _, row in cells) for c in OPTIONS if TYPES[c] == Day}
    for number, row in cells:
        values: dict[str, Any] = {}
        for column, cell in row.items():
            try:
                values[column] = (
                    dates[column].read(cell) if column in dates else read_cell(column, cell, path.parent)
                )
            except ValueError as error:
                mistakes.append(mistake(path, number, column, error))
        # A path counts as typed, since where it leads can change with the working folder.
        named = {c: _as_typed(row[c]) if _is_path(c, v) else v for c, v in values.items() if c not in PER_RUN}
        key = f"{_key(named, path, seen)} 2"
        former_key = _key({c: v for c, v in named.items() if c not in ADDED}, path, seen_formerly)
        topic, thread = values.pop("topic", ""), values.pop("thread", None)
        rows.append(Row(number, topic, thread, cast(Options, values), key, former_key))
    return rows, mistakes


def _key(cells: dict[str, Any], path: Path, seen: Counter[str]) -> str:
    identity = json.dumps(cells, sort_keys=True)
    seen[identity] += 1
    return f"{_digest(f'{identity} {seen[identity]}')} {_digest(str(path))}"


def _as_typed(cell: str) -> str:
    """ "./docs/" and "docs" are one path."""
    return re.sub(r"(?m)(?:^|(?<=[;|, ]))\./|/$", "", cell)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:24]


def _has_a_header(lines: list[str]) -> bool:
    """A topic may hold the word too, as in "Bees: habits, topics, and myths"."""
    for number, line in enumerate(lines[: TITLE_LINES + 1]):
        columns = [_column(cell.strip(' "')) for cell in re.split(r"[,;\t]", line)]
        is_plain = "\t" in line or sum(column in COLUMNS for column in columns) > 1
        if "topic" in columns and (is_plain or (number == 0 and columns[0] == "topic")):
            return True
    return False


def _is_path(column: str, value: object) -> bool:
    return TYPES.get(column) == Paths or (
        column in ("format", "client") and str(value).lower().endswith(".toml")
    )


def _without_totals(
    cells: list[tuple[int, dict[str, str]]], reporter: Reporter
) -> list[tuple[int, dict[str, str]]]:
    totals = [number for number, row in cells if TOTAL.fullmatch(next(iter(row.values()), ""))]
    for number in totals:
        reporter.warn(f"Row {number} holds totals, so it is no piece.")
    return [(number, row) for number, row in cells if number not in totals]


def _table(path: Path, text: str, reporter: Reporter) -> list[tuple[int, dict[str, str]]]:
    names = [*COLUMNS, *ALIASES]
    try:
        table = read_table(text, {name.replace("_", joint) for name in names for joint in "_- "})
    except SourceError as error:
        raise InputError(f"Cannot read {path.name}: {error}") from error
    columns = [_column(cell) for cell in table.header]
    if "topic" not in columns:
        raise InputError(
            f"{path.name} has no column named topic. Add a header row, such as: topic,words,source"
        )
    for cell, column in zip(table.header, columns, strict=True):
        if column in COLUMNS and columns.count(column) > 1 and column not in LISTS.values():
            raise InputError(f"{path.name} has two columns named {cell}. Remove one.")
        if column and column not in (*COLUMNS, *REMARKS):
            # "Reviewer" and "Invoice" are words of their own.
            near = difflib.get_close_matches(
                column, [n for n in names if abs(len(n) - len(column)) < 2], 1, 0.8
            )
            if near and _column(near[0]) not in ADDED:
                raise InputError(
                    f"{path.name} has the unknown column {cell!r}. Rename it, perhaps to {near[0]}, "
                    "or remove it."
                )
            hint = f" If you meant {near[0]}, rename it." if near else ""
            reporter.warn(f"The column {cell!r} is nothing that a row can set, so it is ignored.{hint}")
    for position, column in enumerate(columns):
        if not column and any(cells[position] for _, cells in table.rows):
            reporter.warn(f"Column {position + 1} has no name, so it is ignored.")
    return [(number, _cells(path, number, columns, cells)) for number, cells in table.rows]


def _cells(path: Path, number: int, columns: list[str], cells: list[str]) -> dict[str, str]:
    if any(cell.strip() for cell in cells[len(columns) :]):
        raise InputError(
            f"{path.name}, row {number}, has more cells than the header. "
            "Put quotes around any cell with a comma."
        )
    row: dict[str, str] = {}
    for column, cell in zip(columns, cells, strict=False):
        if column in COLUMNS and cell.strip():
            row[column] = f"{row.get(column, '')}\n{cell.strip()}".strip()
    return row


def _column(cell: str) -> str:
    name = "_".join(cell.strip().rstrip(":").lower().replace("-", " ").split())
    return ALIASES.get(name, name)
