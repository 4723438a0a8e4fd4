"""Turns the Writer's marks, such as [E12], into the numbers and links that a reader sees."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from agency.render.escaping import literal
from agency.render.origins import Origin, origin
from agency.render.piece import Piece
from agency.render.syntax import outside_code, printable, replace_outside_code
from agency.render.wording import wording
from agents.text.prose import CITE

MARKS = re.compile(rf"(?:(?<![ \t])[ \t]+)?(?:{CITE.pattern})(?:[ \t]*(?:{CITE.pattern}))*")
NUMBER = re.compile(r"(?<!\\)\[(\d+)\](?!\()")


@dataclass(eq=False)
class Citation:
    """One place in one source, and the passages cited from it."""

    origin: Origin
    number: int | None
    """None when it is shown as a link."""
    ids: list[str] = field(default_factory=list)

    @property
    def markdown(self) -> str:
        return f"[{self.number}]" if self.number else f"[{literal(self.origin.name)}]({self.origin.url})"


class Citations:
    """A piece's citations, numbered in order of first use."""

    def __init__(self, piece: Piece) -> None:
        self._piece = piece
        self._by_place: dict[tuple[str, str], Citation] = {}
        self._by_id: dict[str, Citation] = {}
        self.listed: list[Citation] = []
        """The entries of the source list."""
        if piece.citations != "none":
            for part in piece.parts:
                for id_ in cited_ids(part.text):
                    self._add(id_)

    def all(self) -> list[Citation]:
        return list(self._by_place.values())

    def group(self, ids: Iterable[str]) -> dict[Citation, list[str]]:
        """The citations that stand for `ids`, each once."""
        groups: dict[Citation, list[str]] = {}
        for id_ in dict.fromkeys(ids):
            if id_ in self._by_id:
                groups.setdefault(self._by_id[id_], []).append(id_)
        return groups

    def replace(self, text: str, show: Callable[[list[str]], str]) -> str:
        """Replace each run of marks with `show(ids)`. Code, and a mark that names no passage, stay."""

        def replacement(run: re.Match[str]) -> str:
            ids = _ids(run[0])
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
        cited = self.group(ids)
        numbers = "".join(citation.markdown for citation in cited if citation.number)
        links = ", ".join(citation.markdown for citation in cited if not citation.number)
        return f"({links}) {numbers}".rstrip() if links else numbers

    def _add(self, id_: str) -> None:
        passage = self._piece.passages.get(id_)
        if passage is None or id_ in self._by_id:
            return
        where = origin(passage, wording(self._piece.language))
        linked = self._piece.citations == "links" and bool(where.url)
        place = (where.url or passage.source, "" if linked else where.place)
        if place not in self._by_place:
            self._by_place[place] = Citation(where, None if linked else len(self.listed) + 1)
            if not linked:
                self.listed.append(self._by_place[place])
        self._by_place[place].ids.append(id_)
        self._by_id[id_] = self._by_place[place]


def cited_ids(text: str) -> list[str]:
    return [mark[0][1:-1] for mark in outside_code(CITE, printable(text))]


def as_marks(ids: Iterable[str]) -> str:
    return "".join(f"[{id_}]" for id_ in ids)


def _ids(marks: str) -> list[str]:
    return [mark[0][1:-1] for mark in CITE.finditer(marks)]


def _set_apart(run: re.Match[str], shown: str) -> str:
    """Keep the space before a citation, and add one where it would fuse into an image or a link."""
    space = run[0][: run[0].index("[")]
    before, after = run.string[: run.start()][-1:], run.string[run.end() :][:1]
    if not shown:
        return space if after.isalnum() else ""
    if not space and (before == "!" or (before.strip() and shown[0] == "(")):
        space = " "
    return space + shown + (" " if after == "(" else "")
