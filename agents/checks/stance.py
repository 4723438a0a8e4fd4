"""What a sentence sets out to do, as far as its first words tell."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from agents.checks.cues import cue, plain
from agents.text.prose import Sentence
from agents.text.sentences import split_sentences
from agents.text.words import count_words

Stance = Literal["imagined", "advice", "aside", "factual"]
"""An aside is a question, an opinion, a transition, a heading or code."""

_OPEN_ENDED = re.compile(r"[?？؟:：][\"'”»)]{0,3}$")
_ORNAMENT = re.compile(r"^(?:\*\*[^*]{1,60}(?::\*\*|\*\*:) |\w+ \d+: |[^\w\"“„«¿¡#@]+)|[*_]|[#@]\w+")
_LONGEST_SCENARIO = 3
_LONGEST_FLOURISH = 4
_LONGEST_ASIDE = 22


def stances(units: Sequence[Sentence], language: str) -> Iterator[Stance]:
    """A scenario runs on for a few sentences, until its paragraph ends or one of them cites."""
    block, until = -1, -1
    for i, unit in enumerate(units):
        text = _ORNAMENT.sub("", plain(unit.text)).strip()
        if cue("hypothetical", language).search(text) and not cue("research", language).search(text):
            block, until = unit.block, i + _LONGEST_SCENARIO
        elif unit.cites:
            until = -1
        yield "imagined" if unit.block == block and i <= until else _stance(unit, text, language)


def _stance(unit: Sentence, text: str, language: str) -> Stance:
    if unit.kind in ("heading", "code"):
        return "aside"
    if cue("advice", language).search(text):
        return "advice"
    if unit.cites or unit.kind == "row" or cue("research", language).search(text):
        return "factual"
    length = count_words(text) // (2 if language in ("zh", "ja") else 1)
    is_flourish = length <= _LONGEST_FLOURISH and not re.search(r".[A-Z\d]", text)
    is_remark = any(cue(name, language).search(text) for name in ("opinion", "transition"))
    return (
        "aside"
        if _OPEN_ENDED.search(text) or is_flourish or (is_remark and length <= _LONGEST_ASIDE)
        else "factual"
    )


def facts_in(notes: str) -> list[str]:
    """The sentences of the client's notes, without those such as "Do not mention the old price"."""
    return [s for s in split_sentences(notes) if not cue("wish", "en").search(plain(s))]
