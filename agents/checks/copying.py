"""When a source's own sentence still says the same in another text, and how much of a text is copied."""

import re
from collections.abc import Iterable, Iterator, Sequence

from agents.checks.cues import cue, plain
from agents.checks.record import Record
from agents.checks.wording import atoms, wording
from agents.ports import Passage
from agents.text.prose import leans_back, strip_cites
from agents.text.sentences import split_sentences
from agents.text.words import WIDE

_COPIED_RUN = 8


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
    after = [*units[index + 1 : index + 4], *(split_sentences(following.text)[:1] if following else [])]
    for sentence in after:
        if cue("denial", passage.language).search(plain(sentence)):
            return True
        if not leans_back(sentence, passage.language):
            break
    return False


def copied_at(text: str, record: Record) -> range | None:
    """Which of the passage's sentences the text is, but for contractions, fillers and close synonyms."""
    own = wording(text, record.language)
    for start in range(len(record.wordings)) if own else ():
        at = 0
        for end, words in enumerate(record.wordings[start : start + len(own)], start + 1):
            if not words or own[at : at + len(words)] != words:
                break
            if (at := at + len(words)) == len(own):
                is_asked = record.sentences[end - 1].endswith("?") and "?" not in text
                return None if is_asked else range(start, end)
    return None


def copied_share(markdown: str, passages: Iterable[Passage]) -> float:
    """The share of a text's words that lie in runs of eight or more copied from a passage."""
    originals = {run for passage in passages for _, run in _runs(atoms(plain(passage.text)))}
    words = atoms(plain(strip_cites(markdown)))
    copied = {start + i for start, run in _runs(words) if run in originals for i in range(len(run))}
    return len(copied) / len(words) if words else 0.0


def _runs(words: Sequence[str]) -> Iterator[tuple[int, tuple[str, ...]]]:
    for start in range(len(words)):
        # Eight Chinese characters are only four or five words.
        length = _COPIED_RUN * 2 if re.match(f"[{WIDE}]", words[start]) else _COPIED_RUN
        if start + length <= len(words):
            yield start, tuple(words[start : start + length])
