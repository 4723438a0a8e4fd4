"""Which of a result's values a chart shows, or why it cannot be drawn."""

from dataclasses import dataclass
from string import ascii_uppercase as LETTERS

from agents.ports import Passage

KINDS = ("bars", "lines", "parts")
MOST_SERIES = 6


class Undrawable(Exception):
    """The message is the reason."""


@dataclass(frozen=True)
class Plot:
    kind: str
    labels: list[str]
    series: dict[str, list[float | None]]
    """By the name of its column, a value for each label."""


def plot_of(choice: str, passage: Passage | None) -> Plot:
    """`choice` is a kind and the letters of the columns to draw, as in `bars_C` or `lines_CD`."""
    kind, _, letters = choice.partition("_")
    if kind not in KINDS:
        raise Undrawable(f"a chart is one of: {', '.join(KINDS)}")
    if passage is None or (result := passage.result) is None or len(result.rows) < 2:
        raise Undrawable("a chart needs a result with two rows or more")
    columns = dict(zip(LETTERS, zip(*result.rows, strict=True), strict=False))
    names = dict(zip(LETTERS, result.columns, strict=False))
    numeric = [
        letter
        for letter, values in list(columns.items())[1:]
        if any(value is not None for value in values) and not any(isinstance(v, str) for v in values)
    ]
    chosen = list(dict.fromkeys(letters.upper().replace("_", ""))) or (numeric if len(numeric) < 3 else [])
    if not chosen or not set(chosen) <= set(numeric) or len(chosen) > MOST_SERIES:
        raise Undrawable("the chart does not name a column of numbers to draw")
    if len({unit_of(names[letter]) for letter in chosen}) > 1:
        raise Undrawable("the chart's columns have different units")
    series = {names[each]: [None if v is None else float(v) for v in columns[each]] for each in chosen}
    values = [value or 0 for each in series.values() for value in each]
    is_whole = "limit" not in result.query.lower().split() and not chosen[1:]
    if kind == "parts" and not (is_whole and min(values) >= 0 and any(values)):
        raise Undrawable("these values are not all the parts of one whole")
    naming = [values for letter, values in columns.items() if letter < chosen[0] and letter not in numeric]
    labels = [
        ", ".join("–" if part is None else str(part) for part in row) for row in zip(*naming, strict=True)
    ]
    return Plot(kind, labels, series)


def unit_of(column: str) -> str:
    """What stands in brackets at the end of its name."""
    return column[:-1].rpartition("(")[2] if column.endswith(")") and " (" in column else ""
