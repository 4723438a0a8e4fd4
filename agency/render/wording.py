"""The fixed words of a piece, and its numbers and dates, in its own language."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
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
    source: str
    """Under a chart."""
    data: str
    """What a sheet with no title of its own is called."""
    measures: Sequence[str]
    """A total, a mean, the mean of monthly totals, a count of rows, and a share of them."""
    number: str
    """How 1234.5 is written."""
    months: Sequence[str]
    weekdays: Sequence[str]
    month_of_year: str = "{month} {year}"
    pages: str = ""
    """Where the plural differs."""
    subject: str = "Subject"
    preview: str = "Preview"
    date: str = "Date"


@cache
def languages() -> dict[str, Wording]:
    table = tomllib.loads(files(__package__).joinpath("wording.toml").read_text(encoding="utf-8"))
    return {code: Wording(**table[code.partition("-")[0]] | words) for code, words in table.items()}


def subtags(language: str) -> list[str]:
    return language.lower().replace("_", "-").split("-")


def wording(language: str) -> Wording:
    """The words for a code such as "de" or "pt-BR", or the English ones."""
    for code in ("-".join(subtags(language)[:2]), subtags(language)[0]):
        if known := languages().get(SAME_WORDS_AS.get(code, code)):
            return known
    # Where a comma marks the decimals, 1,234 would be misread.
    return replace(languages()["en"], number="1 234.5")
