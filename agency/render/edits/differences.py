"""A word-by-word comparison of two drafts."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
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
    drafts = _Draft(before), _Draft(after)
    shared = {address for draft in drafts for address, count in draft.addresses.items() if count > 1}
    old, new = (draft.key(shared) for draft in drafts)
    lines = drafts[0].lines(in_order_of=drafts[1]), after.splitlines(keepends=True)
    found = []
    # Lines are matched first, which keeps a long piece quick.
    for same, was, now in _matched(*lines, old, new):
        words = WORD.findall(was), WORD.findall(now)
        for equal, removed, added in [(True, was, now)] if same else _matched(*words, old, new):
            found += (
                [Difference("same", added)]
                if equal
                else [Difference("removed", removed), Difference("added", added)]
            )
    return _joined([difference for difference in found if difference.text])


class _Draft:
    def __init__(self, text: str) -> None:
        self._text, self._span = text, source_list(text) or (len(text), len(text))
        self.entries = {entry[1]: entry for entry in ENTRY.finditer(text, *self._span)}
        self.addresses = Counter(map(_address, self.entries.values()))

    def key(self, shared: set[str]) -> Callable[[str], str]:
        """What a line or a word is compared by: each number is the source that it stands for."""
        names = {n: e[2] if _address(e) in shared else _address(e) for n, e in self.entries.items()}
        unnumbered = {entry[0]: entry[2] for entry in self.entries.values()}

        def named(marks: re.Match[str]) -> str:
            return str(sorted(names.get(number, number) for number in marks[0][1:-1].split("][")))

        return lambda text: unnumbered.get(text) or MARKS.sub(named, text)

    def lines(self, in_order_of: "_Draft") -> list[str]:
        order = {_address(entry): int(number) for number, entry in in_order_of.entries.items()}
        order |= {entry[2]: int(number) for number, entry in in_order_of.entries.items()}
        entries = iter(
            sorted(self.entries.values(), key=lambda e: order.get(e[2], order.get(_address(e), int(e[1]))))
        )
        start, end = self._span
        listed = ENTRY.sub(lambda entry: next(entries, entry)[0], self._text[start:end])
        return (self._text[:start] + listed + self._text[end:]).splitlines(keepends=True)


def _address(entry: re.Match[str]) -> str:
    """Its URL, or else its title. The places change with the text."""
    return entry[2].partition(" <")[2] or entry[2].partition(": ")[0].partition(", ")[0]


def _matched(
    old: list[str], new: list[str], old_key: Callable[[str], str], new_key: Callable[[str], str]
) -> Iterator[tuple[bool, str, str]]:
    matcher = SequenceMatcher(None, [*map(old_key, old)], [*map(new_key, new)], autojunk=len(new) > 2000)
    for tag, i, j, k, m in matcher.get_opcodes():
        yield tag == "equal", "".join(old[i:j]), "".join(new[k:m])


def _joined(differences: list[Difference]) -> list[Difference]:
    kept: list[Difference] = []
    for each in differences:
        is_more = kept and kept[-1].kind == each.kind
        kept.append(Difference(each.kind, kept.pop().text + each.text) if is_more else each)
    return kept
