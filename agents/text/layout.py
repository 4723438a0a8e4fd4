"""Markdown as a list of sentences that can be replaced or removed one by one."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Literal

from agents.text.cites import CITE, cited_ids, strip_cites
from agents.text.code import CODE_BLOCKS, LINE, Leaf, inline_code, leaves
from agents.text.sentences import EMOJI, sentence_spans

Kind = Literal["prose", "item", "row", "heading", "code"]

_HEADING = re.compile(r"[ \t>]*(?:[-*+] +|\d+[.)] +)?#*[ \t]*")
_GERMAN_DATE = (
    r"\d\d?\. (?:Januar|Februar|März|Mai|Ju[nl]i|Oktober|Dezember)\b"
    r"|(?:1[3-9]|[23]\d)\. (?:April|August|September|November) \d{4}"
)
BULLET = re.compile(rf"[ \t>]*(?!{_GERMAN_DATE})(?:[-*+•]|(\d{{1,3}})[.)])[ \t]+(?:\[[ xX]\][ \t]+)?")
_NUMBER = re.compile(r"([ \t>]*)(\d+)")
_MARGIN = re.compile(r"[ \t>]*")
_OWN_LINE = re.compile(rf"{EMOJI}|[→—–] ?\w|#\w+\s*(?:#|$)")
_WRAP_WIDTHS = range(50, 121)
_UNBROKEN = re.compile(
    r'(?<![\w"])"(?=\S)[^"]{1,600}(?<=\S)"(?!\w)|„[^“”]{1,600}[“”]|“[^“”]{1,600}”|«[^«»]{1,600}»'
    r"|「[^「」]{1,300}」|\[[^\[\]]{1,200}\]\([^)\s]{0,500}\)|\*\*[^*]{1,300}\*\*|(?<![\w*])\*\w[^*]{1,300}(?<=\S)\*"
)


@dataclass(frozen=True)
class Sentence:
    raw: str
    """As in the text, marks included. A bullet, a heading's `#` and a quote's `>` are left out."""
    text: str
    """Without its marks."""
    cites: tuple[str, ...]
    kind: Kind
    block: int
    """The index of its paragraph, list, table, heading or code block."""
    start: int
    end: int

    @property
    def is_subheading(self) -> bool:
        """A table's header is a "heading" too."""
        return self.kind == "heading" and "|" not in self.raw


@dataclass
class _Part:
    """A paragraph, list item, table row, heading or code block: whole lines that go together."""

    kind: Kind
    block: int
    first: int
    """Where its first line starts."""
    start: int
    """Where its words start."""
    last: int
    """Where its last line ends, the line break included."""
    in_table: bool = False
    is_underlined: bool = False


def sentences(markdown: str) -> list[Sentence]:
    """Every sentence, table row, heading and code block, in order."""
    return list(_sentences(markdown))


@lru_cache(256)
def _sentences(markdown: str) -> tuple[Sentence, ...]:
    # Every step reads the finished sections again.
    return tuple(sentence for part in _parts(markdown) for sentence in _sentences_of(markdown, part))


def rewrite(markdown: str, changes: Mapping[int, str | None]) -> str:
    """Replace sentences by their index in `sentences`. None removes one, and any layout it leaves empty."""
    parts = _parts(markdown)
    written: list[str | None] = []
    index = 0
    for part in parts:
        own = _sentences_of(markdown, part)
        texts = [changes.get(index + i, sentence.raw) for i, sentence in enumerate(own)]
        written.append(_rewritten(markdown, part, own, texts))
        index += len(own)
    _drop_broken_tables(parts, written)
    _renumber(markdown, parts, written)
    return _assemble(markdown, parts, written)


def _parts(markdown: str) -> list[_Part]:
    parts: list[_Part] = []
    for part in _pieces(markdown):
        last = parts[-1] if parts else None
        if last and last.last == part.first and _continues(markdown, last, part):
            last.last = part.last
        else:
            part.block = last.block + (not _same_block(last, part)) if last else 0
            parts.append(part)
    return parts


def _pieces(markdown: str) -> Iterator[_Part]:
    """Each block whole, but paragraphs by the line, since models also list with "•" and single breaks."""
    whole = {leaf.start: leaf for leaf in leaves(markdown) if leaf.type != "paragraph_open"}
    at = 0
    while line := LINE.match(markdown, at):
        leaf = whole.get(at)
        at = leaf.end if leaf else line.end()
        if leaf and leaf.type != "hr":
            yield _block(markdown, leaf)
        elif not leaf and line[0].replace(">", "").strip():
            bullet, is_row = BULLET.match(line[0]), line[0].lstrip().startswith("|")
            start = line.start() + bullet.end() if bullet else _after(_MARGIN, markdown, line.start())
            yield _Part(
                "row" if is_row else "item" if bullet else "prose", 0, line.start(), start, at, is_row
            )


def _block(markdown: str, leaf: Leaf) -> _Part:
    # Without its indentation, indented code would read as prose.
    start = leaf.start if leaf.type == "code_block" else _after(_MARGIN, markdown, leaf.start)
    if leaf.type in CODE_BLOCKS:
        return _Part("code", 0, leaf.start, start, leaf.end)
    if leaf.type == "tr_open":
        return _Part("row", 0, leaf.start, start, leaf.end, in_table=True)
    if leaf.markup.startswith("#"):
        return _Part("heading", 0, leaf.start, _after(_HEADING, markdown, leaf.start), leaf.end)
    return _Part("heading", 0, leaf.start, start, leaf.end, leaf.type == "thead_open", is_underlined=True)


