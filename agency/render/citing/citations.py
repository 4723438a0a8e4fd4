"""Which documents a piece cites, and the sentences that show their marks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from agency.render.citing.origins import Origin, origin
from agency.render.edition import Edition
from agents.piece.types import ENTRY, Block, Sentence
from agents.piece.walk import blocks_in, paragraphs
from agents.ports import Passage

Marks = dict["Citation", list[str]]
"""The citations that one sentence shows, each with the passages behind it."""
NO_LIST = f"{ENTRY}*"
"""In the piece's wording, it says that the user took the whole list out."""


def entry_key(passage: Passage) -> str:
    """Names its document in the piece's wording."""
    return f"{ENTRY}{passage.public_url or passage.source}"


@dataclass(frozen=True, eq=False)
class Citation:
    """One document, and the passages cited from it."""

    origin: Origin
    ids: list[str]
    number: int | None
    """None if it is linked, or not shown."""
    key: str
    entry: str
    """Its line in the source list, as Markdown. Empty if the user took it out."""


class Bibliography:
    """A piece's citations, numbered in order of first use."""

    def __init__(self, edition: Edition) -> None:
        passages, style = edition.passages, edition.citations
        blocks = blocks_in(edition.piece["sections"])
        used = (id_ for block in blocks for sentence in _prose([block]) for id_ in _cites(sentence))
        shown = dict.fromkeys(id_ for id_ in used if id_ in passages)
        documents: dict[str, list[str]] = {}
        for id_ in {**shown, **passages}:
            documents.setdefault(entry_key(passages[id_]), []).append(id_)
        self.of: dict[str, Citation] = {}
        """By passage id."""
        self.used: list[Citation] = []
        self.listed: list[Citation] = []
        self.linked: list[Citation] = []
        for key, ids in documents.items():
            where = origin(
                [passages[id_] for id_ in ids if id_ in shown or ids[0] not in shown], edition.words
            )
            entry = "" if NO_LIST in edition.own_words else edition.own_words.get(key, where.entry)
            is_used = ids[0] in shown and style != "none"
            is_linked = is_used and style == "links" and bool(where.url)
            is_listed = is_used and not is_linked and bool(entry and (where.url or not edition.own_voice))
            citation = Citation(where, ids, len(self.listed) + 1 if is_listed else None, key, entry)
            self.of |= dict.fromkeys(ids, citation)
            self.used += [citation] * is_used
            self.listed += [citation] * is_listed
            self.linked += [citation] * is_linked
        self.marks: dict[str, Marks] = {}
        """By sentence id. A piece with one source has none, since its list says it all."""
        for section in edition.piece["sections"] if self.used[1:] else ():
            for paragraph in paragraphs(section["blocks"]):
                self.marks.update(self._in_runs([b for b in paragraph if b["kind"] != "table"]))
                for table in (block for block in paragraph if block["kind"] == "table"):
                    self.marks.update(self._in_table(table["sentences"]))

    def cited_by(self, sentence: Sentence) -> set[Citation]:
        return {self.of[id_] for id_ in _cites(sentence) if id_ in self.of}

    def _in_runs(self, blocks: Sequence[Block]) -> Iterator[tuple[str, Marks]]:
        """A sentence passes its marks on to the next claim, if that cites the same documents."""
        run: list[Sentence] = []
        for sentence in filter(_claims, _prose(blocks)):
            if run and not self.cited_by(run[-1]) <= self.cited_by(sentence):
                yield run[-1]["id"], self._marks(run)
                run = []
            run.append(sentence)
        if run:
            yield run[-1]["id"], self._marks(run)

    def _in_table(self, rows: Sequence[Sentence]) -> Iterable[tuple[str, Marks]]:
        """If all its rows cite the same documents, the header shows them once."""
        claims = [row for row in rows if _cites(row) or (_claims(row) and row is not rows[0])]
        if claims[1:] and all(self.cited_by(row) == self.cited_by(claims[0]) for row in claims):
            return [(rows[0]["id"], self._marks(claims))]
        return [(row["id"], self._marks([row])) for row in claims]

    def _marks(self, sentences: Iterable[Sentence]) -> Marks:
        marks: Marks = {}
        for id_ in dict.fromkeys(id_ for sentence in sentences for id_ in _cites(sentence)):
            if id_ in self.of and self.of[id_].number:
                marks.setdefault(self.of[id_], []).append(id_)
        return dict(sorted(marks.items(), key=lambda each: each[0].number or 0))


def _prose(blocks: Iterable[Block]) -> list[Sentence]:
    """What can take a mark."""
    return [s for block in blocks if block["kind"] in ("paragraph", "table") for s in block["sentences"]]


def _claims(sentence: Sentence) -> bool:
    return not sentence["verdict"] or sentence["verdict"]["ruling"] != "no_claim"


def _cites(sentence: Sentence) -> list[str]:
    return sentence["cites"] if _claims(sentence) else []
