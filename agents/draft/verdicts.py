"""How a section remembers the Editor's finding on each sentence, without holding the sentence twice."""

import hashlib

from agents.checks.verdict import Verdict, failed
from agents.state import Section
from agents.text.prose import Sentence, cut, sentences


def text_key(text: str) -> str:
    return hashlib.blake2b(" ".join(text.split()).encode(errors="replace"), digest_size=5).hexdigest()


def key(sentence: Sentence) -> str:
    """A verdict holds for these words with these citations."""
    return text_key(f"{sentence.text} {' '.join(sorted(sentence.cites))}")


def verdict_of(section: Section, sentence: Sentence) -> Verdict | None:
    """None for a sentence that has not been checked."""
    return section["verdicts"].get(key(sentence))


def passed_part(section: Section, language: str) -> Section:
    """Without what has failed or was never checked, unless the user wrote it."""
    unsound = {
        index
        for index, unit in enumerate(sentences(section["text"]))
        if unit.kind != "heading"
        and (not (verdict := verdict_of(section, unit)) or failed(verdict))
        and text_key(unit.text) not in section["own"]
    }
    return without(section, unsound, language) if unsound else section


def without(section: Section, indexes: set[int], language: str) -> Section:
    """Cut sentences. One that loses a leading "However," to the cut keeps its verdict."""
    text = cut(section["text"], indexes, language)
    known, before = section["verdicts"], sentences(section["text"])
    verdicts = {}
    for sentence in sentences(text):
        ending = sentence.text.casefold()
        origins = [sentence, *(old for old in before if old.text.casefold().endswith(ending))]
        if origin := next((old for old in origins if key(old) in known), None):
            verdicts[key(sentence)] = known[key(origin)]
    return {**section, "text": text, "verdicts": verdicts}
