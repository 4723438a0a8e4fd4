"""What a PDF prints around its text: running headers, page and line numbers, contents and indexes."""

import re
from collections import Counter
from itertools import pairwise
from statistics import median

from agency.sources.blocks import contents_lines, ends_sentence
from agency.sources.readers.pdf.lines import PdfLine, line_of

PAGE_NUMBER = re.compile(r"(?i)[-–—|•·(\[ ]*(?:page )?#(?: ?(?:/|of) ?#)?[-–—|•·)\]. ]*")
ROMAN = re.compile(r"\b[ivxlc]+$|^[ivxlc]+\b")
NUMERAL = re.compile(rf"\d+|{ROMAN.pattern}")
OUTER_NUMBER = re.compile(r"^\d{1,4}(?= )|(?<= )\d{1,4}$")
EDGE_LINES = 3
TITLE_SIZE = 1.3


def without_running_lines(pages: list[list[PdfLine]]) -> list[list[PdfLine]]:
    """Drops page numbers, and lines that recur at the same height at a page's top or foot."""
    usual = median([line.size for lines in pages for line in lines] or [0])
    edges = [{line: _marks(line, n, usual) for line in _edge_lines(lines)} for n, lines in enumerate(pages)]
    seen = Counter(mark for edge in edges for mark in set().union(*edge.values()))
    enough = 2 if len(pages) <= 4 else 3

    def is_running(marks: set[tuple[str, int]]) -> bool:
        return any(seen[mark] >= enough or PAGE_NUMBER.fullmatch(mark[0]) for mark in marks)

    return [
        [line for line in lines if not is_running(edge.get(line, set()))]
        for lines, edge in zip(pages, edges, strict=True)
    ]


def _marks(line: PdfLine, page: int, usual_size: float) -> set[tuple[str, int]]:
    """What would recur: its text, or a number in step with the page. "Churn was 4%" on a slide is neither."""
    height = round(line.base / 3)
    shape = NUMERAL.sub("#", line.text)
    if shape.isupper() and shape.split()[1:2] == ["#."]:
        # LaTeX's "CHAPTER 3. …" goes on with the section, which changes.
        return {(" ".join(line.text.split()[:2]), height)}
    if ends_sentence(line.text) or line.size > TITLE_SIZE * usual_size:
        return {(line.text, height)}
    marks = [shape if PAGE_NUMBER.fullmatch(shape) else ROMAN.sub("#", line.text)]
    marks += [f"{shape} at {int(number) - page}" for number in re.findall(r"\d{1,4}", line.text)]
    # The words beside a page number may change with the chapter.
    marks += [f"offset {int(number) - page}" for number in OUTER_NUMBER.findall(line.text)]
    return {(mark, height) for mark in marks}


def _edge_lines(lines: list[PdfLine]) -> list[PdfLine]:
    """The lines at the top and at the foot that a gap sets apart from the text."""
    ordered = sorted(lines, key=lambda line: line.base)
    edges: list[PdfLine] = []
    for side in (ordered[: EDGE_LINES + 1], ordered[::-1][: EDGE_LINES + 1]):
        gaps = (i for i, (a, b) in enumerate(pairwise(side), 1) if abs(a.base - b.base) > 1.6 * a.size)
        edges += side[: next(gaps, 0)]
    return [line for line in edges if not line.table and len(line.cells) < 4]


def without_line_numbers(lines: list[PdfLine]) -> list[PdfLine]:
    """Numbers that count up evenly in the margin, beside sentences that run on from line to line."""
    numbers = [
        line.words[0]
        for line in lines
        if line.words[0].text.isdecimal() and len(line.words[0].text) < 6 and not line.table
    ]
    edge = min((word.right for word in numbers), default=0)
    margin = sorted((word for word in numbers if word.left < edge), key=lambda word: word.base)
    steps = {int(b.text) - int(a.text) for a, b in pairwise(margin)}
    if len(margin) < 3 or steps not in ({1}, {5}, {10}):
        return lines
    dropped = set(margin)
    rest = [
        line_of(line.words[1:]) if line.words[0] in dropped else line
        for line in lines
        if line.words[1:] or line.words[0] not in dropped
    ]
    beside = [line for line in rest if margin[0].base - 2 < line.base < margin[-1].base + 2]
    runs_on = sum(line.text[0].islower() and len(line.cells) == 1 for line in beside) > len(beside) / 4
    return rest if runs_on and all(line.left > edge for line in beside) else lines


def is_contents_page(lines: list[PdfLine]) -> bool:
    """A table of contents, or an index."""
    leaders = len(contents_lines([line.text for line in lines]))
    entries = sum(bool(re.search(r"[^\W\d], \d{1,3}(?:(?:, |[–-])\d{1,3})*$", line.text)) for line in lines)
    return leaders > max(2, len(lines) / 3) or entries > max(10, len(lines) / 2)
