"""Changes a post that is stored as HTML, and leaves every other byte as it is."""

import html
from collections.abc import Callable
from typing import NamedTuple

from agency.sites.changes import NewBlock, PostChange
from agency.sites.sentences import INLINE, MARKUP, StoredText, VisibleText, changed_sentences, spliced

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCKS = {"p", "ul", "ol", "li", "table", "tr", "figure", "blockquote", "pre", *HEADINGS}
ONLY_HOLD_TEXT = {*BLOCKS, *INLINE, "br", "td", "th", "thead", "tbody"}


class _Element(NamedTuple):
    tag: str
    start: int
    end: int
    """With the comments that make it a WordPress block, if it is one."""


def in_html(stored: str, change: PostChange, inert: Callable[[str], str] = str) -> str:
    """`inert` keeps the site from running anything in new markup."""
    [text] = changed_sentences(
        [StoredText(stored, True)], change.sentences, lambda words: inert(html.escape(words, quote=False))
    )
    visible, elements = VisibleText([StoredText(text, True)]), _elements(text)
    emptied = [
        (now.start, now.end, "")
        for was, now in zip(_elements(stored), elements, strict=True)
        if _is_empty(text[now.start : now.end]) and not _is_empty(stored[was.start : was.end])
    ]
    added = [
        _placed(
            block._replace(html=inert(block.html)), visible.spot(block.beside, block.nth)[1], text, elements
        )
        for block in change.blocks
    ]
    return spliced(text, [*added, *emptied])


def _elements(stored: str) -> list[_Element]:
    """An inner one comes ahead of the one that holds it."""
    opened: list[tuple[str, int]] = []
    closed = []
    for found in MARKUP.finditer(stored):
        tag = (found["tag"] or "").lower()
        if tag in BLOCKS and not found[0].startswith("</"):
            opened.append((tag, found.start()))
        elif starts := [at for at, (name, _) in enumerate(opened) if name == tag]:
            closed.append(_with_comments(stored, _Element(tag, opened[starts[-1]][1], found.end())))
            del opened[starts[-1] :]
    return closed


def _with_comments(stored: str, element: _Element) -> _Element:
    start, end = stored.rfind("<!-- wp:", 0, element.start), stored.find("-->", element.end) + 3
    name, _, rest = stored[start + 5 : element.start].partition(" ")
    is_wrapped = start >= 0 and stored[element.end : end].strip() == f"<!-- /{name} -->"
    return (
        _Element(element.tag, start, end) if is_wrapped and not rest.partition("-->")[2].strip() else element
    )


def _is_empty(markup: str) -> bool:
    return all(
        found[0].isspace() or found[0].startswith("<!--") or (found["tag"] or "").lower() in ONLY_HOLD_TEXT
        for found in MARKUP.finditer(markup)
    )


def _placed(block: NewBlock, spot: int, text: str, elements: list[_Element]) -> tuple[int, int, str]:
    around = [each for each in elements if each.start <= spot < each.end]
    siblings = [each for each in around if each.tag == block.tag and block.tag in ("li", "tr")]
    # The classic editor parts its paragraphs with blank lines alone.
    above, below = text.rfind("\n\n", 0, spot), f"{text}\n\n".find("\n\n", spot)
    _, start, end = [*siblings, *reversed(around), ("", above + 2 if above >= 0 else 0, below)][0]
    markup = _as_a_block(block) if text.startswith("<!-- wp:", start) else block.html
    gap = "" if siblings else "\n\n"
    return (start, start, markup + gap) if block.goes_above else (end, end, gap + markup)


def _as_a_block(block: NewBlock) -> str:
    name = {"p": "paragraph", "li": "list-item", **dict.fromkeys(HEADINGS, "heading")}.get(block.tag, "html")
    level = f' {{"level":{block.tag[1]}}}' if block.tag in HEADINGS[2:] else ""
    return f"<!-- wp:{name}{level} -->\n{block.html}\n<!-- /wp:{name} -->"
