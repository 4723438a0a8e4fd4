"""When a source's own sentence still says the same in another text, and how much of a text is copied."""

import re
from collections.abc import Iterable, Sequence

from agents.checks.cues import cue, plain
from agents.checks.wording import atoms
from agents.ports import Passage
from agents.text.prose import leans_back, strip_cites
from agents.text.sentences import split_sentences
from agents.text.words import WIDE


def copyable(passage: Passage, following: Passage | None = None) -> list[list[str]]:
    """Each sentence that stands alone, with those that lean on it. None that the source goes on to deny."""
    units = split_sentences(passage.text)
    runs: list[list[str]] = [[]]
    for index, sentence in enumerate(units):
        if is_denied(passage, units, index, following):
            runs.append([])
        elif not leans_back(sentence, passage.language):
            runs.append([sentence])
        elif runs[-1]:
            runs[-1].append(sentence)
    return [run for run in runs if run]


def is_denied(passage: Passage, units: Sequence[str], index: int, following: Passage | None) -> bool:
    """Whether a passage's sentence is labelled a myth, or denied by what follows it or leans on it."""
    if any(cue("myth", "en").search(label) for label in (passage.heading, units[index])):
        return True
    # A passage may begin with the end of the one before.
    onward = [s for s in split_sentences(following.text if following else "") if s not in passage.text]
    after = [*units[index + 1 :], *onward][:3]
    for sentence in after:
        if cue("denial", passage.language).search(plain(sentence)):
            return True
        if not leans_back(sentence, passage.language):
            break
    return False


def facts_in(notes: str) -> list[str]:
    """The sentences of the client's notes, without those such as "Do not mention the old price"."""
    return [s for s in split_sentences(notes) if not cue("wish", "en").search(plain(s))]


def copied_share(markdown: str, passages: Iterable[Passage]) -> float:
    """The share of a text's words that lie in runs of eight or more copied from a passage."""
    words = atoms(plain(strip_cites(markdown)))
    # Eight Chinese characters are only four or five words.
    run = 16 if len(re.findall(f"[{WIDE}]", markdown)) * 2 > len(words) else 8
    sources = (atoms(plain(passage.text)) for passage in passages)
    theirs = {source[at : at + run] for source in sources for at in range(len(source) - run + 1)}
    copied = {at + i for at in range(len(words)) if words[at : at + run] in theirs for i in range(run)}
    return len(copied) / len(words) if words else 0.0
