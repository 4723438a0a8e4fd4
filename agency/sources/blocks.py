"""What every reader produces: a document as a flat list of clean blocks of text."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from textwrap import dedent
from typing import Any, Literal

from agents.text.markup import fenced
from agents.text.words import count_words

Kind = Literal["heading", "paragraph", "item", "row", "code"]
# A node of an HTML or XML tree. lxml's stubs leave out too much to type it.
Element = Any

HAN_AND_KANA = "\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef"
UNSPACED = re.compile(f"[{HAN_AND_KANA}]")
THAI = re.compile("[\u0e00-\u0e7f]")
SENTENCE_END = re.compile(r"[.!?…。！？؟۔।॥։።][\"'”’“»«)\]）」』]*$")
NEXT_STOP = re.compile(r"[.!?][\"'”’»]?(?=\s+[^\sa-z\d]|\s*$)|[。！？]")
BULLET = re.compile(r"(?:[•◦▪▫■●○‣⁃·・✓✔➢\uf0b7\uf0a7]\s*|\*\s+|[-–]\s+(?![$€£]?\d)|\d{1,2}[.)]\s+)(?=\S)")
CONTENTS_LINE = re.compile(r"(?:[.·…] ?){5}\s*(?:(\d{1,4})|[ivxlc]+)$")
LEADER = re.compile(r"(?<=[^\s.·…]) ?(?:[.·…] ?){5,}(?=[$€£]?\d)")
INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\xad\u200b\u2060\ufeff\ud800-\uf8ff\U000e0000-\U000e007f]")
LIGATURE = re.compile("[\ufb00-\ufb06\u2f00-\u2fdf]")
CITATION = re.compile(r" ?\[\d{1,3}(?:, [^\[\]]{1,20})?\]")
WRAP_COLUMNS = range(28, 133)
TITLE_WORDS = 10
MARGINS = "Page header and footer"


@dataclass(frozen=True, eq=False)
class TableHeader:
    """The rows of one table share one of these."""

    title: str
    columns: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class TextBlock:
    text: str
    kind: Kind = "paragraph"
    level: int = 0
    """A heading's depth, from 1. A heading with no text only ends the sections that are as deep."""
    page: int | None = None
    place: str = ""
    """Where a reader finds it, when that is not under a heading."""
    speaker: str = ""
    caption: str = ""
    """What a row cannot be understood without, or the language of code."""
    header: TableHeader | None = field(default=None, compare=False)
    """A row has one if the file settles what its columns are."""
    cells: tuple[str, ...] = field(default=(), compare=False)
    unsettled: bool = False
    """It is a row whose labels, or a turn whose speaker, the file does not settle. The user is warned."""


@dataclass(frozen=True)
class Contents:
    title: str
    """Empty when the file does not name itself."""
    blocks: list[TextBlock]
    date: str = ""
    url: str = ""
    warnings: Sequence[str] = ()
    """What could not be read, each with its cure."""
    plain: Sequence[str] = ()
    """The text of each page, or of the whole, which the passages are checked against."""
    noindex: bool = False
    """Whether it asks search engines to leave it out."""


def opening_heading(blocks: Sequence[TextBlock]) -> str:
    """The title, if the document opens with one. The first of several equal headings is none."""
    if not blocks or (first := blocks[0]).kind != "heading":
        return ""
    equals = (b for b in blocks if b.kind == "heading" and b.level <= first.level and b.text)
    return first.text if all(block.text == first.text for block in equals) else ""


def without_citations(blocks: list[TextBlock], *, is_listed: bool) -> list[TextBlock]:
    """A piece that agency wrote. Its marks and the source list at its end would be quoted as facts."""
    unmarked = partial(CITATION.sub, "")
    bare = [
        b if b.kind == "code" else replace(b, text=unmarked(b.text), cells=tuple(map(unmarked, b.cells)))
        for b in blocks
    ]
    last = max((i for i, block in enumerate(bare) if block.kind == "heading" and block.text), default=0)
    # Earlier releases did not say that there is a list, but always had marks.
    is_listed = is_listed or (bare != blocks and all(block.kind == "item" for block in bare[last + 1 :]))
    return bare[:last] if is_listed and last else bare


def code_block(text: str, language: str = "") -> list[TextBlock]:
    lines = (line.rstrip() for line in INVISIBLE.sub("", text).replace("\xa0", " ").splitlines())
    code = dedent("\n".join(lines)).strip("\n")
    return [TextBlock(code, "code", caption=language)] if code else []


def clean(text: str) -> str:
    if text.isascii() and text.isprintable():
        return " ".join(text.split())
    text = LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return " ".join(INVISIBLE.sub("", unicodedata.normalize("NFC", text)).split())


def as_raised(text: str) -> str:
    """A superscript. Run together with what it follows, 10⁶ would be quoted as 106."""
    first, second = tuple(text.strip("-−+ ")[:2].ljust(2))
    # Other letters end an ordinal or a short form, as in 1st, 2e and Mr.
    is_letter = first.isascii() and first.isalpha() and first not in "aceorst" and not second.isalpha()
    is_power = first.isdecimal() or is_letter or (first == "(" and not second.isupper())
    return f"^{text.lstrip()}" if is_power else text


