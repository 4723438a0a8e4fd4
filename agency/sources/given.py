"""Paths, URLs and text as the user gives them."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from agency.errors import InputError, SourceError
from agency.sources.addresses import has_secret, shown_address
from agency.sources.limits import MAX_TEXT_BYTES, megabytes


def read_document(path: Path) -> str:
    """The text of a document as Markdown. Any other file is taken for text, and comes back as it is."""
    from agency.sources.files import TYPES, read_text

    if TYPES.get(path.suffix.lower()) in (None, "table", "text", "markdown"):
        return read_plain(path)
    try:
        return read_text(path)
    except SourceError as error:
        raise InputError(str(error)) from error


def read_plain(path: Path) -> str:
    """A text file that the user brought, in whatever encoding."""
    try:
        with path.open("rb") as file:
            return _text_in(file)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except SourceError as error:
        raise InputError(f"Cannot read {path}: {error}") from error


StrPath = str | os.PathLike[str]


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def located(sources: Sequence[StrPath] | StrPath | None) -> list[str]:
    """URLs as they are, and paths made absolute, so that a thread resumes from any folder."""
    found = []
    listed = [sources] if isinstance(sources, str | os.PathLike) else sources or ()
    for source in (os.fspath(each) for each in listed):
        if source == "-" or is_url(source):
            found.append(source)
        elif source.strip() and os.path.exists(path := os.path.abspath(os.path.expanduser(source))):  # noqa: PTH100, PTH110, PTH111
            found.append(path)
        else:
            shown = shown_address(source) if has_secret(source) else source
            raise InputError(
                f"The source {shown!r} does not exist. Check the path, or start a URL with https://."
            )
    return list(dict.fromkeys(found))


def read_stdin() -> str:
    try:
        return _text_in(sys.stdin.buffer)
    except SourceError as error:
        raise InputError(f"Cannot read standard input: {error}") from error


def _text_in(file: BinaryIO) -> str:
    from agency.encoding import decode

    if len(data := file.read(MAX_TEXT_BYTES + 1)) > MAX_TEXT_BYTES:
        raise SourceError(
            f"it is larger than the limit of {megabytes(MAX_TEXT_BYTES)}. Split it into smaller files."
        )
    return decode(data)
