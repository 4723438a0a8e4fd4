"""Reads a column of dates as spreadsheets save them. The column as a whole says which number is the day."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta

from agency.batches.cells import plain

NUMBERS = re.compile(r"(\d{1,4})([-/.年]) ?(\d\d?)[-/.月] ?(\d{1,4})[.日]?(?:,?[t ]\d\d?:\d\d.*)?")
SERIAL_ZERO, SERIALS = date(1899, 12, 30), range(36_526, 73_051)
"""A cell that has lost its format holds a count of days. These are the years 2000 to 2099."""


class DateColumn:
    def __init__(self, cells: Iterable[str]) -> None:
        pairs = [(int(m[1]), int(m[3])) for cell in cells if (m := _numbers(cell)) and len(m[1]) < 3]
        self._day_first = any(first > 12 >= second for first, second in pairs)
        self._month_first = any(second > 12 >= first for first, second in pairs)

    def read(self, cell: str) -> str:
        """The day, with its year first. Raises ValueError with the cure."""
        text, numbers = plain(cell), _numbers(cell)
        if numbers and len(numbers[1]) == 4:
            # A row is found again by its cells, so this form stays as it was typed.
            return f"{numbers[1]}-{numbers[3]}-{numbers[4]}" if numbers[2] == "年" else text.upper()
        if text.isdecimal() and int(text) in SERIALS:
            return (SERIAL_ZERO + timedelta(int(text))).isoformat()
        if day := self._from_numbers(numbers) if numbers else _from_words(text):
            return day.isoformat()
        raise ValueError(f"{cell!r} is not a day. Write it as 2027-03-25.")

    def _from_numbers(self, numbers: re.Match[str]) -> date | None:
        first, second, year = int(numbers[1]), int(numbers[3]), int(numbers[4])
        if first > 12 or second > 12 or first == second:
            day, month = max(first, second), min(first, second)
        elif self._day_first != self._month_first:
            day, month = (first, second) if self._day_first else (second, first)
        elif numbers[2] == "." and not self._month_first:
            day, month = first, second
        else:
            raise ValueError(
                f"{numbers[0]!r} could have the day or the month first, and the column does not settle it. "
                "Write the year first, as in 2027-03-25, or name the month."
            )
        with suppress(ValueError):
            if len(numbers[4]) in (2, 4):
                return date(year + 2000 * (year < 100), month, day)
        return None


def _numbers(cell: str) -> re.Match[str] | None:
    return NUMBERS.fullmatch(plain(cell))


def _from_words(text: str) -> date | None:
    from dateutil.parser import parse  # type: ignore[import-untyped]

    with suppress(ValueError, OverflowError):
        # The parser takes what is missing from its default, so a whole date is one that two agree on.
        one, other = (parse(text, default=datetime(n + 2000, n, n), ignoretz=True).date() for n in (1, 3))
        if one == other and (any(map(str.isalpha, text)) or text.startswith(str(one.year))):
            return date(one.year, one.month, one.day)
    return None
