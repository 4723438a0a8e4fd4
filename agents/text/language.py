"""Which language a text is in, and what is known of each language."""

import math
import re
import tomllib
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

_WORD = re.compile(r"(?:[^\W\d_]|[\u0900-\u0963])+")
_SAMPLE = 4_000
CLEAR_LEAD = 3
_SAME_SCRIPT = {"KATAKANA": "HIRAGANA", "KATAKANA-HIRAGANA": "HIRAGANA", "FULLWIDTH": "LATIN"}
_DENSE_SCRIPTS = ("CJK", "HIRAGANA", "HANGUL")


@dataclass(frozen=True)
class Language:
    code: str
    names: tuple[str, ...]
    script: str = "LATIN"
    stemmer: str = ""
    tokens: float = 2.5
    letters: str = ""
    shapes: str = ""
    stop: frozenset[str] = frozenset()


@cache
def _languages() -> dict[str, Language]:
    table = tomllib.loads(files(__package__).joinpath("languages.toml").read_text(encoding="utf-8"))
    return {
        code: Language(
            **{**row, "names": tuple(row["names"]), "stop": frozenset(row.get("stop", "").split())}, code=code
        )
        for code, row in table.items()
    }


def describe(code: str) -> Language:
    """What is known of a language. An unknown one has no stemmer and no stop words."""
    return _languages().get(code) or _languages().get(language_code(code) or "") or Language(code, (code,))


def language_code(name: str) -> str | None:
    """The ISO 639-1 code for "German", "Deutsch", "de" or "de-DE"."""
    known = {_plain(n): code for code, language in _languages().items() for n in (code, *language.names)}
    wanted = _plain(name)
    if wanted in known:
        return known[wanted]
    if tag := re.fullmatch(r"([a-z]{2,3})(?:[-_][a-z\d]{2,4})+(?:\.[\w-]+)?", wanted):
        return known.get(tag[1])
    return next(
        (known[word] for word in re.split(r"[\s(),]+", wanted) if len(word) > 3 and word in known), None
    )


def language_name(code: str) -> str:
    """The English name, or the code itself if it is unknown."""
    return describe(code).names[0]


def is_right_to_left(code: str) -> bool:
    return describe(code).script in ("ARABIC", "HEBREW")


@lru_cache(64)
def detect_language(text: str, default: str = "en") -> str:
    """The ISO 639-1 code of a topic or a document, or `default` where nothing speaks for another."""
    sample = unicodedata.normalize("NFC", _sample(text))
    script = _main_script(sample)
    candidates = [language for language in _languages().values() if language.script == script]
    if len(candidates) < 2:
        return candidates[0].code if candidates else default
    words = Counter(_WORD.findall(sample))
    scores = {language.code: _stop_word_score(language, words) for language in candidates}
    second, first = sorted(scores.values())[-2:]
    # Spelling is slow to read, and tells little where the stop words leave no doubt.
    for language in candidates if first < 2 * second + CLEAR_LEAD else ():
        scores[language.code] += _spelling_score(language, words)
    if default in scores:
        # One borrowed word or foreign name is no reason to leave the default.
        scores[default] += 0.95 if script == "LATIN" else 0.1
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] > 0 or script != "LATIN" else default


def _plain(name: str) -> str:
    return re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFD", name.strip().casefold()))


def _sample(text: str) -> str:
    """The start and the middle, since a document often opens with menus."""
    middle, half = len(text) // 2, _SAMPLE // 2
    sample = text if len(text) <= _SAMPLE else f"{text[:half]} {text[middle : middle + half]}"
    # The "k" of "10k" is no word, though it is one in Czech.
    return re.sub(r"https?://\S+|(?<=\d)[A-Za-z]+", " ", sample)


def _main_script(text: str) -> str:
    weights: Counter[str] = Counter()
    for letter, count in Counter(text).items():
        if letter.isalpha():
            script = unicodedata.name(letter, "?").split()[0]
            script = _SAME_SCRIPT.get(script, script)
            # Latin names turn up in every script, and seldom the other way round.
            weights[script] += count * (1 if script == "LATIN" else 6 if script in _DENSE_SCRIPTS else 2)
    if weights["HIRAGANA"] * 10 > weights["CJK"]:
        weights["HIRAGANA"] += weights.pop("CJK", 0)
    return weights.most_common(1)[0][0] if weights.total() else ""


def _stop_word_score(language: Language, words: Counter[str]) -> float:
    """A capitalised one may be part of a name, such as Los Angeles."""
    return math.fsum(
        (1.0 if word == word.lower() else 0.6) * min(words[word], 8) * (0.5, 1.0, 1.4)[min(len(word), 3) - 1]
        for word in _stop_words(language.code).intersection(words)
    )


@cache
def _stop_words(code: str) -> frozenset[str]:
    return frozenset(form for word in describe(code).stop for form in (word, word.capitalize()))


def _spelling_score(language: Language, words: Counter[str]) -> float:
    shapes, score = re.compile(language.shapes or "(?!)"), 0.0
    for word in words.keys() - _stop_words(language.code):
        if shapes.search(lower := word.lower()):
            score += 0.5 if word == lower or lower.isascii() else 0.25
    return score + sum(_letter_score(language, word) for word in words if not word.isascii())


def _letter_score(language: Language, word: str) -> float:
    telling = _telling_letters(language.script).intersection(word.lower())
    # A language with no accents of its own still borrows words that have them.
    if not telling or not language.letters:
        return 0.0
    weight = 0.6 if word[0].isupper() else 1.0
    return weight if telling.issubset(language.letters) else -weight


@cache
def _telling_letters(script: str) -> frozenset[str]:
    return frozenset("".join(each.letters for each in _languages().values() if each.script == script))
