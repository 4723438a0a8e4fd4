"""How a section remembers the Editor's finding on each sentence, without holding the sentence twice."""

import hashlib
from collections.abc import Iterable, Mapping

from agents.checks.verdict import Verdict, failed
from agents.state import Complaint, Section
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
    return _cut(section, indexes, language)[0]


def with_cuts(section: Section, reasons: Mapping[int, str], language: str) -> Section:
    """Cut sentences, and record each that went, whether for its own fault or with another."""
    if not reasons:
        return section
    shorter, gone = _cut(section, set(reasons), language)
    cuts = [
        Complaint(sentence=unit.text, reason=reasons.get(index, "it depended on a sentence that was cut"))
        for index, unit in gone.items()
    ]
    return {**shorter, "cuts": [*section["cuts"], *cuts]}


def _cut(section: Section, indexes: set[int], language: str) -> tuple[Section, dict[int, Sentence]]:
    text, known = cut(section["text"], indexes, language), section["verdicts"]
    gone = dict(enumerate(sentences(section["text"])))
    of_sentences = set(map(key, gone.values()))
    verdicts = {name: verdict for name, verdict in known.items() if name not in of_sentences}
    for sentence in sentences(text):
        ending = sentence.text.casefold()
        origins = (i for i, old in gone.items() if i not in indexes and old.text.casefold().endswith(ending))
        origin = gone.pop(next(origins, -1), sentence)
        if verdict := known.get(key(sentence)) or known.get(key(origin)):
            verdicts[key(sentence)] = verdict
    return {**section, "text": text, "verdicts": verdicts}, gone


def unnamed_code(sections: Iterable[Section]) -> list[str]:
    """The warning about functions, flags and settings that stayed in a piece though no source names them."""
    verdicts = (verdict_of(section, unit) for section in sections for unit in sentences(section["text"]))
    found = dict.fromkeys(name for verdict in verdicts if verdict for name in verdict.get("unnamed", []))
    return [f"No source names {', '.join(found)}. Try that code before you publish."] if found else []
