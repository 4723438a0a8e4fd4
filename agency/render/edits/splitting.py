"""Splits a Markdown file that a user edited into sections, without what `to_markdown` added."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from agency.render.as_markdown import body, entry
from agency.render.citing.citations import Citations
from agents.text.likeness import likeness
from agency.render.piece import Piece
from agency.render.syntax import PARSER, code_block_lines, printable, trimmed
from agency.render.wording import Wording, wording

FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(?=[\w-]+ ?[:=]).*?\n\1[ \t]*(?:\n|\Z)", re.DOTALL)
ENTRY = re.compile(r"(?:\d+[.)]|[-*+]) +(.*)", re.DOTALL)
SAME_ENTRY = 0.6


@dataclass(frozen=True)
class Section:
    heading: str
    level: int
    text: str


def split(markdown: str, piece: Piece, citations: Citations) -> tuple[str, list[Section]]:
    """The title, empty if it was removed, and the sections. The first has no heading."""
    words = wording(piece.language)
    text = _without_notices(FRONT_MATTER.sub("", printable(markdown)), words)
    inner = Counter(each[:2] for part in piece.parts for each in _headings(body(part, citations)))
    opening, *rest = _sections(text, inner)
    title = ""
    if rest and rest[0].level == 1 and piece.titled:
        title = rest[0].heading
        opening = replace(opening, text=trimmed(f"{opening.text}\n\n{rest.pop(0).text}"))
    return title, _without_source_list([opening, *rest], piece, citations)


def _headings(markdown: str) -> Iterator[tuple[int, str, int, int]]:
    """The level, text, first line and end line of each heading that can open a section."""
    tokens = PARSER.parse(markdown)
    for index, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0 and token.map and token.tag <= "h3":
            yield int(token.tag[1]), tokens[index + 1].content, token.map[0], token.map[1]


def _sections(markdown: str, inner: Counter[tuple[int, str]]) -> list[Section]:
    """`inner` are the headings that stand inside a part's text, and so open no section."""
    lines = markdown.split("\n")
    openers, unseen = [(2, "", 0, 0)], inner.copy()
    for index, found in enumerate(_headings(markdown)):
        is_title = index == 0 and found[0] == 1
        if unseen[found[:2]] and not is_title:
            unseen[found[:2]] -= 1
        else:
            openers.append(found)
    ends = [*(first for _, _, first, _ in openers[1:]), len(lines)]
    return [
        Section(heading, level, trimmed("\n".join(lines[start:end])))
        for (level, heading, _, start), end in zip(openers, ends, strict=True)
    ]


def _without_notices(markdown: str, words: Wording) -> str:
    notices = {words.draft, words.unsourced_piece, words.unsourced_part}
    lines, in_code = markdown.split("\n"), code_block_lines(markdown)
    dropped = {i for i, line in enumerate(lines) if line.strip(">*_ \t") in notices and i not in in_code}
    return "\n".join(
        line for i, line in enumerate(lines) if i not in dropped and (line.strip() or i - 1 not in dropped)
    )


def _without_source_list(sections: list[Section], piece: Piece, citations: Citations) -> list[Section]:
    """What the user wrote after the list stays, as a section with no heading."""
    entries = [entry(citation).partition(" ")[2] for citation in citations.listed]
    written = {line for part in piece.parts for line in body(part, citations).split("\n")}
    own_headings = {part.heading for part in piece.parts}
    for index, section in reversed(list(enumerate(sections))):
        labelled = section.heading == wording(piece.language).sources
        lines = _unwrapped(section.text, entries) if labelled else section.text.split("\n")
        least = SAME_ENTRY if labelled else 1
        listed = [line for line in lines if line not in written and _nearness(line, entries) >= least]
        if listed or (entries and labelled and section.heading not in own_headings):
            text = trimmed("\n".join(line for line in lines if line not in listed))
            heads_the_list = labelled or (lines[0] in listed and section.heading not in own_headings)
            rest = Section("", 2, text) if heads_the_list else replace(section, text=text)
            keep = [rest] if rest.heading or rest.text or index == 0 else []
            return [*sections[:index], *keep, *sections[index + 1 :]]
    return sections


def _unwrapped(text: str, entries: list[str]) -> list[str]:
    """Its lines, with an entry that an editor has wrapped as one."""
    lines: list[str] = []
    for line in text.split("\n"):
        above = lines[-1] if lines and not ENTRY.match(line) else ""
        if above and _nearness(f"{above}\n{line}", entries) > _nearness(above, entries):
            lines[-1] += f"\n{line}"
        else:
            lines.append(line)
    return lines


def _nearness(line: str, entries: list[str]) -> float:
    item = ENTRY.fullmatch(line)
    return max((likeness(item[1], known) for known in entries if item), default=0)
