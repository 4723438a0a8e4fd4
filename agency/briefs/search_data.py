"""Reads Search Console's export. Its names are translated, so tables and columns go by what they hold."""

import re
import unicodedata
import zlib
from collections.abc import Sequence
from pathlib import Path
from zipfile import BadZipFile, is_zipfile

from agency.encoding import decode
from agency.errors import InputError, SourceError
from agency.office.package import open_package
from agency.sources.given import is_url, read_plain
from agency.sources.limits import MAX_TEXT_BYTES, megabytes
from agency.sources.tables import CsvTable, read_table
from agents.planner.topics import SearchQuery
from agents.text.words import one_line

CURE = "Export Search Console's Performance report as CSV, and give the zip or its file of queries."
COLUMNS = "query, clicks, impressions, CTR and position, in that order"
COUNT = re.compile(r"(\d+|[1-9]\d{0,2}(?:[,.'’ ]\d{2,3})*[,.'’ ]\d{3})(?:[.,]00?)?")


def read_search_data(path: Path) -> tuple[list[SearchQuery], list[str]]:
    """The queries, and the addresses of the pages, from the zip, its folder or one CSV."""
    try:
        tables = [table for table in map(read_table, _texts(path)) if table.rows and table.header[4:]]
        lists = [table for table in tables if _holds_queries([cells[0] for _, cells in table.rows])]
        # In a script with no capitals only the zip's order tells queries from countries.
        if not lists or (lists[1:] and path.is_dir()):
            raise SourceError(f"it has no single table of queries, with the columns {COLUMNS}.")
        queries = _queries(lists[0])
    except (SourceError, BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(f"Cannot read {path}: {str(error).rstrip('.')}. {CURE}") from error
    return queries, [cells[0] for table in tables for _, cells in table.rows if is_url(cells[0])]


def _texts(path: Path) -> list[str]:
    if path.is_dir():
        return [read_plain(file) for file in sorted(path.glob("[!.]*.csv"))]
    if not is_zipfile(path):
        return [read_plain(path)]
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise SourceError(f"it is larger than the limit of {megabytes(MAX_TEXT_BYTES)}.")
    package = open_package(path.read_bytes(), ".zip")
    parts = [part for part in package.infolist() if Path(part.filename).match("[!.]*.csv")]
    if sum(part.file_size for part in parts) > MAX_TEXT_BYTES:
        raise SourceError(f"it unpacks to more than {megabytes(MAX_TEXT_BYTES)}.")
    return [decode(package.read(part)) for part in parts]


def _holds_queries(names: Sequence[str]) -> bool:
    """Google gives queries in lower case, unlike countries and devices."""
    queries = [n for n in names if n == n.lower() and any(map(str.isalpha, n)) and not is_url(n)]
    return 2 * len(queries) >= len(names)


def _queries(table: CsvTable) -> list[SearchQuery]:
    # A comparison of two periods doubles each column, and the later period comes first.
    step = 2 if table.header[8:] else 1
    queries, agreeing = [], 0
    for row, cells in table.rows:
        figures = [unicodedata.normalize("NFKC", cell).lstrip("'") for cell in cells[1::step][:4]]
        # Such as a row of totals.
        if not (cells[0] and all(figures)):
            continue
        try:
            clicks, impressions = map(_count, figures[:2])
            rate, position = (float(cell.strip("% ").replace(",", ".")) for cell in figures[2:])
            if not 0 <= position < float("inf"):
                raise ValueError
        except ValueError:
            raise SourceError(f"row {row} lacks one of its figures: {', '.join(cells)[:200]}.") from None
        share = clicks / max(1, impressions)
        agreeing += min(abs(rate / 100 - share), abs(rate - share)) <= 0.006
        queries.append(SearchQuery(one_line(cells[0]), impressions, position))
    if 2 * agreeing <= len(queries):
        raise SourceError(f"its columns are not {COLUMNS}.")
    return queries


def _count(cell: str) -> int:
    if not (number := COUNT.fullmatch(cell)):
        raise ValueError
    return int("".join(filter(str.isdigit, number[1])))
