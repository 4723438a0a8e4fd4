"""Markdown and plain text. People write headings and lists the same way in both."""

import re
from dataclasses import replace

from markdown_it import MarkdownIt

from agency.sources.blocks import Block, Contents, clean, ends_sentence
from agency.sources.readers.markup import parse, read_blocks
from agents.text.words import count_words

FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(?=[\w-]+ ?[:=])(.*?\n)\1[ \t]*(?:\n|$)", re.DOTALL)
FOOTNOTE = re.compile(r"\[\^[\w-]+\]:?")
BOLD = re.compile(r"(?<![\w*])\*\*(?=\S)([^*\n]+)\*\*(?![\w*])")
# Check boxes, and the openers of GitHub's and MkDocs's notes.
EXTENSIONS = re.compile(r"(?m)(?<=[-*+] )\[[ xX]\] |(?<=^> )\[![A-Z]+\]|^(?::::|!!! ).*$")
HEADING_WORDS = 10
PROSE_CHARACTERS = 120


def read_markdown(text: str) -> Contents:
    title = ""
    if front := FRONT_MATTER.match(text):
        named = re.search(r"(?m)^title ?[:=](.*)$", front[2])
        title, text = clean(named[1]).strip("\"'") if named else "", text[front.end() :]
    text = EXTENSIONS.sub("", text)
    blocks = _read(FOOTNOTE.sub("", text), MarkdownIt("commonmark", {"breaks": True}))
    return Contents(title or _opening_heading(blocks), blocks)


def read_notes(text: str) -> Contents:
    """Inline marks stay as typed, since 2*3*4 and <name> mean themselves here."""
    parser = MarkdownIt("commonmark", {"breaks": True, "html": False})
    parser.disable(["code", "emphasis", "escape", "reference"])
    blocks = _read(BOLD.sub(r"\1", text), parser)
    return Contents(_opening_heading(blocks), blocks)


def read_plain(text: str) -> Contents:
    """As notes, but a short line that stands over a paragraph is its heading."""
    blocks = read_notes(text).blocks
    for index in range(len(blocks) - 1):
        in_run_of_lines = (
            index and blocks[index - 1].kind == "paragraph" and _is_short_line(blocks[index - 1])
        )
        below = blocks[index + 1]
        over_prose = below.kind == "paragraph" and (
            ends_sentence(below.text) or len(below.text) > PROSE_CHARACTERS
        )
        if over_prose and not in_run_of_lines and _is_short_line(blocks[index]):
            blocks[index] = replace(blocks[index], kind="heading", level=2 if index else 1)
    return Contents(_opening_heading(blocks), blocks)


def _is_short_line(block: Block) -> bool:
    text = block.text
    if block.kind != "paragraph" or ends_sentence(text) or re.search(r"[:：$€£%]|[,;]$", text):
        return False
    return count_words(text) <= HEADING_WORDS


def _read(text: str, parser: MarkdownIt) -> list[Block]:
    html = parser.enable(["table", "strikethrough"]).render(text)
    # "1999. That year…" parses as a list of one item, and would lose its number.
    html = re.sub(r'<ol start="(\d+)">\n<li>([^\n]*(?:<br />\n[^\n]*)*)</li>\n</ol>', r"<p>\1. \2</p>", html)
    return read_blocks(parse(f"<html><body>{html}").find("body"))


def _opening_heading(blocks: list[Block]) -> str:
    return blocks[0].text if blocks and blocks[0].kind == "heading" else ""
