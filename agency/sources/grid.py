"""Every reader lays a table's cells on a grid, and this turns each row into text."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from agency.sources.blocks import TableHeader, TextBlock, ends_sentence
from agency.sources.cells import (
    EMPTY,
    LONGEST_NAME,
    Row,
    filled,
    is_banner,
    is_bold,
    is_label,
    kind_of,
    texts_of,
)
from agency.sources.headers import SAMPLE_ROWS, column_names, has_values, header_of, is_new_header

CAPTION = re.compile(r"(?:Table|Tabelle|Tableau|Tabla|Tabella|Таблица|表) ?\d[\d.-]*(?:[:：]|\.? [^a-z])")
LONGEST_LABEL = 80


def _values(names: Sequence[str], row: Row) -> tuple[str, ...]:
    """A value that spans is given under each name. A label that spreads from the left is given once."""
    values = [cell.text for cell in row] + [""] * (len(names) - len(row))
    for x in range(1, len(row)):
        is_same_column = names[x] == names[x - 1]
        if row[x] is row[x - 1] and (is_same_column or row[x] is row[0] or not names[x - 1]):
            values[x] = ""
        elif is_same_column and (values[x - 1] in tuple("$€£¥") or values[x] in ("%", ")", ")%")):
            # Accounts give the sign a cell of its own.
            values[x - 1 : x + 1] = ["", values[x - 1] + values[x]]
    return tuple(values)


def _row_block(header: TableHeader, row: Row, caption: str) -> TextBlock:
    """A row that can be read alone, such as "Plan: Team; Price: $12"."""
    values = _values(header.columns, row)
    parts = (
        f"; {name}: {value}" if name else f" | {value}"
        for name, value in zip(header.columns, values, strict=True)
        if value
    )
    return TextBlock("".join(parts)[2:].lstrip(), "row", caption=caption, header=header, cells=values)


def laid_out(row: Row) -> str:
    """Its cells kept apart, the empty ones too, so that each can be counted to its column."""
    return " | ".join(cell.text for cell in row).rstrip(" |").replace("  ", " ").strip()


def _is_form_grid(rows: Sequence[Row]) -> bool:
    """Whether each row can be read alone: a name and a value, or values after marked labels."""
    full = [cells for cells in map(filled, rows) if cells[1:]]
    labelled = sum(any(is_label(*pair) for pair in pairwise(cells)) for cells in full)
    return len(full) < 2 or max(map(len, rows)) < 3 or labelled >= len(full) / 2


def _possible_header(rows: Sequence[Row]) -> list[Row]:
    """The top rows of a table whose header is not settled. They go with each passage of the others."""
    top = list(takewhile(lambda row: all(kind_of(c) in ("words", "period") for c in row), rows[:4]))
    if len(top) == len(rows[:4]):
        top = [row for row in top[:1] if not has_values(row, rows[1:])]
    return top if sum(len(laid_out(row)) for row in top) <= 4 * LONGEST_NAME else []


def _form_row(row: Row) -> str:
    parts = []
    for cell, following in pairwise([*filled(row), EMPTY]):
        is_pair = len(row) == 2 and not is_bold(row) and ": " not in cell.text
        is_name = (is_pair or is_label(cell, following)) and len(cell.text) <= LONGEST_LABEL
        joint = " " if cell.text in tuple("•☒☐$€£") else ": " if is_name and following.text else "; "
        parts += [cell.text.rstrip(":"), joint]
    return "".join(parts[:-1])


def row_blocks(
    grid: Sequence[Row], header: range, caption: str = "", *, may_be_form: bool = True
) -> Iterator[tuple[int, TextBlock]]:
    """Each row's text, with its index. The caption and the label of a group go with every row under them."""
    titles = [caption, *(cell.text for row in grid[: header.start] for cell in filled(row))]
    caption = ". ".join(title.rstrip(".:") for title in titles if title)
    if len(caption) > 2 * LONGEST_NAME or not any(map(filled, grid[header.stop :])):
        yield from [(0, TextBlock(caption))] if caption else []
        caption = ""
    width, group, first = max(map(len, grid), default=0), "", header.stop
    names = TableHeader(caption, column_names(grid[header.start : first], width))
    is_form = may_be_form and not header and _is_form_grid(grid[first : first + SAMPLE_ROWS])
    if not (header or is_form) and (top := _possible_header(grid[first : first + SAMPLE_ROWS])):
        opening = f"First row{'s' * (len(top) > 1)}: {'. '.join(map(laid_out, top))}"
        caption, first = ". ".join(filter(None, (caption, opening))), first + len(top)
    repeats = {texts_of(grid[i]) for i in header}
    for index in range(first, len(grid)):
        row, following = grid[index], grid[index + 1 : index + 2]
        if not any(texts := texts_of(row)) or texts in repeats:
            continue
        lead = f"{caption}. {group}" if caption and group else caption or group
        if is_banner(row):
            if following and not is_banner(following[0]) and len(row[0].text) <= LONGEST_LABEL:
                group = row[0].text
            else:
                yield index, TextBlock(row[0].text, "row", caption=caption)
        elif following and (header or is_form) and is_new_header(row, grid[index + 1 : index + 4]):
            names = TableHeader(caption, column_names([row], width))
        elif any(names.columns):
            yield index, _row_block(names, row, lead)
        else:
            text = _form_row(row) if is_form else laid_out(row)
            yield index, TextBlock(text, "row", caption=lead, unsettled=not is_form)


def take_caption(blocks: list[TextBlock]) -> str:
    """Takes away the last block, if it is the caption of the table that follows. It often holds the unit."""
    text = blocks[-1].text if blocks and blocks[-1].kind != "row" else ""
    is_title = len(text) <= LONGEST_LABEL and "(" in text and text.endswith(")") and not ends_sentence(text)
    if CAPTION.match(text) or (is_title and blocks[-1].kind == "paragraph"):
        return blocks.pop().text
    return ""


def table_blocks(grid: Sequence[Row], caption: str = "") -> list[TextBlock]:
    return [block for _, block in row_blocks(grid, header_of(grid), caption)]
