"""The lines of a PDF's pages, with the geometry that shows what each one is."""

import ctypes
import math
import re
import threading
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from agency.errors import SourceError
from agency.sources.blocks import BULLET, as_raised, clean
from agency.sources.limits import MAX_PAGES

# PDFium is not thread-safe, even across documents.
LOCK = threading.Lock()
# PDFium joins the lines around a hyphen, and leaves this in its place.
LINE_END_HYPHEN = "\ufffe"
COLUMN_GAP = 1.15
MOST_OBJECTS = 20_000
MONOSPACE = re.compile(rb"(?i)mono(?!type)|courier|consol|menlo|cmtt|typewriter")
AFTER_A_CHARACTER = re.compile(r"(?<=\S)[-−\d]")
PLAIN_WORD = re.compile(r"\W{0,2}[^\W\d][\w'’./\ufffe-]*\W{0,2}")
RIGHT_TO_LEFT_WORD = re.compile(r"[\u05d0-\u05ea\u0621-\u064a\u0671-\u06d3\ufb50-\ufdff\ufe70-\ufefc]{2,}")
BOLD = re.compile(rb"(?i)bold|black|cmbx")


@dataclass(frozen=True)
class Line:
    cells: list[tuple[float, str]]
    """Its runs of text between wide gaps, each with its left edge."""
    right: float
    top: float
    bottom: float
    """The baselines of its first and last characters, measured upwards. A hyphen joins two lines."""
    size: float
    bold: bool
    monospace: bool

    @property
    def left(self) -> float:
        return self.cells[0][0]

    @property
    def text(self) -> str:
        return " ".join(text for _, text in self.cells)


@dataclass(frozen=True)
class Layout:
    title: str
    pages: list[list[Line]]
    bookmarks: dict[int, list[str]]
    """Titles by page, from 1."""


def read_layout(data: bytes) -> Layout:
    with LOCK:
        try:
            with closing(pypdfium2.PdfDocument(data)) as pdf:
                if len(pdf) > MAX_PAGES:
                    raise SourceError(f"it has more than {MAX_PAGES:,} pages. Split it into smaller files.")
                pages = [_page_lines(pdf, index) for index in range(len(pdf))]
                return Layout(clean(pdf.get_metadata_value("Title")), pages, _bookmarks(pdf))
        except (pypdfium2.PdfiumError, UnicodeDecodeError) as error:
            if getattr(error, "err_code", None) in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
                raise SourceError("it is password-protected. Save a copy without the password.") from error
            raise SourceError("it is damaged, or not a PDF. Export or download it again.") from error


def _bookmarks(pdf: Any) -> dict[int, list[str]]:
    titles: dict[int, list[str]] = {}
    for bookmark in pdf.get_toc():
        target = bookmark.get_dest()
        if target and (index := target.get_index()) is not None:
            titles.setdefault(index + 1, []).append(clean(bookmark.get_title()))
    return titles


def _page_lines(pdf: Any, index: int) -> list[Line]:
    with closing(pdf[index]) as page, closing(page.get_textpage()) as letters:
        text, count = letters.get_text_range(), letters.count_chars()
        if len(text) != count:
            # Positions in the text must be character indexes, and PDFium left some out.
            codes = (pdfium.FPDFText_GetUnicode(letters.raw, i) for i in range(count))
            text = "".join(chr(code) if 0 < code < 0x110000 else " " for code in codes)
        text = text.replace("\x02", LINE_END_HYPHEN)
        text = RIGHT_TO_LEFT_WORD.sub(lambda word: _in_reading_order(letters, word), text)
        lines = (_line(letters, text, *found.span()) for found in re.finditer(r"\S(?:[^\r\n]*\S)?", text))
        dots = _drawn_dots(page)
        return [_with_bullet(line, dots) for line in lines if line.cells]


def _in_reading_order(letters: Any, word: re.Match[str]) -> str:
    """PDFium gives some Arabic words from left to right."""
    is_backwards = _box(letters, word.start())[0] < _box(letters, word.end() - 1)[0]
    return word[0][::-1] if is_backwards else word[0]


def _drawn_dots(page: Any) -> list[tuple[float, float]]:
    """The centres of small shapes. A browser draws its bullets, where other programs set a character."""
    dots = []
    for index in range(min(pdfium.FPDFPage_CountObjects(page.raw), MOST_OBJECTS)):
        shape = pdfium.FPDFPage_GetObject(page.raw, index)
        if pdfium.FPDFPageObj_GetType(shape) == pdfium.FPDF_PAGEOBJ_PATH:
            edges = [ctypes.c_float() for _ in range(4)]
            pdfium.FPDFPageObj_GetBounds(shape, *edges)
            left, bottom, right, top = (edge.value for edge in edges)
            if 2 <= right - left <= 12 and abs((right - left) - (top - bottom)) < 0.5:
                dots.append(((left + right) / 2, (bottom + top) / 2))
    return dots


