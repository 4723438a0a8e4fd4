"""A document's tables as the index and the store hold them, each with the passages that its rows are in."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from agency.sources.blocks import Table
from agents.ports import Passage, RawTable

Stored = list[Any]
"""The fields of a `RawTable`, with its name and its first position in place of its origin."""


def stored_tables(tables: Sequence[Table], passages: Sequence[Passage]) -> list[Stored]:
    stored, at = [], 0
    for table in (table for table in tables if table.rows[1:] and passages):
        found = []
        for block in (block for block in table.blocks if any(map(str.isalnum, block.text))):
            words = block.text if len(block.text) < 300 else block.text[:20]
            places = (n for n in range(at, len(passages)) if words in passages[n].text)
            found.append(next((n for n in places if block.place in ("", passages[n].heading)), -1))
            if found[-1] < 0:
                break
            at = found[-1]
        # One that cannot be placed is withheld with any part of its document.
        first, last = (found[0], found[-1]) if found and found[-1] >= 0 else (0, len(passages) - 1)
        is_sheet = table.blocks[0].place.rpartition(", ")[2].startswith("row ")
        stored.append(
            [table.place, table.title, table.page, first, last, is_sheet, table.columns, table.rows]
        )
    return stored


def raw_table(stored: Stored, document: Passage) -> RawTable:
    """`document` is any of its passages."""
    place, title, page, first, last, is_sheet, columns, rows = stored
    *parents, heading = [*filter(None, dict.fromkeys([place, title[:200]]))] or [""]
    origin = replace(document, text="", heading=heading, parents=tuple(parents), page=page, position=first)
    return RawTable(origin, last, is_sheet, columns, rows)
