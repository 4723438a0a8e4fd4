"""Tells prose from the labels, captions and datelines that pages scatter around it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from agency.sources.blocks import THAI, Block, ends_sentence
from agents.text.words import count_words

CAPTION = re.compile(
    r"(?:Table|Figure|Fig\.|Tabelle|Abbildung|Tableau|Tabla|Figura|Таблица|Рис\.|[表图圖図])"
    r" ?\d[\d.-]*(?:[:：]|\.? [^a-z])"
)
DATELINE = re.compile(
    r"(?i)(?:(?:this (?:page|article) (?:was )?)?last (?:modified|updated|edited)\b"
    r"|©|copyright (?:©|\(c\)|\d)).{0,100}$"
)
FIGURE = re.compile(r"^\d[\d,.]{2,}[+kKmM]? [a-z]+ [a-z]|\b(?:in|since) (?:1[89]|20)\d\d\b")
LABEL_WORDS = 8


def drop_labels(blocks: list[Block]) -> list[Block]:
    """Slides and fact sheets are mostly short lines, so there they all stay."""
    blocks = list(_with_lists(blocks))
    sizes = [(len(block.text), _is_label(block)) for block in blocks if block.kind != "heading"]
    if 3 * sum(size for size, label in sizes if label) > sum(size for size, _ in sizes):
        return blocks
    return [block for block in blocks if not _is_label(block)]


def _with_lists(blocks: list[Block]) -> Iterator[Block]:
    """Short lines after a colon are a list. Without them the colon would lead into the next sentence."""
    is_led = False
    for block in blocks:
        is_item = (
            is_led and _is_label(block) and not (CAPTION.match(block.text) or DATELINE.match(block.text))
        )
        yield replace(block, kind="item") if is_item else block
        is_led = is_item or (block.kind == "paragraph" and block.text.endswith((":", "：")))


def _is_label(block: Block) -> bool:
    text = block.text
    if block.kind != "paragraph":
        return False
    if CAPTION.match(text) or DATELINE.match(text):
        return True
    if (
        ends_sentence(text)
        or FIGURE.search(text)
        or re.search(r": |[:：,，;]$|：|[$€£¥]\s?\d|\d\s?[%€]", text)
    ):
        return False
    return count_words(text) < LABEL_WORDS and not (THAI.match(text) and len(text) > 30)
