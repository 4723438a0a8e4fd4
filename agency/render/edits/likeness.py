"""How alike two texts are, in any script."""

from functools import lru_cache

GRAM = 4


def likeness(one: str, other: str) -> float:
    """From 0, with no run of four characters in common, to 1 for the same text."""
    first, second = _grams(one), _grams(other)
    return 2 * len(first & second) / (len(first) + len(second))


@lru_cache(maxsize=4096)
def _grams(text: str) -> frozenset[str]:
    text = " ".join(text.casefold().split())
    return frozenset(text[start : start + GRAM] for start in range(max(1, len(text) - GRAM + 1)))
