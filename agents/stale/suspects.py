"""The sentences that a change may have made untrue: they cite it, lie near it, or were worked out from it."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, islice

from agents.checks.addresses import addresses, without_addresses
from agents.checks.numerals import numbers
from agents.excerpts import trail_of
from agents.piece.types import Piece, Sentence, confirmed
from agents.piece.walk import Located, walk
from agents.ports import Passage
from agents.prompts.batches import batches
from agents.stale.changes import SourceChanges, is_citable
from agents.stale.nearness import Nearness
from agents.text.likeness import likeness
from agents.text.sentences import split_sentences
from agents.text.words import count_words, estimate_tokens

EVIDENCE_WORDS = 200
"""Once a sentence has so many words of nearby passages, it is given no further one."""
MOST_EVIDENCE = 6
SENTENCES_BEFORE = 2
SWEEP_TOKENS, SWEEP_SENTENCES, MOST_SWEEPS = 2_600, 40, 6
"""A sweep is a request that holds new passages against sentences, whether or not they share a word."""


@dataclass(frozen=True, eq=False)
class Suspect:
    located: Located
    page: str
    """The title of its piece, and any date."""
    before: tuple[str, ...] = ()
    """What leads up to it: the sentences before, or its table's header."""
    standing: tuple[Passage, ...] = ()
    """The passages that it cites, and that are still there."""
    news: tuple[Passage, ...] = ()
    """The new or changed passages that lie near it, best first."""
    gone: tuple[Passage, ...] = ()
    """The passages that it may have been written from, and that are no longer there."""
    lost: tuple[str, ...] = ()
    """Its figures and links that stood in those, and stand in nothing that took their place."""
    swept: tuple[Passage, ...] = ()
    """New passages that it is held against, near or not."""

    @property
    def sentence(self) -> Sentence:
        return self.located.sentence

    @property
    def heading(self) -> str:
        section = self.located.section
        return section["heading"]["text"] if section and self.located.block else ""

    @property
    def is_near(self) -> bool:
        return bool(self.news or self.gone)

    @property
    def evidence(self) -> list[Passage]:
        """Today's passages on its matter, best first."""
        return [*dict.fromkeys([*self.news, *self.standing])][:MOST_EVIDENCE] if self.is_near else []

    @property
    def is_queried(self) -> bool:
        """Code has reason to doubt it, so the judge's silence does not clear it."""
        return bool(self.lost or (self.sentence["cites"] and self.gone and not self.evidence))

    @cached_property
    def was(self) -> str:
        """The words of the old passages that are most like it, of those that no longer stand."""
        standing = {line for passage in self.news for line in statements(passage)}
        lines = [line for passage in self.gone for line in statements(passage) if line not in standing]
        with_figure = [line for line in lines if any(figure in line for figure in self.lost)]
        return most_like(self.sentence["text"], with_figure or lines)


def statements(passage: Passage) -> list[str]:
    return [*trail_of(passage)[-1:], *split_sentences(passage.text)]


def most_like(text: str, lines: Iterable[str]) -> str:
    return max(lines, key=lambda line: likeness(text, line), default="")


def figures_in(text: str, language: str) -> dict[object, str]:
    """Its numbers and links by their values, each as it is written."""
    found = numbers(without_addresses(text), language)
    return {number.readings[:1] or number.parts: number.text for number in found} | {
        address: address for address in addresses(text)
    }


def suspects_in(
    piece: Piece,
    cited: Mapping[str, Passage],
    changes: SourceChanges,
    language: str,
    date: str = "",
    *,
    sweep: bool = False,
) -> list[Suspect]:
    """`cited` has the passages that the piece cites, by id.

    With `sweep`, every sentence meets every new passage if a few requests hold that, and may come up in each.
    """
    search, page = _Search(cited, changes, language), piece["title"]["text"] + (date and f", dated {date}")
    found: list[Suspect] = []
    for _, section in groupby(walk(piece), key=lambda each: each.section and each.section["id"]):
        above: list[Suspect] = []
        for located, before in _with_what_leads_up(section):
            found.append(suspect := search.worked_out(search.near(Suspect(located, page, before)), above))
            above += [suspect] * suspect.is_near
    most = MOST_SWEEPS // math.ceil(len(found) / SWEEP_SENTENCES) if sweep and found else 0
    lots = batches(changes.new, lambda new: {new: 12 + estimate_tokens(new.text)}, SWEEP_TOKENS)
    if not most or not 0 < len(swept := list(islice(lots, most + 1))) <= most:
        return [suspect for suspect in found if suspect.is_near]
    far = [replace(suspect, news=(), gone=(), lost=()) for suspect in found]
    return [
        replace(each, swept=tuple(lot)) for at, lot in enumerate(swept) for each in (far if at else found)
    ]


