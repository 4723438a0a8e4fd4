"""Chooses the words of a sentence that carry the link to its source."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from agents.ports import Passage
from agents.text.words import WIDE, plain_words, stop_words, tokens

WORD = re.compile(rf"[{WIDE}]|[^\s{WIDE}—，。、；：|]+")
CORE = re.compile(r"[\"'“‘«(*_]*+([^\W_][^\\`*\[\]<>&@/]*?)[\"'”’»)*_.,;:!?]{0,6}")
TAKEN = re.compile(r"(?<!`)(`++)[^`]*+\1|!?\[[^\[\]]*+\](?:\([^()]*+\))?")
MOST_WORDS = 5
TITLE, HEADING, TEXT = 3, 2, 1


class Anchor(NamedTuple):
    fit: float
    start: int
    end: int


class _Word(NamedTuple):
    key: str
    start: int
    end: int
    size: float
    """A Chinese or Japanese character is half a word."""
    telling: bool


def anchors(
    sentence: str, passages: Sequence[Passage], other_titles: Collection[str], language: str
) -> Iterator[Anchor]:
    """Phrases that the source has too. Its title's fit best, then its headings'."""
    language = language.partition("-")[0]
    theirs = [
        (weight, _keys(text, language))
        for passage in passages
        for weight, text in ((TITLE, passage.title), (HEADING, passage.heading), (TEXT, passage.text))
    ]
    shared = _keys(" ".join(other_titles), language)
    for phrase in _phrases(sentence, language):
        wanted = f" {' '.join(word.key for word in phrase)} "
        weight = max((weight for weight, keys in theirs if wanted in keys), default=0)
        size = sum(word.size for word in phrase if word.telling)
        # One word says little, and a name that heads the other sources too says nothing.
        if weight and size >= 1 and (size > 1 or wanted not in shared):
            fit = weight * min(size, 3) if size > 1 else weight / 2
            yield Anchor(fit, phrase[0].start, phrase[-1].end)


def _keys(text: str, language: str) -> str:
    return f" {' '.join(word.key for word in _words(text, language))} "


def _words(text: str, language: str) -> Iterator[_Word]:
    for word in WORD.finditer(text):
        if len(word[0]) < 60 and (core := CORE.fullmatch(text, *word.span())):
            telling = not stop_words(language).issuperset(plain_words(core[1]))
            size = 0.5 if re.match(f"[{WIDE}]", core[1]) else 1
            yield _Word(" ".join(tokens(core[1], language)), *core.span(1), size, telling)


def _phrases(sentence: str, language: str) -> Iterator[list[_Word]]:
    """Words side by side with no markup or punctuation between, and no stop word at either end."""
    words = list(_words(TAKEN.sub(lambda taken: "`" * len(taken[0]), sentence), language))
    for index, first in enumerate(words):
        phrase: list[_Word] = []
        for word in words[index : index + 2 * MOST_WORDS] if first.telling else ():
            if phrase and sentence[phrase[-1].end : word.start] not in ("", " "):
                break
            phrase = [*phrase, word]
            if word.telling and sum(each.size for each in phrase) <= MOST_WORDS:
                yield phrase
