"""A passage read once into all that a claim can be held against, and how near a sentence comes to it."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from agents.checks.cues import groups, plain
from agents.checks.numerals import Number, figures, hinted_values
from agents.checks.wording import Wording, negations, wording
from agents.ports import Passage
from agents.text.language import detect_language
from agents.text.prose import leans_back
from agents.text.sentences import split_sentences
from agents.text.words import WIDE, count_words, plain_words, stems, terms, tokens

_SHORT_YEAR = re.compile(r"\b(?:(?:19|20)\d\d ?[-–/] ?|FY ?'?|')(\d\d)\b")
# Pairs of characters that straddle two words differ in any paraphrase; single characters do not.
_CHARACTER = re.compile(f"[{WIDE}]")
_PLAINLY, _CLOSE = 0.6, 0.7
_DOTTED = re.compile(r"\b(?:[A-Z]\. ?){1,6}[A-Z]\b")
_SHARE_IN_WORDS = re.compile(r"(?<!\d)(?<!\d )(?:%|per ?cent)|\b(?:half|halved|quarter|hälfte)\b", re.I)


class Record:
    def __init__(self, passage: Passage) -> None:
        self.passage, self.language = passage, detect_language(passage.text, passage.language)
        labels = (passage.title, *passage.parents, passage.heading, passage.date, passage.speaker)
        self.text = plain(". ".join(filter(None, [*labels, passage.text])))
        self.sentences = [plain(sentence) for sentence in split_sentences(passage.text)]
        self.sentence_stems = [{*tokens(s, self.language), *_CHARACTER.findall(s)} for s in self.sentences]
        words = plain_words(f"{self.text} {passage.source if '://' in passage.source else ''}")
        # "SQLite3" vouches for "SQLite", and "U.S." for "US".
        dotted = [re.sub(r"\W", "", name).lower() for name in _DOTTED.findall(self.text)]
        self.words = {*words, *re.findall(r"[a-z]+", " ".join(words)), *dotted}
        self.stems = set(stems(list(self.words), self.language)).union(*self.sentence_stems)

    @cached_property
    def wordings(self) -> list[Wording]:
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

    def place_of(self, text: str) -> range | None:
        """Which of its sentences the text is, but for contractions, fillers and close synonyms."""
        own, is_asked = wording(text, self.language), "?" in text
        for start in range(len(self.wordings)):
            at = 0
            for end, words in enumerate(self.wordings[start : start + len(own)], start):
                if not words or own[at : at + len(words)] != words:
                    break
                if (at := at + len(words)) == len(own) and (is_asked or self.sentences[end][-1] != "?"):
                    return range(start, end + 1)
        return None

    def abridged(self, kept: Collection[int]) -> Passage:
        units = list(enumerate(split_sentences(self.passage.text)))
        text = " ".join(unit if i in kept else "…" for i, unit in units if i in kept or i + 1 in kept)
        return self.passage if all(i in kept for i, _ in units) else replace(self.passage, text=text)


Records = Mapping[str, Record]
record_of = lru_cache(maxsize=1024)(Record)


class Likeness:
    """The terms of one sentence, against any passage."""

    def __init__(self, text: str, language: str) -> None:
        self.text, self.language = text, language
        self.terms = {*terms(text, language), *_CHARACTER.findall(text)}

    def missing(self, *records: Record) -> set[str]:
        return self.terms.difference(*(record.stems for record in records))

    def share(self, *records: Record) -> float:
        return 1 - len(self.missing(*records)) / len(self.terms) if self.terms else 0.0

    def closest(self, record: Record) -> tuple[int, int]:
        """How many of the terms its nearest sentence has, and that sentence's index."""
        counts = [len(self.terms & stems) for stems in record.sentence_stems] or [0]
        return max(counts), counts.index(max(counts))

    def ranked(self, records: Records) -> list[str]:
        """Those that share a term, nearest first."""
        scores = {id_: 2 * len(self.terms & r.stems) + self.closest(r)[0] for id_, r in records.items()}
        return sorted(filter(scores.get, scores), key=lambda id_: -scores[id_])

    def backers(self, cited: Sequence[str], records: Records) -> tuple[str, ...]:
        """The passages cited, and one with a sentence that has most of what they lack, if there is one."""
        own = [records[id_] for id_ in cited]
        missing = self.missing(*own)
        near = {id_: record for id_, record in records.items() if self.share(record) > 0.4}
        gains = {id_: max(len(missing & s) for s in r.sentence_stems or [set()]) for id_, r in near.items()}
        best = max(gains, key=gains.__getitem__, default="")
        if gains.get(best, 0) < max(3, len(missing) * _PLAINLY):
            return tuple(cited)
        return (*(id_ for id_ in cited if len(self.missing(records[best]) & records[id_].stems) > 1), best)

    def excerpt(self, record: Record, *, is_fact: bool) -> set[int]:
        """The sentences that bear on it, what they lean on and what follows. All, if words cannot tell."""
        (most, at), each = self.closest(record), enumerate(record.sentence_stems)
        left = self.terms.difference(*record.sentence_stems[at : at + 1]) if is_fact else set()
        is_loose = is_fact and (self.share(record) < 0.7 or record.is_table)
        own = {i for i, stems in each if is_loose or left & stems or len(self.terms & stems) > most * 0.7}
        return {at + 1, *own, *(i - 1 for i in own if leans_back(record.sentences[i], record.language))}

    def distortion(self, records: Iterable[Record]) -> str:
        """How the sentence departs from a passage's sentence that it nearly repeats, if it seems to."""
        own = ((*self.closest(record), record) for record in records if record.language == self.language)
        shared, index, record = max(own, key=lambda each: each[0], default=(0, 0, None))
        if not record or not shared or shared < _CLOSE * len(self.terms):
            return ""
        change = _change(wording(self.text, self.language), record.wordings[index], self.language)
        return change and f'{change}, where the passage says "{record.sentences[index]}"'


def _change(ours: Sequence[str], theirs: Sequence[str], language: str) -> str:
    added, dropped = set(ours) - set(theirs), set(theirs) - set(ours)
    for group in map(set, groups("opposites", language)):
        if group & added and group & dropped:
            return f'it says "{min(group & added)}"'
    if len(added) + len(dropped) > max(4, len(ours) / 3):
        return ""
    if negations(ours, language) != negations(theirs, language):
        return "a negation differs"
    if all(any(word[0].isdigit() for word in side) for side in (added, dropped)):
        return "a number differs"
    moved = [i for i, (one, other) in enumerate(zip(ours, theirs, strict=False)) if one != other]
    is_swap = moved and sorted(ours) == sorted(theirs) and set(ours[moved[0] + 1 : moved[-1]]) - {"and", "or"}
    return "it swaps words" if is_swap else ""
