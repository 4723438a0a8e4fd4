"""PowerPoint decks: each slide's text, tables and charts, and then its speaker notes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER

from agency.office.package import as_transitional, attribute, open_package
from agency.sources.blocks import Contents, Element, TextBlock, as_raised, clean
from agency.sources.cells import Cell, spread
from agency.sources.coverage import numbered
from agency.sources.grid import table_blocks
from agency.sources.readers.equations import linear, local_name
from agency.sources.readers.office.charts import chart_blocks, is_white
from agency.sources.readers.office.numbering import spell_number
from agency.sources.readers.office.properties import title_and_date

MARGIN_SHAPES = (
    PP_PLACEHOLDER.SLIDE_NUMBER,
    PP_PLACEHOLDER.FOOTER,
    PP_PLACEHOLDER.DATE,
    PP_PLACEHOLDER.HEADER,
)
BAND = 250_000
"""Shapes whose tops are this close, about 7 mm, are read from left to right."""
TITLE_CHARACTERS = 120


def read_slides(data: bytes) -> Contents:
    title, date = title_and_date(package := open_package(data, ".pptx"))
    deck = pptx.Presentation(as_transitional(package))
    blocks: list[TextBlock] = []
    hidden, unread = [], []
    for number, slide in enumerate(deck.slides, 1):
        if slide.element.get("show") in ("0", "false"):
            hidden.append(number)
            continue
        _remove_unseen(slide, deck)
        heading = " ".join(_lines(slide.shapes.title.element)) if slide.shapes.title is not None else ""
        title = title or (heading if number == 1 else "")
        shown = list(_blocks(slide, [shape for shape in slide.shapes if shape != slide.shapes.title]))
        kinds = [each.get("uri", "") for each in slide.element.iter("{*}graphicData")]
        is_picture = not shown and slide.element.find(".//{*}pic") is not None
        if is_picture or any(not kind.endswith(("/table", "/chart", "/diagram")) for kind in kinds):
            unread.append(number)
        frame = slide.notes_slide.notes_placeholder if slide.has_notes_slide else None
        notes = [TextBlock(line) for line in _lines(frame.element)] if frame is not None else []
        # A slide's title is often its claim, so it is text as well.
        place = f"Slide {number}: {heading}" if 0 < len(heading) <= TITLE_CHARACTERS else f"Slide {number}"
        blocks += [replace(b, place=place) for b in [TextBlock(heading, "item"), *shown]]
        blocks += [replace(b, place=f"Slide {number}, speaker notes") for b in notes]
    causes = {
        "hidden, and not read. Unhide what should count.": hidden,
        "pictures or embedded objects could not be read. Put their figures in the notes.": unread,
    }
    warnings = [f"{numbered('slide', numbers)}: {cause}" for cause, numbers in causes.items() if numbers]
    return Contents(title, blocks, date, warnings=warnings)


def _remove_unseen(slide: Any, deck: Any) -> None:
    """Shapes that are hidden, or that lie off the slide."""
    unseen = slide.element.xpath(".//p:cNvPr[@hidden='1' or @hidden='true']/../..")
    for shape in slide.shapes:
        ways = ((shape.left, shape.width, deck.slide_width), (shape.top, shape.height, deck.slide_height))
        if any(start and size and end and not -size < start < end for start, size, end in ways):
            unseen.append(shape.element)
    for element in set(unseen):
        element.getparent().remove(element)


def _blocks(slide: Any, shapes: Iterable[Any]) -> Iterator[TextBlock]:
    shapes = list(shapes)
    for shape in _in_reading_order(shapes):
        if shape.is_placeholder and shape.placeholder_format.type in MARGIN_SHAPES:
            continue
        if hasattr(shape, "shapes"):
            yield from _blocks(slide, shape.shapes)
        elif getattr(shape, "has_table", False):
            yield from table_blocks(_grid(shape.table))
        elif getattr(shape, "has_chart", False):
            yield from chart_blocks(shape.chart.part._element, _is_white(slide))
        elif (diagram := shape.element.find(".//{*}relIds")) is not None:
            nodes = pptx.oxml.parse_xml(slide.part.related_part(attribute(diagram, "dm")).blob)
            yield from (TextBlock(line, "item") for line in _lines(nodes))
        else:
            yield from (TextBlock(line, "item") for line in _lines(shape.element))
    # python-pptx does not list a shape that holds an equation.
    for parent in {shape.element.getparent() for shape in shapes[:1] or slide.shapes}:
        for choice in parent.iterfind("{*}AlternateContent/{*}Choice"):
            yield from (TextBlock(line, "item") for line in _lines(choice))


def _is_white(slide: Any) -> bool:
    pages = (slide, slide.slide_layout, slide.slide_layout.slide_master)
    grounds = [ground for page in pages for ground in page.element.xpath(".//p:bgPr | .//p:bg[p:bgRef]")]
    return not grounds or is_white(grounds[0], True)


def _in_reading_order(shapes: list[Any]) -> list[Any]:
    """From the top, but each shape is followed by the one that stands right under it, as on a card."""
    ordered = sorted(shapes, key=lambda shape: ((shape.top or 0) // BAND, shape.left or 0))
    stacks: list[list[Any]] = []
    for shape in ordered:
        above = (stack for stack in stacks[:-9:-1] if _stands_under(shape, stack[-1]))
        if (stack := next(above, None)) is None:
            stacks.append(stack := [])
        stack.append(shape)
    # Columns of like boxes are a table, to be read across.
    is_table = sum(len(stack) > 2 and len(set(map(_look, stack[1:]))) == 1 for stack in stacks) > 1
    return ordered if is_table else [shape for stack in stacks for shape in stack]


def _look(shape: Any) -> tuple[object, ...]:
    style = shape.element.find(".//{*}rPr")
    return attribute(style, "sz"), attribute(style, "b"), shape.height


def _stands_under(shape: Any, other: Any) -> bool:
    left, top, width = shape.left or 0, shape.top or 0, shape.width or 0
    is_near = BAND < top - (other.top or 0) < (other.height or 0) + 2 * BAND
    return is_near and abs(2 * (left - (other.left or 0)) + width - (other.width or 0)) < 2 * BAND


def _lines(element: Element) -> list[str]:
    """Its paragraphs, with the numbers of a numbered list."""
    lines, counts = [], dict[int, int]()
    for paragraph in element.iter("{*}p"):
        if not (line := clean("".join(map(_text, paragraph)))):
            continue
        depth = int(attribute(paragraph.find("{*}pPr"), "lvl") or 0)
        number = paragraph.find("{*}pPr/{*}buAutoNum")
        counts = {n: count for n, count in counts.items() if n < depth + (number is not None)}
        if number is not None:
            counts[depth] = counts.get(depth, int(number.get("startAt", 1)) - 1) + 1
            kind = number.get("type", "")
            label = spell_number(counts[depth], kind[:7])
            line = f"{'(' * ('Both' in kind)}{label}{')' if 'Paren' in kind else '.'} {line}"
        lines.append(line)
    return lines


def _text(run: Element) -> str:
    if (name := local_name(run)) not in ("r", "fld"):
        return " " if name == "br" else "".join(map(linear, run.iter("{*}oMath")))
    text, style = str(run.findtext("{*}t") or ""), run.find("{*}rPr")
    if attribute(style, "strike") not in ("", "noStrike"):
        return ""
    return as_raised(text) if attribute(style, "baseline")[:1] in tuple("123456789") else text


def _grid(table: Any) -> list[list[Cell]]:
    def read(cell: Any, is_first: bool) -> Cell:
        runs = [run for paragraph in cell.text_frame.paragraphs for run in paragraph.runs]
        is_bold = (is_first and table.first_row) or all(run.font.bold for run in runs)
        return Cell(" ".join(_lines(cell._tc)), cell.span_width, cell.span_height, is_bold)

    return spread(
        [[read(c, not y) for c in row.cells if not c.is_spanned] for y, row in enumerate(table.rows)]
    )
