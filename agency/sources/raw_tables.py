"""A document's tables as the index and the store hold them, each with the passages that its rows are in."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from agency.sources.blocks import TableHeader, TextBlock
from agents.ports import Passage, RawTable

Stored = list[Any]
"""The fields of a `RawTable`, with its name and its first position in place of its origin."""


def stored_tables(passages: Sequence[Passage], blocks: Iterable[Iterable[TextBlock]]) -> list[Stored]:
    """`blocks` are those of each passage. A long row is in several."""
    rows: dict[TableHeader, list[TextBlock]] = {}
    spans: dict[TableHeader, tuple[Passage, int]] = {}
    for passage, own in zip(passages, blocks, strict=True):
        for block in own:
            if (header := block.header) is None:
                continue
            if header not in rows or rows[header][-1] is not block:
                rows.setdefault(header, []).append(block)
            spans[header] = (spans[header][0] if header in spans else passage, passage.position)
    return [_stored(header, own, *spans[header]) for header, own in rows.items() if own[1:]]


def _stored(header: TableHeader, blocks: list[TextBlock], first: Passage, last: int) -> Stored:
    columns, rows = header.columns, [block.cells for block in blocks]
    groups = [block.caption.removeprefix(header.title).removeprefix(". ") for block in blocks]
    if any(groups):
        columns, rows = (*columns, "Group"), [(*row, group) for row, group in zip(rows, groups, strict=True)]
    # A sheet's row is cited by its number, under the sheet's name.
    is_sheet = blocks[0].place.rpartition(", ")[2].startswith("row ")
    place = "".join(first.parents[-1:]) if is_sheet else first.heading
    return [place, header.title, first.page, first.position, last, is_sheet, columns, rows]


def raw_table(stored: Stored, document: Passage) -> RawTable:
    """`document` is any of its passages."""
    place, title, page, first, last, is_sheet, columns, rows = stored
    *parents, heading = [*filter(None, dict.fromkeys([place, title[:200]]))] or [""]
    origin = replace(document, text="", heading=heading, parents=tuple(parents), page=page, position=first)
    return RawTable(origin, last, is_sheet, columns, rows)
