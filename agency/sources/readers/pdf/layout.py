"""Paragraphs, headings and table rows from a PDF, without its running headers or hyphenation."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from agency.errors import SourceError
from agency.sources.blocks import (
    BULLET,
    LEADER,
    Contents,
    TextBlock,
    code_block,
    ends_sentence,
    join_lines,
    line_block,
    opening_heading,
    without_citations,
)
from agency.sources.coverage import numbered
from agency.sources.dates import dateline, iso_date
from agency.sources.readers.pdf.aligned import aligned_grid, prose_columns, table_end
from agency.sources.readers.pdf.drawing_order import remove_axes
from agency.sources.readers.pdf.glyphs import LINE_END_HYPHEN, read_pages
from agency.sources.readers.pdf.lines import PdfLine, text_of
from agency.sources.readers.pdf.margins import is_contents_page, without_line_numbers, without_running_lines
from agency.sources.readers.pdf.page import PdfPage
from agency.sources.readers.pdf.page_breaks import Part, joined
from agency.sources.readers.pdf.ruled import lines_by_page

MADE_UP_TITLE = re.compile(r"(?i)^(?:untitled|microsoft \w+ - |powerpoint presentation|about:)|\.[a-z]{3,4}$")
# What programs give when they leave the date out.
NO_DATES = ("19700101", "20000101")
OWN_PIECE_WITH_SOURCES = "agency:sources"
HEADING_SCALE = 1.15
HEADING_CHARACTERS = 120
SCAN_WORDS = 25
SCANNED = "no text layer, so probably scanned. Run OCR on the file first."
CHART = "the values that a chart draws were not read. Add its figures as a table."
GIBBERISH = (
    "the text comes out as gibberish, since its font does not name its letters. Run OCR on the file first."
)


@dataclass(frozen=True)
class BodyText:
    """How this document sets its ordinary text."""

    size: float
    leading: float
    monospace: bool
    bold_headings: bool


def read_pdf(data: bytes) -> Contents:
    about, pages = read_pages(data)
    faults = [_fault(page) for page in pages]
    pages = [PdfPage() if fault == GIBBERISH else page for page, fault in zip(pages, faults, strict=True)]
    faults = [CHART * remove_axes(page) or fault for page, fault in zip(pages, faults, strict=True)]
    warnings = [
        f"{numbered('page', [n for n, each in enumerate(faults, 1) if each == fault])}: {fault}"
        for fault in dict.fromkeys(filter(None, faults))
    ]
    lines = [without_line_numbers(each) for each in lines_by_page(data, pages)]
    if not any(lines):
        raise SourceError(" ".join(warnings) or f"it has {SCANNED}")
    kept = [[] if is_contents_page(each) else each for each in without_running_lines(lines)]
    body = _body(kept if any(kept) else lines, not any(page.bookmarks for page in pages))
    blocks = joined([list(_parts(each, body, page)) for page, each in zip(pages, kept, strict=True)])
    title = "" if MADE_UP_TITLE.search(about["Title"]) else about["Title"]
    made = about["CreationDate"].removeprefix("D:")[:8]
    date = dateline(blocks) or iso_date("" if made in NO_DATES else f"{made[:4]}-{made[4:6]}-{made[6:]}")
    plain = [" ".join(line.text for line in each) for each in kept]
    if about["Keywords"] == OWN_PIECE_WITH_SOURCES:
        blocks, plain = without_citations(blocks, is_listed=True), []
    return Contents(title or opening_heading(blocks), blocks, date, "", warnings, plain)


def _fault(page: PdfPage) -> str:
    words = [word for run in page.runs for word in run]
    if len(words) < SCAN_WORDS and (
        page.pictured > 0.5 or (not words and (page.pictured or page.shapes[50:]))
    ):
        return SCANNED
    text = unicodedata.normalize("NFD", text_of(word for word in words if not word.monospace)).lower()
    # Words of some length have vowels in every language that is written in these letters.
    latin = "".join(re.findall("[a-z]{5,}", text))
    is_noise = len(latin) > max(60, len(text) / 3) and sum(map(latin.count, "aeiouy")) < 0.2 * len(latin)
    is_unnamed = page.unmapped + text.count("\ufffd") > max(3, len(words) / 2)
    return GIBBERISH if is_noise or (is_unnamed and len(latin) < len(text) / 3) else ""


def _body(pages: list[list[PdfLine]], bold_headings: bool) -> BodyText:
    lines = [line for page in pages for line in page]
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    size = sizes.most_common(1)[0][0]
    steps = Counter(
        round(b.base - a.base)
        for a, b in pairwise(lines)
        if a.size == b.size == size and not ends_sentence(a.text)
    )
    leading = next((step for step, _ in steps.most_common() if size <= step <= 2.6 * size), 1.2 * size)
    monospace = 2 * sum(len(line.text) for line in lines if line.monospace) > sizes.total()
    return BodyText(size, leading, monospace, bold_headings)


def _parts(lines: list[PdfLine], body: BodyText, page: PdfPage) -> Iterator[Part]:
    index, bookmarks = 0, page.bookmarks
    while index < len(lines):
        line, end = lines[index], index + 1
        if line.table:
            yield line.table
        elif line.monospace and not body.monospace:
            end = next(
                (i for i in range(end, len(lines)) if not lines[i].monospace or lines[i].table), len(lines)
            )
            yield from _code(lines[index:end])
        elif (end := table_end(lines, index, body.leading)) > index:
            columns = prose_columns(lines[index:end])
            yield from (part for column in columns for part in _parts(column, body, page))
            yield from [] if columns else [aligned_grid(lines[index:end], page.rules + page.shapes)]
        elif _is_heading(line, body, bookmarks):
            end = _heading_end(lines, index)
            # Larger type is a higher heading, and "2.1" is under "2".
            level = 10_000 - 10 * round(line.size) + sum(map(str.isdigit, line.words[0].text.split(".")[1:]))
            yield TextBlock(join_lines(each.text for each in lines[index:end]), "heading", level)
        else:
            end = _paragraph_end(lines, index, body, bookmarks)
            text = LEADER.sub(": ", join_lines(each.text for each in lines[index:end]))
            yield line_block(text, "item" if BULLET.match(text) else "paragraph")
        index = end


def _code(lines: list[PdfLine]) -> list[TextBlock]:
    margin = min(line.left for line in lines)
    indents = (min(round((line.left - margin) / (0.6 * line.size or 1)), 80) for line in lines)
    return code_block("\n".join(" " * n + line.text for n, line in zip(indents, lines, strict=True)))


def _is_heading(line: PdfLine, body: BodyText, bookmarks: list[str]) -> bool:
    text = line.text
    if text[0] == "•" or len(text) > HEADING_CHARACTERS or text[-1] in ".。,”" or line.table:
        return False
    if not any(map(str.isalpha, text)) or set("$€£%") & set(text):
        return False
    if line.size >= HEADING_SCALE * body.size:
        return len(line.cells) == 1 or text[0].isdigit()
    bare = text.lstrip("0123456789. ").replace(" ", "")
    if (line.bold or text[0].isdigit()) and any(
        bare == mark.lstrip("0123456789. ").replace(" ", "") for mark in bookmarks
    ):
        return True
    return body.bold_headings and line.bold and len(line.cells) == 1 and len(text) < 60 and ": " not in text


def _heading_end(lines: list[PdfLine], start: int) -> int:
    end = start + 1
    while (
        end < len(lines)
        and _same_style(lines[end - 1], lines[end])
        and len(lines[end].cells) == 1
        and not lines[end].table
        and 0 < lines[end].base - lines[end - 1].base < 1.5 * lines[end].size
        and not ends_sentence(lines[end].text.rstrip("?"))
    ):
        end += 1
    return end


def _same_style(one: PdfLine, other: PdfLine) -> bool:
    return (one.size, one.bold) == (other.size, other.bold)


def _paragraph_end(lines: list[PdfLine], start: int, body: BodyText, bookmarks: list[str]) -> int:
    end = start + 1
    while end < len(lines) and _runs_on(lines, end, body):
        if (
            _is_heading(lines[end], body, bookmarks)
            and not _same_style(lines[end - 1], lines[end])
            and lines[end].size > body.size
        ):
            break
        end += 1
    return end


def _runs_on(lines: list[PdfLine], index: int, body: BodyText) -> bool:
    above, line = lines[index - 1], lines[index]
    finished = ends_sentence(above.text) or above.text[-1] in ":："
    if BULLET.match(line.text) and (finished or not line.text[0].isdigit()):
        return False
    if line.table or (line.monospace and not body.monospace and (finished or line.left > above.left + 3)):
        return False
    if above.text.endswith(LINE_END_HYPHEN):
        return True
    step = line.base - above.base
    if step < -2 * body.leading:
        return not finished and line.left > above.right and _same_style(above, line)
    if (
        step > 1.3 * body.leading * max(1, line.size / body.size)
        or table_end(lines, index, body.leading) > index
    ):
        return False
    if not finished and (
        abs(step) < body.size / 2 or (line.text[0].islower() and not line.monospace and not above.bold)
    ):
        return True
    nearby = [each for each in lines[max(0, index - 5) : index + 4] if each.left < above.right]
    margin = max((each.right for each in nearby), default=above.right)
    first_word = min(len(line.text.split()[0]), 14) * line.size * 0.6
    is_full = above.right + first_word + line.size >= margin and margin - above.left > 14 * line.size
    is_indented = finished and line.left > above.left + line.size * 0.8 and not BULLET.match(above.text)
    return is_full and not is_indented
