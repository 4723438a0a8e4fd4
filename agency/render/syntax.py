"""Inline Markdown: its plain text, and the stretches of it that are not code."""

import re
from collections.abc import Callable

from markdown_it import MarkdownIt

from agents.piece.marks import mask_code

PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_DROPPED = [
    *range(0x09),
    *range(0x0E, 0x20),
    *range(0x7F, 0xA0),
    *range(0xD800, 0xE000),
    0xFEFF,
    0xFFFE,
    0xFFFF,
]
_PRINTABLE = dict.fromkeys(_DROPPED, "") | dict.fromkeys(map(ord, "\r\x0b\x0c\x85\u2028\u2029"), "\n")


def printable(text: str) -> str:
    """Text that UTF-8, XML and YAML can all hold, with Unix line ends."""
    return text.replace("\r\n", "\n").translate(_PRINTABLE)


def one_line(text: str) -> str:
    return " ".join(filter(None, map(str.strip, printable(text).split("\n"))))


def plain_text(inline: str) -> str:
    """What a reader sees of some inline Markdown, on one line."""
    return one_line("".join(t.content for t in PARSER.parseInline(one_line(inline))[0].children or []))


def replace_outside_code(pattern: re.Pattern[str], replacement: Callable[[str], str], inline: str) -> str:
    pieces, at = [], 0
    for found in pattern.finditer(mask_code(inline) if "`" in inline else inline):
        pieces += [inline[at : found.start()], replacement(inline[found.start() : found.end()])]
        at = found.end()
    return "".join([*pieces, inline[at:]])
