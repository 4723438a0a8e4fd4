"""A source as the index and the journal hold it."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from agency.errors import InputError, SourceError
from agency.sources.addresses import has_private_host, is_share_link
from agency.sources.blocks import Contents, clean
from agency.sources.given import is_url
from agency.sources.raw_tables import Stored, stored_tables
from agency.sources.stored import cleaned
from agents.ports import Passage, document_name

LANGUAGE_SAMPLE = 8


@dataclass(frozen=True)
class Entry:
    """A document's name in the index. The digest covers its passages, and none of the rest."""

    digest: str
    source: str
    title: str
    language: str
    words: int
    date: str = ""
    url: str = ""
    address: str = ""
    """Where a page is fetched again. It may hold a secret, so it is never shown."""

    @property
    def name(self) -> str:
        return document_name(self.title, self.source)


@dataclass(frozen=True)
class Document:
    entry: Entry
    passages: tuple[Passage, ...]
    warnings: tuple[str, ...] = field(default=(), compare=False)
    """What could not be read of it."""
    tables: Sequence[Stored] = field(default=(), compare=False)

    def to_json(self) -> dict[str, Any]:
        rows = [[p.text, p.heading, p.page, list(p.parents), p.speaker] for p in self.passages]
        body = {"entry": asdict(self.entry), "passages": rows, "warnings": list(self.warnings)}
        return body | ({"tables": self.tables} if self.tables else {})

    @classmethod
    def from_json(cls, value: Mapping[str, Any]) -> "Document":
        entry = Entry(**cleaned(value["entry"]))
        passages = tuple(passage_of(entry, i, *row) for i, row in enumerate(value["passages"]))
        return cls(entry, passages, tuple(value.get("warnings", ())), value.get("tables", ()))


def passage_of(
    entry: Entry,
    position: int,
    text: str,
    heading: str,
    page: int | None,
    parents: Sequence[str] = (),
    speaker: str = "",
) -> Passage:
    place = (heading, page, entry.language, position, tuple(parents))
    return Passage(text, entry.source, entry.title, *place, entry.date, entry.url, speaker)


def partly_read(source: str, warning: str) -> str:
    return f"Read only part of {source}: {warning}"


def from_contents(
    contents: Contents, *, source: str, title: str, language: str = "en", address: str = ""
) -> Document:
    """`language` is assumed when the text is too short to tell."""
    from agency.sources.coverage import gaps, unsettled_speakers, unsettled_tables
    from agency.sources.dates import dateline
    from agency.sources.passages import cut
    from agents.text.language import detect_language
    from agents.text.words import count_words

    rows, blocks, words = [], [], 0
    for text, place, own in cut(contents.blocks):
        rows.append((text, *place))
        blocks.append(own)
        words += count_words(text)
    sample = rows[:: max(1, len(rows) // LANGUAGE_SAMPLE)]
    # The rows of a table repeat their caption, and one word of that would decide.
    prose = dict.fromkeys(part for row in sample for part in row[0][:300].partition("```")[0].split(". "))
    language = detect_language(". ".join(prose), default=language)
    digest = hashlib.sha256(json.dumps([language, rows]).encode()).hexdigest()[:32]
    date = contents.date or dateline(contents.blocks)
    address = address or (source if is_url(source) else "")
    url = "" if address or is_share_link(contents.url) or has_private_host(contents.url) else contents.url
    entry = Entry(digest, source, title, language, words, date, url, address)
    passages = tuple(passage_of(entry, i, *row) for i, row in enumerate(rows))
    kept = (text for p in passages for text in (p.text, p.heading, *p.parents))
    doubts = [*unsettled_tables(contents.blocks), *unsettled_speakers(contents.blocks)]
    warnings = (*contents.warnings, *doubts, *gaps(contents.plain, kept))
    return Document(entry, passages, warnings, stored_tables(passages, blocks))


def from_pipe(text: str) -> Document:
    """Standard input, which may be a page straight from curl."""
    source, title = "stdin", "Standard input"
    if not re.match(r"(?is)\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)?<(?:!doctype html|html)\b", text[:4000]):
        return from_text(text, source=source, title=title)
    from agency.sources.files import read_contents

    try:
        contents = read_contents(text, "html")
    except SourceError as error:
        raise InputError(f"Cannot read standard input: {error}") from error
    return from_contents(contents, source=source, title=contents.title or title)


def from_text(text: str, *, source: str, title: str) -> Document:
    """Notes or piped text."""
    from agency.sources.readers.plain import read_notes

    return from_contents(read_notes(text), source=source, title=clean(title))
