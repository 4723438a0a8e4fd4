"""The queries that are run on any table: overall, the extremes, by period and by category."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agents.data.columns import Column
from agents.data.plots import unit_of

MOST_MEASURES, MOST_CATEGORIES, MOST_GROUPS, LEADERS = 12, 5, 24, 10
A_RESULT = 2
"""Columns of numbers in one result. In a wider one, a model loses its place."""
MONTH_NAMES = "JanFebMarAprMayJunJulAugSepOctNovDec"
Query = tuple[str, str]
"""What it gives, and its SQL."""


class Grouping(NamedTuple):
    name: str
    key: str
    """The SQL for a row's group."""
    order: str = "1"
    periods: str = ""
    """The SQL for how many periods a group spans, where a total is wanted for one of them."""


def ordinary_queries(columns: Sequence[Column], totals: int) -> Iterator[Query]:
    """Most needed first. `totals` is the number of rows of totals that were left out."""
    measures = [column for column in columns if column.kind == "number"][:MOST_MEASURES]
    when = next((c for kind in ("date", "year") for c in columns if c.kind == kind), None)
    size = len(columns[0].values)
    texts = [c for c in columns if c.kind == "text" and len(str(next(filter(None, c.values), ""))) < 60]
    counts = {column.name: len(set(column.values) - {None}) for column in texts}
    categories = [c for c in texts if 1 < counts[c.name] <= size * 0.7][:MOST_CATEGORIES]
    labels = [*filter(None, [when]), *sorted(texts, key=lambda c: -counts[c.name])[:2]]
    labels = [column for column in columns if any(column is label for label in labels)]
    overall = ["COUNT(*) AS `rows`"]
    overall += [
        f"{f}(`{when.name}`) AS `{end} {when.name}`" for f, end in (("MIN", "first"), ("MAX", "last")) if when
    ]
    overall += [f"COUNT(DISTINCT `{c.name}`) AS `different values of {c.name}`" for c in texts[:4]]
    overall += [f"SUM(`{c.name}` IS NULL) AS `rows with no {c.name}`" for c in columns if None in c.values][
        :5
    ]
    yield "the table" + ", less its rows of totals" * bool(totals), f"SELECT {', '.join(overall)} FROM data"
    if size <= MOST_GROUPS and labels and measures:
        yield "the rows themselves", f"SELECT {_listed([*labels, *measures[:8]])} FROM data"
    groupings = [*(_periods(when, size) if when else ())]
    groupings[2:2] = [
        Grouping(c.name, f"`{c.name}`", "MIN(rowid)" * (counts[c.name] <= MOST_GROUPS)) for c in categories
    ]
    for at in range(0, len(measures) or 1, A_RESULT):
        for measure in measures[at : at + A_RESULT]:
            yield from _of_one(measure, labels)
        yield from (_grouped(grouping, measures[at : at + A_RESULT]) for grouping in groupings)


def _listed(columns: Sequence[Column]) -> str:
    return ", ".join(f"`{column.name}`" for column in columns)


def _of_one(measure: Column, labels: Sequence[Column]) -> Iterator[Query]:
    name, counts = (
        measure.name,
        Counter(value for value in measure.values if not isinstance(value, str | None)),
    )
    functions = {"total": "SUM", "mean": "AVG", "lowest": "MIN", "highest": "MAX"}
    figures = [f"{f}(`{name}`) AS `{said} {name}`" for said, f in functions.items()][unit_of(name) == "%" :]
    if counts and min(counts) <= 0:
        for said, test in (("above", ">"), ("below", "<") if min(counts) else ("at", "=")):
            figures.append(f"SUM(`{name}` {test} 0) AS `rows {said} zero`")
        figures.append(f"100.0 * AVG(`{name}` > 0) AS `share above zero (%)`")
    yield name, f"SELECT {', '.join(figures)} FROM data"
    for said, end, value in (("highest", "MAX", max), ("lowest", "MIN", min)):
        if labels and counts and counts[value(counts)] <= 5:
            # Every row that ties is given, since naming one would be false.
            where = f"`{name}` = (SELECT {end}(`{name}`) FROM data)"
            yield f"the {said} {name}", f"SELECT {_listed([*labels, measure])} FROM data WHERE {where}"


def _periods(column: Column, size: int) -> Iterator[Grouping]:
    date, dates = f"`{column.name}`", {str(value)[:10] for value in set(column.values) if value}
    years, months = ({each[:length] for each in dates} for length in (4, 7))
    if 1 < len(years) < size and len(years) <= 2 * MOST_GROUPS:
        yield Grouping("year", f"substr({date}, 1, 4)")
    if column.kind == "year":
        return
    month = f"substr({date}, 6, 2)"
    if 1 < len(months) <= MOST_GROUPS and len(months) < size:
        yield Grouping("month", f"substr({date}, 1, 7)")
    if len(months) > 18:
        name = f"substr('{MONTH_NAMES}', 3 * {month} - 2, 3)"
        yield Grouping("month of the year", name, month, f"COUNT(DISTINCT substr({date}, 1, 4))")
    if 3 < len(months) <= 36:
        yield Grouping("quarter", f"substr({date}, 1, 4) || ' Q' || (({month} + 2) / 3)")
    if len(months) == 1 and len(dates) > 1 and size > MOST_GROUPS:
        yield Grouping("day", f"substr({date}, 1, 10)")
    if len(dates) > 2 * MOST_GROUPS and len(dates) > 10 * len(months):
        day = f"(strftime('%w', substr({date}, 1, 10)) + 6) % 7"
        yield Grouping("weekday", f"substr('MonTueWedThuFriSatSun', 3 * ({day}) + 1, 3)", day)


def _grouped(by: Grouping, measures: Sequence[Column]) -> Query:
    figures = [f"{by.key} AS `{by.name}`", "COUNT(*) AS `rows`"]
    for name in (measure.name for measure in measures):
        if unit_of(name) != "%":
            total = f" / {by.periods} AS `mean monthly total {name}`" if by.periods else f" AS `total {name}`"
            figures.append(f"SUM(`{name}`){total}")
        figures.append(f"AVG(`{name}`) AS `mean {name}`")
    if by.order == "MIN(rowid)":
        figures.append("100.0 * COUNT(*) / (SELECT COUNT(*) FROM data) AS `share of rows (%)`")
    order = by.order or f"{3 if measures else 2} DESC LIMIT {LEADERS}"
    about = f"by {by.name}" + (
        "" if by.order else f", only the {LEADERS} with the most in column {'BC'[bool(measures)]}"
    )
    return about, f"SELECT {', '.join(figures)} FROM data GROUP BY {by.key} ORDER BY {order}"
