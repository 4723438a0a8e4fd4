"""Tells prose from the labels, captions and datelines that pages scatter around it."""

import re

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
LABEL_WORDS = 8


def drop_labels(blocks: list[Block]) -> list[Block]:
    """Slides and fact sheets are mostly short lines, so there they all stay."""
    sizes = [(len(block.text), _is_label(block)) for block in blocks if block.kind != "heading"]
    if 3 * sum(size for size, label in sizes if label) > sum(size for size, _ in sizes):
        return blocks
    return [block for block in blocks if not _is_label(block)]


def _is_label(block: Block) -> bool:
    text = block.text
    if block.kind != "paragraph":
        return False
    if CAPTION.match(text) or DATELINE.match(text):
        return True
    if ends_sentence(text) or re.search(r": |[:：,，;]$|：|[$€£¥]\s?\d|\d\s?[%€]", text):
        return False
    return count_words(text) < LABEL_WORDS and not (THAI.match(text) and len(text) > 30)
