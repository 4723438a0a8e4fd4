"""Picks the reader for a file."""

from pathlib import Path

from agency.errors import SourceError
from agency.sources.blocks import Contents, as_markdown
from agency.sources.encoding import decode
from agency.sources.limits import MAX_PACKED_BYTES, MAX_TEXT_BYTES, megabytes

TYPES = {
    ".pdf": "pdf",
    ".docx": "docx",
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mdx"), "markdown"),
    **dict.fromkeys((".txt", ".text", ".rst", ""), "text"),
    **dict.fromkeys((".csv", ".tsv"), "table"),
}
# How parsers fail on a malformed file. One such file must not stop a whole folder.
PARSER_FAULTS = (ValueError, LookupError, TypeError, AttributeError, SyntaxError, RecursionError)
SUPPORTED = "PDF, DOCX, HTML, Markdown, text, CSV or TSV"


def type_of(path: Path) -> str:
    if path.suffix.lower() not in TYPES:
        raise unsupported(path)
    return TYPES[path.suffix.lower()]


def read_bytes(path: Path) -> bytes:
    limit = MAX_PACKED_BYTES if type_of(path) in ("pdf", "docx") else MAX_TEXT_BYTES
    try:
        if path.stat().st_size > limit:
            raise SourceError(
                f"it is larger than the limit of {megabytes(limit)}. Split it into smaller files."
            )
        return path.read_bytes()
    except OSError as error:
        raise unreadable(error) from error


def unsupported(path: Path) -> SourceError:
    return SourceError(f"{path.suffix.lower()!r} is not a supported type. Save it as {SUPPORTED}.")


def unreadable(error: OSError) -> SourceError:
    return SourceError(f"it cannot be opened ({error.strerror}). Check its path and permissions.")


def read_contents(data: bytes, type_: str) -> Contents:
    if not data.strip():
        raise SourceError("it is empty.")
    try:
        return _read_as(data, type_)
    except PARSER_FAULTS as error:
        raise SourceError(f"it is damaged ({type(error).__name__}). Save or export it again.") from error


def _read_as(data: bytes, type_: str) -> Contents:
    """The readers are imported here because a search over cached files needs none of them."""
    if type_ == "pdf" or data.startswith(b"%PDF-"):
        from agency.sources.readers.pdf import read_pdf

        return read_pdf(data)
    if type_ == "docx":
        from agency.sources.readers.word import read_word

        return read_word(data)
    if type_ == "html":
        from agency.sources.readers.html import read_html

        return read_html(decode(data))
    from agency.sources.readers.markdown import read_markdown
    from agency.sources.readers.plain import read_plain
    from agency.sources.readers.spreadsheet import read_spreadsheet

    readers = {"markdown": read_markdown, "text": read_plain, "table": read_spreadsheet}
    return readers[type_](decode(data))


def read_text(path: Path) -> str:
    """The whole text as Markdown. A Markdown or text file comes back as it was written."""
    try:
        type_, data = type_of(path), read_bytes(path)
        text = decode(data) if type_ in ("markdown", "text") else as_markdown(read_contents(data, type_))
        if not text.strip():
            raise SourceError("it has no text.")
    except SourceError as error:
        raise SourceError(f"Cannot read {path}: {error}") from error
    return text
