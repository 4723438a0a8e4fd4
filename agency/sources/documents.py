"""A source as the index and the journal hold it."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from agency.errors import InputError, SourceError
from agency.sources.blocks import Contents, clean
from agents.ports import Passage

LANGUAGE_SAMPLE = 40


@dataclass(frozen=True)
class Entry:
    """A document's name in the index. The digest covers its passages, not its source or title."""

    digest: str
    source: str
    title: str
    language: str
    words: int


@dataclass(frozen=True)
class Document:
    entry: Entry
    passages: tuple[Passage, ...]

    def to_json(self) -> dict[str, Any]:
        return {"entry": asdict(self.entry), "passages": [[p.text, p.heading, p.page] for p in self.passages]}

    @classmethod
    def from_json(cls, value: Mapping[str, Any]) -> "Document":
        entry = Entry(**value["entry"])
        return cls(entry, tuple(passage_of(entry, i, *row) for i, row in enumerate(value["passages"])))


def passage_of(entry: Entry, position: int, text: str, heading: str, page: int | None) -> Passage:
    return Passage(text, entry.source, entry.title, heading, page, entry.language, position)


def from_contents(contents: Contents, *, source: str, title: str, language: str = "en") -> Document:
    """`language` is assumed when the text is too short to tell."""
    from agency.sources.passages import cut
    from agents.text.language import detect_language
    from agents.text.words import count_words

    rows = [(text, *place) for text, place in cut(contents.blocks)]
    sample = rows[:: max(1, len(rows) // LANGUAGE_SAMPLE)]
    language = detect_language(" ".join(row[0][:400] for row in sample), default=language)
    digest = hashlib.sha256(json.dumps([language, rows]).encode()).hexdigest()[:32]
    entry = Entry(digest, source, title, language, sum(count_words(row[0]) for row in rows))
    return Document(entry, tuple(passage_of(entry, i, *row) for i, row in enumerate(rows)))


def from_pipe(text: str) -> Document:
    """Standard input, which may be a page straight from curl."""
    source, title = "stdin", "Standard input"
    if not re.match(r"(?is)\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)?<(?:!doctype html|html)\b", text):
        return from_text(text, source=source, title=title)
    from agency.sources.files import read_contents

    try:
        contents = read_contents(text.encode(errors="replace"), "html")
    except SourceError as error:
        raise InputError(f"Cannot read standard input: {error}") from error
    return from_contents(contents, source=source, title=contents.title or title)


def from_text(text: str, *, source: str, title: str) -> Document:
    """Notes or piped text. Every line counts, even a heading with nothing under it."""
    from agency.sources.readers.markdown import read_notes

    blocks = read_notes(text.encode(errors="replace").decode()).blocks
    following = [block.kind for block in blocks[1:]] + ["heading"]
    kept = [
        replace(block, kind="item") if block.kind == after == "heading" else block
        for block, after in zip(blocks, following, strict=False)
    ]
    return from_contents(Contents("", kept), source=source, title=clean(title))
