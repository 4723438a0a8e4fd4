"""Picks the reader for a file."""

import struct
import zlib
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

from agency.encoding import decode
from agency.errors import SourceError
from agency.sources.blocks import Contents
from agency.sources.limits import MAX_PACKED_BYTES, MAX_TEXT_BYTES, require_within


class Reader(NamedTuple):
    name: str
    function: str
    """Within `readers`. It is imported when needed, because a search over cached files needs none."""
    takes_text: bool
    suffixes: str
    media_types: str


OFFICE = "application/vnd.openxmlformats-officedocument"
OPEN_DOCUMENT = "application/vnd.oasis.opendocument"
READERS = {
    "pdf": Reader("a PDF", "pdf.layout.read_pdf", False, ".pdf", "application/pdf"),
    "docx": Reader(
        "a Word document", "office.word.read_word", False, ".docx", f"{OFFICE}.wordprocessingml.document"
    ),
    "pptx": Reader(
        "a PowerPoint deck",
        "office.slides.read_slides",
        False,
        ".pptx",
        f"{OFFICE}.presentationml.presentation",
    ),
    "xlsx": Reader(
        "an Excel workbook",
        "office.workbook.read_workbook",
        False,
        ".xlsx .xlsm .xls",
        f"{OFFICE}.spreadsheetml.sheet application/vnd.ms-excel",
    ),
    "odt": Reader(
        "OpenDocument text", "office.opendocument.read_odt", False, ".odt", f"{OPEN_DOCUMENT}.text"
    ),
    "ods": Reader(
        "an OpenDocument sheet", "office.opendocument.read_ods", False, ".ods", f"{OPEN_DOCUMENT}.spreadsheet"
    ),
    "epub": Reader("an e-book", "epub.read_epub", False, ".epub", "application/epub+zip"),
    "mail": Reader("an e-mail", "mail.read_mail", False, ".eml", "message/rfc822"),
    "html": Reader(
        "a web page", "html.read_html", True, ".html .htm .xhtml", "text/html application/xhtml+xml"
    ),
    "markdown": Reader(
        "Markdown", "markdown.read_markdown", True, ".md .markdown .mdown .mdx", "text/markdown"
    ),
    "text": Reader("text", "plain.read_plain", True, ".txt .text", ""),
    "rst": Reader("reStructuredText", "rst.read_rst", True, ".rst", "text/x-rst"),
    "asciidoc": Reader("AsciiDoc", "asciidoc.read_asciidoc", True, ".adoc .asciidoc", "text/asciidoc"),
    "table": Reader(
        "a table", "spreadsheet.read_csv", True, ".csv .tsv", "text/csv text/tab-separated-values"
    ),
    "subtitles": Reader(
        "subtitles", "transcript.read_subtitles", True, ".vtt .srt", "text/vtt application/x-subrip"
    ),
}
TYPES = {"": "text"} | {suffix: name for name, each in READERS.items() for suffix in each.suffixes.split()}
MEDIA_TYPES = {media: name for name, each in READERS.items() for media in each.media_types.split()}
# How parsers fail on a malformed file. One such file must not stop a whole folder.
PARSER_FAULTS = (
    *(ValueError, LookupError, TypeError, AttributeError, SyntaxError, RuntimeError, ArithmeticError),
    *(AssertionError, EOFError, OSError, BadZipFile, zlib.error, struct.error),
)
SUPPORTED = "PDF, DOCX, XLSX, PPTX, OpenDocument, EPUB, EML, HTML, Markdown, text, CSV, VTT or SRT"


def type_of(path: Path) -> str:
    if path.suffix.lower() not in TYPES:
        raise unsupported(path)
    return TYPES[path.suffix.lower()]


def read_bytes(path: Path) -> bytes:
    limit = MAX_TEXT_BYTES if READERS[type_of(path)].takes_text else MAX_PACKED_BYTES
    try:
        require_within(limit, path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise unreadable(error) from error


def unsupported(path: Path) -> SourceError:
    return SourceError(f"{path.suffix.lower()!r} is not a supported type. Save it as {SUPPORTED}.")


def unreadable(error: OSError) -> SourceError:
    return SourceError(f"it cannot be opened ({error.strerror}). Check its path and permissions.")


def read_contents(data: bytes | str, type_: str, **options: bool) -> Contents:
    """`options` are the reader's own."""
    if not data.strip():
        raise SourceError("it is empty.")
    module, _, function = READERS[type_].function.rpartition(".")
    read: Callable[..., Contents] = getattr(import_module(f"agency.sources.readers.{module}"), function)
    try:
        return read(
            decode(data) if READERS[type_].takes_text and isinstance(data, bytes) else data, **options
        )
    except PARSER_FAULTS as error:
        raise SourceError(f"it is damaged, or not {READERS[type_].name}. Save or export it again.") from error
