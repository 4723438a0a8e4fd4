"""Cuts blocks into passages: whole sentences, one place each, neither long nor needlessly short."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from agency.sources.blocks import THAI, UNSPACED, Kind, TextBlock, ends_sentence, is_title, join_lines
from agents.text.markup import fenced
from agents.text.sentences import split_sentences
from agents.text.words import count_words

MAX_WORDS = 150
MAX_SENTENCE_WORDS = 180
TURN_WORDS = 400
SHORT_WORDS = 35
SHORT_LIST_WORDS = 80
MAX_CHARACTERS = 2000
MAX_HEADING = 200
LABEL_WORDS = 5
CONJUNCTIONS = ("and", "or", "und", "oder", "et", "ou", "y", "o")
OPEN_ENDS = (*":;,：；，", *(f"{mark} {word}" for mark in ",;" for word in CONJUNCTIONS))
KEY_FIGURE = re.compile(r"[-+−~$€£¥]{0,2}\d\S{0,12}(?: [a-z]{1,12})?")
CUTS = (r"(?<=[;；])", r"(?<=[,:] )|(?<=[，、：،])", r"(?<= )", r"(?<=.)")


class Place(NamedTuple):
    heading: str
    page: int | None
    parents: tuple[str, ...]
    speaker: str


class Chunk(NamedTuple):
    """A block, or a part of a long one."""

    text: str
    words: int
    block: TextBlock

    @property
    def kind(self) -> Kind:
        return self.block.kind


def cut(blocks: Sequence[TextBlock]) -> Iterator[tuple[str, Place, list[TextBlock]]]:
    """Each passage's text, its place, and the blocks that it is from."""
    for place, group in groupby(_placed(blocks), key=lambda pair: pair[0]):
        joined = list(_rejoined([block for _, block in group]))
        before_code = [block.kind == "code" for block in joined[1:]] + [False]
        chunks = [chunk for pair in zip(joined, before_code, strict=True) for chunk in _chunks(*pair)]
        for run in _gather(chunks):
            if run[1:] or not (_leads_in(run[0]) and run[0].words < LABEL_WORDS):
                yield _text(run), place, [chunk.block for chunk in run]


def _placed(blocks: Sequence[TextBlock]) -> Iterator[tuple[Place, TextBlock]]:
    """A heading with nothing under it, or one as long as a paragraph, is text."""
    over: list[TextBlock] = []
    for block, following in zip(blocks, [*blocks[1:], TextBlock("", "heading")], strict=False):
        if (
            block.kind == "heading"
            and len(block.text) <= MAX_HEADING
            and not _is_key_figure(block, following)
        ):
            is_bare = following.kind == "heading" and following.level <= block.level
            if not (is_bare and block.text and len(following.text) <= MAX_HEADING):
                over = [each for each in over if each.level < block.level] + [block] * bool(block.text)
                continue
        if any(map(str.isalnum, block.text)):
            *parents, heading = [each.text for each in over] + [block.place] * bool(block.place) or [""]
            text = replace(block, kind="paragraph") if block.kind == "heading" else block
            yield Place(heading, block.page, tuple(parents), block.speaker), text


def _is_key_figure(block: TextBlock, following: TextBlock) -> bool:
    """Such as a large "43%" over "less waste"."""
    return bool(KEY_FIGURE.fullmatch(block.text)) and following.text[:1].islower()


def _rejoined(blocks: Sequence[TextBlock]) -> Iterator[TextBlock]:
    """Makes one block of a sentence that is laid out as a list, or as lines."""
    start = 0
    for end, (last, block) in enumerate(zip(blocks, [*blocks[1:], None], strict=True), 1):
        goes_on = (
            block
            and last.kind not in ("row", "code")
            and block.kind in ("paragraph", "item")
            and block.text[0].islower()
        )
        if not (block and goes_on and (_is_unfinished(last, end - start > 1) or _is_key_figure(last, block))):
            yield replace(last, text=" ".join(b.text for b in blocks[start:end])) if end > start + 1 else last
            start = end


def _is_unfinished(block: TextBlock, is_running: bool) -> bool:
    if ends_sentence(block.text):
        return False
    return block.text.endswith(OPEN_ENDS) or (
        block.kind == "paragraph" and (is_running or count_words(block.text) > LABEL_WORDS)
    )


