"""Finds sentences that the piece has already said."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from agents.brief import Format
from agents.checks.addresses import ADDRESS as ADDRESS
from agents.checks.cues import cue, groups, plain
from agents.checks.wording import negations, wording
from agents.text.prose import Sentence, sentences
from agents.text.words import plain_words, terms

LEAST_WORDS = 4
ALIKE = 0.8
NAME = re.compile(r"(?<=\s)[a-z]?[A-Z]\w*")
DIRECTIONS = frozenset({"up", "down", "left", "right", "off", "over", "under", "toward", "towards", "away"})


class Essence(NamedTuple):
    terms: frozenset[str]
    marks: frozenset[str]
    """Numbers, negation and words with an opposite: one of them can change the whole meaning."""
    names: frozenset[str]


def repeated(text: str, elsewhere: Iterable[str], form: Format, language: str) -> set[int]:
    """Indexes of the sentences that come earlier in `text`, or stand in another section."""
    units = sentences(text)
    others = [] if "facts" in form["may_repeat"] else elsewhere
    outside = [(s, _essence(s.text, language)) for other in others for s in sentences(other) if _counts(s)]
    inside: list[tuple[Sentence, Essence]] = []
    found, parallel = set(), set()
    for index, sentence in enumerate(units):
        if not _counts(sentence):
            continue
        essence = _essence(sentence.text, language)
        excused = "call_to_action" in form["may_repeat"] and _is_call_to_action(units, index, language)
        earlier = [
            (other, said)
            for other, said in inside
            if not excused or other.block == sentence.block or other.block != units[0].block
        ]
        alike = [other for other, said in earlier if _is_same(essence, said)]
        in_its_block = any(other.block == sentence.block for other in alike)
        alike += [other for other, said in outside if not excused and _is_same(essence, said)]
        if alike:
            found.add(index)
        if not in_its_block and all(unit.kind == "item" for unit in (sentence, *alike)):
            parallel.add(index)
        inside.append((sentence, essence))
    # Two recipes share a step, and two plans a feature. Only a list with nothing new is a repeat.
    with_news = {unit.block for index, unit in enumerate(units) if index not in found}
    return found - {index for index in parallel if units[index].block in with_news}


def _counts(sentence: Sentence) -> bool:
    return sentence.kind in ("prose", "item") and len(plain_words(sentence.text)) >= LEAST_WORDS


# Each new section is held against every sentence of a long piece.
@lru_cache(maxsize=4096)
def _essence(text: str, language: str) -> Essence:
    words = wording(plain(text), language)
    opposed = {word for pair in groups("opposites", language) for word in pair} | DIRECTIONS
    marks = {word for word in words if word in opposed or word[0].isdigit()}
    marks |= {"not"} if negations(words, language) else set()
    names = {name.lower() for name in NAME.findall(text)}
    return Essence(frozenset(terms(text, language) or plain_words(text)), frozenset(marks), frozenset(names))


def _is_same(essence: Essence, other: Essence) -> bool:
    # "Plan A costs 10" and "Plan A costs 20" are alike, and are not the same thing.
    return (
        len(essence.terms & other.terms) >= ALIKE * len(essence.terms | other.terms)
        and essence.marks == other.marks
        and not (essence.names - other.names and other.names - essence.names)
    )


def _is_call_to_action(units: Sequence[Sentence], index: int, language: str) -> bool:
    unit = units[index]
    urges = not unit.cites and (language != "en" or cue("advice", language).search(unit.text))
    return index >= len(units) - 2 and bool(urges or ADDRESS.search(unit.raw))
