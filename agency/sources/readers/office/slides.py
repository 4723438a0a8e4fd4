"""PowerPoint decks: each slide's text, tables and charts, and then its speaker notes."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER

from agency.sources.blocks import Block, Contents, Element, as_raised, clean
from agency.sources.coverage import numbered
from agency.sources.grid import Cell, row_blocks, spread, table_blocks
from agency.sources.readers.equations import linear, local_name
from agency.sources.readers.office.number_formats import as_shown
from agency.sources.readers.office.package import attribute, open_package, title_and_date

FURNITURE = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.HEADER)
BAND = 250_000
"""Shapes whose tops are this close, about 7 mm, are read from left to right."""
TITLE_CHARACTERS = 120


def read_slides(data: bytes) -> Contents:
    title, date = title_and_date(open_package(data, ".pptx"))
    blocks: list[Block] = []
    hidden, unread = [], []
    for number, slide in enumerate(pptx.Presentation(io.BytesIO(data)).slides, 1):
        if slide.element.get("show") in ("0", "false"):
            hidden.append(number)
            continue
        heading = " ".join(_lines(slide.shapes.title.element)) if slide.shapes.title is not None else ""
        title = title or (heading if number == 1 else "")
        shown = list(_blocks(slide, [shape for shape in slide.shapes if shape != slide.shapes.title]))
        kinds = [each.get("uri", "") for each in slide.element.iter("{*}graphicData")]
        is_picture = not shown and slide.element.find(".//{*}pic") is not None
        if is_picture or any(not kind.endswith(("/table", "/chart", "/diagram")) for kind in kinds):
            unread.append(number)
        frame = slide.notes_slide.notes_placeholder if slide.has_notes_slide else None
        notes = [Block(line) for line in _lines(frame.element)] if frame is not None else []
        # A slide's title is often its claim, so it is text as well.
        place = f"Slide {number}: {heading}" if 0 < len(heading) <= TITLE_CHARACTERS else f"Slide {number}"
        blocks += [replace(b, place=place) for b in [Block(heading, "item"), *shown]]
        blocks += [replace(b, place=f"Slide {number}, speaker notes") for b in notes]
    causes = {
        "hidden, and not read. Unhide what should count.": hidden,
        "pictures or embedded objects could not be read. Put their figures in the notes.": unread,
    }
    warnings = [f"{numbered('slide', numbers)}: {cause}" for cause, numbers in causes.items() if numbers]
    return Contents(title, blocks, date, warnings=warnings)


def _blocks(slide: Any, shapes: Iterable[Any]) -> Iterator[Block]:
    shapes = list(shapes)
    for shape in _in_reading_order(shapes):
        if shape.is_placeholder and shape.placeholder_format.type in FURNITURE:
            continue
        if hasattr(shape, "shapes"):
            yield from _blocks(slide, shape.shapes)
        elif getattr(shape, "has_table", False):
            yield from table_blocks(_grid(shape.table))
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart.part._element)
        elif (diagram := shape.element.find(".//{*}relIds")) is not None:
            nodes = pptx.oxml.parse_xml(slide.part.related_part(attribute(diagram, "dm")).blob)
            yield from (Block(line, "item") for line in _lines(nodes))
        else:
            yield from (Block(line, "item") for line in _lines(shape.element))
    # python-pptx does not list a shape that holds an equation.
    for parent in {shape.element.getparent() for shape in shapes[:1] or slide.shapes}:
        for choice in parent.iterfind("{*}AlternateContent/{*}Choice"):
            yield from (Block(line, "item") for line in _lines(choice))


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
    return [line for p in element.iter("{*}p") if (line := clean("".join(map(_text, p))))]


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


def _chart(chart: Element) -> Iterator[Block]:
    """As a table of its data: a row for each category, and a column for each series."""
    caption = ". ".join(" ".join(_lines(title)) for title in chart.iter("{*}title") if _lines(title))
    for series in chart.iter("{*}ser"):
        name = clean(" ".join(value.text or "" for value in series.iterfind("{*}tx//{*}v")))
        labels, values = _points(series, "{*}cat", "{*}xVal"), _points(series, "{*}val", "{*}yVal")
        rows = [[Cell(labels.get(at, f"Point {at + 1}")), Cell(value)] for at, value in values.items()]
        lead = ". ".join(dict.fromkeys(filter(None, (caption, name))))
        yield from (block for _, block in row_blocks(rows, range(0), lead))


def _points(series: Element, *tags: str) -> dict[int, str]:
    points: dict[int, str] = {}
    for data in series.iterchildren(*tags):
        code = data.findtext(".//{*}formatCode")
        for point in data.iter("{*}pt"):
            text = point.findtext("{*}v") or ""
            shown = as_shown(float(text), code) if code and text[-1:].isdigit() else clean(text)
            points.setdefault(int(point.get("idx")), shown)
    return points
