"""The main text of a web page.

trafilatura decides what belongs to it. The blocks come from the page's own tree, because
trafilatura's copy loses headings, table headers and the spaces around inline tags.
"""

import re
import warnings
from collections.abc import Iterator

from agency.errors import SourceError
from agency.sources.blocks import Block, Contents, clean
from agency.sources.readers.markdown import read_plain
from agency.sources.readers.markup import Element, parse, read_blocks
from agency.sources.readers.prose import drop_labels

with warnings.catch_warnings():
    # It probes for SOCKS support on import, and urllib3 warns when there is none.
    warnings.filterwarnings("ignore", message="SOCKS support")
    import trafilatura

FURNITURE = "//aside|//footer|//body/header[not(.//p)]|//*[@role='banner' or @role='contentinfo']"
PRICE = re.compile(r"[$€£¥] ?\d|[\d.,]+ ?€")
PROBE = 24
CARD_BLOCKS, CARD_CHARACTERS = 30, 80


def read_html(text: str) -> Contents:
    tree = parse(text)
    title = _title(tree)
    for element in tree.xpath(FURNITURE):
        element.drop_tree()
    body = tree.find("body")
    if body is None:
        raise SourceError("it has no text.")
    preformatted = "\n\n".join(element.text_content() for element in body.iter("pre"))
    if len(preformatted) > 0.9 * len(body.text_content()):
        return Contents(title, read_plain(preformatted).blocks)
    blocks = read_blocks(body)
    if blocks:
        _wrap_loose_text(body)
        main = trafilatura.bare_extraction(tree, fast=True, favor_recall=True, include_comments=False)
        if isinstance(main, trafilatura.settings.Document):
            blocks = list(_within(blocks, _letters(" ".join(map(str, main.body.itertext())))))
    return Contents(title, drop_labels(blocks))


def _title(tree: Element) -> str:
    """The <title>, less the site's name when the first heading shows where that starts."""
    title = clean(tree.findtext(".//title") or "")
    heading = clean(tree.xpath("string(//h1)"))
    if not title or (heading and re.match(re.escape(heading) + r" [-|–—·»:]+ ", title)):
        return heading
    return title


def _wrap_loose_text(body: Element) -> None:
    """trafilatura overlooks text that follows a list or an example with no <p> of its own."""
    for element in list(body.iter("ol", "ul", "dl", "pre", "blockquote", "table")):
        if element.tail and element.tail.strip():
            paragraph = body.makeelement("p")
            paragraph.text, element.tail = element.tail, None
            element.addnext(paragraph)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", clean(text))


def _within(blocks: list[Block], main: str) -> Iterator[Block]:
    """The blocks that are part of `main`, the headings right above them, and a price list's first card."""
    skipped: list[Block] = []
    last: list[Block] = []
    cursor = 0
    for block in blocks:
        probes = _probes(block)
        found = max(main.find(probe, cursor, cursor + 20_000) for probe in probes)
        if found < 0:
            found = next((at for probe in probes if (at := main.find(probe)) >= 0), -1)
        if found >= 0:
            kept = [skipped.pop(), block] if skipped and skipped[-1].kind == "heading" else [block]
            yield from (each for each in _price_card([*last, *skipped], kept[0]) if each not in last)
            yield from kept
            cursor, last = found, [block]
        skipped = [*skipped[-CARD_BLOCKS:], block] if found < 0 else []


def _price_card(skipped: list[Block], following: Block) -> list[Block]:
    """A heading, a price and short lines, right before a card like it."""
    start = max((i for i, block in enumerate(skipped) if block.kind == "heading"), default=len(skipped))
    card = skipped[start:]
    is_sibling = len(card) > 1 and (card[0].kind, card[0].level) == (following.kind, following.level)
    is_short = all(len(block.text) < CARD_CHARACTERS for block in card)
    return card if is_sibling and is_short and PRICE.match(card[1].text) else []


def _probes(block: Block) -> list[str]:
    if block.kind == "row":
        return [
            max((_letters(cell.partition(": ")[2] or cell) for cell in block.text.split("; ")), key=len)[
                :PROBE
            ]
        ]
    letters = _letters(block.text)
    middle = max(0, (len(letters) - PROBE) // 2)
    return [letters[:PROBE], letters[middle : middle + PROBE], letters[-PROBE:]]
