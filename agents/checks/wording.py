"""Comparing a sentence with a passage word for word, where order and small words matter."""

import re
from collections.abc import Sequence
from functools import cache

from agents.checks.addresses import link_labels
from agents.checks.cues import cue, groups, has_cues
from agents.checks.numerals import numbers
from agents.text.words import WIDE, fold

Wording = tuple[str, ...]

_ATOM = re.compile(
    rf"[{WIDE}]|(?<![\w)])-(?=\d)|\d+(?:[.,]\d+)+|(?:[^\W_{WIDE}]|[\u0900-\u0963\u0971-\u0dff\u0e01-\u0e4e])+"
    r"|!=|[%$€£¥<>=+≤≥≠±]"
)
_CONTRACTIONS = (
    (r"\bcan(?:'t|not)\b", "can not"),
    (r"\bwon't\b", "will not"),
    (r"n't\b", " not"),
    (r"'re\b", " are"),
    (r"'ve\b", " have"),
    (r"'ll\b", " will"),
    (r"\b(it|that|there)'s\b", r"\1 is"),
    (r"\bper ?cent\b", "%"),
    (r"\ba (few|little)\b", r"a\1"),
    (r"\bin order to\b", "to"),
    (r"^(?:in addition|in fact|but|and|note that)\b", ""),
)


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
    for pattern, replacement in _CONTRACTIONS if language == "en" else ():
        text = re.sub(pattern, replacement, text)
    if not has_cues("filler", language):
        return atoms(text)
    filler, same = cue("filler", language), _synonyms(language)
    words = atoms(text)
    # "Not very" is weaker than "not", and "plan A" is not "plan".
    return tuple(
        same.get(word, word)
        for i, word in enumerate(words)
        if not filler.fullmatch(word) or i == len(words) - 1 or (word == "very" and "not" in words)
    )


def negations(words: Sequence[str], language: str) -> int:
    if not has_cues("negation", language):
        return 0
    return sum(bool(cue("negation", language).fullmatch(word)) for word in words)


@cache
def _synonyms(language: str) -> dict[str, str]:
    own = groups("synonyms", language) if has_cues("synonyms", language) else ()
    return {word: group[0] for group in own for word in group}
