"""Comparing a sentence with a passage word for word, where order and small words matter."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate

from agents.checks.addresses import link_labels
from agents.checks.cues import cue, groups, has_cues, plain
from agents.checks.numerals import numbers
from agents.text.sentences import split_sentences
from agents.text.words import WIDE, fold, stems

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
_ANY_STOP = re.compile(r"(?<=[.!?])[\"”')]*\s+|(?<=[。！？])")
_BRACKETED = re.compile(r" ?\([^()]*\)")
_RELATIVE = re.compile(r", (?:which|who|whose|an?) [^,]+,(?! (?:and|or|an?)\b)")
_BREAK = re.compile(r"[;:—–]| - |,(?= )| (?=because |so that )")
_CLAUSE = re.compile(r"[;:,](?!\d)|\b(?:and|but)\b")
_FRONTED = re.compile(r"((?:In|On|At|By|During|Since|Before|After|If|When) [^,]+), ([^,;]+)")
_CONDITION = re.compile(r"\b(?:if|unless|when|whether|until|only|either|or)\b", re.I)
_NEGATION_CARRIERS = frozenset({"can", "do", "does", "did", "always", "ever", "any", "with", "有"})
_FEWEST_WORDS = 3


def atoms(text: str) -> Wording:
    """Words and signs with case, accents, punctuation and Markdown set aside."""
    return tuple(_ATOM.findall(fold(link_labels(text))))


def wording(text: str, language: str) -> Wording:
    """Atoms that also agree across contractions, ways to write a number, fillers and close synonyms."""
    for number in reversed(numbers(text, language)):
        # "3.10" is not "3.1" when it is a version.
        if number.readings and not re.fullmatch(r"\d+\.\d?0|0\d+|\d{15,}", number.text):
            text = f"{text[: number.start]} {number.value:.15g} {text[number.end :]}"
    text = text.lower()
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


class Original:
    """A passage, with the wordings that say no more than it does."""

    def __init__(self, text: str, language: str) -> None:
        self.language = language
        self.sentences = [plain(sentence) for sentence in split_sentences(text)]
        self._atoms = atoms(plain(text))
        self._joined = f" {' '.join(self._atoms)} "
        self._edges = _edges(self.sentences) | _edges([plain(piece) for piece in _ANY_STOP.split(text)])
        self._edges |= _edges([plain(item) for item in re.split(r"\n(?=\s*(?:[-*•|#]|\d+\. ))", text)])
        self._faithful: set[Wording] | None = None

    def contains(self, words: Wording) -> bool:
        return f" {' '.join(words)} " in self._joined

    def is_copied_by(self, text: str) -> bool:
        """Whether the text is one or more of its whole sentences."""
        words = atoms(text)
        return bool(words) and any(
            start + len(words) in self._edges and self._atoms[start : start + len(words)] == words
            for start in self._edges
        )

    def is_restated_by(self, text: str) -> bool:
        """Whether the text is one of its sentences, safely shortened or barely reworded."""
        if self._faithful is None:
            statements = [sentence for sentence in self.sentences if not sentence.endswith("?")]
            forms = (form for sentence in statements for form in _shortenings(sentence, self.language))
            self._faithful = {wording(form, self.language) for form in forms}
        own = (wording(form, self.language) for form in (text, *_reordered(text)))
        return any(len(words) >= _FEWEST_WORDS and words in self._faithful for words in own)

    def polarities(self, text: str) -> Iterator[tuple[bool, str]]:
        """For each sentence that matches the text but for negation: whether they agree, and the sentence."""
        core, negations = _polarity(text, self.language)
        if len(core) < _FEWEST_WORDS:
            return
        for sentence in self.sentences:
            whole, count = _polarity(sentence, self.language)
            if sentence.endswith("?") or not set(core) <= set(whole):
                continue
            clauses = [] if _CONDITION.search(sentence) else _CLAUSE.split(sentence)
            forms = [
                _polarity(form, self.language) for form in (*_shortenings(sentence, self.language), *clauses)
            ]
            counts = [own for words, own in forms if words == core]
            if counts and negations not in counts and all(abs(own - negations) == 1 for own in counts):
                yield False, sentence
            elif counts or count == negations:
                yield True, sentence


def negations(words: Sequence[str], language: str) -> int:
    if not has_cues("negation", language):
        return 0
    return sum(bool(cue("negation", language).fullmatch(word)) for word in words)


def _polarity(text: str, language: str) -> tuple[Wording, int]:
    words = wording(text, language)
    core = [word for word in words if not negations([word], language) and word not in _NEGATION_CARRIERS]
    return tuple(stems(core, language)), negations(words, language)


def _edges(pieces: list[str]) -> set[int]:
    return {0, *accumulate(len(atoms(piece)) for piece in pieces)}


@cache
def _synonyms(language: str) -> dict[str, str]:
    own = groups("synonyms", language) if has_cues("synonyms", language) else ()
    return {word: group[0] for group in own for word in group}


def _shortenings(sentence: str, language: str) -> set[str]:
    """The sentence, and what is left of it without asides that do not limit it."""
    forms = {sentence}
    if not has_cues("aside", language):
        return forms
    for aside in (_BRACKETED, _RELATIVE):
        forms |= {aside.sub(lambda m: m[0] if _limits(m[0], language) else "", form) for form in forms}
    forms |= {
        form[: cut.start()] for form in forms for cut in _BREAK.finditer(form) if _may_end(cut, language)
    }
    return forms | {moved for form in forms for moved in _reordered(form)}


def _may_end(cut: re.Match[str], language: str) -> bool:
    kept, dropped = cut.string[: cut.start()], cut.string[cut.end() :]
    if _limits(dropped, language) or kept.count("(") != kept.count(")"):
        return False
    if cut[0] == " " and negations(wording(kept, language), language):
        return False
    return cut[0] == ";" or any(cue("aside", language).fullmatch(word) for word in atoms(dropped)[:1])


def _limits(text: str, language: str) -> bool:
    words = wording(text, language)
    if text.lstrip().startswith("(") and (
        language != "en" or cue("scope", "en").fullmatch("".join(words[:1]))
    ):
        return True
    return bool(negations(words, language)) or any(cue("guard", language).fullmatch(word) for word in words)


def _reordered(sentence: str) -> list[str]:
    """An opening phrase moved to the end. With two clauses, that could change what it governs."""
    fronted = _FRONTED.fullmatch(sentence)
    is_simple = fronted and not re.search(r"\b(?:and|but|that|which|who|because|after|before)\b", fronted[2])
    return [f"{fronted[2]} {fronted[1]}"] if fronted and is_simple else []
