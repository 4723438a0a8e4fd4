"""Text in the plain forms in which it is compared, and the word tables that go with them."""

import re
import tomllib
import unicodedata
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any

from agents.piece.marks import code_spans
from agents.text.words import WIDE, fold

Atoms = tuple[str, ...]

LINK = re.compile(r"!?\[([^\[\]]*)\]\(<?((?:[^()\s]|\([^()\s]*\))*?)>?(?: \"[^\"\n]{0,200}\")?\)")
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‐‑‒−", "-")
    | dict.fromkeys("’‘ʼ‚", "'")
    | dict.fromkeys("\u00ad\u200b\u2060\ufeff", "")
    | {"，": ", ", "、": ", ", "٬": ",", "٫": ".", "٪": "%", "™": "", "®": ""}
)
_FRACTIONS = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞²³¹⁰-⁹])")
_MARKS = re.compile(r" ?\[[A-Za-z]{0,3}\d{1,4}\](?!\()|\d\ufe0f?\u20e3|\\(?=[^\w\s])")
_ATOM = re.compile(
    rf"[{WIDE}]|(?<![\w)])-(?=\d)|\d+(?:[.,]\d+)+|(?:[^\W_{WIDE}]|[\u0900-\u0963\u0971-\u0dff\u0e01-\u0e4e])+"
    r"|!=|[%$€£¥<>=+≤≥≠±]"
)
_SHORT_FORMS = {"can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not", "percent": "%"}


def plain(text: str) -> str:
    """One line with ordinary spaces, hyphens, apostrophes and digits, and no footnote marks or escapes."""
    normal = unicodedata.normalize("NFKC", _FRACTIONS.sub(" ", text.translate(_TYPOGRAPHY)))
    return _MARKS.sub("", " ".join(normal.translate(_TYPOGRAPHY).split()))


def apart(text: str) -> tuple[str, list[str]]:
    """A sentence with a backtick for each piece of its code, and those pieces."""
    edges = [0, *(edge for span in code_spans(text) for edge in span), len(text)]
    pieces = [text[start:end] for start, end in pairwise(edges)]
    return "`".join(pieces[::2]), pieces[1::2]


def link_labels(text: str) -> str:
    return LINK.sub(r"\1", text)


def atoms(text: str) -> Atoms:
    """Words and signs with case, accents, contractions, punctuation and Markdown set aside."""
    text = fold(link_labels(plain(text)))
    for short, full in _SHORT_FORMS.items():
        text = text.replace(short, full)
    return tuple(_ATOM.findall(text))


def wording(text: str, language: str) -> Atoms:
    """Atoms that also agree across close synonyms."""
    same = _synonyms(language)
    return tuple(same.get(word, word) for word in atoms(text))


@cache
def groups(name: str, language: str) -> list[list[str]]:
    """A list of word groups in `words.toml`."""
    return [group.split("/") for group in table("words").get(language, {}).get(name, "").split()]


@cache
def _synonyms(language: str) -> dict[str, str]:
    return {word: group[0] for group in groups("synonyms", language) for word in group}


@cache
def pattern(name: str, language: str) -> re.Pattern[str]:
    """One of `words.toml`."""
    rows = table("words")
    return re.compile(rows.get(language, {}).get(name, rows["en"][name]).replace("\n", ""), re.I)


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text(encoding="utf-8"))
