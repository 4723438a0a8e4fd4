"""Cuts blocks into passages: whole sentences, one place each, neither long nor needlessly short."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from agency.sources.blocks import THAI, UNSPACED, Block, Kind, ends_sentence, join_lines
from agents.text.sentences import split_sentences
from agents.text.words import count_words

MAX_WORDS = 150
MAX_SENTENCE_WORDS = 180
SHORT_WORDS = 35
SHORT_LIST_WORDS = 80
MAX_CHARACTERS = 2000
MAX_HEADING = 160
LABEL_WORDS = 5
OPEN_ENDED = re.compile(r"(?:[:;,：；，]|[,;] (?:and|or|und|oder|et|ou|y|o))$")
CUTS = (r"(?<=[;；])", r"(?<=[,:] )|(?<=[，、：،])", r"(?<= )", r"(?<=.)")


class Place(NamedTuple):
    heading: str
    page: int | None


class Piece(NamedTuple):
    text: str
    words: int
    kind: Kind


def cut(blocks: Sequence[Block]) -> Iterator[tuple[str, Place]]:
    for place, group in groupby(_placed(blocks), key=lambda pair: pair[0]):
        pieces = [piece for block in _rejoined([block for _, block in group]) for piece in _pieces(block)]
        for piece in _gather(pieces):
            if not (_leads_in(piece) and piece.words < LABEL_WORDS):
                yield piece.text, place


def _rejoined(blocks: Sequence[Block]) -> list[Block]:
    """Makes one block of a sentence that is laid out as a list, or around an example."""
    joined: list[Block] = []
    for block in blocks:
        if joined and block.kind != "row" and block.text[0].islower() and _is_unfinished(joined[-1]):
            joined[-1] = replace(joined[-1], text=f"{joined[-1].text} {block.text}", kind=block.kind)
        else:
            joined.append(block)
    return joined


def _is_unfinished(block: Block) -> bool:
    if block.kind == "row" or ends_sentence(block.text):
        return False
    return bool(OPEN_ENDED.search(block.text[-8:])) or (
        block.kind == "paragraph" and count_words(block.text) > LABEL_WORDS
    )


def _placed(blocks: Sequence[Block]) -> Iterator[tuple[Place, Block]]:
    heading = ""
    for block in blocks:
        if block.kind == "heading":
            heading = block.text[:MAX_HEADING]
        elif any(character.isalnum() for character in block.text):
            yield Place(block.place or heading, block.page), block


def _pieces(block: Block) -> list[Piece]:
    text = _with_stop(block.text)
    words = _size(text)
    if words <= MAX_WORDS:
        return [Piece(text, words, block.kind)]
    sentences = [part for sentence in split_sentences(text) for part in _fit(sentence)]
    return [Piece(part, _size(part), block.kind) for part in map(join_lines, _share(sentences))]


def _size(text: str) -> int:
    """Its words, counting more for text that has hardly any breaks, such as encoded data."""
    return max(count_words(text), len(text) * MAX_WORDS // MAX_CHARACTERS)


def _with_stop(text: str) -> str:
    """A bullet or a row gets a full stop, or it would read as one sentence with the next."""
    if ends_sentence(text) or OPEN_ENDED.search(text[-8:]) or THAI.match(text[-1]):
        return text
    return text + ("。" if UNSPACED.match(text[-1]) else ".")


def _fit(text: str, cuts: Sequence[str] = CUTS) -> list[str]:
    """An overlong sentence in parts, cut at the strongest break that it has."""
    if not cuts or _size(text) <= (MAX_SENTENCE_WORDS if cuts is CUTS else MAX_WORDS):
        return [text]
    parts = ["".join(group).strip() for group in _share([p for p in re.split(cuts[0], text) if p])]
    return [piece for part in parts if part for piece in _fit(part, cuts[1:])]


def _share(parts: Sequence[str]) -> list[list[str]]:
    """Groups of about equal length, so that the last one is no stub."""
    sizes = [max(count_words(part), len(part) * MAX_WORDS / MAX_CHARACTERS) for part in parts]
    left = sum(sizes)
    groups: list[list[str]] = []
    filled = target = 0.0
    for part, size in zip(parts, sizes, strict=True):
        if not groups or filled + size > MAX_WORDS or filled + size / 2 > target:
            groups.append([])
            filled, target = 0, left / max(1, math.ceil(left / MAX_WORDS))
        groups[-1].append(part)
        filled, left = filled + size, left - size
    return groups


def _gather(pieces: Sequence[Piece]) -> list[Piece]:
    gathered: list[Piece] = []
    for index, piece in enumerate(pieces):
        opens_next = _leads_in(piece) and index + 1 < len(pieces)
        if gathered and _belong_together(gathered[-1], piece, opens_next):
            last = gathered.pop()
            piece = Piece(join_lines([last.text, piece.text]), last.words + piece.words, piece.kind)
        gathered.append(piece)
    return gathered


def _leads_in(piece: Piece) -> bool:
    return piece.text.endswith((":", "："))


def _belong_together(last: Piece, piece: Piece, opens_next: bool) -> bool:
    if last.words + piece.words > MAX_WORDS:
        return False
    if _leads_in(last) and piece.kind != "paragraph":
        return True
    if (last.kind == "row") != (piece.kind == "row"):
        return False
    if last.words < (SHORT_LIST_WORDS if last.kind == piece.kind != "paragraph" else SHORT_WORDS):
        return True
    return piece.words < SHORT_WORDS and not opens_next
