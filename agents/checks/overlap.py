"""How much of a sentence its passages cover, and signs that a close paraphrase has changed the meaning."""

import re
from collections.abc import Iterable, Mapping, Sequence

from agents.checks.cues import cue, groups
from agents.checks.numerals import numbers
from agents.checks.record import Record
from agents.checks.wording import negations, wording
from agents.text.words import WIDE, terms

_LEAST_SHARED = 3
_ECHO = 0.5
_CLOSE = 0.7


class Likeness:
    """The terms of one sentence, against any passage."""

    def __init__(self, text: str, language: str) -> None:
        self.text, self.language = text, language
        # Pairs of characters that straddle two words differ in any paraphrase; single characters do not.
        self.terms = frozenset(terms(text, language)) | frozenset(re.findall(f"[{WIDE}]", text))

    def missing(self, records: Iterable[Record]) -> frozenset[str]:
        return self.terms.difference(*(record.stems for record in records))

    def share(self, records: Iterable[Record]) -> float:
        return 1 - len(self.missing(records)) / len(self.terms) if self.terms else 0.0

    def shared(self, record: Record) -> int:
        return len(self.terms & record.stems)

    def ranked(self, records: Mapping[str, Record]) -> list[str]:
        """Those that share a term, nearest first."""
        near = (id_ for id_, record in records.items() if self.shared(record))
        return sorted(near, key=lambda id_: -self.share([records[id_]]) - self.closest(records[id_])[0] / 2)

    def echoes(self, record: Record) -> bool:
        """Whether one of its sentences is plainly the origin. A word or two in common is not enough."""
        shared = self.closest(record)[0] * len(self.terms)
        return shared >= max(_LEAST_SHARED, len(self.terms) / 3) and self.share([record]) >= _ECHO

    def closest(self, record: Record) -> tuple[float, int]:
        """The share of the terms in its nearest sentence, and that sentence's index."""
        shares = (len(self.terms & stems) / max(1, len(self.terms)) for stems in record.sentence_stems)
        return max(((share, i) for i, share in enumerate(shares)), key=lambda pair: pair[0], default=(0.0, 0))

    def distortion(self, records: Sequence[Record]) -> str:
        """How the sentence departs from a passage's sentence that it nearly repeats, if it seems to."""
        own = [(*self.closest(record), record) for record in records if record.language == self.language]
        closeness, index, record = max(own, key=lambda each: each[0], default=(0.0, 0, None))
        if not record or closeness < _CLOSE or not (change := self._change(record.sentences[index])):
            return ""
        return f'{change}, where the passage says "{record.sentences[index]}"'

    def _change(self, original: str) -> str:
        ours, theirs = wording(self.text, self.language), wording(original, self.language)
        added, dropped = _spelled(set(ours) - set(theirs)), _spelled(set(theirs) - set(ours))
        for pair in groups("opposites", self.language):
            for one, other in (pair, pair[::-1]):
                if one in added and other in dropped:
                    return f'it says "{one}"'
        is_unit = cue("unit", self.language).fullmatch
        units, others = ({word.rstrip("s") for word in side if is_unit(word)} for side in (added, dropped))
        if units - others and others - units:
            return "a unit differs"
        if causes := sorted(filter(cue("cause", self.language).fullmatch, added)):
            return "" if any(map(cue("cause", self.language).fullmatch, theirs)) else f'it adds "{causes[0]}"'
        if len(added) + len(dropped) > max(4, len(ours) / 3):
            return ""
        if negations(ours, self.language) != negations(theirs, self.language):
            return "a negation differs"
        values = [{n.value for n in numbers(text, self.language)} for text in (self.text, original)]
        if values[0] - values[1] and values[1] - values[0]:
            return "a number differs"
        return "it swaps words" if _is_exchange(ours, theirs) else ""


def _spelled(words: set[str]) -> set[str]:
    return {"one" if word == "1" else word for word in words}


def _is_exchange(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether two sentences have the same words, with two of them changing places around a third."""
    if sorted(ours) != sorted(theirs) or ours == theirs:
        return False
    moved = [i for i, (one, other) in enumerate(zip(ours, theirs, strict=True)) if one != other]
    return not {"and", "or"} >= set(ours[moved[0] + 1 : moved[-1]])
