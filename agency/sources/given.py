"""Paths, URLs and text as the user gives them."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from agency.encoding import decode
from agency.errors import InputError, SourceError
from agency.options import Paths, listed
from agency.sources.addresses import has_secret, shown_address
from agency.sources.limits import MAX_TEXT_BYTES, require_within


def read_document(path: Path) -> str:
    """The text of a document as Markdown. Any other file is taken for text, and comes back as it is."""
    from agency.sources.blocks import as_markdown
    from agency.sources.files import TYPES, read_bytes, read_contents

    if (type_ := TYPES.get(path.suffix.lower(), "text")) in ("table", "text", "markdown"):
        return read_plain(path)
    with _naming(path):
        # The numbers of a draft's clauses would be checked as its claims' figures.
        options = {"numbered": False} if type_ == "docx" else {}
        if not (text := as_markdown(read_contents(read_bytes(path), type_, **options))).strip():
            raise SourceError("it has no text.")
        return text


def read_plain(path: Path) -> str:
    """A text file that the user brought, in whatever encoding."""
    with _naming(path), path.open("rb") as file:
        return _text_in(file)


StrPath = str | os.PathLike[str]


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def located(sources: Paths | None) -> list[str]:
    """URLs as they are, and paths made absolute, so that a thread resumes from any folder."""
    found = []
    for source in (os.fspath(each) for each in listed(sources)):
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
    with _naming("standard input"):
        return _text_in(sys.stdin.buffer)


@contextmanager
def _naming(source: Path | str) -> Iterator[None]:
    try:
        yield
    except IsADirectoryError as error:
        raise InputError(f"{source} is a folder. Name one file in it.") from error
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror}. Check the path.") from error
    except SourceError as error:
        raise InputError(f"Cannot read {source}: {error}") from error


def _text_in(file: BinaryIO) -> str:
    require_within(MAX_TEXT_BYTES, len(data := file.read(MAX_TEXT_BYTES + 1)))
    return decode(data)
