"""File names made from topics."""

import unicodedata

MAX_CHARACTERS = 60
MAX_BYTES = 150
DROPPED = dict.fromkeys([ord("'"), ord("’"), *range(0xFE00, 0xFE10)])
WINDOWS_DEVICES = {"con", "prn", "aux", "nul", *(f"{port}{n}" for port in ("com", "lpt") for n in range(10))}


def slug(topic: str) -> str:
    """A readable file stem, in the topic's own script, that every OS accepts."""
    stem = _shorten("-".join(_words(topic)))
    return f"{stem}-piece" if stem in WINDOWS_DEVICES else stem or "piece"


def _words(topic: str) -> list[str]:
    kept = " "
    for character in unicodedata.normalize("NFKC", topic).lower().translate(DROPPED):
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
