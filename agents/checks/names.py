"""Proper names, told from other capitalised words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agents.checks.numerals import months
from agents.checks.record import PassageRecord
from agents.checks.wording import pattern
from agents.text.words import WIDE, fold, stems, stop_words

_WORD = re.compile(rf"(?<![#@])(?:[A-Z]\.){{1,6}}[A-Z]\b|[#@]?[^\W_{WIDE}\uac00-\ud7a3\u0e01-\u0e4e]+")
_OPENING = re.compile(r"(?:^|[.!?:|—–\"“„«(\[]|(?<!\w)'|\*\*| - )[^\w,;`]*$")
_JOINT = re.compile(r"[ -]| & |(?:(?<=\b[A-Z])|(?<=\b[DM][rs])|(?<=Prof|.Mrs))\. ")
_TITLE = re.compile(r"(?:Prof\w*|Dr|Herrn?|Frau)\b")
_LABEL = re.compile(r"\W{0,4}\*\*[^*]+\*\*|[^:]{1,40}:")


class Name(NamedTuple):
    text: str
    words: tuple[str, ...]
    """Those of its words that a passage must have."""

    def is_in(self, record: PassageRecord) -> bool:
        initials = "".join(word[0] for word in self.text.split() if word[0].isupper())
        is_abbreviated = initials[1:] and re.search(rf"\b{r'[.]?'.join(initials)}(?![^\W\d])", record.text)
        return bool(is_abbreviated) or all(_has(record, word) for word in self.words)


def names(text: str, language: str) -> Iterator[Name]:
    """The names in a sentence. Its first word counts only if more than its capital marks it."""
    words, stop, label = list(_WORD.finditer(text)), stop_words(language), _LABEL.match(text)
    weighty = [word[0] for word in words if len(word[0]) > 3 and fold(word[0]) not in stop]
    in_title_case = sum(map(str.istitle, weighty)) > max(1, len(weighty) / 2) and text[-1] not in ".。"
    # German capitalises every noun, and a label or title may capitalise anything.
    free_to = len(text) if in_title_case or language == "de" else label.end() if label else 0
    runs: list[list[re.Match[str]]] = []
    for word in (word for word in words if word[0][0].isupper() or _is_branded(word[0])):
        if runs and _JOINT.fullmatch(text, runs[-1][-1].end(), word.start()):
            runs[-1].append(word)
        elif fold(word[0]) not in stop or (word[0] == "US" and not text.startswith("$", word.end())):
            runs.append([word])
    for run in [] if text.isupper() else runs:
        start = run[0].start()
        opens = _OPENING.search("x" * (start > 12) + text[max(0, start - 12) : start])
        own = [word[0].replace(".", "") for word in (run[:-1] if months(run[-1][0], language) else run)]
        is_free = start < free_to and not _TITLE.match(text, start)
        marked = (
            word for i, word in enumerate(own) if _is_branded(word) or not (is_free or (opens and not i))
        )
        if telling := [word for word in marked if word[1:] and not pattern("ordinary", "en").fullmatch(word)]:
            yield Name(text[start : run[-1].end()], tuple(telling))


def _is_branded(word: str) -> bool:
    return word[0].isalpha() and any(letter.isupper() for letter in word[1:])


def _has(record: PassageRecord, word: str) -> bool:
    folded = fold(word)
    if folded in record.words or stems([folded], record.language)[0] in record.stems:
        return True
    if word.isupper():
        spelled_out = r"\w*[ -](?:(?:of|and|for|the|on|in|&) ){0,2}".join(folded)
        return len(word) <= 6 and bool(re.search(rf"\b{spelled_out}", record.text, re.I))
    # "Belgian" and "Belgium" differ only in an ending.
    return len(folded) > 4 and folded[: max(5, len(folded) - 2)] in fold(record.text)
