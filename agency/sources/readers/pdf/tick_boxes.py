"""Tick boxes that are drawn. A tick may be lines, a letter or a picture, so the rendered page decides."""

from typing import Any

from agency.sources.readers.pdf.page import Box, PdfPage, Word

SCALE = 2
MOST_SQUARES = 400
LARGEST_PAGE = 2_500
CONTRAST = 70
"""How much darker than the paper ink is, of 255."""

Bounds = tuple[float, float, float, float]


def is_square(box: Box) -> bool:
    width = box.right - box.left
    return 6 <= width <= 24 and abs(width - (box.bottom - box.top)) < 0.15 * width


def read_tick_boxes(page: PdfPage, source: Any, squares: dict[Box, Bounds]) -> None:
    """Each becomes a field. Squares with no empty one like them are icons, bullets or a chart's key."""
    if not 0 < len(squares) <= MOST_SQUARES or max(source.get_size()) > LARGEST_PAGE:
        return
    words, boxes = [word for run in page.runs for word in run], list[Box]()
    for box in sorted(squares, key=lambda box: box.left - box.right):
        is_taken = any(_holds(other, box.left + 3, box.top + 3) for other in boxes)
        is_field = any(_holds(box, (each.left + each.right) / 2, each.base - 3) for each in page.fields)
        if not (is_taken or is_field) and any(_is_label(word, box) for word in words):
            boxes.append(box)
    if not boxes:
        return
    picture = source.render(SCALE, grayscale=True, may_draw_forms=False)
    ticked = {box: _is_ticked(picture, picture.get_posconv(source), squares[box]) for box in boxes}
    widths = [box.right - box.left for box in boxes if ticked[box] is False]
    for box in boxes:
        if ticked[box] is not None and any(abs(box.right - box.left - width) < 1 for width in widths):
            page.shapes = [s for s in page.shapes if not _holds(box, s.right - 3, s.bottom - 3)]
            for run in page.runs:
                run[:] = [w for w in run if not _holds(box, (w.left + w.right) / 2, w.base - w.size / 3)]
            base = (box.top + box.bottom) / 2 + 3
            page.fields.append(Word("☒" if ticked[box] else "☐", box.left, box.right, base, 10))


def _holds(box: Box, x: float, y: float) -> bool:
    return box.left < x < box.right and box.top < y < box.bottom


def _is_label(word: Word, box: Box) -> bool:
    is_level = box.top < word.base - word.size / 3 < box.bottom
    is_outside = word.left > box.right - 1 or word.right < box.left + 1
    return is_level and is_outside and 0.6 * word.size < box.right - box.left < 2 * word.size


def _is_ticked(picture: Any, places: Any, bounds: Bounds) -> bool | None:
    """Whether there is ink in its middle. None if it has no outline either."""
    xs, ys = map(sorted, zip(places.to_bitmap(*bounds[:2]), places.to_bitmap(*bounds[2:]), strict=True))

    def greys(inset: int) -> list[int]:
        across = range(max(xs[0] + inset, 0), min(xs[1] - inset, picture.width))
        down = range(max(ys[0] + inset, 0), min(ys[1] - inset, picture.height))
        return [picture.buffer[y * picture.stride + x] for y in down for x in across] or [255]

    ink, middle = max(greys(-2)) - CONTRAST, greys(round(0.3 * (xs[1] - xs[0])))
    return min(middle) < ink if min(greys(0)) < ink else None
