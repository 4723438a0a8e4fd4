"""Posts as rows for a scheduler."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

from agency.errors import InputError
from agency.render.edition import Edition
from agency.render.syntax import PARSER, printable
from agents.piece.markdown import blocks_markdown, unmarked

FORMULA_OPENINGS = tuple("=+-@＝＋－＠")


def to_csv(edition: Edition) -> str:
    rows = _rows(edition)
    if not rows:
        raise InputError(
            "A .csv holds posts, and this piece has none. Export it as .md, .html, .docx or .json, "
            "or make posts from it with: agency repurpose --thread ID --to social"
        )
    return sheet([("date", "platform", "text"), *rows])


def sheet(rows: Iterable[Sequence[str]]) -> str:
    guarded = ([f"'{cell}" if cell.startswith(FORMULA_OPENINGS) else cell for cell in row] for row in rows)
    csv.writer(written := io.StringIO()).writerows(guarded)
    # Without the byte order mark, Excel misreads every accent and emoji.
    return f"\ufeff{written.getvalue()}"


def csv_warnings(edition: Edition) -> Iterator[str]:
    if edition.draft:
        yield "These posts are not finished, and some may be unchecked."
    if any(block["kind"] == "figure" for post in edition.piece["sections"] for block in post["blocks"]):
        yield "A .csv holds no picture or chart. Attach each in your scheduler."
    for number, (*_, text) in enumerate(_rows(edition), 1):
        if text.startswith(FORMULA_OPENINGS):
            yield (
                f"Post {number} starts like a formula, so an apostrophe stands before it. "
                "Take that out in your scheduler."
            )


def _rows(edition: Edition) -> list[list[str]]:
    return [
        [post.get("date", ""), post["platform"], _as_typed(blocks_markdown(blocks, unmarked)).strip()]
        for post in edition.piece["sections"]
        if "platform" in post and (blocks := [block for block in post["blocks"] if block["kind"] != "figure"])
    ]


def _as_typed(markdown: str) -> str:
    """No platform reads Markdown: emphasis goes, and a link's address follows its words."""
    return "\n".join("".join(_words(line)) for line in printable(markdown).split("\n"))


def _words(line: str) -> Iterator[str]:
    address = ""
    for token in PARSER.parseInline(line)[0].children or []:
        if token.type == "link_open":
            address = "" if token.markup == "autolink" else str(token.attrs["href"])
        elif token.type == "link_close":
            yield address and f" {address}"
        else:
            address = "" if token.content == address else address
            yield token.content