def _chunks(block: TextBlock, before_code: bool) -> list[Chunk]:
    if block.kind == "code":
        lines = [part for stanza in block.text.split("\n\n") for part in [*_whole_or_lines(stanza), ""]]
        parts = ["\n".join(group).strip("\n") for group in _share(lines)]
        return [Chunk(fenced(part, block.caption), _size(part), block) for part in parts if part]
    text = block.text if before_code and block.kind != "row" else _with_stop(block.text)
    if (words := _size(text)) <= (TURN_WORDS if block.speaker else MAX_WORDS):
        return [Chunk(text, words, block)]
    sentences = [part for sentence in split_sentences(text) for part in _fit(sentence)]
    return [Chunk(part, _size(part), block) for part in map(join_lines, _share(sentences))]


def _whole_or_lines(code: str) -> list[str]:
    """Code is cut at a blank line if it can be, so that a statement stays whole."""
    return [code] if _size(code) <= MAX_WORDS else [part for line in code.split("\n") for part in _fit(line)]


def _size(text: str) -> int:
    """Its words, counting more for text that has hardly any breaks, such as encoded data."""
    return max(count_words(text), len(text) * MAX_WORDS // MAX_CHARACTERS)


def _with_stop(text: str) -> str:
    """A bullet or a row gets a full stop, or it would read as one sentence with the next."""
    if ends_sentence(text) or text.endswith(OPEN_ENDS) or THAI.match(text[-1]):
        return text
    return text + ("。" if UNSPACED.match(text[-1]) else ".")


def _fit(text: str, cuts: Sequence[str] = CUTS) -> list[str]:
    """An overlong sentence in parts, cut at the strongest break that it has."""
    if not cuts or _size(text) <= (MAX_SENTENCE_WORDS if cuts is CUTS else MAX_WORDS):
        return [text]
    parts = ["".join(group).strip() for group in _share([p for p in re.split(cuts[0], text) if p])]
    return [chunk for part in parts if part for chunk in _fit(part, cuts[1:])]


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


def _gather(chunks: Sequence[Chunk]) -> list[list[Chunk]]:
    runs: list[list[Chunk]] = []
    words = 0
    for chunk, following in zip(chunks, [*chunks[1:], None], strict=False):
        opens_next = following is not None and (_leads_in(chunk) or following.kind == "code")
        if not runs or not _belong_together(runs[-1], words, chunk, opens_next):
            runs.append([runs[-1].pop()] if runs and _ends_with_title(runs[-1], chunk) else [])
            words = sum(title.words for title in runs[-1])
        runs[-1].append(chunk)
        words += max(1, chunk.words)
    return list(filter(None, runs))


def _ends_with_title(run: Sequence[Chunk], following: Chunk) -> bool:
    """A short line names the paragraph below it, unless it says who was quoted above."""
    is_signed = any(chunk.text.endswith(tuple('"”»')) for chunk in run[-2:-1]) or "," in run[-1].text
    is_prose = following.kind == "paragraph" and (ends_sentence(following.block.text) or _leads_in(following))
    return is_prose and is_title(run[-1].block) and not is_signed


def _leads_in(chunk: Chunk) -> bool:
    return chunk.text.endswith((":", "："))


def _belong_together(run: Sequence[Chunk], words: int, chunk: Chunk, opens_next: bool) -> bool:
    last = run[-1]
    if chunk.kind == "code" and last.kind != "code":
        return True
    if words + chunk.words > MAX_WORDS:
        return False
    if (_leads_in(last) and chunk.kind != "paragraph") or chunk.kind == "code":
        return True
    if last.kind == "code":
        # A signature waits for its description, and a sentence may go on after an example.
        return run[0].kind == "code" or chunk.text[0].islower() or not opens_next
    if (last.kind == "row") != (chunk.kind == "row") or last.block.caption != chunk.block.caption:
        return False
    if words < (SHORT_LIST_WORDS if last.kind == chunk.kind != "paragraph" else SHORT_WORDS):
        return True
    return chunk.words < SHORT_WORDS and not opens_next


def _text(run: Sequence[Chunk]) -> str:
    """Code stands on lines of its own. A table's caption comes once, before its rows."""
    parts = []
    for is_code, group in groupby(run, lambda chunk: chunk.kind == "code"):
        lines = []
        for caption, chunks in groupby(group, lambda chunk: chunk.block.caption):
            lines += [_with_stop(caption)] if caption and not is_code else []
            lines += [chunk.text for chunk in chunks]
        parts.append("\n\n".join(lines) if is_code else join_lines(lines))
    return "\n\n".join(parts)
