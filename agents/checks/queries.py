"""What a sentence holds that a passage must have too: figures, dates, names, quotations and names in code."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from agents.checks.addresses import without_addresses
from agents.checks.code import identifiers
from agents.checks.names import Name, names
from agents.checks.numerals import Number, figures, months
from agents.checks.quotations import QUOTED, is_quoted
from agents.checks.record import PassageRecord
from agents.checks.wording import apart, pattern, plain
from agents.text.words import count_words

_BY_A_DIGIT = re.compile(r"(?<=\d )[^\W\d]{3,12}\b|(?<=\d\. )[^\W\d]{3,12}\b|\b[^\W\d]{3,12}(?=\.? \d)")
_NUMBER_AS_CODE = re.compile(r"`(\d[\d.,]*)`")
SHORTEST_QUOTATION = 4
"""Fewer words in quotation marks are a term."""


@dataclass(frozen=True)
class Query:
    kind: Literal["number", "date", "name", "quotation", "identifier"]
    text: str
    language: str
    is_weighty: bool = False
    """A statistic, a price, a full name or a long quotation."""
    figure: Number | None = None
    name: Name | None = None
    frame: str = ""
    """What stands around a quotation."""

    def __str__(self) -> str:
        return f'the quotation "{self.text}"' if self.kind == "quotation" else f"the {self.kind} {self.text}"

    @property
    def is_slight(self) -> bool:
        """A first name, a small count or a short phrase, which the writer's own sentence may hold freely."""
        return not self.is_weighty and not (self.figure and self.figure.value > 12)

    def is_in(self, records: Sequence[PassageRecord]) -> bool:
        if self.figure:
            return any(record.states(self.figure) for record in records)
        if self.name:
            return any(map(self.name.is_in, records))
        if self.kind == "date":
            return any(months(self.text, self.language) <= months(r.text, r.language) for r in records)
        if self.kind == "quotation":
            return is_quoted(self.text, [record.passage for record in records], self.frame)
        return any(re.search(rf"(?<!\w){re.escape(self.text)}(?!\w)", r.text, re.I) for r in records)


def complaint(unanswered: Iterable[Query], *, is_whole: bool = False) -> str:
    listed = list(dict.fromkeys(map(str, unanswered)))
    places = "figures worked out from every row" if is_whole else "passages"
    return f"{' and '.join(listed)} {'are' if listed[1:] else 'is'} in none of the {places}" if listed else ""


def queries_in(sentence: str, language: str) -> Iterator[Query]:
    """All that could be queried in a sentence of prose, whatever the passages hold."""
    text = _NUMBER_AS_CODE.sub(r"\1", without_addresses(plain(sentence)))
    prose, code = apart(text)
    frame = QUOTED.sub(" ", prose)[:400]
    for words in map("".join, QUOTED.findall(prose if "`" in frame else text)):
        if (length := count_words(words) // (2 if language in ("zh", "ja") else 1)) >= SHORTEST_QUOTATION:
            yield Query("quotation", words, language, length > 6 and words[-1] != "?", frame=frame)
    for figure in figures(prose, language):
        is_ratio = figure.kind in ("percent", "multiple") or pattern("share", language).search(figure.setting)
        if is_ratio or figure.currency or not _is_no_measure(figure, language):
            is_weighty = is_ratio or figure.currency or (figure.value >= 1_000 and not figure.is_year)
            yield Query("number", str(figure), language, bool(is_weighty), figure)
    for word in _BY_A_DIGIT.findall(prose):
        if months(word, language) and not (language == "en" and word.islower()):
            yield Query("date", word, language)
    for name in names(prose, language):
        yield Query("name", name.text, language, len(name.words) > 1, name=name)
    yield from (Query("identifier", word, language) for piece in code for word in identifiers(piece))


def _is_no_measure(figure: Number, language: str) -> bool:
    # Small number words count what a passage lists, and "a thousand" is often a flourish.
    is_speech = figure.value <= 12 or figure.value == figure.parts[0] >= 100 or not figure.text.isascii()
    is_round = figure.value % 10 == 0 and figure.value >= 20
    is_decade = is_round and figure.unit in ("s", "") and "#s" in figure.setting.replace("'", "")
    is_label = is_decade or pattern("no_measure", language).search(figure.setting)
    return (is_speech and not figure.in_digits) or bool(is_label)
