"""Chooses the format of a file by its extension."""

from importlib.util import find_spec
from pkgutil import resolve_name

from agency.errors import InputError
from agency.render.edition import Edition

MARKDOWN_SUFFIXES = (".md", ".markdown", ".txt")
WRITERS = {
    **dict.fromkeys(MARKDOWN_SUFFIXES, "as_markdown:to_markdown"),
    **dict.fromkeys((".html", ".htm"), "as_html:to_html"),
    ".docx": "word.typesetting:to_docx",
    ".pdf": "as_pdf:to_pdf",
    ".json": "as_json:to_json",
    ".csv": "as_csv:to_csv",
}
"""By name, so that no command waits for the libraries of every format."""
SUFFIXES = tuple(WRITERS)


def require_pdf() -> None:
    if not find_spec("typst"):
        raise InputError(
            "A PDF needs the extra [pdf]. In the project's folder, run: "
            "uv tool install '.[pdf]' --constraints requirements.lock"
        )


def render(edition: Edition, suffix: str) -> bytes:
    """The bytes of the file. The same piece always gives the same ones."""
    if suffix.lower() not in WRITERS:
        raise InputError(f"No format has the extension {suffix!r}. Use one of {', '.join(WRITERS)}.")
    if suffix.lower() == ".pdf":
        require_pdf()
    edition = edition if suffix.lower() in (*MARKDOWN_SUFFIXES, ".json") else edition.for_readers
    written: str | bytes = resolve_name(f"agency.render.{WRITERS[suffix.lower()]}")(edition)
    return written.encode() if isinstance(written, str) else written