def with_notes(text: str, notes: Iterable[tuple[int, str]]) -> str:
    """Each footnote goes at the end of the sentence that it qualifies. `notes` says where each is marked."""
    parts, done = [], 0
    for at, note in notes:
        if at > done:
            stop = NEXT_STOP.search(text, max(done, at - 2))
            end = max(at, stop.end()) if stop else len(text.rstrip())
            parts.append(text[done:end])
            done = max(done, end)
        parts.append(f" (Note: {clean(note)})")
    return "".join([*parts, text[done:]])


def ends_sentence(text: str) -> bool:
    return bool(SENTENCE_END.search(text[-6:]))


def is_title(block: TextBlock) -> bool:
    """A short line that is no sentence, price or command."""
    text = block.text
    if block.kind != "paragraph" or block.place or ends_sentence(text) or count_words(text) > TITLE_WORDS:
        return False
    return not (text[0].islower() or re.search(r"^[#./–—]|[:：$€£%]|[,;]$|[a-z\d]{4}\. [A-Z]", text))


def join_lines(lines: Iterable[str]) -> str:
    """Lines or sentences as running text. Chinese and Japanese take no space at the joint."""
    parts: list[str] = []
    for line in filter(None, lines):
        if parts and not _closes_up(parts[-1], line):
            parts.append(" ")
        parts.append(line)
    return "".join(parts)


def _closes_up(before: str, after: str) -> bool:
    if before[-1] in "。，、；：！？" or (UNSPACED.match(before[-1]) and UNSPACED.match(after[0])):
        return True
    broken_compound = before[-1] == "-" and before[-2:-1].isalnum()
    return broken_compound and not after.startswith(("and ", "or ", "und ", "oder "))


def contents_lines(lines: Sequence[str]) -> set[str]:
    """Those of a table of contents. A price list has the same dots, but its numbers do not only rise."""
    found = {line: end[1] for line in lines if (end := CONTENTS_LINE.search(line[-40:]))}
    pages = [int(page) for page in found.values() if page]
    falls = sum(b < a for a, b in pairwise(pages))
    return set(found) if len(found) > 2 and falls <= len(pages) / 10 else set()


def unwrap(lines: Sequence[str], in_item: bool = False) -> list[TextBlock]:
    """Blocks from adjacent lines, which may be one hard-wrapped paragraph or a note a line."""
    contents = contents_lines(lines)
    lines = [LEADER.sub(": ", line) if "." in line else line for line in lines if line not in contents]
    if len(lines) < 2:
        return [line_block(line, "paragraph") for line in lines]
    width = max(map(_columns, lines))
    is_prose = any(ends_sentence(line) or THAI.match(line) or line.endswith(":") for line in lines)
    # Notes may be in lower case too, but each stops short where it is done.
    is_full = bool(lines[2:]) and all(_columns(line) > 0.85 * width for line in lines[:-1])
    runs_on = (in_item and lines[1][0].islower()) or (is_full and any(". " in line for line in lines))
    wrapped = width >= WRAP_COLUMNS.start and (is_prose or runs_on)
    groups = [[lines[0]]]
    for line in lines[1:]:
        if wrapped and _runs_on(groups[-1][-1], line, width):
            groups[-1].append(line)
        else:
            groups.append([line])
    texts = [join_lines(group) for group in groups]
    return [line_block(text, "paragraph" if wrapped else "item") for text in texts]


def _runs_on(line: str, following: str, width: int) -> bool:
    if BULLET.match(following) and not (
        following[0].isdigit() and not ends_sentence(line) and line[-1] != ":"
    ):
        return False
    if not ends_sentence(line) and following[0].islower():
        return True
    if width not in WRAP_COLUMNS and (ends_sentence(line) or width > 4 * WRAP_COLUMNS.stop):
        return False
    return _columns(line) + min(len(following.split()[0]), 20) >= 0.7 * width


def line_block(text: str, kind: Kind) -> TextBlock:
    bullet = BULLET.match(text)
    return (
        TextBlock(text[bullet.end() :], "item") if bullet and not text[0].isdigit() else TextBlock(text, kind)
    )


def _columns(line: str) -> int:
    return len(line) + len(UNSPACED.findall(line))


def as_markdown(contents: Contents) -> str:
    parts, caption = [], ""
    for block in contents.blocks:
        if block.kind == "row" and block.caption not in ("", caption):
            parts.append(caption := block.caption)
        mark = {"heading": "#" * min(block.level, 6) + " ", "item": "- ", "row": "- "}.get(block.kind, "")
        mark = "" if block.kind == "item" and BULLET.match(block.text) else mark
        if block.kind == "code":
            parts.append(fenced(block.text, block.caption))
        elif block.text and block.place != MARGINS:
            parts.append(f"{block.speaker}: {block.text}" if block.speaker else mark + block.text)
    return "\n\n".join(parts)
