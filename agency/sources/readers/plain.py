"""Plain text. People write lists and tables in it as in Markdown, but 2*3*4 and <name> mean themselves."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from textwrap import dedent

from agency.sources.blocks import Contents, TextBlock, clean, ends_sentence, is_title, opening_heading
from agency.sources.readers.asciidoc import read_asciidoc
from agency.sources.readers.markdown import WIKI_MARK, render
from agency.sources.readers.markup import ATTRIBUTION, read_markup
from agency.sources.readers.transcript import read_turns
from agency.sources.readers.typed_tables import is_rule, typed_table
from agents.text.markup import fenced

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
# Such as "4. Fees", "4. Late Fees." or "4.1. Who pays?". A numbered sentence is an item of a list.
SECTION = re.compile(
    r"\d\d?\.(?:\d\d?\.?)* (?=[A-Z])(?:[\w ,'/()-]{2,60}\w|\w+(?: [A-Z]\w+){0,5}\.|.{5,180}\?)"
)
# The footer and header of an RFC.
PAGE_BREAK = re.compile(r"(?<!\n)\n+\S.*  \[Page \d+\]\n+(?:RFC \d.*\n+)?(?=(?P<runs_on> *[a-z]{2})?)")
SIGN = re.compile(r"([-+>]) ?[$€£]?\d")
STAND_INS = {"-": "\U000f0001", "+": "\U000f0002", ">": "\U000f0003", "#": "\U000f0004"}
"""What stands for each while the text is parsed."""
RST = re.compile(
    r"(?m)^\.\.(?: +(?:[\w:-]+::|_[^\n]+:|\|[^|\n]+\| |\[[\w#*]+\] )|\n +\S)|\w::\n\n +\S|:\w+:`\S"
    r"|^(?P<comment>\.\. \w)"
)
ASCIIDOC = re.compile(
    r"(?m)\A(?:\s|//.*\n)*= \w.*[^=\n]$|^[|,]={3,}$|^\[(?:source,|cols=|verse\]$)"
    r"|^:[\w-]+:.*\n+==+ \w.*[^=\n]$|\S::\n\t\S|^\+\n-{4,}$|^-{4,}\n\$ [a-z]|\A\S+\(\d\)\n={3,}\n\nNAME$"
    # The older style: an underlined title, and code between lines of dashes.
    r"|\A.+\n={3,}\n(?s:.*?)[\n:+]\n(-{4,})\n[ \t]*[$#a-z].*\n(?:.+\n){0,30}?\1$"
)
QUOTE_MARKS = "> \t"
LEVEL = 4
PROSE_CHARACTERS = 120


def read_notes(text: str) -> Contents:
    blocks = read_turns(text.split("\n")) or read_markup("".join(_as_html(text)))
    return Contents(opening_heading(blocks), blocks)


def _as_html(text: str) -> Iterator[str]:
    waiting: list[str] = []
    in_code = False
    # Markdown would take the "--" over an e-mail's signature for a heading's underline.
    typed = ("" if line.strip() in ("", "--") else line for line in text.split("\n"))
    # And an underline of tildes for the start of code.
    typed = ("----" if line.startswith("~~~~") and not line.strip("~ ") else line for line in typed)
    for paragraph in "\n".join(typed).split("\n\n"):
        is_code = in_code or "```" in paragraph
        in_code ^= paragraph.count("```") % 2 == 1
        lines = [line for line in paragraph.split("\n") if line]
        if is_code or not lines or "-|-" in paragraph.replace(" ", "").replace(":", ""):
            waiting += [*paragraph.split("\n"), ""]
            continue
        lead = int(not (any(gap in lines[0].strip() for gap in ("\t", "|", "│", "  ")) or is_rule(lines[0])))
        if table := typed_table(lines[lead:]):
            yield _rendered([*waiting, *lines[:lead]]) + table
            waiting = []
        elif _is_listing(lines, waiting[-2] if waiting[1:] else ""):
            waiting += [fenced(dedent(paragraph), ""), ""]
        else:
            waiting += [*_as_meant(lines), ""]
    yield _rendered(waiting)


def _is_listing(lines: list[str], before: str) -> bool:
    """Commands at a prompt, or indented lines that are announced and are neither prose nor a list."""
    first = lines[0].lstrip()
    is_set_off = before.endswith(":") and all(line.startswith(("  ", "\t")) for line in lines)
    is_command = (first[0].islower() or first[0] in "#./") and not ends_sentence(lines[-1])
    return (first.startswith("$ ") and first[2:3].islower()) or (is_set_off and is_command)


def _as_meant(lines: list[str]) -> Iterator[str]:
    """A `#` may be a prompt or a script's comment. An unmarked line is no part of the quotation above."""
    for index, (line, following) in enumerate(pairwise([*lines, ""])):
        # Markdown would make a heading of all the lines above a rule.
        line = "" if index > 1 and not line.strip("-= ") and not is_rule(lines[index - 2]) else line
        is_shell = line.lstrip().startswith("# ") and (
            line.lstrip()[2:3].islower() or following[:1].islower()
        )
        yield line.replace("#", STAND_INS["#"], 1) if is_shell else line
        if following and (marks := _quote_marks(following)).count(">") < _quote_marks(line).count(">"):
            yield marks


