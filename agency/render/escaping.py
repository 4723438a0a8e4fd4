"""Keeps markup from models and sources from going live, whichever program renders the Markdown."""

import re
from collections.abc import Collection

from agency.render.syntax import code_block_lines, one_line, outside_code, replace_outside_code
from agents.text.prose import strip_cites

SAFE_TARGET = (
    r"[ \t]{0,20}(?:<?(?:https?://|mailto:|tel:)|[^\s:&\\<>]{0,300}[/?#)]|[^\s:&\\<>]{1,300}(?:\s|$))"
)
AUTOLINK = r"(?:https?://[^\s<>`]+|[\w.+-]+@[\w.-]+)>"
LOCAL_IMAGE = r"[^\[\]\\`]*\]\((?!//)[\w./%-]+(?: \"[^\"]*\")?\)"
DEFINITION = rf"\s*E?\d+\s*\]:|(?:\\.|[^\[\]\\])*\]:(?!{SAFE_TARGET})"
LIVE = re.compile(
    rf"<(?=[a-z/!?])(?!{AUTOLINK})|!\[(?!{LOCAL_IMAGE})|\]\((?!{SAFE_TARGET})|\[(?={DEFINITION})"
    # Liquid and Hugo templates, and kramdown's attribute lists.
    r"|\{(?=[{%:])",
    re.IGNORECASE,
)
# Entities, because not every dialect takes a backslash before < or {.
ESCAPED = {"<": "&lt;", "![": "!\\[", "](": "]\\(", "[": "\\[", "{": "&#123;"}
LINE_OPENING = re.compile(r"[\s>*+\-\d.)]*")
SNIPPET = re.compile(r".[^>)}\n]*.?")
LINK = re.compile(r"\]\(")
DUNDER = re.compile(r"(?<![\\\w])__[a-z]+__\b")
SPECIAL = re.compile(r"[\\`*\[\]~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")


def defuse(markdown: str, typed: Collection[str] = ()) -> str:
    """Escape HTML, remote images, unsafe links and templates. Code, and what the user `typed`, stay."""
    # Escaping a link can change which backticks pair up, and so what is code.
    while found := [match for match in _live(markdown) if _snippet(match) not in typed]:
        for match in reversed(found):
            markdown = markdown[: match.start()] + ESCAPED[match[0]] + markdown[match.end() :]
    return markdown


def live_markup(markdown: str) -> tuple[str, ...]:
    """What `defuse` would escape, in the form that it takes as `typed`."""
    return tuple(dict.fromkeys(_snippet(match) for match in _live(markdown)))


def heading_text(text: str, typed: Collection[str] = ()) -> str:
    """A heading on one line. A name such as __init__ is not bold, and a closing # is not dropped."""
    line = f"# {strip_cites(one_line(text)).strip()}"
    line = replace_outside_code(DUNDER, lambda name: name[0].replace("_", "\\_"), line)
    return re.sub(r"(?<=\s)#+$", r"\\\g<0>", defuse(line, typed))[2:]


def title_text(text: str) -> str:
    """A heading that holds no link, since it may be the topic word for word."""
    return heading_text(replace_outside_code(LINK, lambda _: ESCAPED["]("], one_line(text)))


def literal(text: str) -> str:
    """Markdown that shows `text` exactly, even at the start of a list item."""
    escaped = SPECIAL.sub(r"\\\g<0>", one_line(text)).replace("<", "&lt;").replace("{", "&#123;")
    return re.sub(r"^(\d+(?=[.)](?:\s|$))|(?=[#>+-]))", r"\1\\", escaped)


def _live(markdown: str) -> list[re.Match[str]]:
    exposed = {match.start() for match in outside_code(LIVE, markdown)}
    exposed |= _tags_that_break_code_spans(markdown)
    return [
        match
        for match in LIVE.finditer(markdown)
        if match.start() in exposed and (match[0] != "[" or _opens_line(match))
    ]


def _tags_that_break_code_spans(markdown: str) -> set[int]:
    """A tag that opens a line starts an HTML block, even inside a code span that began a line above."""
    in_blocks = code_block_lines(markdown)
    return {
        match.start()
        for match in re.finditer("<", markdown)
        if _opens_line(match) and markdown.count("\n", 0, match.start()) not in in_blocks
    }


def _opens_line(match: re.Match[str]) -> bool:
    line_start = match.string.rfind("\n", 0, match.start()) + 1
    return bool(LINE_OPENING.fullmatch(match.string, line_start, match.start()))


def _snippet(match: re.Match[str]) -> str:
    snippet = SNIPPET.match(match.string, match.start())
    return snippet[0] if snippet else match[0]
