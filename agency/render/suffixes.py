"""Chooses the format of a file by its extension."""

from importlib.util import find_spec

from agency.errors import InputError
from agency.render.edition import Edition

MARKDOWN_SUFFIXES = (".md", ".markdown", ".txt")
SUFFIXES = (*MARKDOWN_SUFFIXES, ".html", ".htm", ".docx", ".pdf", ".json", ".csv")


def require_pdf() -> None:
    if not find_spec("typst"):
        raise InputError(
            "A PDF needs the extra [pdf]. In the project's folder, run: "
            "uv tool install '.[pdf]' --constraints requirements.lock"
        )


def render(edition: Edition, suffix: str) -> bytes:
    """The bytes of the file. The same piece always gives the same ones."""
    # Each format loads its own libraries, so that no command waits for all of them.
    match suffix.lower():
        case known if known in MARKDOWN_SUFFIXES:
            from agency.render.as_markdown import to_markdown

            return to_markdown(edition).encode()
        case ".html" | ".htm":
            from agency.render.as_html import to_html

            return to_html(edition).encode()
        case ".docx":
            from agency.render.word.typesetting import to_docx

            return to_docx(edition)
        case ".pdf":
            require_pdf()
            from agency.render.as_pdf import to_pdf

            return to_pdf(edition)
        case ".json":
            from agency.render.as_json import to_json

            return to_json(edition).encode()
        case ".csv":
            from agency.render.as_csv import to_csv

            return to_csv(edition).encode()
    raise InputError(f"No format has the extension {suffix!r}. Use one of {', '.join(SUFFIXES)}.")
