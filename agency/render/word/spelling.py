"""Spells a reviewed paragraph as the piece does, wherever the reviewer changed nothing that shows.

Word holds less than Markdown. It has no relative links, escapes or tags, and one way to mark emphasis.
"""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from agency.render.paragraphs import Paragraph
from agency.render.spans import TextRun, as_markdown, loosely, spans_of
from agents.text.words import WIDE

TOKEN = re.compile(rf"[{WIDE}]|[^\W_{WIDE}]+|\s+|.")
BY_NATURE = {"heading": {"strong"}, "header": {"strong"}, "quote": {"em"}, "caption": {"strong", "em"}}
"""What a paragraph's style gives it. Google Docs sets that on the words themselves."""


class Speller:
    def __init__(self, sent: list[Paragraph], keeps_lines: bool, lost: set[str]) -> None:
        """`lost` is the styles of text that the file can no longer show."""
        self._keeps_lines, self._lost = keeps_lines, lost
        # LibreOffice respells addresses.
        self._urls = {loosely(span.url): span.url for each in sent for cell in each.cells for span in cell}

    def cells(self, new: Paragraph, old: Paragraph | None) -> list[str]:
        ignored = self._lost | BY_NATURE.get(new.look, set())
        ignored |= {"em"} if new.look == "heading" and new.level > 4 else set()
        if not old or len(old.markdown) != len(new.cells):
            return [self._spelled(cell, ignored) for cell in new.cells]
        sentences = [s["text"] for s in old.block["sentences"]] if old.block and not old.cells[1:] else []
        return [
            self._carried(own, self._spelled(cell, ignored), sentences, ignored)
            for own, cell in zip(old.markdown, new.cells, strict=True)
        ]

    def _spelled(self, spans: Iterable[TextRun], ignored: set[str]) -> str:
        plain = (
            s._replace(styles=s.styles - ignored, url=self._urls.get(loosely(s.url), s.url)) for s in spans
        )
        return as_markdown(plain, self._keeps_lines)

    def _carried(self, own: str, new: str, sentences: list[str], ignored: set[str]) -> str:
        """`own`, with the changes that make it read as `new`."""

        def respelled(markdown: str) -> str:
            return self._spelled(spans_of(markdown, self._keeps_lines), ignored)

        if (old := respelled(own)) == new:
            return own
        merged = "".join(_merged(*(TOKEN.findall(text) for text in (own, old, new))))
        if respelled(merged) == respelled(new):
            return merged
        for sentence in sentences:
            new = new.replace(respelled(sentence), sentence, 1)
        return new


def _merged(own: list[str], old: list[str], new: list[str]) -> Iterator[str]:
    # Where each stretch that the piece spells in its own way starts: its end, and that spelling.
    spellings = {
        start: (end, own[low:high]) for tag, start, end, low, high in _steps(old, own) if tag != "equal"
    }
    for tag, at, end, low, high in _steps(old, new):
        yield from new[low:high] if tag != "equal" else ()
        while tag == "equal" and at <= end:
            if at in spellings and spellings[at][0] <= end:
                at, spelling = spellings.pop(at)
                yield from spelling
            else:
                yield from old[at : min(at + 1, end)]
                at += 1


def _steps(old: list[str], new: list[str]) -> list[tuple[str, int, int, int, int]]:
    return list(SequenceMatcher(None, old, new, autojunk=len(new) > 2000).get_opcodes())