def _after(lead: re.Pattern[str], markdown: str, at: int) -> int:
    found = lead.match(markdown, at)
    return found.end() if found else at


def _continues(markdown: str, before: _Part, line: _Part) -> bool:
    """Whether a line is the rest of a wrapped paragraph or item."""
    above = max(before.start, markdown.rfind("\n", before.start, before.last - 1) + 1)
    quoted = [">" in markdown[part.first : part.start] for part in (before, line)]
    return (
        line.kind == "prose"
        and before.kind in ("prose", "item")
        and quoted[0] == quoted[1]
        and not _is_meant_break(markdown[above : before.last], markdown[line.start : line.last])
    )


def _is_meant_break(before: str, line: str) -> bool:
    """Posts, sign-offs and attributions set a line apart with no blank line and no full stop."""
    if before.endswith(("  \n", "\\\n")) or _OWN_LINE.match(line):
        return True
    above = strip_cites(before.strip())
    return len(above) not in _WRAP_WIDTHS and above[-1:].isalnum() and line[:1].isupper()


def _same_block(before: _Part, part: _Part) -> bool:
    if before.last == part.first and (part.kind == "row" or before.kind == part.kind == "prose"):
        return before.in_table == part.in_table
    return before.kind == part.kind == "item"


def _sentences_of(markdown: str, part: _Part) -> list[Sentence]:
    body = markdown[part.start : part.last].rstrip()
    if part.kind in ("prose", "item"):
        spans = list(_prose_spans(body))
    else:
        body = "".join(LINE.findall(body)[:-1]).rstrip() if part.is_underlined else body
        spans = [(0, len(body))] if body else []
    return [_sentence(body[start:end], part, part.start + start) for start, end in spans]


def _sentence(raw: str, part: _Part, start: int) -> Sentence:
    if part.kind == "code":
        return Sentence(raw, raw, (), part.kind, part.block, start, start + len(raw))
    text = re.sub(r"\r?\n[ \t>]*", " ", strip_cites(raw)).strip()
    return Sentence(raw, text, cited_ids(raw), part.kind, part.block, start, start + len(raw))


def _prose_spans(body: str) -> Iterator[tuple[int, int]]:
    letters = list(body)
    for start, end in inline_code(body, 0, len(body)):
        letters[start:end] = "X" * (end - start)
    masked = re.sub(r"(?<=\n)[ \t>]+", lambda margin: " " * len(margin[0]), "".join(letters))
    whole = (match.span() for match in _UNBROKEN.finditer(masked) if not _cites_inside(match[0]))
    inside = {at for low, high in whole for at in range(low + 1, high)}
    opened = None
    for start, end in sentence_spans(masked):
        opened = start if opened is None else opened
        if end not in inside:
            yield opened, end
            opened = None


def _cites_inside(quotation: str) -> bool:
    """A cited sentence has ended, so quotation marks around it were a stray pair."""
    return any(quotation[mark.end() : mark.end() + 2] == ". " for mark in CITE.finditer(quotation))


def _rewritten(markdown: str, part: _Part, own: list[Sentence], texts: list[str | None]) -> str | None:
    if not own:
        return markdown[part.first : part.last]
    kept = [i for i, text in enumerate(texts) if text]
    if not kept:
        return None
    pieces = [markdown[part.first : own[0].start]]
    for i in kept:
        gap = markdown[own[i].end : own[i + 1].start] if i != kept[-1] else ""
        pieces += [texts[i] or "", gap]
    return "".join([*pieces, markdown[own[-1].end : part.last]])


def _drop_broken_tables(parts: list[_Part], written: list[str | None]) -> None:
    """A header goes with its last row. Rows that lose their header keep a blank one, to stay a table."""
    for _, block in groupby(range(len(parts)), key=lambda index: parts[index].block):
        i, *others = block
        if parts[i].in_table and parts[i].kind == "heading":
            rows = [written[j] for j in others]
            if rows and not any(rows):
                written[i] = None
            elif written[i] is None and (row := next(filter(None, rows), None)):
                columns = row.strip().strip("|").count("|") + 1
                written[i] = f"{'| ' * columns}|\n{'|---' * columns}|\n"


def _renumber(markdown: str, parts: list[_Part], written: list[str | None]) -> None:
    """Close the gaps that removed items leave in a numbered list."""
    removed: Counter[tuple[int, str]] = Counter()
    for i, part in enumerate(parts):
        if part.kind == "item" and (mark := _NUMBER.match(markdown[part.first : part.start])):
            margin, number, text = mark[1], int(mark[2]), written[i]
            if number == 1:
                removed[part.block, margin] = 0
            if text is None:
                removed[part.block, margin] += 1
            elif gaps := removed[part.block, margin]:
                written[i] = f"{margin}{max(1, number - gaps)}{text[mark.end() :]}"


def _assemble(markdown: str, parts: list[_Part], written: list[str | None]) -> str:
    pieces: list[str] = []
    gaps: list[str] = []
    at = 0
    for part, text in zip(parts, written, strict=True):
        gaps.append(markdown[at : part.first])
        at = part.last
        if text is not None:
            pieces += [max(gaps, key=_separation) if pieces else gaps[0], text]
            gaps = []
    if not gaps:
        return "".join([*pieces, markdown[at:]])
    ending = markdown[len(markdown.rstrip("\r\n")) :]
    return "".join(pieces).rstrip("\r\n") + ending if pieces else ""


def _separation(gap: str) -> tuple[bool, int]:
    return ">" not in gap, len(gap)
