"""What a sentence sets out to do, and what it holds that a passage must have too."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from agents.checks.addresses import without_addresses
from agents.checks.cues import apart, cue, plain
from agents.checks.names import Name, identifiers, names
from agents.checks.numerals import Number, figures, months
from agents.checks.quotations import QUOTED, is_quoted
from agents.checks.record import Record
from agents.text.prose import Sentence
from agents.text.words import count_words

Stance = Literal["imagined", "advice", "aside", "factual"]
"""An aside is a question, an opinion, a transition, a heading or code."""

_ORNAMENT = re.compile(r"^(?:\*\*[^*]{1,60}(?::\*\*|\*\*:) |\w+ \d+: |[^\w\"“„«¿¡#@]+)|[*_]|[#@]\w+")
_OPEN_ENDED = re.compile(r"[?？؟:：][\"'”»)]{0,3}$")
_SIGNED = re.compile(r"[\"”“»] ?[—–-] ?(?:\w|$)")
_BY_A_DIGIT = re.compile(r"(?<=\d )[^\W\d]{3,12}\b|(?<=\d\. )[^\W\d]{3,12}\b|\b[^\W\d]{3,12}(?=\.? \d)")
_LONGEST_SCENARIO, _LONGEST_FLOURISH, _LONGEST_ASIDE = 3, 4, 22


@dataclass(frozen=True, eq=False)
class Query:
    kind: Literal["number", "date", "name", "quotation", "identifier"]
    text: str
    language: str
    plea: str = ""
    """What the judge may say of it in place of a proof: "common" or "example"."""
    is_evidence: bool = False
    """A statistic or someone's words: what a text with no sources may not hold."""
    figure: Number | None = None
    name: Name | None = None
    frame: str = ""
    """What stands around a quotation."""

    def __str__(self) -> str:
        return f'the quotation "{self.text}"' if self.kind == "quotation" else f"the {self.kind} {self.text}"

    def is_in(self, records: Sequence[Record]) -> bool:
        if self.figure:
            return any(record.states(self.figure) for record in records)
        if self.name:
            return any(map(self.name.is_in, records))
        if self.kind == "date":
            return any(months(self.text, self.language) <= months(r.text, r.language) for r in records)
        if self.kind == "quotation":
            return is_quoted(self.text, [record.passage for record in records], self.frame)
        return any(re.search(rf"(?<!\w){re.escape(self.text)}(?!\w)", r.text, re.I) for r in records)


def is_label(unit: Sentence) -> bool:
    return unit.kind in ("heading", "code") or bool(re.fullmatch(r"\*\*[^*]{1,60}\*\*[.:]?", unit.raw))


def stances(units: Sequence[Sentence], language: str) -> Iterator[Stance]:
    """A scenario runs on for a few sentences, until its paragraph ends or one of them cites."""
    block, until = -1, -1
    for i, unit in enumerate(units):
        text = _ORNAMENT.sub("", plain(unit.text)).strip()
        reports, length = cue("research", language).search(text), _length(text, language)
        if cue("hypothetical", language).search(text) and not reports:
            block, until = unit.block, i + _LONGEST_SCENARIO
        elif unit.cites:
            until = -1
        is_flourish = length <= _LONGEST_FLOURISH and not re.search(r".[A-Z\d]", text)
        is_remark = _OPEN_ENDED.search(text) or (
            length <= _LONGEST_ASIDE and cue("aside", language).search(text)
        )
        if unit.block == block and i <= until:
            yield "imagined"
        elif is_label(unit):
            yield "aside"
        elif cue("advice", language).search(text):
            yield "advice"
        else:
            is_sourced = unit.cites or unit.kind == "row" or reports
            yield "aside" if (is_flourish or is_remark) and not is_sourced else "factual"


def queries(sentence: Sentence, stance: Stance, language: str) -> Iterator[Query]:
    """All that could be queried in a sentence, whatever the passages hold."""
    text = re.sub(r"`(\d[\d.,]*)`", r"\1", without_addresses(plain(sentence.text)))
    prose, code = ("", [sentence.text]) if sentence.kind == "code" else apart(text)
    frame = QUOTED.sub(" ", prose)
    attributes = bool(_SIGNED.search(prose) or cue("speech", language).search(frame))
    is_said, frame = attributes and stance != "imagined", frame[:400]
    for words in map("".join, QUOTED.findall(prose if "`" in frame or not prose else text)):
        # With no speaker, a few words in quotation marks are a term, and a question is the reader's.
        if _length(words, language) >= (3 if is_said else 5) and (is_said or not words.endswith("?")):
            yield Query("quotation", words, language, "" if is_said else "example", is_said, frame=frame)
    supposes = stance == "imagined" or cue("supposes", language).search(prose)
    reports, is_bare = cue("research", language).search(frame), not sentence.cites and not attributes
    for figure in figures(prose, language):
        is_ratio = figure.kind in ("percent", "multiple") or cue("share", language).search(figure.setting)
        is_large = figure.value >= 1_000 and not figure.is_year
        is_offer = figure.currency or cue("offer", language).search(figure.setting)
        is_statistic = bool(is_ratio or is_large or is_offer)
        # A hook or a tip may make up a small figure. Only a worked example may make up a statistic.
        is_free = is_bare and not is_statistic and (stance != "factual" or figure.value <= 12)
        plea = "example" if (supposes or is_free) and not reports and not figure.is_year else ""
        is_scenery = stance == "imagined" and figure.digits <= 2
        if is_ratio or not (is_scenery or _is_no_measure(figure, language)):
            yield Query("number", str(figure), language, plea, is_statistic, figure)
    for word in _BY_A_DIGIT.findall(prose):
        if months(word, language) and not (language == "en" and word.islower()):
            yield Query("date", word, language)
    for name in names(prose, language):
        if stance != "imagined" or " " in name.text:
            plea = "" if _is_credited(name, prose, language) else "common"
            yield Query("name", name.text, language, plea, name=name)
    yield from (Query("identifier", word, language) for piece in code for word in identifiers(piece))


def _length(text: str, language: str) -> int:
    return count_words(text) // (2 if language in ("zh", "ja") else 1)


def _is_credited(name: Name, text: str, language: str) -> bool:
    """Whether words or findings are put down to this name."""
    before, end = text[max(0, name.start - 50) : name.start], name.start + len(name.text)
    near = re.findall(r"(?:\w+ ){1,2}(?:(?:by|from|at) )?(?:the )?$", before)
    near += re.findall(r"^(?:'s|, [^,]{1,60},| \(\w+\))?(?: \w+){1,3}", text[end : end + 120])
    cues = (cue(kind, language) for kind in ("speech", "research", "finds"))
    return bool(_SIGNED.search(before[-4:])) or any(each.search(" ".join(near)) for each in cues)


def _is_no_measure(figure: Number, language: str) -> bool:
    # Small number words count what a passage lists, and "a thousand" is often a flourish.
    is_speech = figure.value <= 12 or figure.value == figure.parts[0] >= 100 or not figure.text.isascii()
    is_decade = figure.value % 10 == 0 and figure.value >= 20 and re.search(r"#'?s\b", figure.setting)
    is_own_count = figure.value <= 31 and cue("own_count", language).search(figure.setting)
    is_label = is_decade or is_own_count or cue("no_measure", language).search(figure.setting)
    return (is_speech and not figure.in_digits) or bool(is_label and not figure.currency)
