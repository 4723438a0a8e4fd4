"""A table's cells as numbers, dates and words, without its rows of totals."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cache
from typing import Literal

from agents.ports import Value

MISSING = re.compile(r"(?i)[-–—.?]*|#?n[./]?a\.?|k\. ?a\.|nan|null|#[a-z/0]+[!?]")
NUMBER = re.compile(
    r"([-−–(+]?) ?((?:[A-Z]{0,3}[$€£¥₹]|[A-Z]{3} )?) ?([-−(]?)"
    r"(\d{1,3}(?:[ '’]\d{3})+[.,]?\d*|[.,]?\d[\d.,]*(?:[eE][-+]?\d\d?)?)"
    r"\)? ?([%‰$€£¥₹]|°?[^\W\d]{1,4}|)((?<=\d)-|)\)?\*?"
)
GROUPED = re.compile(r"[1-9]\d{0,2}(?:[.,]\d\d)*(?:[.,]\d{3})+")
SPACERS = str.maketrans("", "", " '’")
TIME = re.compile(r"[ T]\d\d?:\d\d.*")
DAYS = (
    *(f"%Y{mark}%m{mark}%d" for mark in "-/."),
    *(start + year for start in ("%d.%m.", "%d/%m/", "%m/%d/", "%d-%b-") for year in ("%Y", "%y")),
    *("%d-%m-%Y", "%m-%d-%Y", "%Y年%m月%d日"),
    *(form for month in ("%B", "%b") for form in (f"%d {month} %Y", f"{month} %d, %Y")),
)
MONTHS = ("%Y-%m", "%Y/%m", "%m/%Y", "%Y年%m月", "%B %Y", "%b %Y", "%b-%Y")
_TOTAL = r"(?:grand |sub-? ?|sous-)?tota(?:ls?|le|al)|(?:gesamt|zwischen)?summe|(?:ins)?gesamt|sum"
_TOTAL += "|итого|всего|[合小总総總][计計]|합계"
TOTAL = re.compile(rf"(?i)(?:{_TOTAL}):?")
PART_TOTAL = re.compile(rf"(?i)(?:{_TOTAL})\b.*|.*\b(?:{_TOTAL}):?")
SUMMARY = re.compile(
    r"(?i)(?:\w+ly |overall )?(?:average|avg|mean|median|min(?:imum)?|max(?:imum)?|durchschnitt|moyenne"
    r"|promedio|平均)(?: (?:per|of|pro|par|por|\().*)?[.:]?"
)
IDENTIFIER = re.compile(r"(?i)(?:^|[\W_])(?:id|no|nr|code|zip|postcode|plz|sku|phone|#)\.?$")
DATE_NAME = re.compile(r"(?i)\b(?:date|datum|fecha)$|日[期付]$")
SPREADSHEET_EPOCH = date(1899, 12, 30)
LONGEST_NAME = 60
LONGEST_RUN = 400


@dataclass(frozen=True)
class Column:
    name: str
    """With any unit that its cells have, as in "Sales (£)"."""
    kind: Literal["number", "date", "year", "text"]
    values: list[Value]
    """A date is in ISO 8601, and a percentage is as shown: 25 for 25%."""


def typed(names: Sequence[str], rows: Sequence[Sequence[str]], decimal: str) -> tuple[list[Column], int]:
    """The columns, and the count of rows of totals left out. `decimal` serves where no number tells."""
    labels = {cell for cell in {cell for row in rows for cell in row[:3]} if PART_TOTAL.fullmatch(cell)}
    plain = {label for label in labels if TOTAL.fullmatch(label)}
    kept = [row for row in rows if plain.isdisjoint(row[:3])] or list(rows)
    while kept[3:] and SUMMARY.fullmatch(kept[-1][0]) and (len(kept) < len(rows) or kept[12:]):
        if any(row[0] == kept[-1][0] for row in kept[:-1]):
            break
        kept.pop()
    cells = list(zip(*kept, strict=True))
    cells = [own if "".join(own).isascii() else tuple(map(cache(_narrow), own)) for own in cells]
    parts = [
        {cell: found.groups() for cell in set(own) if (found := NUMBER.fullmatch(cell))} for own in cells
    ]
    votes = [_signs_of_decimals(each[3] for each in own.values()) for own in parts]
    decimal = _decimal_mark(sum(votes, Counter())) or decimal
    columns: list[Column] = []
    for at, name in enumerate(names):
        name = " ".join(name.replace("`", "'").split())[:LONGEST_NAME] or f"column {at + 1}"
        column = _column(name, cells[at], parts[at], _decimal_mark(votes[at]) or decimal, is_first=not at)
        is_taken = column.name.lower() in ("rowid", *(each.name.lower() for each in columns))
        columns.append(replace(column, name=f"{at + 1}. {column.name}") if is_taken else column)
    if sums := _sums(columns, [not labels.isdisjoint(row[:3]) for row in kept]):
        columns = [replace(c, values=[v for at, v in enumerate(c.values) if at not in sums]) for c in columns]
    return columns, len(rows) - len(kept) + len(sums)


def _column(
    name: str, cells: Sequence[str], parts: Mapping[str, tuple[str, ...]], decimal: str, *, is_first: bool
) -> Column:
    counts = {
        cell: count for cell, count in Counter(cells).items() if cell in parts or not MISSING.fullmatch(cell)
    }
    filled = sum(counts.values())

    def is_most(read: Iterable[str]) -> bool:
        return filled > 0 and filled - sum(counts[cell] for cell in read) <= max(filled > 3, filled / 10)

    if is_most(dates := _dates(cell for cell in counts if cell not in parts or cell.count(".") > 1)):
        return Column(name, "date", [dates.get(cell) for cell in cells])
    years = {
        cell: int(cell) for cell in parts if len(cell) == 4 and cell.isdecimal() and 1800 < int(cell) < 2100
    }
    if is_most(years) and (is_first or max(years.values()) - min(years.values()) < 2 * len(years)):
        return Column(name, "year", [years.get(cell) for cell in cells])
    numbers = {cell: value for cell, each in parts.items() if (value := _number(each, decimal)) is not None}
    if DATE_NAME.search(name) and is_most(numbers) and all(20_000 < n < 60_000 for n in numbers.values()):
        days = {cell: str(SPREADSHEET_EPOCH + timedelta(int(n))) for cell, n in numbers.items()}
        return Column(name, "date", [days.get(cell) for cell in cells])
    units = {(parts[cell][1] + parts[cell][4]).strip() for cell in numbers} - {""}
    is_serial = (
        filled > 9
        and is_first
        and len(numbers) == filled == max(numbers.values()) - min(numbers.values()) + 1
    )
    is_code = is_serial or IDENTIFIER.search(name) or any(c[0] == "0" and c[1:].isdecimal() for c in numbers)
    # Pounds cannot be added to euros, nor 1.2k or 12% to a bare 950.
    endings = {parts[cell][4] for cell, value in numbers.items() if value}
    is_mixed = len(units) > 1 or ("" in endings and any(end.isalpha() or end == "%" for end in endings))
    if is_most(numbers) and not is_mixed and not is_code:
        unit = "".join(f" ({unit})" for unit in units if f"({unit})" not in name)
        return Column(name + unit, "number", [numbers.get(cell) for cell in cells])
    # "NORTH" and "North." are one category, spelled as most of its cells are.
    usual = {cell.casefold().rstrip("."): cell for cell, _ in Counter(counts).most_common()[::-1]}
    spelled = {cell: usual[cell.casefold().rstrip(".")] for cell in counts}
    return Column(name, "text", [spelled.get(cell) for cell in cells])


def _narrow(cell: str) -> str:
    """Full-width letters and digits as plain ones."""
    return "".join(chr(ord(c) - 0xFEE0) if "！" <= c <= "～" else c for c in cell)


def _signs_of_decimals(numerals: Iterable[str]) -> Counter[str]:
    """How many numerals show each mark to be the decimal one, have no mark, or end in a padded group."""
    signs: Counter[str] = Counter()
    for digits in numerals:
        mark = "," if digits.rfind(",") > digits.rfind(".") else "."
        other = ",."[mark == ","]
        if mark not in digits:
            signs["bare"] += len(digits) > 1
        elif digits.count(mark) > 1:
            signs[other] += bool(GROUPED.fullmatch(digits))
        elif other in digits or not GROUPED.fullmatch(digits):
            signs[mark] += 1
        elif digits[-1] == "0":
            signs[f"padded {mark}"] += 1
    return signs


def _decimal_mark(signs: Counter[str]) -> str:
    """Empty if none tells: 1,200 may be more than a thousand, or less than two."""
    if signs["."] or signs[","]:
        return max(".,", key=signs.__getitem__)
    # Beside 950, the zeros of 1.200 can only be those of a whole number.
    return "" if not signs["bare"] else "." if signs["padded ,"] else "," * bool(signs["padded ."])


def _number(parts: tuple[str, ...], decimal: str) -> float | None:
    whole, _, fraction = parts[3].partition(decimal)
    group = ",."[decimal == ","]
    if group in whole and not GROUPED.fullmatch(whole):
        return None
    try:
        value = float(whole.replace(group, "").translate(SPACERS) + (fraction and f".{fraction}"))
    except ValueError:
        return None
    return -value if (parts[0] + parts[2] + parts[5]).strip("+") else value


def _dates(cells: Iterable[str]) -> dict[str, str]:
    """By the format that reads the most. None is read if 03/04 could as well be March as April."""
    days = {cell: TIME.sub("", cell) for cell in cells if 5 < len(cell) < 36}
    distinct, readings = list(dict.fromkeys(days.values())), []
    for form in (*DAYS, *MONTHS):
        read: dict[str, str] = {}
        for tried, day in enumerate(distinct):
            with suppress(ValueError):
                read[day] = datetime.strptime(day, form).isoformat()[: 10 if form in DAYS else 7]
            if tried > 2 * len(read) + 5:
                break
        readings.append(read)
    best, *others = sorted(readings, key=len, reverse=True)
    for other in others:
        if all(best.get(day, iso) == iso for day, iso in other.items()):
            best = other | best
        elif len(other) == len(best):
            return {}
    return {
        cell: best[day] + cell[len(day) :].replace("T", " ", 1) for cell, day in days.items() if day in best
    }


def _sums(columns: Sequence[Column], is_named: Sequence[bool]) -> set[int]:
    """The rows that add up those above them, and stand out by their label, its lack, or their place."""
    figures = [[float(v or 0) for v in column.values] for column in columns if column.kind == "number"]
    labels = [column.values for column in columns if column.kind != "number"][:1]
    found, start, last, closing = set[int](), 0, len(is_named) - 1, _closing_runs(figures)
    for at in range(last + 1):
        named = is_named[at] or at in closing
        is_blank = any(
            own[at] is None and own.count(None) * 3 < len(own) for own in labels if at - start < LONGEST_RUN
        )
        if named or is_blank or at in (0, last):
            others = [n for n in range(last + 1) if n != at and n not in found] if at in (0, last) else []
            for run in (range(start, at), others):
                sums = [(own[at], sum(own[n] for n in run)) for own in figures]
                hits = sum(_is_sum(*each) for each in sums)
                if hits and (named or (len(run) > 1 and len(run) * hits > (2 if is_blank else 4))):
                    found.add(at)
                    start = at + 1
    return found


def _closing_runs(figures: Sequence[Sequence[float]]) -> set[int]:
    """Rows such as "Q1" and "Q2", where a column is made of runs that each end in their sum."""
    for own in figures:
        ends, total = [-1], 0.0
        for at, value in enumerate(own):
            if at - ends[-1] > LONGEST_RUN:
                break
            is_end = at - ends[-1] > 2 and _is_sum(value, total) and abs(value) > 12
            ends, total = ([*ends, at], 0.0) if is_end else (ends, total + value)
        # Fewer or shorter runs could be chance. An unfinished run and a grand total may follow.
        if ends[2:] and ends[-1] > 6 and len(own) - ends[-1] <= ends[1] + 2:
            return set(ends)
    return set()


def _is_sum(value: float, total: float) -> bool:
    """A sheet adds up figures that it shows rounded."""
    return value != 0 and abs(value - total) <= abs(value) * 0.0005
