"""Paragraphs, headings and table rows from a PDF, without its running headers or hyphenation."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from agency.errors import SourceError
from agency.sources.blocks import BULLET, CONTENTS_LINE, Block, Contents, ends_sentence, join_lines
from agency.sources.readers.pdf_furniture import is_contents_page, without_running_lines
from agency.sources.readers.pdf_lines import LINE_END_HYPHEN, Layout, Line, read_layout
from agency.sources.readers.prose import drop_labels
from agency.sources.tables import describe_row, looks_like_header
from agents.text.sentences import split_sentences

MADE_UP_TITLE = re.compile(r"(?i)^(?:untitled|microsoft \w+ - |powerpoint presentation|about:)|\.[a-z]{3,4}$")
BROKEN_WORD = re.compile(rf"(?<!\w)(\w*){LINE_END_HYPHEN} ?(\w*)|{LINE_END_HYPHEN}")
HEADING_SCALE = 1.15
HEADING_CHARACTERS = 120


@dataclass(frozen=True)
class Body:
    """How this document sets its ordinary text."""

    size: float
    leading: float
    monospace: bool
    bold_headings: bool


def read_pdf(data: bytes) -> Contents:
    layout = read_layout(data)
    if not any(layout.pages):
        raise SourceError("it has no text layer, so it is probably scanned. Run OCR on it first.")
    pages = without_running_lines(layout.pages)
    body = _body(replace(layout, pages=pages) if any(pages) else layout)
    blocks: list[Block] = []
    for number, lines in enumerate(pages, 1):
        if is_contents_page(lines):
            # The heading before these pages does not cover what follows them.
            blocks.append(Block("", "heading", 2, number))
        else:
            found = [replace(b, page=number) for b in _blocks(lines, body, layout.bookmarks.get(number, []))]
            _append_page(blocks, found)
    blocks = drop_labels(_dehyphenated(blocks))
    opening = blocks[0].text if blocks and blocks[0].kind == "heading" and blocks[0].page == 1 else ""
    return Contents(
        opening if not layout.title or MADE_UP_TITLE.search(layout.title) else layout.title, blocks
    )


def _body(layout: Layout) -> Body:
    lines = [line for page in layout.pages for line in page]
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    size = sizes.most_common(1)[0][0]
    steps = Counter(
        round(a.bottom - b.top)
        for a, b in pairwise(lines)
        if a.size == b.size == size and not ends_sentence(a.text)
    )
    leading = next((step for step, _ in steps.most_common() if size <= step <= 2.6 * size), 1.2 * size)
    monospace = 2 * sum(len(line.text) for line in lines if line.monospace) > sizes.total()
    return Body(size, leading, monospace, not layout.bookmarks)


def _blocks(lines: list[Line], body: Body, bookmarks: list[str]) -> Iterator[Block]:
    index = 0
    while index < len(lines):
        line = lines[index]
        if _is_heading(line, body, bookmarks):
            end = _heading_end(lines, index)
            yield Block(join_lines(each.text for each in lines[index:end]), "heading", 2)
        elif (end := _table_end(lines, index, body)) > index:
            yield from _rows(lines[index:end])
        elif (line.monospace and not body.monospace) or CONTENTS_LINE.search(line.text[-40:]):
            end = index + 1
        else:
            end = _paragraph_end(lines, index, body, bookmarks)
            text = join_lines(each.text for each in lines[index:end])
            bullet = BULLET.match(text)
            yield Block(text[bullet.end() :], "item") if bullet else Block(text)
        index = end


def _is_heading(line: Line, body: Body, bookmarks: list[str]) -> bool:
    text = line.text
    if (
        text[0] == "•"
        or len(text) > HEADING_CHARACTERS
        or text[-1] in ".。,"
        or not any(map(str.isalpha, text))
    ):
        return False
    if line.size >= HEADING_SCALE * body.size:
        return True
    bare = text.lstrip("0123456789. ").replace(" ", "")
    if (line.bold or text[0].isdigit()) and any(
        bare == mark.lstrip("0123456789. ").replace(" ", "") for mark in bookmarks
    ):
        return True
    return body.bold_headings and line.bold and len(line.cells) == 1 and len(text) < 60 and ": " not in text


def _heading_end(lines: list[Line], start: int) -> int:
    end = start + 1
    while (
        end < len(lines)
        and _same_style(lines[end - 1], lines[end])
        and 0 < lines[end - 1].bottom - lines[end].top < 1.5 * lines[end].size
        and not ends_sentence(lines[end].text)
    ):
        end += 1
    return end


def _same_style(one: Line, other: Line) -> bool:
    return (one.size, one.bold) == (other.size, other.bold)


def _paragraph_end(lines: list[Line], start: int, body: Body, bookmarks: list[str]) -> int:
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


def _runs_on(lines: list[Line], index: int, body: Body) -> bool:
    above, line = lines[index - 1], lines[index]
    finished = ends_sentence(above.text) or above.text[-1] in ":："
    if BULLET.match(line.text) and (finished or not line.text[0].isdigit()):
        return False
    step = above.bottom - line.top
    if step < -2 * body.leading:
        return not finished and line.left > above.right and _same_style(above, line)
    if step > 1.3 * body.leading * max(1, line.size / body.size) or _table_end(lines, index, body) > index:
        return False
    if not finished and (
        step < body.size / 2 or (line.text[0].islower() and not line.monospace and not above.bold)
    ):
        return True
    nearby = [each for each in lines[max(0, index - 5) : index + 4] if each.left < above.right]
    margin = max((each.right for each in nearby), default=above.right)
    first_word = min(len(line.text.split()[0]), 14) * line.size * 0.6
    is_full = above.right + first_word + line.size >= margin and margin - above.left > 14 * line.size
    is_indented = finished and line.left > above.left + line.size * 0.8 and not BULLET.match(above.text)
    return is_full and not is_indented


def _table_end(lines: list[Line], start: int, body: Body) -> int:
    """Where the table that starts here ends. One line with a wide gap is only loose justification."""
    first = lines[start]
    if len(first.cells) < 2:
        return start
    end, aligned = start + 1, 0
    for above, line in pairwise(lines[start:]):
        wraps = (
            line.left > first.cells[1][0] - 3 * line.size
            and abs(above.bottom - line.top) < 1.4 * body.leading
        )
        if abs(above.bottom - line.top) > 3 * body.leading or line.size >= HEADING_SCALE * body.size:
            break
        if len(line.cells) < 2 and not wraps and not _is_inside_table(lines, end, body):
            break
        end, aligned = end + 1, aligned + (len(line.cells) == len(first.cells))
    return end if aligned or (end - start > 2 and len(first.cells) > 2) else start


def _is_inside_table(lines: list[Line], index: int, body: Body) -> bool:
    """Whether this plain line is a row or cell whose gaps are too narrow to see."""
    close = [a.bottom - b.top < 1.4 * body.leading for a, b in pairwise(lines[index - 1 : index + 3])]
    ahead = lines[index + 1 : index + 3]
    return any(len(line.cells) > 1 and all(close[: i + 2]) for i, line in enumerate(ahead))


def _rows(lines: list[Line]) -> Iterator[Block]:
    if all(line.monospace for line in lines):
        return
    rows: list[list[tuple[float, str]]] = []
    for line in lines:
        if rows and len(line.cells) < len(lines[0].cells) and line.left > rows[-1][0][0] + 2 * line.size:
            _extend_row(rows[-1], line)
        else:
            rows.append(list(line.cells))
    texts = [[text for _, text in row] for row in rows]
    header = texts.pop(0) if len(texts) > 1 and looks_like_header(texts[0], lines[0].bold) else []
    for cells in texts:
        yield Block(describe_row(header if len(cells) == len(header) else [], cells), "row")


def _extend_row(row: list[tuple[float, str]], line: Line) -> None:
    for left, text in line.cells:
        column = max((i for i, (edge, _) in enumerate(row) if edge <= left + line.size), default=0)
        row[column] = (row[column][0], join_lines([row[column][1], text]))


def _append_page(blocks: list[Block], page: list[Block]) -> None:
    """A sentence that runs over the page break stays whole, on the page where it starts."""
    if blocks and page and page[0].kind == "paragraph" and blocks[-1].kind in ("paragraph", "item"):
        last, first = blocks[-1], page[0]
        cut_short = len(last.text) > 30 and not ends_sentence(last.text) and last.text[-1] not in ":："
        if cut_short and (
            first.text[0].islower() or (last.kind == "paragraph" and ends_sentence(first.text))
        ):
            ending, *rest = split_sentences(first.text) or [first.text]
            broken = re.sub(r"(?<=[^\W\d])-$", LINE_END_HYPHEN, last.text)
            text = broken + ending if broken.endswith(LINE_END_HYPHEN) else join_lines([broken, ending])
            blocks[-1] = replace(last, text=text)
            page = ([replace(first, text=join_lines(rest))] if rest else []) + page[1:]
    blocks += page


def _dehyphenated(blocks: list[Block]) -> list[Block]:
    """A hyphen at a line's end stays if the document spells the word that way elsewhere."""
    words = Counter(
        word
        for block in blocks
        for word in re.findall(r"\w+(?:-\w+)?", re.sub(BROKEN_WORD, "", block.text).lower())
    )

    def mend(found: re.Match[str]) -> str:
        head, tail = found.groups("")
        joined, compound = words[(head + tail).lower()], words[f"{head}-{tail}".lower()]
        both_words = min(len(head), len(tail)) > 3 and words[head.lower()] and words[tail.lower()]
        odd_joint = head[-1:].isdigit() or tail[:1].isdigit() or (tail[:1].isupper() and not head.isupper())
        return (
            f"{head}-{tail}"
            if compound > joined or (not joined and (both_words or odd_joint))
            else head + tail
        )

    return [replace(block, text=BROKEN_WORD.sub(mend, block.text)) for block in blocks]
