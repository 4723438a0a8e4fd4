"""The blocks of Markdown as its parser sees them, and which stretches of it are code."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from markdown_it import MarkdownIt

LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
CODE_BLOCKS = ("fence", "code_block")

_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")
_LEAVES = (*CODE_BLOCKS, "hr", "heading_open", "paragraph_open", "tr_open")
_MAY_HOLD_CODE = re.compile(r"[`\t]|~~~| {4}")
_TICKS = re.compile(r"(\\?)(`+)")


class Leaf(NamedTuple):
    """A block that holds no other, from the start of its first line to the end of its last."""

    type: str
    markup: str
    start: int
    end: int


@lru_cache(256)
def leaves(markdown: str) -> tuple[Leaf, ...]:
    """A table's header is a "thead_open" that takes in the rule under it."""
    starts = [0, *accumulate(map(len, LINE.findall(markdown)))]
    found: list[Leaf] = []
    before = ""
    for token in _PARSER.parse(markdown):
        if token.map and token.type in _LEAVES:
            is_header = before == "thead_open"
            start, end = starts[token.map[0]], starts[token.map[1] + is_header]
            found.append(Leaf(before if is_header else token.type, token.markup, start, end))
        before = token.type
    return tuple(found)


def code_spans(markdown: str) -> Iterator[tuple[int, int]]:
    """Where code starts and ends: fenced, indented or inline."""
    for leaf in leaves(markdown) if _MAY_HOLD_CODE.search(markdown) else ():
        if leaf.type in CODE_BLOCKS:
            yield leaf.start, leaf.start + len(markdown[leaf.start : leaf.end].rstrip("\r\n"))
        else:
            yield from inline_code(markdown, leaf.start, leaf.end)


def inline_code(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A run of backticks is closed by the next that is as long. The parser gives no offsets for these."""
    closers: dict[int, int] = {}
    spans = []
    for run in reversed(list(_TICKS.finditer(text, start, end))):
        opens = run.start(2) + len(run[1])
        if closer := closers.get(run.end() - opens):
            spans.append((opens, closer))
        closers[len(run[2])] = run.end()
    for opens, closer in reversed(spans):
        if opens >= start:
            yield opens, closer
            start = closer
