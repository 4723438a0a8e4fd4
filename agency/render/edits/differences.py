"""A word-by-word comparison of two drafts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from agents.text.words import WIDE

WORD = re.compile(rf"[{WIDE}]\s*|[^\s{WIDE}]+\s*|\s+")
MARK = re.compile(r"\[\d+\]")


@dataclass(frozen=True)
class Difference:
    kind: Literal["same", "removed", "added"]
    text: str


def compare(before: str, after: str) -> list[Difference]:
    """Lines are matched first, which keeps a long piece quick."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    found = []
    for tag, i, j, k, m in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        was, now = "".join(old[i:j]), "".join(new[k:m])
        found += [Difference("same", was)] if tag == "equal" else _by_word(was, now)
    return found


def without_renumbering(differences: Sequence[Difference]) -> list[Difference]:
    """For a reader. One citation more or less shifts every later number, and that would bury the change."""
    kept: list[Difference] = []
    for new in differences:
        if new.kind == "added" and kept and _is_renumbered(kept[-1], new):
            kept.pop()
            new = Difference("same", new.text)
        if kept and kept[-1].kind == new.kind == "same":
            new = Difference("same", kept.pop().text + new.text)
        kept.append(new)
    return kept if any(difference.kind != "same" for difference in kept) else list(differences)


def _is_renumbered(old: Difference, new: Difference) -> bool:
    return old.kind == "removed" and MARK.sub("[]", old.text) == MARK.sub("[]", new.text)


def _by_word(before: str, after: str) -> list[Difference]:
    old, new = WORD.findall(before), WORD.findall(after)
    found = []
    for tag, i, j, k, m in SequenceMatcher(None, old, new, autojunk=len(new) > 2000).get_opcodes():
        was, now = "".join(old[i:j]), "".join(new[k:m])
        found += (
            [Difference("same", was)]
            if tag == "equal"
            else [Difference("removed", was), Difference("added", now)]
        )
    return [difference for difference in found if difference.text]
