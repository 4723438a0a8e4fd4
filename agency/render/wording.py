"""The fixed words of a piece, in its own language."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

SAME_WORDS_AS = {"nb": "no", "nn": "no", "zh-tw": "zh-hant", "zh-hk": "zh-hant"}


@dataclass(frozen=True)
class Wording:
    sources: str
    untitled: str
    """What a file with no title of its own is called."""
    page: str
    draft: str
    unsourced_piece: str
    unsourced_part: str
    pages: str = ""
    """Where the plural differs."""
    subject: str = "Subject"
    preview: str = "Preview"
    date: str = "Date"


@cache
def languages() -> dict[str, Wording]:
    table = tomllib.loads(files(__package__).joinpath("wording.toml").read_text(encoding="utf-8"))
    return {code: Wording(**words) for code, words in table.items()}


def wording(language: str) -> Wording:
    """The words for a code such as "de" or "pt-BR", or the English ones."""
    subtags = language.lower().replace("_", "-").split("-")
    codes = (SAME_WORDS_AS.get(code, code) for code in ("-".join(subtags[:2]), subtags[0], "en"))
    return next(languages()[code] for code in codes if code in languages())
