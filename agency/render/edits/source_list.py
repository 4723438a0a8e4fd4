"""Finds the source list in a user's copy. It says what the numbers mean, whichever release wrote it."""

from collections.abc import Sequence
from urllib.parse import unquote

from agency.render.citing.citations import Bibliography, Citation
from agency.render.edition import Edition
from agency.render.syntax import one_line, plain_text
from agency.render.wording import wording
from agency.sources.addresses import private_name
from agents.piece.markdown import block_markdown, unmarked
from agents.piece.types import Block, Section
from agents.piece.walk import blocks_in
from agents.text.likeness import likeness

TOUCHED_UP, UNTOUCHED = 0.6, 0.9
"""How like an entry an item must be, under the list's own heading and elsewhere."""
LONGEST_ENTRY = 5_000


class SourceList:
    """Takes the list out of `sections`. What the user wrote in or after it stays."""

    def __init__(self, edition: Edition, bibliography: Bibliography, sections: list[Section]) -> None:
        self._edition = edition
        self._entries = {c: plain_text(c.origin.entry) for c in bibliography.of.values()}
        self._pages = {c.origin.url or _unhashed(edition.passages[c.ids[0]].source): c for c in self._entries}
        self.numbers = {str(citation.number): citation for citation in bibliography.listed}
        self.found: list[Citation] = []
        """In the copy's order."""
        own = {_text(block) for block in blocks_in(edition.piece["sections"])}
        headings = {section["heading"]["text"] for section in edition.piece["sections"]}
        for index, section in reversed(list(enumerate(sections))):
            is_labelled = section["heading"]["text"] == wording(edition.language).sources
            is_added = index > 0 and section["heading"]["text"] not in headings
            blocks = section["blocks"]
            entries = self._entries_in(blocks, own, TOUCHED_UP if is_labelled else UNTOUCHED)
            if entries or (is_labelled and is_added and self.numbers):
                section["blocks"] = [block for at, block in enumerate(blocks) if at not in entries]
                if is_labelled or (is_added and 0 in entries):
                    sections[index - 1]["blocks"] += sections.pop(index)["blocks"]
                break
        # Markdown renumbers a list that has lost an entry, so today's list keeps today's numbers.
        listed = iter(bibliography.listed)
        if not all(citation in listed for citation in self.found):
            self.numbers = {str(at - min(entries) + 1): citation for at, citation in entries.items()}

    def page_at(self, url: str) -> Citation | None:
        """Earlier releases gave the address of a private page too."""
        is_web = url.startswith(("http://", "https://"))
        return self._pages.get(url) or (
            self._pages.get(_unhashed(private_name(unquote(url)))) if is_web else None
        )

    def _entries_in(self, blocks: Sequence[Block], own: set[str], least: float) -> dict[int, Citation]:
        entries: dict[int, Citation] = {}
        for at, block in enumerate(blocks):
            is_an_item = block.get("within", [">"])[-1] != ">"
            if (
                self._entries
                and is_an_item
                and (text := _text(block)) not in own
                and not text[LONGEST_ENTRY:]
            ):
                # Files with no title have the same entry, and come in order.
                said, taken = plain_text(text), set(entries.values())
                page = self.page_at(said.rpartition(" ")[2])
                fits = {c: self._fit(said, c, page, least) for c in self._entries}
                best = max(fits, key=lambda c: (fits[c], bool(c.number), c not in taken))
                if fits[best] >= least:
                    entries[at] = best
        self.found = list(entries.values())
        return entries

    def _fit(self, said: str, citation: Citation, page: Citation | None, least: float) -> float:
        """Earlier releases gave every place, or a single one, and ended on the address or the file's name."""
        passage, name = self._edition.passages[citation.ids[0]], citation.origin.name
        has_address = page is citation or said.casefold() == name.casefold() or said.endswith(f" {name}")
        has_title = said.startswith((citation.origin.title, one_line(passage.name), name))
        is_old = has_address and (has_title or least == TOUCHED_UP or not passage.title)
        return likeness(said, self._entries[citation]) + is_old


def _text(block: Block) -> str:
    return one_line(block_markdown(block, unmarked))


def _unhashed(label: str) -> str:
    return label.rpartition(" (")[0] or label
