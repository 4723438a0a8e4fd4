"""Styled text, as Markdown, Word and PDF can all hold it."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple
from urllib.parse import unquote

from markdown_it.tree import SyntaxTreeNode

from agency.render.escaping import SPECIAL, literal
from agency.render.syntax import PARSER, plain_text, printable
from agents.text.markup import fence_for

DELIMITERS = {"strong": "**", "em": "*", "s": "~~"}
CODE = "code_inline"
PICTURE = "\ufffc"
LIVE_SCHEMES = ("http://", "https://", "mailto:", "tel:")
"""Any other link would open as a file on the reader's machine."""
OPENS_A_BLOCK = re.compile(r"(?m)^(\d{1,9}(?=[.)](?:\s|$))|(?=#{1,6}\s|>|[-+=]+(?:\s|$)|```|~~~))")
OPENS_MARKUP = re.compile(r"<(?=[A-Za-z/!?])|\{(?=[{%:])")


class TextRun(NamedTuple):
    text: str
    styles: frozenset[str] = frozenset()
    """Keys of DELIMITERS, and CODE."""
    url: str = ""
    source: str = ""
    """Of a picture, whose text is PICTURE."""
    alt: str = ""


def spans_of(inline: str, keeps_lines: bool = False) -> list[TextRun]:
    return _joined(_spans(SyntaxTreeNode(PARSER.parseInline(inline)), keeps_lines, TextRun("")))


def _joined(spans: Iterable[TextRun]) -> list[TextRun]:
    """With neighbours that look alike as one."""
    found: list[TextRun] = []
    for _, group in groupby(spans, lambda span: span[1:]):
        alike = list(group)
        found += alike if alike[0].source else [alike[0]._replace(text="".join(span.text for span in alike))]
    return found


def as_markdown(spans: Iterable[TextRun], keeps_lines: bool = False) -> str:
    """One spelling for each styled text, so that two can be compared. No markup in it is live."""
    text = _nested(list(spans), ("strong", "em", "s", "url", CODE, "source")).strip()
    lines = "\n".join(filter(None, map(str.strip, text.split("\n"))))
    return OPENS_A_BLOCK.sub(r"\1\\", lines).replace("\n", "\n" if keeps_lines else "  \n")


def _spans(node: SyntaxTreeNode, keeps_lines: bool, outer: TextRun) -> Iterator[TextRun]:
    for child in node.children:
        url = str(child.attrs.get("href", ""))
        inner = TextRun(
            {"softbreak": "\n" if keeps_lines else " ", "hardbreak": "\n"}.get(child.type, ""),
            outer.styles | {child.type} & {*DELIMITERS, CODE},
            url if url.lower().startswith(LIVE_SCHEMES) else outer.url,
        )
        if child.type == "image":
            yield TextRun(PICTURE, source=unquote(str(child.attrs["src"])), alt=plain_text(child.content))
        elif child.children:
            yield from _spans(child, keeps_lines, inner)
        elif text := printable(inner.text or child.content):
            yield inner._replace(text=text)


def _nested(spans: list[TextRun], layers: tuple[str, ...]) -> str:
    if not layers:
        return _as_text("".join(span.text for span in spans))
    layer, pieces = layers[0], []
    for value, run in groupby(spans, lambda span: getattr(span, layer, layer in span.styles)):
        group = list(run)
        plain, text = "".join(span.text for span in group), _nested(group, layers[1:])
        if value and layer == "source":
            text = "".join(f"![{literal(span.alt)}]({PARSER.normalizeLink(span.source)})" for span in group)
        elif value and (words := text.strip()):
            # Markdown takes no delimiter with a space inside it.
            text = text.replace(words, _wrapped(layer, words, plain.strip(), str(value)), 1)
        pieces.append(text)
    return "".join(pieces)


def _wrapped(layer: str, words: str, plain: str, url: str) -> str:
    if layer == CODE:
        ticks = fence_for(plain, 1)
        return f"{ticks} {plain} {ticks}" if "`" in plain else f"`{plain}`"
    if layer != "url":
        return DELIMITERS[layer] + words + DELIMITERS[layer]
    if loosely(url.removeprefix("mailto:")) == loosely(plain):
        return f"<{plain}>"
    return f"[{words}]({url.replace('(', '%28').replace(')', '%29')})"


def loosely(url: str) -> str:
    """The same for each spelling of an address."""
    return unquote(url).rstrip("/")


def _as_text(text: str) -> str:
    """Escaped only if Markdown would change it. A citation's brackets stay as they are."""
    if SPECIAL.search(text) and plain_text(words := " ".join(text.split())) != words:
        text = SPECIAL.sub(lambda found: found[0] if found[0] in "[]" else f"\\{found[0]}", text)
    return OPENS_MARKUP.sub(lambda found: "&lt;" if found[0] == "<" else "&#123;", text.replace("](", "]\\("))
