"""Finds the source list in a user's copy. It says what the numbers mean, whichever release wrote it."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from urllib.parse import unquote

from agency.render.citing.citations import Bibliography, Citation
from agency.render.edition import Edition
from agency.render.syntax import one_line, plain_text
from agency.render.wording import wording
from agents.piece.markdown import block_markdown, unmarked
from agents.piece.parse import split_inline
from agents.piece.types import Block, Section
from agents.piece.walk import blocks_in
from agents.text.likeness import likeness

TOUCHED_UP, UNTOUCHED = 0.6, 0.9
"""How like an entry an item must be, under the list's own heading and elsewhere."""
LONGEST_ENTRY, MOST_LINES = 5_000, 8


class SourceList:
    """Takes the list out of `sections`. What the user wrote in or after it stays."""

    def __init__(self, edition: Edition, bibliography: Bibliography, sections: list[Section]) -> None:
        self._edition, self.is_old = edition, False
        self._entries = {c: plain_text(c.origin.entry) for c in bibliography.of.values()}
        self.numbers = {str(citation.number): citation for citation in bibliography.listed}
        self._own = {one_line(block_markdown(b, unmarked)) for b in blocks_in(edition.piece["sections"])}
        headings = {section["heading"]["text"] for section in edition.piece["sections"]}
        for index, section in reversed(list(enumerate(sections))):
            is_labelled = section["heading"]["text"] == wording(edition.language).sources
            is_added = index > 0 and section["heading"]["text"] not in headings
            entries, section["blocks"] = self._take(section["blocks"], is_labelled)
            if entries or (is_labelled and is_added and self.numbers):
                if is_labelled or (is_added and 0 in entries):
                    sections[index - 1]["blocks"] += sections.pop(index)["blocks"]
                break
        self.found = list(entries.values())
        """In the copy's order."""
        # Markdown renumbers a list that lost an entry, so a list of today's keeps its numbers.
        listed, first = iter(bibliography.listed), min(entries, default=0)
        if self.is_old or not all(citation in listed for citation in self.found):
            self.numbers = {str(at - first + 1): citation for at, citation in entries.items()}

    def page_at(self, url: str) -> Citation | None:
        return next((citation for citation in self._entries if self._is_at(citation, url)), None)

    def _is_at(self, citation: Citation, url: str) -> bool:
        """Earlier releases gave a private page's address. Its label has … for a secret in the path."""
        if citation.origin.url or "://" not in url:
            return url == citation.origin.url != ""
        label = self._edition.passages[citation.ids[0]].source.rpartition(" (")[0]
        place = url.partition("://")[2].partition("?")[0].partition("#")[0].rstrip("/")
        steps = zip_longest(unquote(label).split("/"), unquote(place).split("/"))
        return all(own in (given, "…") for own, given in steps)

    def _take(self, blocks: Sequence[Block], is_labelled: bool) -> tuple[dict[int, Citation], list[Block]]:
        """The entries by their places, and the other blocks."""
        entries: dict[int, Citation] = {}
        kept: list[Block] = []
        seen: set[Citation] = set()
        for at, block in enumerate(blocks):
            marker, text = block.get("within", [">"])[-1], block_markdown(block, unmarked)
            may_be = (
                marker != ">" if is_labelled else marker[0].isdigit() and self._edition.citations != "none"
            )
            lines = text.split("\n") if may_be and one_line(text) not in self._own else []
            # An entry may be wrapped, or run into a line that was typed under it.
            fits = [
                ((fit, bool(citation.number), citation not in seen, -size), citation)
                for size in range(1, min(len(lines), MOST_LINES) + 1)
                for citation, fit in self._fits(" ".join(lines[:size]), is_labelled)
            ]
            if not fits:
                kept.append(block)
                continue
            # Files with no title have the same entry, and come in order.
            score, entries[at] = max(fits, key=lambda each: each[0])
            seen.add(entries[at])
            self.is_old |= score[0] > 1 and not entries[at].origin.url
            if rest := split_inline("\n".join(block_markdown(block).split("\n")[-score[-1] :])):
                kept.append({"id": "", "kind": "paragraph", "sentences": rest})
        return entries, kept

    def _fits(self, item: str, is_labelled: bool) -> Iterator[tuple[Citation, float]]:
        """Earlier releases gave every place, or a single one, and ended on the address or the file's name."""
        said = plain_text(item[:LONGEST_ENTRY])
        last = said.rpartition(" ")[2]
        for citation, entry in self._entries.items():
            where, passage = citation.origin, self._edition.passages[citation.ids[0]]
            names_the_file = not where.url and f". {said}".casefold().endswith(f". {where.name}".casefold())
            has_title = said.startswith((where.title, one_line(passage.name), where.name))
            has_address = (
                self._is_at(citation, last)
                or names_the_file
                or (has_title and said.endswith(f" {where.name}"))
            )
            fit = likeness(said, entry) + (has_address and (has_title or is_labelled))
            if fit >= (TOUCHED_UP if is_labelled else UNTOUCHED):
                yield citation, fit
