"""Finds the source list in a user's copy: what its numbers mean, and how the user has reworded it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest
from urllib.parse import unquote

from agency.render.citing.citations import NO_LIST, Bibliography, Citation
from agency.render.edition import Edition
from agency.render.spans import spans_of
from agency.render.syntax import one_line, plain_text
from agents.piece.markdown import block_markdown, unmarked
from agents.piece.parse import split_inline
from agents.piece.types import Block, Section
from agents.piece.walk import blocks_in
from agents.text.likeness import likeness

TOUCHED_UP, UNTOUCHED = 0.6, 0.9
"""How like an entry an item must be, under the list's own heading and elsewhere."""
LONGEST_ENTRY, MOST_LINES = 5_000, 8

Entries = dict[int, tuple[Citation, list[str]]]
"""By its place among a section's blocks, what an entry cites and its lines."""


class SourceList:
    """Takes the list out of `sections`. What the user wrote in or after it stays."""

    def __init__(self, edition: Edition, bibliography: Bibliography, sections: list[Section]) -> None:
        self._edition, self._listed = edition, bibliography.listed
        self._citations = list(dict.fromkeys(bibliography.of.values()))
        self._own = {one_line(block_markdown(b, unmarked)) for b in blocks_in(edition.piece["sections"])}
        self._heading, entries = self._take(sections)
        self._typed = [(citation, one_line("\n".join(lines))) for citation, lines in entries.values()]
        self.found = [citation for citation, _ in self._typed]
        """In the copy's order."""
        self.is_old = len(set(self.found)) < len(self.found) or any(
            not citation.origin.url and self._ends_on_its_address(plain_text(text), citation)
            for citation, text in self._typed
        )
        """An earlier release wrote it. Those named private files and pages, or listed each place apart."""
        # Markdown renumbers a list that lost an entry, so a list of today's keeps its numbers.
        self.numbers = {str(citation.number): citation for citation in self._listed}
        listed = iter(self._listed)
        if self.is_old or not all(citation in listed for citation in self.found):
            self.numbers = {str(at - min(entries) + 1): citation for at, (citation, _) in entries.items()}

    def wording(self, cited: Sequence[Citation]) -> dict[str, str | None]:
        """The user's changes to the list. An entry that went with its last citation is none."""
        missing = [citation for citation in self._listed if citation in cited and citation not in self.found]
        if not self.found:
            return {NO_LIST: ""} if missing else {}
        changes: dict[str, str | None] = {NO_LIST: None}
        if self._heading != self._edition.words.sources:
            changes["sources"] = self._heading
        if not self.is_old:
            changes |= {citation.key: "" for citation in missing}
            changes |= {c.key: text for c, text in self._typed if spans_of(text) != spans_of(c.entry)}
        return changes

    def page_at(self, url: str) -> Citation | None:
        return next((citation for citation in self._citations if self._is_at(citation, url)), None)

    def _take(self, sections: list[Section]) -> tuple[str, Entries]:
        headings = {section["heading"]["text"] for section in self._edition.piece["sections"]}
        for index, section in reversed(list(enumerate(sections))):
            heading, blocks = section["heading"]["text"], section["blocks"]
            is_added = index > 0 and heading not in headings
            is_labelled = bool(heading) and heading == self._edition.words.sources
            items = {at: each for at, b in enumerate(blocks) if (each := self._lines(b, is_labelled))}
            entries = self._recognised(items, is_labelled)
            has_its_shape = section is sections[-1] and len(blocks) == len(items) == len(self._listed)
            if not entries and is_added and (is_labelled or has_its_shape) and 0 in items and self._listed:
                entries = {0: (self._listed[0], items[0])}
            if not (entries or (is_labelled and is_added and self._listed)):
                continue
            entries = self._with_rewritten(entries, items)
            section["blocks"] = list(_without(entries, blocks))
            if not (is_labelled or (is_added and 0 in entries)):
                return "", entries
            sections[index - 1]["blocks"] += sections.pop(index)["blocks"]
            return heading, entries
        return "", {}

    def _lines(self, block: Block, is_labelled: bool) -> list[str]:
        """Of a list item that may be an entry."""
        marker, text = block.get("within", [">"])[-1], block_markdown(block, unmarked)
        may_be = marker != ">" if is_labelled else marker[0].isdigit() and self._edition.citations != "none"
        return text.split("\n") if may_be and one_line(text) not in self._own else []

    def _recognised(self, items: dict[int, list[str]], is_labelled: bool) -> Entries:
        entries: Entries = {}
        seen: set[Citation] = set()
        for number, (at, lines) in enumerate(items.items(), 1):
            # An entry may be wrapped, or run into a line that was typed under it.
            # Files with no title have the same entry, and come in order.
            fits = [
                ((fit, c not in seen, c.number == number, bool(c.number), -size), c, lines[:size])
                for size in range(1, min(len(lines), MOST_LINES) + 1)
                for c, fit in self._fits(" ".join(lines[:size]), is_labelled)
            ]
            if fits:
                entries[at] = max(fits, key=lambda each: each[0])[1:]
                seen.add(entries[at][0])
        return entries

    def _with_rewritten(self, entries: Entries, items: dict[int, list[str]]) -> Entries:
        """An item that stands where an entry is missing is that entry, in the user's own words."""
        for step in (1, -1):
            following = dict(pairwise(self._listed[::step]))
            for at in list(items)[::step]:
                missing = following.get(entries[at - step][0]) if at - step in entries else None
                if missing and at not in entries and all(missing is not c for c, _ in entries.values()):
                    entries[at] = missing, items[at]
        return dict(sorted(entries.items()))

    def _fits(self, item: str, is_labelled: bool) -> Iterator[tuple[Citation, float]]:
        said = plain_text(item[:LONGEST_ENTRY])
        for citation in self._citations:
            where, passage = citation.origin, self._edition.passages[citation.ids[0]]
            has_title = said.startswith((where.title, one_line(passage.name), where.name))
            fit = max(likeness(said, plain_text(entry)) for entry in {citation.entry, where.entry})
            fit += (has_title or is_labelled) and self._ends_on_its_address(said, citation)
            if fit >= (TOUCHED_UP if is_labelled else UNTOUCHED):
                yield citation, fit

    def _ends_on_its_address(self, said: str, citation: Citation) -> bool:
        """Or on its file's name or its host, as in earlier releases."""
        has_name = f" {said}".casefold().endswith(f" {citation.origin.name}".casefold())
        return has_name or self._is_at(citation, said.rpartition(" ")[2])

    def _is_at(self, citation: Citation, url: str) -> bool:
        """Earlier releases gave a private page's address. Its label has … for a secret in the path."""
        if citation.origin.url or "://" not in url:
            return url == citation.origin.url != ""
        label = self._edition.passages[citation.ids[0]].source.rpartition(" (")[0]
        place = url.partition("://")[2].partition("?")[0].partition("#")[0].rstrip("/")
        steps = zip_longest(unquote(label).split("/"), unquote(place).split("/"))
        return all(own in (given, "…") for own, given in steps)


def _without(entries: Entries, blocks: Sequence[Block]) -> Iterator[Block]:
    for at, block in enumerate(blocks):
        if at not in entries:
            yield block
        elif rest := split_inline("\n".join(block_markdown(block).split("\n")[len(entries[at][1]) :])):
            yield {"id": "", "kind": "paragraph", "sentences": rest}
