"""The Editor's checks, on their own and with no thread."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

from agency.api.search import Sources, indexed
from agency.errors import InputError
from agency.reporter import Reporter
from agency.settings import Settings
from agency.sources.documents import Entry
from agency.sources.given import StrPath, located
from agency.sources.index.searching import Index
from agency.sources.limits import MAX_TEXT_BYTES, megabytes
from agents.piece.types import CheckedBy, Ruling, confirmed, failed
from agents.ports import Model, Passage, RawTable
from agents.text.language import detect_language

READ_WHOLE = 2500
"""Sources of up to this many words are all evidence. In longer ones it is searched for."""


@dataclass(frozen=True)
class Claim:
    text: str
    verdict: Ruling
    checked_by: CheckedBy
    """A "guess" goes by shared words, where code was in doubt and no judge was asked."""
    reason: str
    """Why it is unsupported."""
    passages: tuple[Passage, ...]
    """What supports it, or comes nearest."""
    confirmed: bool = False
    """It is supported, and that is no guess."""
    working: tuple[str, ...] = ()
    """The queries and the arithmetic behind its figures that no source states."""
    common: tuple[str, ...] = ()
    """Names that the judge passed as common knowledge."""
    unnamed: tuple[str, ...] = ()
    """Functions, flags and settings in its code that no source names."""
    broken_rule: str = ""
    """The rule of the voice guide that it breaks."""


def check(
    text: str,
    sources: Sources = (),
    judge: bool = False,
    *,
    client: StrPath | None = None,
    voice: Sources | None = None,
    reporter: Reporter | None = None,
) -> list[Claim]:
    """A claim for each sentence of the text. With `judge`, the fast model rules on each.

    A client adds its sources, its facts and its voice. A heading is listed only if it has a fault.
    """
    from agency.briefs.client_file import Client, load_client
    from agency.briefs.guides import load_voice
    from agency.briefs.own_pages import vouched_for
    from agency.render.edits.bare import bare_text
    from agents.checks.checker import Checker
    from agents.checks.evidence import Evidence
    from agents.checks.voice import broken_rule
    from agents.data.results import datasets_among
    from agents.piece.align import align
    from agents.piece.apply import apply
    from agents.piece.parse import parse
    from agents.piece.types import empty_piece
    from agents.piece.walk import walk
    from agents.planner.house_rules import read_rules

    if len(text) > MAX_TEXT_BYTES:
        raise InputError(f"The text is over {megabytes(MAX_TEXT_BYTES)}. Check it in smaller parts.")
    text, reporter = bare_text(text), reporter or Reporter()
    owner = load_client(str(client), Settings.load()) if client else Client()
    rules, warnings = load_voice(voice, owner, has_reader=judge)
    with ExitStack() as stack:
        model = stack.enter_context(_judge()) if judge else None
        index, entries = stack.enter_context(indexed([*located(sources), *owner.sources], reporter))
        if model and (rules := read_rules(rules, model)[0])["unread"]:
            warnings.append("The model could not read the voice guide, so only its plain lists are enforced.")
        for warning in warnings:
            reporter.warn(warning)
        library = _Indexed(index, entries)
        evidence = Evidence(
            library.search,
            library.read,
            library.keep,
            library.passages,
            vouched_for(owner, rules),
            library.whole(),
            datasets=partial(datasets_among, library.tables, [entry.source for entry in entries]),
        )
        piece = apply(empty_piece(), align(empty_piece(), parse(text)), by="imported")
        checker = Checker(model, evidence, detect_language(text), is_strict=True)
        findings = list(checker.findings(piece, {each.sentence["id"] for each in walk(piece)}))
    claims = []
    for claim, verdict, records in findings:
        broken = "" if claim.role == "code" else broken_rule(claim.sentence["text"], rules)
        if claim.role != "heading" or failed(verdict) or broken:
            own = Claim(
                claim.sentence["text"],
                verdict["ruling"],
                verdict["by"],
                verdict.get("reason", ""),
                tuple(record.passage for record in records),
                confirmed(verdict),
                (*verdict.get("queries", ()), *verdict.get("working", ())),
                tuple(verdict.get("common", ())),
                tuple(verdict.get("unnamed", ())),
                broken,
            )
            claims.append(own)
    return claims


class _Indexed:
    """The sources, with an id for each passage that is used."""

    def __init__(self, index: Index, entries: Sequence[Entry]) -> None:
        self._index, self._entries = index, entries
        self._ids: dict[Passage, str] = {}
        self._kept: dict[str, Passage] = {}

    def search(self, query: str, limit: int) -> list[Passage]:
        return self._index.search(self._entries, query, limit)

    def keep(self, passages: Sequence[Passage]) -> list[str]:
        ids = [self._ids.setdefault(passage, f"E{len(self._ids) + 1}") for passage in passages]
        self._kept.update(zip(ids, passages, strict=True))
        return ids

    def passages(self, ids: Iterable[str]) -> dict[str, Passage]:
        return {id_: self._kept[id_] for id_ in ids if id_ in self._kept}

    def tables(self, source: str) -> list[RawTable]:
        return [t for entry in self._entries if entry.source == source for t in self._index.tables(entry)]

    def whole(self) -> list[str]:
        is_short = sum(entry.words for entry in self._entries) <= READ_WHOLE
        return self.keep([p for entry in self._entries if is_short for p in self.read(entry.source)])

    def read(self, source: str) -> list[Passage]:
        entry = next(entry for entry in self._entries if entry.source == source)
        return list(self._index.document(entry).passages)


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
        with threadless(session, models) as model:
            yield model
