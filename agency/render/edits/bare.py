"""A text without the apparatus that publishing adds, so that a finished piece can be checked or reused."""

import re
from functools import cache

from markdown_it import MarkdownIt

from agency.render.syntax import replace_outside_code
from agency.render.wording import languages
from agents.text.markup import FRONT_MATTER

LINK = r"\[[^\[\]\n]++\]\([^()\s]++\)"
MARK = re.compile(rf" ?(?:\({LINK}(?:, {LINK})*+\)|\[\^?\d++(?:, ?\d++)*+\](?![(:])|\[\d++\](?=:\s*$))", re.M)


def bare_text(markdown: str) -> str:
    """No front matter, notices, citation marks or source list."""
    notices = {line for w in languages().values() for line in (w.draft, w.unsourced_piece, w.unsourced_part)}
    text = _source_lists().sub("", FRONT_MATTER.sub("", markdown.replace("\r\n", "\n")))
    blocks = (
        token.map
        for token in MarkdownIt().disable("inline").parse(text)
        if token.type in ("fence", "code_block")
    )
    code = {number for lines in blocks if lines for number in range(*lines)}
    return "\n".join(
        line if number in code else replace_outside_code(MARK, lambda _: "", line)
        for number, line in enumerate(text.split("\n"))
        if line.strip(">*_ \t") not in notices
    )


def as_source(markdown: str) -> str:
    """A piece that cites a numbered source list, without marks or list. Other text stays as it is."""
    text = markdown.replace("\r\n", "\n")
    span = source_list(text)
    if not (span and "\n1. " in (listed := text[slice(*span)])):
        return markdown
    # A piece with one source names it at its end, and has no marks.
    if "[1]" not in text[: span[0]] and ("\n2. " in listed or text[span[1] :].strip()):
        return markdown
    front_matter = FRONT_MATTER.match(text)
    return (front_matter[0] if front_matter else "") + bare_text(text)


def source_list(markdown: str) -> tuple[int, int] | None:
    """Where the last source list starts and ends, with its heading."""
    return max((found.span() for found in _source_lists().finditer(markdown)), default=None)


@cache
def _source_lists() -> re.Pattern[str]:
    labels = "|".join(map(re.escape, ("References", *(words.sources for words in languages().values()))))
    return re.compile(rf"^#++ ++(?:{labels}) *+\n(?:[ \t]*+(?:(?:\d++[.)]|[-*]) .*+)?(?:\n|\Z))*", re.M)
