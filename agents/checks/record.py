"""A passage or a brief, read once into everything that a claim can be held against."""

import re
from functools import cached_property, lru_cache

from agents.checks.cues import plain
from agents.checks.figures import Figure, figures
from agents.checks.numerals import hinted_values, months
from agents.checks.wording import Wording, wording
from agents.ports import Passage
from agents.text.language import detect_language
from agents.text.sentences import split_sentences
from agents.text.words import WIDE, plain_words, stems, stop_words, tokens

_SHORT_YEAR = re.compile(r"\b(?:(?:19|20)\d\d ?[-–/] ?|FY ?'?|')(\d\d)\b")
_DOTTED = re.compile(r"\b(?:[A-Z]\. ?){1,6}[A-Z]\b")
_SHARE_IN_WORDS = re.compile(r"(?<!\d)(?<!\d )(?:%|per ?cent)|\b(?:half|halved|quarter|hälfte)\b", re.I)


class Record:
    def __init__(self, passage: Passage) -> None:
        self.passage = passage
        self.language = detect_language(passage.text, passage.language)
        labels = (passage.title, *passage.parents, passage.heading, passage.date, passage.speaker)
        self.labels = plain(". ".join(filter(None, labels)))
        self.text = f"{self.labels}. {plain(passage.text)}"

    @cached_property
    def sentences(self) -> list[str]:
        return [plain(sentence) for sentence in split_sentences(self.passage.text)]

    @cached_property
    def wordings(self) -> list[Wording]:
        return [wording(sentence, self.language) for sentence in self.sentences]

    @cached_property
    def words(self) -> frozenset[str]:
        words = plain_words(f"{self.text} {self.passage.source if '://' in self.passage.source else ''}")
        # "SQLite3" vouches for "SQLite", and "U.S." for "US".
        dotted = [re.sub(r"\W", "", name).lower() for name in _DOTTED.findall(self.text)]
        return frozenset(words + re.findall(r"[a-z]+", " ".join(words)) + dotted)

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset([*stems(list(self.words), self.language), *re.findall(f"[{WIDE}]", self.text)])

    @cached_property
    def sentence_stems(self) -> list[frozenset[str]]:
        return [frozenset([*tokens(s, self.language), *re.findall(f"[{WIDE}]", s)]) for s in self.sentences]

    @cached_property
    def initials(self) -> str:
        """The first letters of its words, with and without the small ones, to look up acronyms."""
        words, stop = re.findall(r"[^\W\d_]+|[.,;:]", self.text), stop_words(self.language)
        return " ".join("".join(w[0] for w in words if w.lower() not in skip) for skip in ((), stop)).lower()

    @cached_property
    def figures(self) -> list[Figure]:
        return figures(self.text, self.language)

    @cached_property
    def implied(self) -> frozenset[float]:
        """Values that it gives in part of a number or with no numeral, as "2019-21" and "a decade" do."""
        years = {century + float(year) for year in _SHORT_YEAR.findall(self.text) for century in (1900, 2000)}
        parts = {part for figure in self.figures for part in figure.number.parts}
        return frozenset(hinted_values(self.text, self.language) | years | parts)

    @cached_property
    def values(self) -> frozenset[float]:
        return self.implied.union(*(figure.number.readings for figure in self.figures))

    @cached_property
    def months(self) -> set[int]:
        return months(self.text, self.language)

    def states(self, figure: Figure) -> bool:
        """A ratio or a difference must stand here as one: the same digits elsewhere do not count."""
        number = figure.number
        if not number.readings:
            if "," in number.text or max(number.parts) > 1_000:
                return self.values.issuperset(number.parts)
            return any(f"{other.number.text}.".startswith(f"{number.text}.") for other in self.figures)
        if any(map(figure.restates, self.figures)):
            return True
        # A table gives its unit once, in a header.
        is_bare = figure.kind == "plain" or (figure.kind == "percent" and _SHARE_IN_WORDS.search(self.text))
        return bool(is_bare) and not figure.currency and not self.implied.isdisjoint(number.readings)


@lru_cache(maxsize=512)
def record_of(passage: Passage) -> Record:
    """The Editor holds every draft of a section against the same passages."""
    return Record(passage)
