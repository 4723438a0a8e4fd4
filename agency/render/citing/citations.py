"""Turns the Writer's marks, such as [E12], into the numbers and links that a reader sees."""

import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace

from agency.render.citing.anchors import anchors
from agency.render.citing.gathering import MARKS, Splice, as_marks, gathered, ids_in, spliced
from agency.render.citing.origins import Origin, origin, places
from agency.render.escaping import literal
from agency.render.piece import Part, Piece
from agency.render.syntax import outside_code, printable, replace_outside_code
from agency.render.wording import wording
from agents.text.prose import CITE, Sentence, sentences

NUMBER = re.compile(r"(?<!\\)\[(\d+)\](?!\()")
EARLY_SENTENCES = 6
"""A link goes in one of the first so many sentences that cite its page."""


@dataclass(eq=False)
class Citation:
    """One document, or one place in it if the piece is numbered by place, and the passages cited from it."""

    origin: Origin
    number: int | None
    """None when it is shown as a link."""
    ids: list[str] = field(default_factory=list)
    markdown: str = ""
    """What stands where it is cited. Nothing, if its link is on some words of the text."""


class Citations:
    """A piece's citations, numbered in order of first use."""

    def __init__(self, piece: Piece) -> None:
        self._piece = piece
        self._by_place: dict[tuple[str, str], Citation] = {}
        self._by_id: dict[str, Citation] = {}
        self._links: dict[str, list[Splice]] = {part.id: [] for part in piece.parts}
        self.linked: dict[str, str] = {}
        """Each link that was added to the text, and the words that stood there without it."""
        self.listed: list[Citation] = []
        """The entries of the source list."""
        for part in piece.parts if piece.citations != "none" else ():
            for id_ in cited_ids(part.text):
                self._add(id_)
        for citation in self.all() if piece.numbering == "document" else ():
            used = places([piece.passages[id_] for id_ in citation.ids], wording(piece.language))
            citation.origin = replace(citation.origin, place=used)
            if not citation.number:
                self._link(citation)

    def all(self) -> list[Citation]:
        return list(self._by_place.values())

    def group(self, ids: Iterable[str]) -> dict[Citation, list[str]]:
        """The citations that show as a mark for `ids`, each once."""
        groups: dict[Citation, list[str]] = {}
        for id_ in dict.fromkeys(ids):
            if id_ in self._by_id and self._by_id[id_].markdown:
                groups.setdefault(self._by_id[id_], []).append(id_)
        return groups

    def placed(self, part: Part) -> str:
        """Its text with the links in, and with marks only where a reader sees them."""
        return spliced(printable(part.text), [*self._runs(part), *self._links[part.id]])

    def placed_sentences(self, part: Part) -> list[tuple[Sentence, str]]:
        """Each sentence, and the same as `placed` has it but for the links."""
        text, runs = printable(part.text), self._runs(part)
        return [(unit, spliced(text, runs, unit.start, unit.end)) for unit in sentences(text)]

    def replace(self, text: str, show: Callable[[list[str]], str]) -> str:
        """Replace each run of marks with `show(ids)`. Code, and a mark that names no passage, stay."""

        def replacement(run: re.Match[str]) -> str:
            ids = ids_in(run[0])
            strangers = as_marks(id_ for id_ in ids if id_ not in self._piece.passages)
            known = [id_ for id_ in ids if id_ in self._piece.passages]
            return _set_apart(run, strangers + show(known)) if known else run[0]

        return replace_outside_code(MARKS, replacement, text)

    def to_markdown(self, text: str) -> str:
        numbers = {str(citation.number) for citation in self.listed}
        text = replace_outside_code(
            NUMBER, lambda match: rf"\[{match[1]}\]" if match[1] in numbers else match[0], text
        )
        return self.replace(text, self._markdown)

    def _markdown(self, ids: list[str]) -> str:
        cited = list(self.group(ids))
        if self._piece.numbering == "document":
            cited.sort(key=lambda citation: citation.number or 0)
        numbers = "".join(citation.markdown for citation in cited if citation.number)
        links = ", ".join(citation.markdown for citation in cited if not citation.number)
        return f"({links}) {numbers}".rstrip() if links else numbers

    def _runs(self, part: Part) -> list[Splice]:
        def sources(ids: list[str]) -> set[Hashable]:
            return set(self.group(ids)) if all(id_ in self._by_id for id_ in ids) else set()

        if self._piece.numbering == "place":
            return []
        claimless = {claim.text for claim in part.claims if claim.verdict == "no_claim"}
        return list(gathered(printable(part.text), sources, claimless))

    def _add(self, id_: str) -> None:
        passage = self._piece.passages.get(id_)
        if passage is None or id_ in self._by_id:
            return
        where = origin(passage, wording(self._piece.language))
        linked = self._piece.citations == "links" and bool(where.url)
        by_place = self._piece.numbering == "place"
        place = (where.url or passage.source, where.place if by_place and not linked else "")
        if place not in self._by_place:
            citation = self._by_place[place] = Citation(where, None)
            if not linked:
                self.listed.append(citation)
                citation.number, citation.markdown = len(self.listed), f"[{len(self.listed)}]"
            elif by_place:
                citation.markdown = f"[{literal(where.name)}]({where.url})"
        self._by_place[place].ids.append(id_)
        self._by_id[id_] = self._by_place[place]

    def _link(self, citation: Citation) -> None:
        """Once, on the words that fit best. With none, the page's title follows its first sentence."""
        piece, url, ids = self._piece, citation.origin.url, set(citation.ids)
        texts = {part.id: printable(part.text) for part in piece.parts}
        if any(f"]({url})" in text or f"<{url}>" in text for text in texts.values()):
            return
        citing = [
            (id_, unit) for id_, text in texts.items() for unit in sentences(text) if ids & set(unit.cites)
        ]
        others = [other.origin.title for other in self.all() if other is not citation]
        passages = [piece.passages[id_] for id_ in citation.ids]
        choices = [
            (-fit / (4 + rank), rank, start, end, id_)
            for rank, (id_, unit) in enumerate(citing[:EARLY_SENTENCES])
            for fit, low, high in anchors(unit.raw, passages, others, piece.language)
            for start, end in [(unit.start + low, unit.start + high)]
            if texts[id_][start - 1 : start] not in ("!", "\\")
            and not any(start < link.end and link.start < end for link in self._links[id_])
        ]
        if choices:
            *_, start, end, id_ = min(choices)
            link = f"[{texts[id_][start:end]}]({url})"
        else:
            marks = ((id_, mark) for id_, text in texts.items() for mark in outside_code(MARKS, text))
            id_, mark = next(each for each in marks if ids.intersection(ids_in(each[1][0])))
            start = end = mark.start()
            link = f" ([{literal(citation.origin.title)}]({url}))"
        self._links[id_].append(Splice(start, end, link))
        self.linked[link] = texts[id_][start:end]


def cited_ids(text: str) -> list[str]:
    return [mark[1] for mark in outside_code(CITE, printable(text))]


def _set_apart(run: re.Match[str], shown: str) -> str:
    """Keep the space before a citation, and add one where it would fuse into an image or a link."""
    space = run[0][: run[0].index("[")]
    before, after = run.string[max(0, run.start() - 1) : run.start()], run.string[run.end() : run.end() + 1]
    if not shown:
        return space if after.isalnum() else ""
    if not space and (before == "!" or (before.strip() and shown[0] == "(")):
        space = " "
    return space + shown + (" " if after == "(" else "")
