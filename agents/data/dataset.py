"""One table in SQLite, which can be queried and nothing else."""

import math
import re
import sqlite3
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from string import ascii_uppercase as LETTERS
from weakref import WeakKeyDictionary, finalize

from agents.checks.numerals import POINT_LANGUAGES
from agents.data.columns import typed
from agents.data.ordinary import ordinary_queries
from agents.data.plots import unit_of
from agents.ports import Passage, QueryResult, RawTable, Value

SECONDS, MOST_CELLS, MOST_COLUMNS, LONGEST_CELL = 5, 300, 12, 80
"""What a model's query may take and give."""
WIDEST = 200
EXACT = 9
"""Decimals. Beyond them is only the noise of floating point."""
FORBIDDEN = ("random", "randomblob", "zeroblob", "load_extension", "printf", "format")
ROUND_IN_A_TEST = re.compile(r"(?is)\b(?:where|having|when|distinct)\b.*\bround ?\(")
QUOTED = re.compile(r"""('[^']*'|`[^`]*`)|"([^"]*)\"""")
_LOADED: "WeakKeyDictionary[RawTable, Dataset]" = WeakKeyDictionary()


class BadQuery(Exception):
    """The message tells the model what was wrong."""


def dataset_of(table: RawTable) -> "Dataset":
    return _LOADED.get(table) or _LOADED.setdefault(table, Dataset(table))


class Dataset:
    def __init__(self, table: RawTable) -> None:
        self.origin, self.holds = table.origin, replace(table, rows=()).holds
        # A workbook holds numbers, which its reader writes with a point.
        has_point = self.origin.language in POINT_LANGUAGES or self.origin.source.lower().endswith(
            (".xlsx", ".xlsm", ".xls")
        )
        self.columns, self.totals = typed(table.columns[:WIDEST], table.rows, "." if has_point else ",")
        self.size = len(self.columns[0].values)
        self._db, self._lock = sqlite3.connect(":memory:", check_same_thread=False), threading.Lock()
        finalize(self, self._db.close)
        types = {"number": "REAL", "year": "INTEGER"}
        declared = ", ".join(f"`{column.name}` {types.get(column.kind, 'TEXT')}" for column in self.columns)
        self.schema = f"CREATE TABLE data ({declared})"
        with self._db:
            self._db.execute(self.schema)
            rows = zip(*(column.values for column in self.columns), strict=True)
            self._db.executemany(f"INSERT INTO data VALUES ({', '.join('?' * len(self.columns))})", rows)
        self._db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 100_000)
        # A figure that a query rounds to 81.5 is rounded again by the Writer, to 82, though it was 81.45.
        self._db.create_function("round", -1, lambda value, *_: value)
        self._db.set_authorizer(_authorize)

    @cached_property
    def ordinary(self) -> list[Passage]:
        """The figures that any report needs, most needed first."""
        results = []
        for about, query in ordinary_queries(self.columns, self.totals):
            with suppress(BadQuery):
                results.append(self._result(f"From every row: {about}.", query, math.inf, math.inf))
        return results

    def ask(self, query: str) -> Passage:
        # SQLite takes an unknown name in double quotes for a text, and its sum for 0.
        query = QUOTED.sub(lambda found: found[1] or f"`{found[2]}`", query.strip().rstrip(";"))
        if len(query) > 1500 or "from data" not in " ".join(query.lower().replace("`", "").split()):
            raise BadQuery("it must be one short SELECT from the table `data`")
        if ROUND_IN_A_TEST.search(query):
            raise BadQuery("it uses ROUND. Round nothing, and test a range of values instead")
        return self._result(f"From every row: {' '.join(query.split())}", query, SECONDS, MOST_CELLS)

    def again(self, old: Passage) -> Passage | None:
        """What a result's query gives now, if it still runs."""
        assert old.result
        with suppress(BadQuery):
            return self._result(old.text.partition("\n")[0], old.result.query, 12 * SECONDS, 10 * MOST_CELLS)
        return None

    def _result(self, about: str, query: str, seconds: float, cells: float) -> Passage:
        with self._lock:
            end = time.monotonic() + seconds
            self._db.set_progress_handler(lambda: time.monotonic() > end, 1000)
            try:
                cursor = self._db.execute(query)
                columns = tuple(
                    " ".join(each[0].replace("`", "").split()) for each in cursor.description or ()
                )
                rows = cursor.fetchmany(10 * MOST_CELLS + 1)
                cursor.close()
            except (sqlite3.Error, ValueError) as error:
                raise BadQuery("it took too long" if time.monotonic() > end else str(error)) from error
        if len(columns) > MOST_COLUMNS or len(rows) * max(len(columns), 5) > cells:
            raise BadQuery("it gave too much. Group the rows, or take fewer rows and columns")
        if all(value is None for row in rows for value in row):
            raise BadQuery("it gave nothing. Check how the values are spelled")
        result = QueryResult(query, columns, tuple(tuple(map(_rounded, row)) for row in rows))
        return replace(self.origin, text="\n".join([about, *_lines(result)]), result=result)


def run_again(old: Passage, tables: Sequence[RawTable]) -> Passage | None:
    """On the table that it came from. If that was renamed, on the only one that has its columns."""
    assert old.result
    named = [
        table
        for table in tables
        if (table.origin.heading, table.origin.parents) == (old.heading, old.parents)
    ]
    results = [new for table in named or tables if (new := dataset_of(table).again(old))]
    same = [new for new in results if new.result == old.result] or [
        n for n in results if n.position == old.position
    ]
    return results[0] if len(results) == 1 else next(iter(same), None) if named else None


def _authorize(action: int, table: str | None, name: str | None, *_: str | None) -> int:
    is_allowed = (
        action == sqlite3.SQLITE_SELECT
        or (action == sqlite3.SQLITE_READ and not (table or "").startswith(("sqlite_", "pragma_")))
        or (action == sqlite3.SQLITE_FUNCTION and name not in FORBIDDEN)
    )
    return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY


def _rounded(value: object) -> Value:
    """To two decimals, or to three digits if it is small. A last 5 is exact, so it is safe to round again."""
    if isinstance(value, int | float) and math.isfinite(value):
        places = 2 if abs(value) >= 1 or not value else min(2 - math.floor(math.log10(abs(value))), EXACT)
        while f"{round(value, places):.{EXACT}f}".rstrip("0.").endswith("5") and places < EXACT:
            places += 1
        near = round(value, places)
        return int(near) if near == int(near) and abs(near) < 1e15 else near
    text = " ".join(value.split()) if isinstance(value, str) else None
    return text and (text if len(text) <= LONGEST_CELL else text[:LONGEST_CELL] + "…")


def _lines(result: QueryResult) -> Iterable[str]:
    def shown(name: str, value: Value) -> str:
        text = f"{value:.{EXACT}f}".rstrip("0") if isinstance(value, float) else str(value)
        return "none" if value is None else text + "%" * (unit_of(name) == "%")

    rows = [[*map(shown, result.columns, row)] for row in result.rows]
    if not rows[1:]:
        return ["; ".join(map(": ".join, zip(result.columns, rows[0], strict=True))) + "."]
    header = [f"{letter}: {name}" for letter, name in zip(LETTERS, result.columns, strict=False)]
    return [" | ".join(row) + "." for row in [header, *rows]]
