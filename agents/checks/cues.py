"""The word lists of the claim checks, and text reduced to the form in which they apply."""

import re
import tomllib
import unicodedata
from functools import cache
from importlib.resources import files

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‐‑‒−", "-")
    | dict.fromkeys("’‘ʼ‚", "'")
    | dict.fromkeys("\u00ad\u200b\u2060\ufeff", "")
    | {"，": ", ", "、": ", ", "٬": ",", "٫": ".", "٪": "%", "™": "", "®": ""}
)
_FRACTIONS = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞²³¹⁰-⁹])")
_FOOTNOTE = re.compile(r" ?\[[A-Za-z]{0,3}\d{1,4}\](?!\()")


def plain(text: str) -> str:
    """One line with ordinary spaces, hyphens, apostrophes and digits, and no footnote marks."""
    normal = unicodedata.normalize("NFKC", _FRACTIONS.sub(" ", text.translate(_TYPOGRAPHY)))
    return _FOOTNOTE.sub("", " ".join(normal.translate(_TYPOGRAPHY).split()))


@cache
def cue(name: str, language: str) -> re.Pattern[str]:
    """A pattern of `cues.toml`."""
    return re.compile(_entry(name, language).replace("\n", ""), re.I)


@cache
def groups(name: str, language: str) -> tuple[tuple[str, ...], ...]:
    """A list of word groups in `cues.toml`."""
    return tuple(tuple(group.split("/")) for group in _entry(name, language).split())


def has_cues(name: str, language: str) -> bool:
    """Whether a language has a list of its own by this name."""
    return name in _table().get(language, {})


def _entry(name: str, language: str) -> str:
    return _table()[language if has_cues(name, language) else "en"][name]


@cache
def _table() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("cues.toml").read_text(encoding="utf-8"))
