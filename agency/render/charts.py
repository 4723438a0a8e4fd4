"""Draws a chart from a result's own values."""

import math
import tempfile
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from lxml import etree

from agency.render.chart_words import number, worded
from agency.render.citing.origins import origin
from agency.render.wording import Wording, wording
from agents.data.plots import Plot, plot_of, unit_of
from agents.ports import Passage

SVG = "http://www.w3.org/2000/svg"
WIDTH, MARGIN, HEIGHT, SIZE, SMALL, LINE = 720, 20, 260, 14, 12, 18
"""In pixels. The height is that of the plot alone, and the sizes and the line are those of labels."""
FONTS = "Helvetica Neue, Arial, Liberation Sans, DejaVu Sans, Aileron, sans-serif"
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#8c8c8c")
"""Okabe and Ito's, which people with colour blindness can tell apart."""
INK, FAINT, GRID = "#1f2328", "#57606a", "#d8dee4"


def draw(
    kind: str,
    passage: Passage,
    title: str,
    language: str,
    labels: Mapping[str, str] | None = None,
    source: str | None = None,
) -> str:
    """An SVG, or `Undrawable`. `labels` gives other words for the result's, and `source` for its title."""
    plot, words = plot_of(kind, passage), wording(language)
    is_over_time = plot.kind == "lines" or all(label[:4].isdigit() for label in plot.labels)
    plot, canvas = worded(plot, words, labels or {}), _Canvas(title, words)
    canvas.paragraph(title, size=18, font_weight="bold")
    if len(plot.series) == 1:
        canvas.paragraph(next(iter(plot.series)), fill=FAINT)
    for name, colour in zip(plot.series if len(plot.series) > 1 else (), COLOURS, strict=False):
        canvas.key(name, colour, MARGIN)
    canvas.top += LINE
    slot = (WIDTH - 100) / len(plot.labels)
    if plot.kind == "parts":
        _ring(canvas, plot)
    elif is_over_time or all(_width(label) < slot - 6 for label in plot.labels):
        _upright(canvas, plot)
    else:
        _sideways(canvas, plot)
    if source := origin([passage], words).title if source is None else source:
        canvas.paragraph(f"{words.source}: {source}", size=SMALL, fill=FAINT)
    return canvas.finished()


def size_of(svg: str) -> tuple[int, int]:
    return WIDTH, int(etree.fromstring(svg).attrib["height"])


def as_png(svg: str) -> bytes:
    """At twice the size, so that it prints sharply."""
    import resvg_py
    from PIL import ImageFont

    with tempfile.TemporaryDirectory() as folder:
        # A server may have no fonts at all, and the labels would then be left out in silence.
        font = Path(folder, "font.ttf")
        font.write_bytes(getattr(ImageFont.load_default(SIZE), "font_bytes", b""))
        return bytes(resvg_py.svg_to_bytes(svg_string=svg, zoom=2, font_files=[str(font)]))


class _Canvas:
    """Filled from the top down."""

    def __init__(self, title: str, words: Wording) -> None:
        self._root = etree.Element(f"{{{SVG}}}svg", nsmap={None: SVG})  # type: ignore[dict-item]
        self._root.attrib.update({"role": "img", "font-family": FONTS, "font-size": str(SIZE), "fill": INK})
        self.number, self.top = partial(number, words=words), 12.0
        self.add("title", title)
        self.add("rect", width="100%", height="100%", fill="#ffffff")

    def add(self, tag: str, text: str | None = None, /, **attributes: str | float) -> None:
        given = {k.replace("_", "-"): v if isinstance(v, str) else f"{v:.1f}" for k, v in attributes.items()}
        printable = text and "".join(c for c in text if unicodedata.category(c) not in ("Cc", "Cs", "Cn"))
        etree.SubElement(self._root, f"{{{SVG}}}{tag}", given).text = printable

    def paragraph(self, text: str, left: float = MARGIN, size: int = SIZE, **style: str) -> None:
        for line in _wrapped(text, (WIDTH - MARGIN - left) * SIZE / size, 3):
            self.top += size * 1.35
            self.add("text", line, x=left, y=self.top, font_size=size, **style)

    def key(self, text: str, colour: str, left: float) -> None:
        self.add("rect", x=left, y=self.top + 11, width=12, height=12, fill=colour)
        self.top += 3
        self.paragraph(text, left + 18)

    def value(self, value: float, x: float, y: float, anchor: str) -> None:
        """A white edge keeps the grid from striking it through."""
        edge = {"stroke": "#ffffff", "stroke_width": "3", "paint_order": "stroke"}
        self.add("text", self.number(value), x=x, y=y, text_anchor=anchor, font_size=SMALL, **edge)

    def finished(self) -> str:
        width, height = str(WIDTH), str(round(self.top + 14))
        self._root.attrib.update({"width": width, "height": height, "viewBox": f"0 0 {width} {height}"})
        return etree.tostring(self._root, encoding="unicode")


