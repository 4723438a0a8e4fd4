"""Counting words, and reducing them to terms that can be compared."""

import math
import re
import threading
import unicodedata
from functools import cache, lru_cache

import Stemmer

from agents.text.language import describe

WIDE = r"\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0002ffff"
"""Chinese and Japanese characters, for use inside a character class."""
_UNSPACED = r"\u0e01-\u0e4e\u0e80-\u0eff\u1000-\u1049\u1780-\u17d3"
_HANGUL = r"\uac00-\ud7a3"
_INDIC = r"\u0900-\u0963\u0971-\u0dff"
_RUN = rf"[{WIDE}]+|[{_UNSPACED}]+|[{_HANGUL}]+"
_TOKEN = re.compile(rf"({_RUN})|((?:[^\W_{WIDE}{_UNSPACED}{_HANGUL}]|[{_INDIC}])+)")
_ASCII_TOKEN = re.compile(r"[a-z0-9]+")
_BEYOND_ENGLISH = re.compile(r"[^\x00-\x7f£€¥°–—‘’“”•·]")
_CLUSTER = re.compile(r".[\u0e31\u0e34-\u0e3a\u0e47-\u0e4e]*")
_ACCENTS = re.compile(
    r"(?<!и)[\u0300-\u036f]+|[\u0591-\u05bd\u05bf-\u05c7\u064b-\u065f\u0640\u00ad\u200c\u200d]"
)
_RAISED = re.compile(r"(?:(?<=\d)|(?<=[^\W\d⁰¹²³⁴-⁹]{3}))(?=[⁰¹²³⁴-⁹])")
"""A power or a note's mark is a word of its own: 10⁶ is not 106. A unit such as km² stays whole."""
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})

_SYNTAX = re.compile(
    r"\[E?\d+(?:\s*,\s*E?\d+)*\](?!\()|(?<=\])\((?:[^()\s]|\([^()\s]*\))*(?: \"[^\"\n]*\")?\)"
    r"|^[ \t>]*\d{1,3}[.)](?=[ \t])|^[ \t]*(?:```|~~~).*",
    re.M,
)
_COUNTED = re.compile(rf"([{_UNSPACED}]+)|[{WIDE}]|[^\W_][^\s|—，。、；：{WIDE}{_UNSPACED}]*")
_THAI_WORD = 4.5
_FIGURE_CELL = re.compile(r" \| -?\d")
_DENSE = re.compile(rf"[{WIDE}{_HANGUL}\u3000-\u303f\uff00-\uffef]")
_OTHER_SCRIPTS = re.compile(r"[^\x00-\u024f]")

_stemmers = threading.local()


@lru_cache(1024)
def count_words(text: str) -> int:
    """Words as a reader would count them: CJK by character, and no citation marks or Markdown."""
    runs = _COUNTED.findall(_SYNTAX.sub("", text))
    return runs.count("") + sum(max(1, round(len(run) / _THAI_WORD)) for run in filter(None, runs))


def fold(text: str) -> str:
    """Lower case, with no accents or optional vowel signs."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_LETTERS)


def plain_words(text: str) -> list[str]:
    """Folded words, unstemmed. Chinese, Japanese, Korean and Thai come as overlapping pairs."""
    if not _BEYOND_ENGLISH.search(text):
        return _ASCII_TOKEN.findall(text.lower())
    folded = fold(_RAISED.sub(" ", text))
    if folded.isascii():
        return _ASCII_TOKEN.findall(folded)
    return [piece for run, word in _TOKEN.findall(folded) for piece in (_pairs(run) if run else (word,))]


def tokens(text: str, language: str) -> list[str]:
    """Every word, folded and stemmed."""
    return stems(plain_words(text), language)


def terms(text: str, language: str) -> list[str]:
    """The tokens that are not stop words."""
    stop = stop_words(language)
    return stems([word for word in plain_words(text) if word not in stop], language)


def stems(words: list[str], language: str) -> list[str]:
    # A stemmer keeps state, so each thread has its own.
    own = vars(_stemmers)
    if language not in own:
        algorithm = describe(language).stemmer
        own[language] = Stemmer.Stemmer(algorithm) if algorithm in Stemmer.algorithms() else None
    if own[language] is None:
        return words
    return [stem or word for stem, word in zip(own[language].stemWords(words), words, strict=True)]


@cache
def stop_words(language: str) -> frozenset[str]:
    """A language's stop words, as `plain_words` gives them."""
    return frozenset(plain_words(" ".join(describe(language).stop)))


def estimate_tokens(text: str) -> int:
    """Model tokens: four Latin characters make one, as do two of most other scripts, or one of CJK."""
    # In a table, each bar, space, point and run of digits is one of its own.
    cells = 3 * len(_FIGURE_CELL.findall(text)) if " | " in text else 0
    if text.isascii():
        return cells + math.ceil(len(text) / 4)
    dense, foreign = len(_DENSE.findall(text)), len(_OTHER_SCRIPTS.findall(text))
    return cells + math.ceil(dense + (foreign - dense) / 2 + (len(text) - foreign) / 4)


def words_to_tokens(words: int, language: str) -> int:
    """The model tokens that so many counted words take."""
    return math.ceil(words * describe(language).tokens)


def _pairs(run: str) -> list[str]:
    letters = _CLUSTER.findall(run)
    return [letters[i] + letters[i + 1] for i in range(len(letters) - 1)] or [run]


def one_line(text: str) -> str:
    return " ".join(text.split())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
