"""Tables that are typed or pasted as text, with tabs or spaces between their columns."""

import html
import re
from collections.abc import Sequence

from lxml.html import tostring

from agency.sources.blocks import BULLET

CELL = re.compile(r"\S+(?: \S+)*")
MARKER = re.compile(r"\(?\w{1,3}[.)]|\d+(?:\.\d+)+\.?")
WIDEST_LINE = 400


def is_rule(line: str) -> bool:
    return len(line) > 3 and all(mark in "-=+|_ " or "\u2500" <= mark <= "\u257f" for mark in line)


def typed_table(lines: Sequence[str]) -> str:
    """The lines as an HTML table, or nothing if they are none."""
    if (
        len(lines) > 3
        and lines[0].startswith(("+-", "=="))
        and is_rule(lines[0])
        and is_rule(lines[-1])
        and "==" in "".join(lines[1:-1])
    ):
        from agency.sources.readers.rst import rst_tree

        # Drawn as in reStructuredText, where a cell may span columns or run over several lines.
        if (table := rst_tree("\n".join(lines)).find(".//table")) is not None:
            return str(tostring(table, encoding="unicode"))
    rules = [*map(is_rule, lines)]
    is_ruled = [False, True, False, False] in (rules[:4], rules[1:5]) or rules == [False, True, False]
    lines = [line for line in lines if not is_rule(line)]
    if len(lines) < 2 or all(
        BULLET.match(line.strip()) or MARKER.fullmatch(line.split()[0]) for line in lines
    ):
        return ""
    rows = _by_marks(lines) or _by_spaces(lines)
    if sum(sum(map(bool, row)) > 1 for row in rows) < max(2, 0.7 * len(rows)):
        return ""
    tags = ["th" if is_ruled else "td", *["td"] * len(rows)]
    cells = (
        "".join(f"<{tag}>{html.escape(cell)}" for cell in row) for tag, row in zip(tags, rows, strict=False)
    )
    return f"<table><tr>{'<tr>'.join(cells)}</table>"


def _by_marks(lines: Sequence[str]) -> list[list[str]]:
    """A spreadsheet pastes one tab for each column. A typist presses Tab until the columns line up."""
    for gap in ("\t", "\t+", "[|│]"):
        rows = [[cell.strip() for cell in re.split(gap, line.strip(" |│"))] for line in lines]
        if len(set(map(len, rows))) == 1 and any(rows[0][1:]):
            return rows
    return []


def _by_spaces(lines: Sequence[str]) -> list[list[str]]:
    """Columns are parted where two or more spaces run down through every line."""
    if max(map(len, lines)) > WIDEST_LINE or not all("  " in line.strip() for line in lines[:2]):
        return []
    width = max(map(len, lines))
    shadow = "".join(
        "x" if "".join(down).strip() else " " for down in zip(*(e.ljust(width) for e in lines), strict=True)
    )
    columns = [slice(*found.span()) for found in CELL.finditer(shadow)]
    return [[line[column].strip() for column in columns] for line in lines]
