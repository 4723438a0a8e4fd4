"""The Editor's checks, on their own and with no thread."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from agency.api.search import Sources, indexed
from agency.errors import InputError
from agency.reporter import Reporter
from agency.sources.documents import Entry
from agency.sources.index.searching import Index
from agents.ports import Model, Passage
from agents.text.language import detect_language
from agents.text.prose import sentences

if TYPE_CHECKING:
    from agents.checks.claims import Finding

CheckedBy = Literal["code", "judge", "guess"]
READ_WHOLE = 2500
"""Sources of up to this many words are all evidence. In longer ones it is searched for."""
PASSAGES_A_SENTENCE = 5
SENTENCES_AT_ONCE = 8


@dataclass(frozen=True)
class Claim:
    text: str
    verdict: Literal["supported", "unsupported", "no_claim"]
    checked_by: CheckedBy
    """A "guess" goes by shared words, where code was in doubt and no judge was asked."""
    reason: str
    """Why it is unsupported."""
    passages: tuple[Passage, ...]
    """What supports it, or comes nearest."""


def check(
    text: str, sources: Sources, judge: bool = False, *, reporter: Reporter | None = None
) -> list[Claim]:
    """A claim for each sentence of the text. With `judge`, the fast model rules on what code cannot."""
    from agency.render.edits.bare import bare_text
    from agents.checks.claims import examine

    text = bare_text(text)
    language = detect_language(text)
    claims: list[Claim] = []
    with ExitStack() as stack:
        model = stack.enter_context(_judge()) if judge else None
        index, entries = stack.enter_context(indexed(sources, reporter or Reporter()))
        for stretch in _stretches(text):
            evidence = _evidence(index, entries, stretch)
            findings = examine(stretch, evidence, language=language)
            claims += _claims(findings, evidence, model, language)
    return claims


def _claims(
    findings: "list[Finding]", evidence: dict[str, Passage], model: Model | None, language: str
) -> Iterator[Claim]:
    from agents.editor.factcheck import is_for_the_judge, judge

    queried = {i: f for i, f in enumerate(findings) if model and is_for_the_judge(f, evidence, language)}
    rulings = judge(queried, evidence, model, "none", findings) if model else {}
    for index, finding in enumerate(findings):
        verdict, reason = finding.fallback, finding.reason
        if ruling := rulings.get(index):
            verdict = (
                "supported" if ruling == "judge" else "no_claim" if ruling == "no_claim" else "unsupported"
            )
            reason = ruling
        if finding.sentence.kind != "heading" or verdict == "unsupported":
            passages = tuple(evidence[id_] for id_ in finding.cites)
            by: CheckedBy = "judge" if ruling else "guess" if finding.verdict == "doubt" else "code"
            yield Claim(
                finding.sentence.text, verdict, by, reason if verdict == "unsupported" else "", passages
            )


def _stretches(text: str) -> Iterator[str]:
    """Runs of whole paragraphs, each few enough sentences to be held against its own passages."""
    start = count = 0
    for sentence, following in itertools.pairwise(sentences(text)):
        count += 1
        if count >= SENTENCES_AT_ONCE and sentence.block != following.block:
            end = text.rfind("\n", 0, following.start) + 1
            yield text[start:end]
            start, count = end, 0
    yield text[start:]


def _evidence(index: Index, entries: Sequence[Entry], text: str) -> dict[str, Passage]:
    if sum(entry.words for entry in entries) <= READ_WHOLE:
        found = [passage for entry in entries for passage in index.document(entry).passages]
    else:
        found = [
            p
            for sentence in sentences(text)
            for p in index.search(entries, sentence.text, PASSAGES_A_SENTENCE)
        ]
    return {f"E{number}": passage for number, passage in enumerate(dict.fromkeys(found), 1)}


@contextmanager
def _judge() -> Iterator[Model]:
    from agency.models.lineup import choose_models, is_embedded, require_ready
    from agency.runs.calls import threadless
    from agency.runs.session import open_session

    with open_session() as session:
        models = choose_models(session.settings)
        if is_embedded(models["fast"]):
            raise InputError(
                "The embedded model is no judge. Set GROQ_API_KEY or AGENCY_FAST_MODEL, or drop --judge."
            )
        require_ready({"fast": models["fast"]}, session.settings)
        caller, model = threadless(session, models)
        with closing(caller):
            yield model
