"""A piece as a model sees it when the user speaks of it: numbered, and as much of it as fits."""

from collections.abc import Collection
from typing import NamedTuple

from agents.excerpts import first_words
from agents.piece.markdown import Spell, blocks_markdown, unmarked
from agents.piece.types import Piece
from agents.piece.walk import numbered, paragraphs, words_in_blocks
from agents.state import AgencyState
from agents.text.words import estimate_tokens, terms

MOST_TOKENS = 30_000
FIRST_WORDS = 12


class OverviewLine(NamedTuple):
    section: int
    heading: str
    whole: str
    is_wanted: bool


def overview(
    state: AgencyState, tokens: int, about: str, sections: Collection[int] = (), spell: Spell = unmarked
) -> str:
    """Over `tokens`, paragraphs are cut short or left out: last those in `sections` or near `about`."""
    piece, language = state["piece"], state["brief"]["language"]
    top = [
        f"Title: {piece['title']['text']}",
        *(f"{name}: {field['text']}" for name, field in piece["fields"].items()),
    ]
    lines, left = _lines(piece, sections, spell), min(tokens, MOST_TOKENS) - _size("\n".join(top))
    starts = [first_words(line.whole, FIRST_WORDS) for line in lines]
    texts = [""] * len(lines)
    headings = {line.section: line.heading for line in lines}
    seen = set(headings) if sum(map(_size, headings.values())) < left * 0.7 else set()
    left -= sum(_size(headings[number]) for number in seen)
    if seen and sum(map(_size, starts)) < left * 0.7:
        texts, left = starts, left - sum(map(_size, starts))
    wanted = set(terms(about, language))
    ranks = [(x.is_wanted, len(wanted & set(terms(f"{x.heading} {x.whole}", language)))) for x in lines]
    for index in sorted(range(len(lines)), key=ranks.__getitem__, reverse=True):
        line = lines[index]
        more = _size(line.whole) - _size(texts[index]) + _size(line.heading) * (line.section not in seen)
        if more <= left:
            texts[index], left = line.whole, left - more
            seen.add(line.section)
    shown = {number: [heading] for number, heading in headings.items() if number in seen}
    for line, text in zip(lines, texts, strict=True):
        if text:
            shown[line.section].append(text)
    return "\n\n".join("\n".join(part) for part in (top, *shown.values()))


def _lines(piece: Piece, wanted: Collection[int], spell: Spell) -> list[OverviewLine]:
    lines = []
    for number, section in numbered(piece).items():
        name = ", ".join(filter(None, [section.get("platform"), section["heading"]["text"]]))
        heading = f"Section {number}: {name or '(no heading)'} ({words_in_blocks(section['blocks'])} words)"
        own = [f"¶{n} {blocks_markdown(p, spell)}" for n, p in enumerate(paragraphs(section["blocks"]), 1)]
        lines += [OverviewLine(number, heading, text, number in wanted) for text in own or [""]]
    return lines


def _size(text: str) -> int:
    return estimate_tokens(text) + 2 if text else 0
