"""A word-by-word comparison of two drafts."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby
from typing import Literal

from agency.render.edits.bare import source_list
from agents.text.words import WIDE

WORD = re.compile(rf"(?:\[\d+\])+\s*|[{WIDE}]\s*|[^\s{WIDE}\[]+\s*|\[|\s+")
MARKS = re.compile(r"(?:\[\d+\])+")
ENTRY = re.compile(r"^(\d+)\. (.*)\n?", re.MULTILINE)


@dataclass(frozen=True)
class Difference:
    kind: Literal["same", "removed", "added"]
    text: str


def compare(before: str, after: str) -> list[Difference]:
    """One source more or less shifts every later number. That is no change, and reads as `after` has it."""
    old, new = ([*ENTRY.finditer(text, *source_list(text) or (0, 0))] for text in (before, after))
    numbers, listed = _new_numbers(old, new), {entry[1] for entry in old}
    entries = {entry[0]: f"{numbers.get(entry[1])}. {entry[2]}\n" for entry in old}
    in_new_order = (entry[0] for entry in sorted(old, key=lambda e: int(numbers.get(e[1], e[1]))))
    lines = [next(in_new_order, line) if line in entries else line for line in before.splitlines(True)]

    def renumbered(marks: re.Match[str]) -> str:
        own = marks[0][1:-1].split("][")
        now = sorted((numbers.get(each, "0" if each in listed else each) for each in own), key=int)
        return f"[{']['.join(now)}]"

    def as_now(text: str) -> str:
        return entries.get(text) or MARKS.sub(renumbered, text)

    found = []
    # Lines are matched first, which keeps a long piece quick.
    for same, was, now in _matched(lines, after.splitlines(True), as_now):
        steps = [(True, was, now)] if same else _matched(WORD.findall(was), WORD.findall(now), as_now)
        for is_equal, removed, added in steps:
            found += [Difference("removed", "" if is_equal else removed)]
            found += [Difference("same" if is_equal else "added", added)]
    runs = groupby((each for each in found if each.text), lambda each: each.kind)
    return [Difference(kind, "".join(each.text for each in run)) for kind, run in runs]


def _new_numbers(old: list[re.Match[str]], new: list[re.Match[str]]) -> dict[str, str]:
    """By the whole entry, or else by its address or title, since its places change with the text."""
    numbers: dict[str, str] = {}
    for key in (str, _address):
        for was in old:
            spare = (now[1] for now in new if key(now[2]) == key(was[2]) and now[1] not in numbers.values())
            if was[1] not in numbers and (number := next(spare, "")):
                numbers[was[1]] = number
    return numbers


def _address(entry: str) -> str:
    return entry.partition(" <")[2] or entry.partition(": ")[0].partition(", ")[0]


def _matched(old: list[str], new: list[str], as_now: Callable[[str], str]) -> Iterator[tuple[bool, str, str]]:
    matcher = SequenceMatcher(None, [*map(as_now, old)], new, autojunk=len(new) > 2000)
    for tag, i, j, k, m in matcher.get_opcodes():
        yield tag == "equal", "".join(old[i:j]), "".join(new[k:m])
