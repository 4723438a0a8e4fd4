"""Makes one document of a PDF's pages: a table, a sentence or a word may run over, and notes stand apart."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from agency.sources.blocks import TextBlock, ends_sentence, join_lines, with_notes
from agency.sources.cells import EMPTY, FIGURE, Row, texts_of
from agency.sources.grid import row_blocks, take_caption
from agency.sources.headers import MOST_HEADER_ROWS, header_of
from agency.sources.readers.pdf.glyphs import LINE_END_HYPHEN
from agents.text.sentences import split_sentences

BROKEN_WORD = re.compile(rf"(?<!\w)(\w*){LINE_END_HYPHEN} ?(\w*)|{LINE_END_HYPHEN}")
NOTE = re.compile(r"\^?(\d{1,2})(?: |(?=[A-Z]))(.+)")
TRAILING_BLOCKS = 2
"""How many may stand under a table that goes on overleaf."""

Part = TextBlock | list[Row]


@dataclass
class PagedGrid:
    grid: list[Row]
    pages: list[int]
    """The page of each row."""


def joined(pages: list[list[Part]]) -> list[TextBlock]:
    by_page: list[list[TextBlock]] = [[] for _ in pages]
    for number, parts in enumerate(_with_tables_whole(pages)):
        for part in parts:
            if isinstance(part, TextBlock):
                by_page[number].append(part)
                continue
            caption = take_caption(by_page[number])
            rows = list(row_blocks(part.grid, header_of(part.grid), caption))
            is_unsettled = any(_has_stray_figure(row) for _, row in rows)
            for index, row in rows:
                by_page[part.pages[index]].append(
                    replace(row, header=None, unsettled=True) if is_unsettled else row
                )
    blocks: list[TextBlock] = []
    for number, found in enumerate(by_page, 1):
        # The heading before a contents page or a scan does not cover what follows it.
        page = _with_notes_in_place(found) or [TextBlock("", "heading")]
        _append_page(blocks, [replace(block, page=number) for block in page])
    return _dehyphenated(blocks)


def _has_stray_figure(row: TextBlock) -> bool:
    """One under no header may belong to a chart or another table that stands beside this one."""
    pairs = zip(row.header.columns[1:] if row.header else (), row.cells[1:], strict=False)
    return any(not name and FIGURE.fullmatch(text) for name, text in pairs)


def _with_tables_whole(pages: list[list[Part]]) -> list[list[TextBlock | PagedGrid]]:
    whole: list[list[TextBlock | PagedGrid]] = []
    foot: PagedGrid | None = None
    for number, parts in enumerate(pages):
        found = [
            part if isinstance(part, TextBlock) else PagedGrid(part, [number] * len(part)) for part in parts
        ]
        at = int(bool(found) and isinstance(found[0], TextBlock) and "continued" in found[0].text.lower())
        top = found[at] if found[at:] else None
        if foot and isinstance(top, PagedGrid) and (grid := _continued(foot.grid, top.grid)):
            foot.grid, foot.pages, found[at] = grid, foot.pages + top.pages, foot
        whole.append([part for part in found if part is not foot])
        foot = None
        for part in found[-TRAILING_BLOCKS - 1 :]:
            foot = part if isinstance(part, PagedGrid) else None if part.kind == "heading" else foot
    return whole


def _continued(above: list[Row], grid: list[Row]) -> list[Row]:
    """Both as one, unless the second has other columns or another header."""
    if len(above) == 1 and len(above[0]) == len(grid[0]) - 1 and all(cell.bold for cell in above[0]):
        above = [[EMPTY, *above[0]]]
    own = [texts_of(grid[i]) for i in header_of(grid) if any(c.bold for c in grid[i][1:])]
    earlier = list(map(texts_of, above[:MOST_HEADER_ROWS]))
    return above + grid if len(grid[0]) == len(above[0]) and all(row in earlier for row in own) else []


def _with_notes_in_place(blocks: list[TextBlock]) -> list[TextBlock]:
    """A footnote moves to the paragraph or row that bears its number, if only one on the page does."""
    blocks = list(blocks)
    for index in reversed(range(len(blocks))):
        if not (note := blocks[index].kind == "paragraph" and NOTE.fullmatch(blocks[index].text)):
            break
        mark = re.compile(rf"\^{note[1]}(?!\d)")
        marked = [i for i, block in enumerate(blocks[:index]) for _ in mark.finditer(block.text)]
        if len(marked) == 1 and (block := blocks[marked[0]]).kind not in ("heading", "code"):
            head, tail = mark.split(block.text)
            notes = [(len(head), note[2])]
            text = with_notes(head, notes) + tail if block.kind == "row" else with_notes(head + tail, notes)
            blocks[marked[0]] = replace(block, text=text)
            del blocks[index]
    return blocks


def _append_page(blocks: list[TextBlock], page: list[TextBlock]) -> None:
    """A sentence that runs over the page break stays whole, on the page where it starts."""
    if blocks and page and page[0].kind == "paragraph" and blocks[-1].kind in ("paragraph", "item"):
        last, first = blocks[-1], page[0]
        cut_short = len(last.text) > 30 and not ends_sentence(last.text) and last.text[-1] not in ":："
        if cut_short and (
            first.text[0].islower() or (last.kind == "paragraph" and ends_sentence(first.text))
        ):
            ending, *rest = split_sentences(first.text) or [first.text]
            is_hyphenated = last.text[-1] == "-" and last.text[-2].isalpha()
            broken = last.text[:-1] + LINE_END_HYPHEN if is_hyphenated else last.text
            text = broken + ending if broken.endswith(LINE_END_HYPHEN) else join_lines([broken, ending])
            blocks[-1] = replace(last, text=text)
            page = ([replace(first, text=join_lines(rest))] if rest else []) + page[1:]
    blocks += page


def _dehyphenated(blocks: list[TextBlock]) -> list[TextBlock]:
    """A hyphen at a line's end stays if the document spells the word that way elsewhere."""
    words = Counter(
        word
        for block in blocks
        for word in re.findall(r"\w+(?:-\w+)?", BROKEN_WORD.sub("", block.text).lower())
    )

    def mend(found: re.Match[str]) -> str:
        head, tail = found.groups("")
        joined, compound = words[(head + tail).lower()], words[f"{head}-{tail}".lower()]
        is_long = min(len(head), len(tail)) > 3 or found.string.endswith("-", 0, found.start())
        both_words = is_long and words[head.lower()] and words[tail.lower()]
        odd_joint = head[-1:].isdigit() or tail[:1].isdigit() or (tail[:1].isupper() and not head.isupper())
        return (
            f"{head}-{tail}"
            if compound > joined or (not joined and (both_words or odd_joint))
            else head + tail
        )

    return [
        replace(
            block,
            text=BROKEN_WORD.sub(mend, block.text),
            cells=tuple(BROKEN_WORD.sub(mend, c) for c in block.cells),
        )
        if LINE_END_HYPHEN in block.text
        else block
        for block in blocks
    ]
