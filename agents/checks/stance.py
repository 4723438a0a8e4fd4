"""What a sentence sets out to do: state a fact, or something else."""

import re
from typing import Literal

from agents.checks.cues import cue, plain
from agents.checks.names import names
from agents.text.prose import Sentence
from agents.text.sentences import split_sentences
from agents.text.words import count_words

Stance = Literal["hypothetical", "aside", "unclear", "factual"]
"""An aside is a question, advice, an opinion or a transition. An unclear sentence is probably one."""

_QUESTION = re.compile(r"[?？؟][\"'”»)]*$")
_LABEL = re.compile(r"^(?:\*\*[^*]{1,60}(?::\*\*|\*\*:)|\w+ \d+:) ")
_ORNAMENT = re.compile(r"^[^\w\"“„«¿¡#@]+|[*_]")
_SPECIFIC = re.compile(r"[A-Z\d]")
_YEAR = re.compile(r"\b(?:in|the|since|of) (?:1[5-9]|20)\d\d\b(?![-,.]\w)", re.I)
_SPEAKER = re.compile(r"\b(?!(?:We|It|This|That|You|Nobody|Your|Our)\b)[A-Z]\w+ $")
_LONGEST_LEAD_IN = 12
_LONGEST_OPINION = 22
_LONGEST_FLOURISH = 4


def stance_of(sentence: Sentence, text: str, language: str, *, after_hypothetical: bool) -> Stance:
    """`text` is the sentence as a reader sees it."""
    text = _ORNAMENT.sub("", _LABEL.sub("", text))
    length = count_words(re.sub(r"[#@]\w+", "", text)) // (2 if language in ("zh", "ja") else 1)

    def has(name: str) -> bool:
        return bool(cue(name, language).search(text))

    # Whatever its mood, it speaks of the real world: "Think of the 2019 Stanford trial."
    if (_YEAR.search(text) or has("client")) and any(name.is_sure for name in names(text, language)):
        return "factual"
    if has("hypothetical") and not has("research"):
        return "hypothetical"
    if not length:
        return "aside"
    is_lead_in = text.endswith(":") and length <= _LONGEST_LEAD_IN
    if _QUESTION.search(text) or has("advice") or is_lead_in:
        return "unclear" if has("asserts") or has("research") else "aside"
    if sentence.cites or sentence.kind == "row" or has("research") or _is_attributed(text, language):
        return "factual"
    if has("transition") or has("opinion"):
        return "aside" if length <= _LONGEST_OPINION and _is_bare(text, language) else "unclear"
    if has("promise") and not after_hypothetical:
        return "factual"
    is_flourish = length <= _LONGEST_FLOURISH and sentence.kind == "prose" and not _SPECIFIC.search(text, 1)
    if (after_hypothetical or has("reader") or has("command") or is_flourish) and not has("asserts"):
        return "unclear"
    return "factual"


def _is_attributed(text: str, language: str) -> bool:
    """That somebody else holds an opinion is a fact."""
    speech = cue("speech", language).search(text)
    return speech is not None and bool(_SPEAKER.search(text[: speech.start()]))


def _is_bare(text: str, language: str) -> bool:
    """Whether an opinion or transition has no second clause in which a fact could ride along."""
    return not cue("asserts", language).search(text) and not re.search(r"[:;—] ?\w|\b(?:is|was) that\b", text)


def facts_in(notes: str) -> list[str]:
    """The sentences of the client's notes, without those such as "Do not mention the old price"."""
    return [s for s in split_sentences(notes) if not cue("wish", "en").search(plain(s))]
