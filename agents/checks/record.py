"""A passage, read once into all that a claim can be held against."""

import re
from functools import cached_property, lru_cache

from agents.checks.numerals import Number, figures, hinted_values
from agents.checks.wording import Atoms, plain, wording
from agents.ports import Passage
from agents.text.language import detect_language
from agents.text.sentences import split_sentences
from agents.text.words import WIDE, count_words, plain_words, stems, terms, tokens

_SHORT_YEAR = re.compile(r"\b(?:(?:19|20)\d\d ?[-–/] ?|FY ?'?|')(\d\d)\b")
# Pairs of characters that straddle two words differ in any paraphrase; single characters do not.
_CHARACTER = re.compile(f"[{WIDE}]")
_DOTTED = re.compile(r"\b(?:[A-Z]\. ?){1,6}[A-Z]\b")
_SHARE_IN_WORDS = re.compile(r"(?<!\d)(?<!\d )(?:%|per ?cent)|\b(?:half|halved|quarter|hälfte)\b", re.I)


def terms_of(text: str, language: str) -> set[str]:
    return {*terms(text, language), *_CHARACTER.findall(text)}


class PassageRecord:
    def __init__(self, passage: Passage) -> None:
        self.passage, self.language = passage, detect_language(passage.text, passage.language)
        labels = (passage.title, *passage.parents, passage.heading, passage.date, passage.speaker)
        self.text = plain(". ".join(filter(None, [*labels, passage.text])))
        self.sentences = ([] if passage.result else split_sentences(passage.text)) or [passage.text]
        self.sentence_stems = [
            {*tokens(s, self.language), *_CHARACTER.findall(s)} for s in map(plain, self.sentences)
        ]
        words = plain_words(f"{self.text} {passage.public_url}")
        # "SQLite3" vouches for "SQLite", and "U.S." for "US".
        dotted = ["".join(filter(str.isalpha, name)).lower() for name in _DOTTED.findall(self.text)]
        self.words = {*words, *re.findall(r"[a-z]+", " ".join(words)), *dotted}
        self.stems = set(stems(list(self.words), self.language)).union(*self.sentence_stems)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PassageRecord) and self.passage == other.passage

    def __hash__(self) -> int:
        return hash(self.passage.text)

    @cached_property
    def wordings(self) -> list[Atoms]:
        return [wording(sentence, self.language) for sentence in self.sentences]

    @cached_property
    def figures(self) -> list[Number]:
        return figures(self.text, self.language)

    @cached_property
    def values(self) -> set[float]:
        """Also those that it gives in part of a number or with no numeral, as "2019-21" and "a decade" do."""
        years = {century + float(year) for year in _SHORT_YEAR.findall(self.text) for century in (1900, 2000)}
        own = {value for figure in self.figures for value in (*figure.readings, *figure.parts)}
        return own | years | hinted_values(self.text, self.language)

    @property
    def is_table(self) -> bool:
        return len(self.figures) * 5 > count_words(self.text)

    def states(self, figure: Number) -> bool:
        """A ratio or a difference must stand here as one: the same digits elsewhere do not count."""
        if not figure.readings:
            is_version = "," not in figure.text and max(figure.parts) <= 1_000
            versions = (f"{other.text}.".startswith(f"{figure.text}.") for other in self.figures)
            return any(versions) if is_version else self.values.issuperset(figure.parts)
        # A table gives its unit once, in a header.
        is_bare = figure.kind == "plain" or (figure.kind == "percent" and _SHARE_IN_WORDS.search(self.text))
        if is_bare and not figure.currency and not self.values.isdisjoint(figure.readings):
            return True
        return any(map(figure.restates, self.figures))

    def end_of(self, text: str) -> int:
        """If the text is one of its sentences or several in a row, how many end with it. Otherwise 0."""
        own = wording(text, self.language)
        for start in range(len(self.wordings)):
            at = 0
            for end, words in enumerate(self.wordings[start:], start + 1):
                if own[at : at + len(words)] != words:
                    break
                if (at := at + len(words)) == len(own) > 0:
                    return end
        return 0

    def closest(self, wanted: set[str]) -> tuple[int, int]:
        """How many of these terms its nearest sentence has, and that sentence's index."""
        counts = [len(wanted & own) for own in self.sentence_stems]
        return max(counts), counts.index(max(counts))


record_of = lru_cache(maxsize=1024)(PassageRecord)
