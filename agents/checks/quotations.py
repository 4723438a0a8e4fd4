"""Finding quotations, and holding them against what was said and who said it."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from agents.checks.cues import plain
from agents.checks.wording import atoms
from agents.ports import Passage

QUOTED = re.compile(
    r'"([^"]+)"|„([^„“”]+)[“”]|“([^“”]+)”|«([^«»]+)»|»([^«»]+)«|「([^「」]+)」'
    r"|(?<![\w'])'(\w(?:[^']|(?<=\w)'(?=\w))*)'(?!\w)"
)
_FILLER = re.compile(
    r"\b(?:u+[hm]+|erm|er(?=,)|ah+|hm+|mm+|ähm?|euh)\b|(?:^|(?<=[,.?!] ))(?:you know|I mean|like),"
    r"|\b(\w{1,4})-(?= ?\1)",
    re.I,
)
_TURN = re.compile(r"(?:^|(?<=[.?!\n])) ?\**([A-Z][\w'-]+(?: [A-Z][\w'-]+){0,2})\**:\** ")


def inside(quotation: re.Match[str]) -> str:
    return next(filter(None, quotation.groups()))


def speakers_of(quotation: str, passages: Iterable[Passage]) -> set[str]:
    """Who says these words, with "" for a text that names nobody. They may run on into the next passage."""
    # A bracket adds a word for the reader, or changes a capital.
    words = re.sub(r"\[(\w)\]|\[[^\[\]]*\]", lambda added: added[1] or "", quotation)
    exact, fluent = _spaced(atoms(words)), _fluent(words)
    return {
        speaker
        for speaker, said in _turns(passages)
        if exact in _spaced(atoms(said)) or fluent in _fluent(said)
    }


def voices(passages: Iterable[Passage]) -> set[str]:
    return {speaker for speaker, _ in _turns(passages)} - {""}


def _turns(passages: Iterable[Passage]) -> Iterator[tuple[str, str]]:
    speaker, said, last = "", "", None
    for passage in sorted(passages, key=lambda passage: (passage.source, passage.position)):
        yield "", plain(f"{passage.title}. {passage.heading}")
        runs_on = last and (last.source, last.position + 1) == (passage.source, passage.position)
        if not runs_on or (passage.speaker and passage.speaker != speaker):
            yield speaker, said
            speaker, said = passage.speaker, ""
        first, *rest = _TURN.split(passage.text)
        said, last = f"{said} {plain(first)}", passage
        for name, words in zip(rest[::2], rest[1::2], strict=True):
            yield speaker, said
            speaker, said = name, plain(words)
        if rest:
            # What looks like a speaker's name may be a label inside the quotation.
            yield "", "" if passage.speaker or len(rest) > 2 else plain(passage.text)
    yield speaker, said


def _fluent(text: str) -> str:
    """Without fillers, and with a word or two that are said twice said once."""
    words = [word for word, _ in groupby(atoms(_FILLER.sub(" ", text.strip())))]
    pairs = list(pairwise(words))
    again = {i + step for i in range(2, len(pairs)) if pairs[i] == pairs[i - 2] for step in (0, 1)}
    return _spaced(word for i, word in enumerate(words) if i not in again)


def _spaced(words: Iterable[str]) -> str:
    return f" {' '.join(words)} "
