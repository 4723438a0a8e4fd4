"""Styled text, as both Markdown and Word can hold it."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode

from agency.render.escaping import SPECIAL, defuse
from agency.render.syntax import PARSER, plain_text, printable

DELIMITERS = {"strong": "**", "em": "*", "s": "~~"}
CODE = "code_inline"
LIVE_SCHEMES = ("http://", "https://", "mailto:", "tel:")
"""Word would open any other link as a file on the reader's machine."""


class Span(NamedTuple):
    text: str
    styles: frozenset[str] = frozenset()
    """Keys of DELIMITERS, and CODE."""
    url: str = ""


def spans_of(node: SyntaxTreeNode, keeps_lines: bool, outer: Span = Span("")) -> Iterator[Span]:  # noqa: B008
    for child in node.children:
        url = str(child.attrs.get("href", ""))
        inner = Span(
            {"softbreak": "\n" if keeps_lines else " ", "hardbreak": "\n"}.get(child.type, ""),
            outer.styles | {child.type} & {*DELIMITERS, CODE},
            url if url.lower().startswith(LIVE_SCHEMES) else outer.url,
        )
        if child.children:
            yield from spans_of(child, keeps_lines, inner)
        elif text := printable(inner.text or child.content):
            yield inner._replace(text=text)


def as_markdown(spans: Iterable[Span], keeps_lines: bool) -> str:
    """One spelling for each styled text, so that two can be compared."""
    text = defuse(_nested(list(spans), ("strong", "em", "s", "url", CODE)).strip())
    return re.sub(r"(?<![ \t])[ \t]*+\n\s*", "\n" if keeps_lines else "  \n", text)


def respelled(inline: str, keeps_lines: bool) -> str:
    return as_markdown(spans_of(SyntaxTreeNode(PARSER.parseInline(inline)), keeps_lines), keeps_lines)


def _nested(spans: list[Span], layers: tuple[str, ...]) -> str:
    if not layers:
        return _as_text("".join(span.text for span in spans))
    layer, pieces = layers[0], []
    for value, run in groupby(spans, lambda span: span.url if layer == "url" else layer in span.styles):
        group = list(run)
        plain, text = "".join(span.text for span in group), _nested(group, layers[1:])
        if value and (words := text.strip()):
            # Markdown takes no delimiter with a space inside it.
            text = text.replace(words, _wrapped(layer, words, plain.strip(), str(value)), 1)
        pieces.append(text)
    return "".join(pieces)


def _wrapped(layer: str, words: str, plain: str, url: str) -> str:
    if layer == CODE:
        ticks = "`" * (1 + max(map(len, re.findall("`+", plain)), default=0))
        return f"{ticks} {plain} {ticks}" if "`" in plain else f"`{plain}`"
    if layer != "url":
        return DELIMITERS[layer] + words + DELIMITERS[layer]
    if url.removeprefix("mailto:").rstrip("/") in (
        plain.rstrip("/"),
        PARSER.normalizeLink(plain).rstrip("/"),
    ):
        return f"<{plain}>"
    return f"[{words}]({url.replace('(', '%28').replace(')', '%29')})"


def _as_text(text: str) -> str:
    """Escaped only if Markdown would change it. A citation's brackets stay as they are."""
    if not SPECIAL.search(text) or plain_text(" ".join(text.split())) == " ".join(text.split()):
        return text
    return SPECIAL.sub(lambda found: found[0] if found[0] in "[]" else f"\\{found[0]}", text).replace(
        "](", "]\\("
    )