def _upright(canvas: _Canvas, plot: Plot) -> None:
    values = [value for *_, value in _points(plot)]
    ticks, decimals = _ticks(values, from_zero=plot.kind == "bars" or min(values) < max(values) / 2)
    marks = {tick: canvas.number(tick, decimals=decimals) for tick in ticks}
    left = MARGIN + 8 + max(map(_width, marks.values()))
    y = _scale(ticks[0], ticks[-1], canvas.top + HEIGHT, canvas.top)
    slot = (WIDTH - MARGIN - left) / len(plot.labels)
    middles = [left + slot * (at + 0.5) for at in range(len(plot.labels))]
    for tick, mark in marks.items():
        canvas.add("path", d=f"M{left:.1f} {y(tick):.1f}H{WIDTH - MARGIN}", stroke=GRID if tick else FAINT)
        canvas.add("text", mark, x=left - 8, y=y(tick) + 5, text_anchor="end", fill=FAINT)
    thick = min(slot * 0.76 / len(plot.series), 90)
    has_room = all(_width(canvas.number(value)) * SMALL / SIZE < thick + 6 for value in values)
    for series, at, value in _points(plot):
        x, colour = middles[at], COLOURS[series]
        if plot.kind == "lines":
            if at and (last := [*plot.series.values()][series][at - 1]) is not None:
                canvas.add(
                    "line", x1=x - slot, y1=y(last), x2=x, y2=y(value), stroke=colour, stroke_width=2.5
                )
            canvas.add("circle", cx=x, cy=y(value), r=min(3.5, max(1.3, slot / 5)), fill=colour)
            continue
        x += thick * (series - len(plot.series) / 2)
        top, bottom = sorted([y(0), y(value)])
        canvas.add("rect", x=x, y=top, width=thick, height=bottom - top, fill=colour)
        if has_room:
            canvas.value(value, x + thick / 2, top - 5, "middle")
    every = math.ceil((min(110, max(map(_width, plot.labels))) + 6) / slot)
    shown = [_wrapped(label, slot * every - 4, 3) for label in plot.labels[::every]]
    for middle, lines in zip(middles[::every], shown, strict=True):
        for n, line in enumerate(lines):
            x = min(max(middle, _width(line) / 2), WIDTH - _width(line) / 2)
            canvas.add("text", line, x=x, y=canvas.top + HEIGHT + 20 + n * LINE, text_anchor="middle")
    canvas.top += HEIGHT + 12 + LINE * max(map(len, shown))


def _sideways(canvas: _Canvas, plot: Plot) -> None:
    """Each bar has its value beside it, so there is no axis."""
    values = [0, *(value for *_, value in _points(plot))]
    left = MARGIN + 10 + min(260, max(map(_width, plot.labels)))
    right = WIDTH - MARGIN - max(_width(canvas.number(value)) for value in values)
    x, start, middles = _scale(min(values), max(values), left, right), canvas.top, []
    for lines in (_wrapped(label, 260, 3) for label in plot.labels):
        height = max(len(lines), len(plot.series)) * LINE + 8
        middles.append(canvas.top + height / 2)
        for n, line in enumerate(lines):
            y = middles[-1] + (n - len(lines) / 2) * LINE + SIZE
            canvas.add("text", line, x=left - 10, y=y, text_anchor="end")
        canvas.top += height
    for series, at, value in _points(plot):
        y = middles[at] + (series - len(plot.series) / 2) * LINE
        near, far = sorted([x(0), x(value)])
        canvas.add("rect", x=near, y=y, width=far - near, height=LINE - 1, fill=COLOURS[series])
        canvas.value(value, far + 5, y + 13, "start")
    canvas.add("path", d=f"M{x(0):.1f} {start:.1f}V{canvas.top:.1f}", stroke=FAINT)
    canvas.top += 8


