"""File names made from topics."""

import re
import unicodedata

MAX_CHARACTERS = 60
MAX_BYTES = 150
WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


def slug(topic: str) -> str:
    """A readable file stem, in the topic's own script, that every OS accepts."""
    stem = _shorten("-".join(_words(topic)))
    if WINDOWS_DEVICE.fullmatch(stem):
        return f"{stem}-piece"
    return stem or "piece"


def _words(topic: str) -> list[str]:
    kept = " "
    for character in re.sub(r"['’\ufe00-\ufe0f]", "", unicodedata.normalize("NFKC", topic).lower()):
        category = unicodedata.category(character)
        # Hindi and Thai spell their vowels with marks, which \w does not match.
        is_vowel_sign = category in ("Mn", "Mc") and kept[-1] != " "
        kept += character if category[0] in "LN" or is_vowel_sign else " "
    return kept.split()


def _shorten(stem: str) -> str:
    short = stem[:MAX_CHARACTERS].encode()[:MAX_BYTES].decode(errors="ignore")
    last_break = stem.rfind("-", 0, len(short) + 1)
    if short != stem and last_break > len(short) // 2:
        return short[:last_break]
    return short.rstrip("-")