def _with_what_leads_up(section: Iterable[Located]) -> Iterator[tuple[Located, tuple[str, ...]]]:
    earlier: list[str] = []
    for each in section:
        block = each.block
        if block and block["kind"] == "table":
            header = block["sentences"][0]
            yield each, () if each.sentence is header else (header["text"],)
        elif not block or (block["kind"] != "rule" and not each.sentence["text"].startswith("<!--")):
            yield each, tuple(earlier[-SENTENCES_BEFORE:])
            earlier += [each.sentence["text"]] if block and block["kind"] == "paragraph" else []


class _Search:
    def __init__(self, cited: Mapping[str, Passage], changes: SourceChanges, language: str) -> None:
        self._cited, self._changes, self._language = cited, changes, language
        self._old_figures = {old: _figures([old]) for old in changes.gone}
        self._successors = {old: changes.successors(old) for old in changes.gone}
        self._among_gone = Nearness(changes.gone)

    def near(self, suspect: Suspect) -> Suspect:
        sentence, verdict = suspect.sentence, suspect.sentence["verdict"]
        own = [self._cited[id_] for id_ in sentence["cites"] if id_ in self._cited]
        standing = [passage for passage in own if passage not in self._successors]
        gone = [passage for passage in own if passage in self._successors]
        working = verdict.get("working", []) if verdict else []
        figures = figures_in(" ; ".join([sentence["text"], *working]), self._language)
        unbacked = figures.keys() - _figures(filter(is_citable, standing)) if figures else set()
        if not gone and sentence["author"] != "imported":
            gone = [old for old, given in self._old_figures.items() if unbacked & given][:2]
            gone = gone or ([] if own else self._among_gone.nearest(sentence["text"], limit=1))
        successors = [new for old in gone for new in self._successors[old]]
        lost = {value for old in gone for value in self._old_figures[old] - _figures(self._successors[old])}
        # A piece in another language than its sources shares its words only with the passages it cites.
        context = [suspect.page, suspect.heading, *suspect.before[-1:], *(p.text for p in standing)]
        nearest = self._changes.among_new.nearest(sentence["text"], " ".join(context))
        seen = own if confirmed(verdict) or (verdict and sentence["author"] == "model") else []
        news = [new for new in dict.fromkeys([*successors, *_within_budget(nearest)]) if new not in seen]
        return replace(
            suspect,
            standing=tuple(standing),
            news=tuple(news),
            gone=tuple(gone),
            lost=tuple(text for value, text in figures.items() if value in unbacked & lost),
        )

    def worked_out(self, suspect: Suspect, above: Sequence[Suspect]) -> Suspect:
        """A figure that no passage gives may follow from one a little further up, so it gets its passages."""
        figures = figures_in(suspect.sentence["text"], self._language).keys() if above else set()
        if not figures or not figures - _figures([*suspect.news, *suspect.standing]):
            return suspect
        is_imported = suspect.sentence["author"] == "imported"
        inputs = [
            each
            for each in above[-2 * SENTENCES_BEFORE :]
            if figures_in(each.sentence["text"], self._language)
            and (each.located.block is suspect.located.block or not is_imported)
        ]
        return replace(
            suspect,
            before=tuple(dict.fromkeys([*(each.sentence["text"] for each in inputs), *suspect.before])),
            news=tuple(dict.fromkeys([*suspect.news, *(new for each in inputs for new in each.news[:1])])),
        )


def _figures(passages: Iterable[Passage]) -> set[object]:
    return {value for p in passages for value in figures_in(" ; ".join([*trail_of(p), p.text]), p.language)}


def _within_budget(passages: Iterable[Passage]) -> Iterator[Passage]:
    words = 0
    for passage in passages:
        is_first, words = not words, words + count_words(passage.text)
        if is_first or words <= EVIDENCE_WORDS:
            yield passage