def _points(plot: Plot) -> Iterator[tuple[int, int, float]]:
    """Each value that is not missing, after the numbers of its series and of its label."""
    for series, values in enumerate(plot.series.values()):
        yield from ((series, at, value) for at, value in enumerate(values) if value is not None)


def _ring(canvas: _Canvas, plot: Plot) -> None:
    ((name, values),) = plot.series.items()
    parts = sorted(zip((value or 0 for value in values), plot.labels, strict=True), key=lambda part: -part[0])
    if len(parts) > len(COLOURS):
        rest = parts[len(COLOURS) - 1 :]
        parts[len(COLOURS) - 1 :] = [(sum(value for value, _ in rest), f"… (+{len(rest)})")]
    whole, done, radius, top = sum(value for value, _ in parts), 0.0, 86, canvas.top
    around, x, y = 2 * math.pi * radius, MARGIN + 120, top + 114
    for (value, label), colour in zip(parts, COLOURS, strict=False):
        # A part is one dash in the outline of a circle.
        dash = {"stroke": colour, "stroke_dasharray": f"{value / whole * around:.2f} {around:.2f}"}
        turn = f"rotate({done / whole * 360 - 90:.2f} {x} {y:.1f})"
        canvas.add("circle", cx=x, cy=y, r=radius, fill="none", stroke_width=56, transform=turn, **dash)
        done += value
        share = "" if unit_of(name) == "%" else f" ({canvas.number(100 * value / whole, decimals=1)}%)"
        canvas.key(f"{' '.join(_wrapped(label, 330, 2))}: {canvas.number(value)}{share}", colour, x + 150)
    canvas.top = max(canvas.top, top + 228) + 10


def _scale(low: float, high: float, start: float, end: float) -> Callable[[float], float]:
    return lambda value: start + (value - low) / (high - low or 1) * (end - start)


def _ticks(values: Sequence[float], *, from_zero: bool) -> tuple[list[float], int]:
    """Round numbers that span the values, and the decimals that they need."""
    low, high = min(*values, 0 if from_zero else values[0]), max(*values, 0 if from_zero else values[0])
    rough = (high - low or abs(high) or 1) / 6
    power = math.floor(math.log10(rough))
    step = next(each * 10.0**power for each in (1, 2, 5, 10) if each * 10.0**power >= rough)
    first = math.floor(low / step)
    return [n * step for n in range(first, max(math.ceil(high / step), first + 1) + 1)], max(0, -power)


def _width(text: str) -> float:
    """A little more than most fonts need, since the reader's is not known."""
    widths = (1.0 if unicodedata.east_asian_width(c) in "WF" else 0.72 if c.isupper() else 0.56 for c in text)
    return SIZE * sum(widths)


def _wrapped(text: str, width: float, most: int) -> list[str]:
    """Broken at spaces where there are any. What does not fit ends in an ellipsis."""
    lines = [""]
    for letter in " ".join(text.split())[:400]:
        if _width(lines[-1] + letter) > width + 0.01 and lines[-1]:
            head, _, tail = lines[-1].rpartition(" ")
            is_unspaced = letter == " " or not head or unicodedata.east_asian_width(letter) in "WF"
            lines[-1:] = [lines[-1], ""] if is_unspaced else [head, tail]
        lines[-1] = (lines[-1] + letter).lstrip()
    return [*lines[: most - 1], lines[most - 1][:-1] + "…"] if lines[most:] else lines
