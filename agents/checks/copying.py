"""How much of a text is copied from its sources."""

from collections.abc import Iterable

from agents.checks.wording import atoms
from agents.ports import Passage


def copied_share(text: str, passages: Iterable[Passage]) -> float:
    """The share of a text's words that lie in runs of eight or more copied from a passage."""
    words = atoms(text)
    # Eight Chinese characters are only four or five words.
    run = 16 if sum(len(word) == 1 for word in words) * 2 > len(words) else 8
    sources = (atoms(passage.text) for passage in passages)
    theirs = {source[at : at + run] for source in sources for at in range(len(source) - run + 1)}
    copied = {at + i for at in range(len(words)) if words[at : at + run] in theirs for i in range(run)}
    return len(copied) / len(words) if words else 0.0