def _with_bullet(line: Line, dots: list[tuple[float, float]]) -> Line:
    if not any(0 < line.left - x < 1.6 * line.size and 0 < y - line.top < 0.6 * line.size for x, y in dots):
        return line
    (left, text), *rest = line.cells
    return replace(line, cells=[(left, f"• {text}"), *rest])


def _line(letters: Any, text: str, start: int, end: int) -> Line:
    samples = (start, (start + end) // 2, end - 1)
    fonts = [_font(letters, index) for index in samples if not text[index].isspace()]
    sizes = sorted(size for size, _ in fonts)
    size = sizes[len(sizes) // 2]
    gaps = {
        gap.end(): _box(letters, gap.end())[0] - _box(letters, gap.start() - 1)[2]
        for gap in re.compile(" +").finditer(text, start, end)
    }
    edges = [start]
    if not _is_justified(text[start:end], list(gaps.values()), size):
        edges += [
            at for at, width in gaps.items() if width > COLUMN_GAP * size and not _is_bullet(text[start:at])
        ]
    spans = zip(edges, [*edges[1:], end], strict=True)
    cells = [(_box(letters, a)[0], _whole(_with_superscripts(letters, text, a, b))) for a, b in spans]
    return Line(
        [cell for cell in cells if cell[1]],
        _box(letters, end - 1)[2],
        _baseline(letters, start),
        _baseline(letters, end - 1),
        round(size, 1),
        all(BOLD.search(name) for _, name in fonts),
        all(MONOSPACE.search(name) for _, name in fonts),
    )


def _is_justified(text: str, gaps: list[float], size: float) -> bool:
    """In a narrow column every space is stretched alike, and may be as wide as the gap between cells."""
    words = text.split()
    if len(gaps) < 2 or not any(word[0].islower() for word in words):
        return False
    usual = median(gaps)
    is_even = (
        sum(abs(gap - usual) < 0.08 * size for gap in gaps) > 0.7 * len(gaps) and max(gaps) < 1.3 * usual
    )
    return is_even and sum(bool(PLAIN_WORD.fullmatch(word)) for word in words) > 0.7 * len(words)


def _with_superscripts(letters: Any, text: str, start: int, end: int) -> str:
    rises = [
        digit.start()
        for digit in AFTER_A_CHARACTER.finditer(text, start + 1, end)
        if _is_raised(letters, digit.start())
    ]
    first, *raised = (text[a:b] for a, b in pairwise([start, *rises, end]))
    return first + "".join(map(as_raised, raised))


def _is_raised(letters: Any, index: int) -> bool:
    rise = _baseline(letters, index) - _baseline(letters, index - 1)
    # In text that runs up the page every character rises, but none is smaller.
    return rise > 1 and _font(letters, index)[0] < 0.9 * _font(letters, index - 1)[0]


def _is_bullet(text: str) -> bool:
    found = BULLET.match(text + "x")
    return found is not None and found.end() == len(text)


def _whole(text: str) -> str:
    """Word's bullet is a private character, and one beyond the BMP may come in two halves."""
    text = re.sub("^[\uf0b7\uf0a7]", "•", text)
    return clean(text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore"))


def _box(letters: Any, index: int) -> tuple[float, float, float, float]:
    box = pdfium.FS_RECTF()
    pdfium.FPDFText_GetLooseCharBox(letters.raw, index, box)
    return box.left, box.bottom, box.right, box.top


def _baseline(letters: Any, index: int) -> float:
    x, y = ctypes.c_double(), ctypes.c_double()
    pdfium.FPDFText_GetCharOrigin(letters.raw, index, x, y)
    return y.value


def _font(letters: Any, index: int) -> tuple[float, bytes]:
    matrix, name = pdfium.FS_MATRIX(), ctypes.create_string_buffer(128)
    pdfium.FPDFText_GetMatrix(letters.raw, index, matrix)
    pdfium.FPDFText_GetFontInfo(letters.raw, index, name, len(name), None)
    # Some producers set every font at size 1 and scale it by the matrix.
    return abs(pdfium.FPDFText_GetFontSize(letters.raw, index)) * math.hypot(matrix.c, matrix.d), name.value
