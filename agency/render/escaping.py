"""Keeps markup from models and sources from going live, whichever program renders the Markdown."""

import re

from agency.render.syntax import one_line, printable, replace_outside_code
from agents.piece.marks import code_spans, mask_code
from agents.piece.parse import as_row, cells
from agents.piece.types import Block, Sentence

_ADDRESS = (
    r"(?:https?://|mailto:|tel:|(?![^/?#)]{0,300}[:&]))(?:[^\s`()<>\\]|\([^\s`()<>\\]{0,200}\)){0,2000}+"
)
_SAFE_TARGET = rf'(?:{_ADDRESS}|<{_ADDRESS}>)(?: "[^"`\\]{{0,300}}")?\)'
_AUTOLINK = r"(?:https?://[^\s<>`]++|[\w.+-]++@[\w.-]++)>"
_LIVE = re.compile(
    rf"\\[\\`\[\]]|\\?<(?=[a-z/!?])(?!{_AUTOLINK})|!\[|\]\((?!{_SAFE_TARGET})|\]:|`"
    # Liquid and Hugo templates, and kramdown's attribute lists.
    r"|\\?\{(?=[{%:])",
    re.IGNORECASE,
)
# Entities, because not every dialect takes a backslash before < or {.
_ESCAPED = {"<": "&lt;", "{": "&#123;", "![": "!\\[", "](": "]\\(", "]:": "\\]:", "`": "\\`"}
_ESCAPED |= {"\\<": "&lt;", "\\{": "&#123;"}
_IN_A_HEADING = re.compile(r"(?<![\\\w])__[a-z]+__\b")
SPECIAL = re.compile(r"[\\`*\[\]~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")


def defuse(inline: str) -> str:
    """Escape HTML, images, unsafe links, definitions and templates. Code stays."""
    letters = list(printable(inline))
    # A tag that opens a line would start an HTML block, even inside a code span.
    for start, end in code_spans("".join(letters)):
        letters[start:end] = "".join(letters[start:end]).replace("\n", " ")
    return replace_outside_code(_LIVE, lambda live: _ESCAPED.get(live, live), "".join(letters))


def escaped_block(block: Block) -> Block:
    """A model's sentences are defused, and the user's stay as they were typed."""
    # The user's lone backtick would pair with a model's, and turn its code into markup.
    has_a_lone_tick = any("`" in mask_code(s["text"]) for s in block["sentences"] if s["author"] != "model")

    def inline(text: str) -> str:
        return defuse(text.replace("`", "") if has_a_lone_tick and "<" in text else text)

    def text_of(sentence: Sentence) -> str:
        text = printable(sentence["text"])
        if sentence["author"] != "model" or block["kind"] == "code":
            return text
        if block["kind"] == "figure":
            return literal(text) if sentence is block["sentences"][0] else text
        return (
            as_row([inline(one_line(c)) for c in cells(text)]) if block["kind"] == "table" else inline(text)
        )

    return {**block, "sentences": [{**s, "text": text_of(s)} for s in block["sentences"]]}


def escaped_heading(heading: Sentence, *, links: bool = True) -> Sentence:
    """On one line. A name such as __init__ is not bold."""
    text = one_line(heading["text"])
    if heading["author"] == "model":
        text = replace_outside_code(_IN_A_HEADING, lambda name: name.replace("_", "\\_"), text)
        text = defuse(text if links else text.replace("](", "]\\("))
    return {**heading, "text": text}


def literal(text: str) -> str:
    """Markdown that shows `text` exactly, even at the start of a list item."""
    escaped = SPECIAL.sub(r"\\\g<0>", one_line(text)).replace("<", "&lt;").replace("{", "&#123;")
    return re.sub(r"^(\d+(?=[.)](?:\s|$))|(?=[#>+-]))", r"\1\\", escaped)
