"""Plain text. People write lists and tables in it as in Markdown, but 2*3*4 and <name> mean themselves."""

import re
from collections.abc import Iterator
from dataclasses import replace
from textwrap import dedent

from agency.sources.blocks import Block, Contents, ends_sentence, fenced, opening_heading
from agency.sources.readers.markdown import WIKI_MARK, render
from agency.sources.readers.markup import read_markup
from agency.sources.readers.transcript import read_turns
from agency.sources.readers.typed_tables import typed_table
from agents.text.words import count_words

DIVISIONS = {
    2: "part|book|title|teil|partie|parte|titre|título",
    3: "chapter|appendix|annex|schedule|kapitel|chapitre|capítulo|глава|章",
    4: "article|amendment|artikel|artículo|artigo|articolo|статья|条",
    5: "section|clause|abschnitt|sección|§|节",
}
NUMBERED = re.compile(
    r"(?:([^\Wa-z\d][^\W\d]+|§)\.? ?(?:\d[\d.]*|(?<= )[IVXLC]+|(?<= )[A-Z])\b"
    r"|第[\d一二三四五六七八九十百]+(.))"
    r"(?:[.:]|[.:]? [^a-z].*[^.,;:])?"
)
SIGN = re.compile(r"([-+>]) ?[$€£]?\d")
SIGNS = {"-": "\U000f0001", "+": "\U000f0002", ">": "\U000f0003"}
"""What stands for each while the text is parsed."""
SIGN_OFF = re.compile(r"(?m)^--[ \t]*$")
"""The line over an e-mail's signature, which Markdown would take for a heading's underline."""
LITERAL = re.compile(r"(?m)(?:^\.\. ([\w-]{1,30}):: ?(.{0,200})|::(?=\n\n))\n{1,2}((?: {2,}\S.*\n{0,3})+)")
MARKDOWN = re.compile(r"```|-:? ?\| ?:?-")
LEVEL = 4
HEADING_WORDS = 10
PROSE_CHARACTERS = 120


def read_notes(text: str) -> Contents:
    blocks = read_turns(text.split("\n")) or read_markup("".join(_as_html(text)))
    return Contents(opening_heading(blocks), blocks)


def _as_html(text: str) -> Iterator[str]:
    waiting: list[str] = []
    in_code = False
    for paragraph in re.split(r"\n[ \t]*\n", LITERAL.sub(_as_code, SIGN_OFF.sub("", text))):
        in_code ^= paragraph.count("```") % 2 == 1
        lines = [line for line in paragraph.split("\n") if line.strip()]
        lead = int(bool(lines) and not re.search(r"[\t|│]|\S  ", lines[0]))
        if not (in_code or MARKDOWN.search(paragraph)) and (table := typed_table(lines[lead:])):
            yield _rendered([*waiting, *lines[:lead]]) + table
            waiting = []
        else:
            waiting += [*paragraph.split("\n"), ""]
    yield _rendered(waiting)


def _as_code(literal: re.Match[str]) -> str:
    """In reStructuredText, "::" opens an indented block: of code, or of a note."""
    directive, language, body = literal.groups("")
    if directive and "code" not in directive:
        return f"{directive.capitalize()}: {language}\n{dedent(body)}\n"
    return f"{'' if directive else ':'}\n\n{fenced(dedent(body).strip(), language)}\n\n"


def _rendered(lines: list[str]) -> str:
    html = render("\n".join(_with_signs_kept(lines)), 0, "code", "reference", "html_block") if lines else ""
    return html.translate({ord(stand_in): sign for sign, stand_in in SIGNS.items()})


def _with_signs_kept(lines: list[str]) -> list[str]:
    """Before a figure, `>` is "more than" and `-` is minus, unless the lines around have the same mark."""
    written = [i for i, line in enumerate(lines) if line.strip()]
    kept = list(lines)
    for place, index in enumerate(written):
        if sign := SIGN.match(lines[index]):
            around = [lines[i] for i in written[max(0, place - 1) : place + 2] if i != index]
            marked = [line for line in around if line.startswith(sign[1])]
            if not marked or (sign[1] == ">" and all(map(SIGN.match, marked))):
                kept[index] = SIGNS[sign[1]] + lines[index][1:]
    return kept


def read_plain(text: str) -> Contents:
    """As notes, but "Article II" is a heading, and so is a short line that stands over a paragraph."""
    blocks = read_notes(WIKI_MARK.sub("", text) if "```" not in text else text).blocks
    levels = [_division(block) for block in blocks] + [0]
    short = [_is_short_line(block) and not level for block, level in zip(blocks, levels, strict=False)]
    for index, below in enumerate(blocks[1:]):
        is_prose = below.kind == "paragraph" and (
            ends_sentence(below.text) or len(below.text) > PROSE_CHARACTERS
        )
        in_run_of_lines = index > 1 and short[index - 1]
        is_subtitle = index > 1 and levels[index - 1] and not is_prose
        if short[index] and (is_prose or levels[index + 1]) and not (in_run_of_lines or is_subtitle):
            levels[index] = LEVEL + len(re.findall(r"\.\d", blocks[index].text.split()[0])) if index else 1
    if short[:1] == [True] and levels[1]:
        levels[0] = 1
    blocks = [replace(b, kind="heading", level=n) if n else b for b, n in zip(blocks, levels, strict=False)]
    return Contents(opening_heading(blocks), blocks)


def _division(block: Block) -> int:
    is_line = block.kind in ("paragraph", "item") and not block.place and len(block.text) < PROSE_CHARACTERS
    found = NUMBERED.fullmatch(block.text) if is_line else None
    name = (found[1] or found[2]).lower() if found else ""
    return next((level for level, names in DIVISIONS.items() if name in names.split("|")), 0)


def _is_short_line(block: Block) -> bool:
    text = block.text
    if block.kind != "paragraph" or block.place or ends_sentence(text):
        return False
    return not re.search(r"[:：$€£%]|[,;]$|[a-z\d]{4}\. [A-Z]", text) and count_words(text) <= HEADING_WORDS
