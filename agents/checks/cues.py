"""The word lists of the claim checks, and text reduced to the form in which they apply."""

import re
import tomllib
import unicodedata
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any

from agents.text.code import inline_code

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‐‑‒−", "-")
    | dict.fromkeys("’‘ʼ‚", "'")
    | dict.fromkeys("\u00ad\u200b\u2060\ufeff", "")
    | {"，": ", ", "、": ", ", "٬": ",", "٫": ".", "٪": "%", "™": "", "®": ""}
)
_FRACTIONS = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞²³¹⁰-⁹])")
_MARKS = re.compile(r" ?\[[A-Za-z]{0,3}\d{1,4}\](?!\()|\d\ufe0f?\u20e3")


def plain(text: str) -> str:
    """One line with ordinary spaces, hyphens, apostrophes and digits, and no footnote marks or keycaps."""
    normal = unicodedata.normalize("NFKC", _FRACTIONS.sub(" ", text.translate(_TYPOGRAPHY)))
    return _MARKS.sub("", " ".join(normal.translate(_TYPOGRAPHY).split()))


def apart(text: str) -> tuple[str, list[str]]:
    """A sentence with a backtick for each piece of its code, and those pieces."""
    edges = [0, *(edge for span in inline_code(text, 0, len(text)) for edge in span), len(text)]
    pieces = [text[start:end] for start, end in pairwise(edges)]
    return "`".join(pieces[::2]), pieces[1::2]


@cache
def cue(name: str, language: str) -> re.Pattern[str]:
    """A pattern of `cues.toml`."""
    rows = table("cues")
    return re.compile(rows.get(language, {}).get(name, rows["en"][name]).replace("\n", ""), re.I)


@cache
def groups(name: str, language: str) -> list[list[str]]:
    """A list of word groups in `cues.toml`."""
    return [group.split("/") for group in table("cues").get(language, {}).get(name, "").split()]


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text(encoding="utf-8"))
