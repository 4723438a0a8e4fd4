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
TITLE, HEADING, TERM, IN_PASSING = 3, 2, 1, 0.2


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
    """Phrases that the source has too. Its title's fit best, then its headings', then repeated ones."""
    language = language.partition("-")[0]
    titles = _keys(passages[0].title, language)
    headings = "|".join(_keys(passage.heading, language) for passage in passages)
    text = "|".join(_keys(passage.text, language) for passage in passages)
    shared = _keys(" ".join(other_titles), language)
    for code in TAKEN.finditer(sentence):
        wanted = _keys(code[0].strip("`"), language)
        is_a_name = code[1] and wanted.strip() and not set(code[0]) & set("[]")
        if is_a_name and wanted in titles and wanted not in shared:
            yield Anchor(TITLE * 2, *code.span())
    for phrase in _phrases(sentence, language):
        wanted = f" {' '.join(word.key for word in phrase)} "
        size = sum(word.size for word in phrase if word.telling)
        if size <= 1:
            # One word says little, and a name that heads the other sources too says nothing.
            weight = IN_PASSING * (size == 1 and wanted in titles and wanted not in shared)
        elif wanted in titles or wanted in headings:
            weight = TITLE if wanted in titles else HEADING
        else:
            uses = text.count(wanted) * all(word.telling for word in phrase)
            weight = TERM if uses > 1 else IN_PASSING * uses
        if weight:
            yield Anchor(weight * min(size, 3), phrase[0].start, phrase[-1].end)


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
