"""Comparing a sentence with a passage word for word, where order and small words matter."""

import re
from collections.abc import Sequence

from agents.checks.addresses import link_labels
from agents.checks.cues import cue, groups
from agents.checks.numerals import numbers
from agents.text.words import WIDE, fold

Wording = tuple[str, ...]

_ATOM = re.compile(
    rf"[{WIDE}]|(?<![\w)])-(?=\d)|\d+(?:[.,]\d+)+|(?:[^\W_{WIDE}]|[\u0900-\u0963\u0971-\u0dff\u0e01-\u0e4e])+"
    r"|!=|[%$€£¥<>=+≤≥≠±]"
)
_CONTRACTIONS = {
    r"\bcan(?:'t|not)\b": "can not",
    r"\bwon't\b": "will not",
    r"n't\b": " not",
    r"'re\b": " are",
    r"'ve\b": " have",
    r"\b(it|that|there)'s\b": r"\1 is",
    r"\bper ?cent\b": "%",
}


def atoms(text: str) -> Wording:
    """Words and signs with case, accents, punctuation and Markdown set aside."""
    return tuple(_ATOM.findall(fold(link_labels(text))))


def wording(text: str, language: str) -> Wording:
    """Atoms that also agree across contractions, ways to write a number, fillers and close synonyms."""
    pieces, at = [], 0
    for number in numbers(text, language):
        # "3.10" is not "3.1" when it is a version.
        if number.readings and not re.fullmatch(r"\d+\.\d?0|0\d+|\d{15,}", number.text):
            pieces += [text[at : number.start], f"{number.value:.15g}"]
            at = number.end
    text = " ".join([*pieces, text[at:]]).lower()
    if language != "en":
        return atoms(text)
    for pattern, replacement in _CONTRACTIONS.items():
        text = re.sub(pattern, replacement, text)
    same = {word: group[0] for group in groups("synonyms", language) for word in group}
    return tuple(same.get(word, word) for word in atoms(cue("filler", language).sub("", text)))


def negations(words: Sequence[str], language: str) -> int:
    return sum(bool(cue("negation", language).fullmatch(word)) for word in words)
