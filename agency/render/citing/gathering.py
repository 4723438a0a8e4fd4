"""Gives one mark to a run of sentences from the same source."""

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from agency.render.syntax import outside_code
from agents.text.prose import CITE, sentences

MARKS = re.compile(rf"(?:(?<![ \t])[ \t]+)?(?:{CITE.pattern})(?:[ \t]*(?:{CITE.pattern}))*")


class Splice(NamedTuple):
    start: int
    end: int
    text: str


def spliced(text: str, splices: Iterable[Splice], start: int = 0, end: int | None = None) -> str:
    """`text[start:end]`, with the splices that fall inside it."""
    end, pieces = len(text) if end is None else end, []
    for splice in sorted(each for each in splices if start <= each.start and each.end <= end):
        pieces += [text[start : splice.start], splice.text]
        start = splice.end
    return "".join([*pieces, text[start:end]])


def gathered(
    text: str, sources: Callable[[list[str]], set[Hashable]], claimless: Collection[str]
) -> Iterator[Splice]:
    """Move each mark into the next, if that names its sources too and only `claimless` sentences lie between.

    A run never leaves its paragraph, list or table. `sources` gives none for a mark that must stay.
    """
    units = sentences(text)
    starts = [unit.start for unit in units]
    marks = [mark for mark in outside_code(MARKS, text) if sources(ids_in(mark[0]))]
    carried: list[str] = []
    for mark, following in pairwise([*marks, None]):
        assert mark
        ids = ids_in(mark[0])
        here, there = (bisect_right(starts, each.end() - 1) - 1 for each in (mark, following or mark))
        if (
            following
            and units
            and units[here].block == units[there].block
            and all(unit.text in claimless and unit.kind != "code" for unit in units[here + 1 : there])
            and units[here].text
            and sources(ids) <= sources(ids_in(following[0]))
        ):
            carried += ids
            yield Splice(*mark.span(), " " if _parts_words(mark) else "")
        elif carried:
            yield Splice(mark.start() + mark[0].index("["), mark.end(), as_marks(carried + ids))
            carried = []


def ids_in(marks: str) -> list[str]:
    return CITE.findall(marks)


def as_marks(ids: Iterable[str]) -> str:
    return "".join(f"[{id_}]" for id_ in dict.fromkeys(ids))


def _parts_words(mark: re.Match[str]) -> bool:
    return mark[0][0] != "[" and mark.string[mark.end() : mark.end() + 1].isalnum()