def _quote_marks(line: str) -> str:
    return line[: len(line) - len(line.lstrip(QUOTE_MARKS))]


def _rendered(lines: list[str]) -> str:
    html = render("\n".join(_with_signs_kept(lines)), 0, "code", "reference", "html_block") if lines else ""
    return html.translate({ord(stand_in): sign for sign, stand_in in STAND_INS.items()})


def _with_signs_kept(lines: list[str]) -> list[str]:
    """Before a figure, `>` is "more than" and `-` is minus, unless the lines around have the same mark."""
    written = [i for i, line in enumerate(lines) if line.strip()]
    kept = list(lines)
    for place, index in enumerate(written):
        if sign := SIGN.match(lines[index]):
            around = [lines[i] for i in written[max(0, place - 1) : place + 2] if i != index]
            marked = [line for line in around if line.startswith(sign[1])]
            is_quoted = sign[1] == ">" and any(ATTRIBUTION.fullmatch(line[-300:]) for line in around[:1])
            if not is_quoted and (not marked or (sign[1] == ">" and all(map(SIGN.match, marked)))):
                kept[index] = STAND_INS[sign[1]] + lines[index][1:]
    return kept


def read_plain(text: str) -> Contents:
    """As notes, but "Article II" is a heading, and so is a short line that stands over a paragraph."""
    text = PAGE_BREAK.sub(lambda found: "\n" if found["runs_on"] else "\n\n", text)
    if "```" not in text and ASCIIDOC.search(text):
        return read_asciidoc(text)
    if "```" not in text and (found := RST.search(text)) and (not found["comment"] or "\n===" in text):
        from agency.sources.readers.rst import read_rst

        return read_rst(text)
    blocks = read_notes(WIKI_MARK.sub("", text) if "```" not in text else text).blocks
    numbered = set(filter(SECTION.fullmatch, map(clean, text.split("\n\n"))))
    levels = [_division(block) for block in blocks] + [0]
    short = [is_title(block) and not level for block, level in zip(blocks, levels, strict=False)]
    for index, below in enumerate(blocks[1:]):
        is_prose = below.kind == "paragraph" and (
            ends_sentence(below.text) or below.text.endswith(":") or len(below.text) > PROSE_CHARACTERS
        )
        in_run_of_lines = index > 1 and short[index - 1]
        is_subtitle = index > 1 and levels[index - 1] and not is_prose
        above, text = blocks[index - 1].text if index else "", blocks[index].text
        level = LEVEL + text.partition(" ")[0].rstrip(".").count(".")
        if short[index] and (is_prose or levels[index + 1]) and not (in_run_of_lines or is_subtitle):
            levels[index] = level if index else 1
        elif text in numbered and not (above[:1].isdigit() or below.text[:1].isdigit()):
            levels[index] = level
    if short[:1] == [True] and levels[1]:
        levels[0] = 1
    blocks = [replace(b, kind="heading", level=n) if n else b for b, n in zip(blocks, levels, strict=False)]
    return Contents(opening_heading(blocks), blocks)


def _division(block: TextBlock) -> int:
    is_line = block.kind in ("paragraph", "item") and not block.place and len(block.text) < PROSE_CHARACTERS
    found = NUMBERED.fullmatch(block.text) if is_line else None
    name = (found[1] or found[2]).lower() if found else ""
    return next((level for level, names in DIVISIONS.items() if name in names.split("|")), 0)
