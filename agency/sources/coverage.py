"""Warns when much of a document's text has not reached its passages, or a table has lost its labels."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

from agency.sources.blocks import HAN_AND_KANA, TextBlock, clean

WORD = re.compile(rf"[^\W_{HAN_AND_KANA}]+|[^\W_]")
MISSING_SHARE = 0.25
MISSING_WORDS = 10
NAMED_RUNS = 12


def gaps(plain: Sequence[str], kept: Iterable[str]) -> list[str]:
    """`plain` is the text of each page, or of the whole document, got without regard to its layout."""
    known = {word for text in kept for word in WORD.findall(text)} if plain else set()
    short = []
    for number, text in enumerate(plain, 1):
        words = set(WORD.findall(clean(text)))
        if len(words - known) >= max(MISSING_WORDS, MISSING_SHARE * len(words)):
            short.append(number)
    where = f" on {numbered('page', short)}" if len(plain) > 1 else ""
    cure = "If it matters, copy it into a text file and name that too."
    return [f"much of the text{where} could not be read. {cure}"] if short else []


def unsettled_tables(blocks: Sequence[TextBlock]) -> list[str]:
    places, heading = [], ""
    for above, block in pairwise([TextBlock(""), *blocks]):
        heading = block.text if block.kind == "heading" else heading
        if block.unsettled and block.kind == "row" and not (above.unsettled and above.page == block.page):
            place = f"page {block.page}" if block.page else block.place or heading
            places.append(place or f"the row {block.text[:40]!r}")
    named = list(dict.fromkeys(places))
    warning = (
        f"{'; '.join(named[:NAMED_RUNS])}{' and more' * (len(named) > NAMED_RUNS)}: it is not clear which "
        "header each column of a table has. Its rows are given as laid out, and no sums are made from them. "
        "To mend that, give the table one bold header row."
    )
    return [warning] if places else []


def unsettled_speakers(blocks: Sequence[TextBlock]) -> list[str]:
    labels = [repr(b.text.partition(":")[0][:40]) for b in blocks if b.unsettled and b.kind != "row"]
    warning = (
        f"{', '.join(labels[:NAMED_RUNS])}: it is not clear whether that is a speaker, as it opens only one "
        "turn. The words are given as laid out, with no speaker. To mend that, give each turn a time."
    )
    return [warning] if labels else []


def numbered(noun: str, numbers: Sequence[int]) -> str:
    """Such as "pages 2-4, 9"."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    named = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs[:NAMED_RUNS]]
    return f"{noun}{'s' * (len(numbers) > 1)} {', '.join(named)}{' and more' * (len(runs) > NAMED_RUNS)}"
