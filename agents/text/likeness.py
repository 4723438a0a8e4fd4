"""How alike two texts are, in any script."""

from functools import lru_cache

GRAM = 4


def likeness(one: str, other: str) -> float:
    """From 0, with no run of four characters in common, to 1 for the same text."""
    first, second = _grams(one), _grams(other)
    return 2 * len(first & second) / (len(first) + len(second))


def share_in(part: str, whole: str) -> float:
    """How much of `part` is found in `whole`, from 0 to 1."""
    return len(_grams(part) & _grams(whole)) / len(_grams(part))


@lru_cache(maxsize=4096)
def _grams(text: str) -> frozenset[str]:
    text = " ".join(text.casefold().split())
    return frozenset(text[start : start + GRAM] for start in range(max(1, len(text) - GRAM + 1)))
