"""Reads a PDF's pages with PDFium."""

import ctypes
import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing
from itertools import islice, pairwise
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium
from mammoth.docx.dingbats import dingbats

from agency.errors import SourceError
from agency.sources.blocks import as_raised, clean
from agency.sources.limits import MAX_PAGES
from agency.sources.readers.pdf.page import Box, PdfPage, Word
from agency.sources.readers.pdf.tick_boxes import is_square, read_tick_boxes

# PDFium is not thread-safe, even across documents.
LOCK = threading.Lock()
# PDFium joins the lines around a hyphen, and leaves this in its place.
LINE_END_HYPHEN = "\ufffe"
SYMBOL_CODES = range(0xF020, 0xF100)
PROPERTIES = ("Title", "CreationDate", "Keywords")
MOST_OBJECTS = 20_000
MONOSPACE = re.compile(r"(?i)mono(?!type)|courier|consol|menlo|cmtt|typewriter")
BOLD = re.compile(r"(?i)bold|black|cmbx|sfbx|demi|heavy|-medi")
WORD = re.compile(rf"[^\s{LINE_END_HYPHEN}]+{LINE_END_HYPHEN}?")
AFTER_A_CHARACTER = re.compile(r"(?<=\S)[-−\d]")
RIGHT_TO_LEFT_WORD = re.compile(r"[\u05d0-\u05ea\u0621-\u064a\u0671-\u06d3\ufb50-\ufdff\ufe70-\ufefc]{2,}")


def read_pages(data: bytes) -> tuple[dict[str, str], list[PdfPage]]:
    """The file's properties, and its pages."""
    with LOCK:
        try:
            with closing(pypdfium2.PdfDocument(data)) as pdf:
                if len(pdf) > MAX_PAGES:
                    raise SourceError(f"it has more than {MAX_PAGES:,} pages. Split it into smaller files.")
                pdf.init_forms()
                pages = [_page(pdf, index) for index in range(len(pdf))]
                for bookmark in pdf.get_toc():
                    if (target := bookmark.get_dest()) and (index := target.get_index()) in range(len(pages)):
                        pages[index].bookmarks.append(clean(bookmark.get_title()))
                return {key: clean(pdf.get_metadata_value(key)) for key in PROPERTIES}, pages
        except (pypdfium2.PdfiumError, UnicodeDecodeError) as error:
            if getattr(error, "err_code", None) in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
                raise SourceError("it is password-protected. Save a copy without the password.") from error
            raise SourceError("it is damaged, or not a PDF. Export or download it again.") from error


def _page(pdf: Any, index: int) -> PdfPage:
    with closing(pdf[index]) as source, closing(source.get_textpage()) as letters:
        view, page = _View(source, letters, pdf.get_metadata_value("Producer")), PdfPage()
        for line in re.finditer(r"[^\r\n]+", view.text):
            spans = [found.span() for found in WORD.finditer(view.text, *line.span())]
            page.unmapped += sum(pdfium.FPDFText_HasUnicodeMapError(letters.raw, a) == 1 for a, _ in spans)
            page.runs.append([word for span in spans for word in view.words(*span) if word.text])
        squares = {}
        for each in islice(source.get_objects(), MOST_OBJECTS):
            if each.type == pdfium.FPDF_PAGEOBJ_PATH:
                page.shapes.append(box := view.box(*(bounds := each.get_bounds())))
                if is_square(box) and pdfium.FPDFPath_CountSegments(each.raw) > 3:
                    squares[box] = bounds
            elif each.type == pdfium.FPDF_PAGEOBJ_IMAGE:
                box = view.box(*each.get_bounds())
                page.pictured += (
                    (box.right - box.left) * (box.bottom - box.top) / math.prod(source.get_size())
                )
        page.fields = list(_fields(pdf, source, view))
        read_tick_boxes(page, source, squares)
        return page


def _fields(pdf: Any, page: Any, view: "_View") -> Iterator[Word]:
    """What was typed into a form, ticked in it, or typed over the page."""
    form, value = pdf.formenv.raw if pdf.formenv else None, (ctypes.c_ushort * 10_000)()
    for index in range(pdfium.FPDFPage_GetAnnotCount(page.raw)):
        note, place = pdfium.FPDFPage_GetAnnot(page.raw, index), pdfium.FS_RECTF()
        kind, text, size = pdfium.FPDFAnnot_GetFormFieldType(form, note) if form else -1, "", 0
        if kind in (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON):
            text = "☒" if pdfium.FPDFAnnot_IsChecked(form, note) else "☐"
        elif kind > pdfium.FPDF_FORMFIELD_RADIOBUTTON:
            size = pdfium.FPDFAnnot_GetFormFieldValue(form, note, value, ctypes.sizeof(value))
        elif pdfium.FPDFAnnot_GetSubtype(note) == pdfium.FPDF_ANNOT_FREETEXT:
            size = pdfium.FPDFAnnot_GetStringValue(note, b"Contents", value, ctypes.sizeof(value))
        text = text or clean(
            ctypes.string_at(value, min(size, ctypes.sizeof(value))).decode("utf-16-le", "ignore")
        )
        text = text or "(blank)" * (pdfium.FPDF_FORMFIELD_COMBOBOX <= kind <= pdfium.FPDF_FORMFIELD_TEXTFIELD)
        is_hidden = pdfium.FPDFAnnot_GetFlags(note) & pdfium.FPDF_ANNOT_FLAG_HIDDEN
        if text and not is_hidden and pdfium.FPDFAnnot_GetRect(note, place):
            box = view.box(place.left, place.bottom, place.right, place.top)
            yield Word(text, box.left, box.right, min((box.top + box.bottom) / 2 + 3, box.top + 14), 10)
        pdfium.FPDFPage_CloseAnnot(note)


class _View:
    def __init__(self, page: Any, letters: Any, producer: str) -> None:
        self._letters, self._turns, self._edges = letters.raw, page.get_rotation() // 90, page.get_mediabox()
        # Measuring every letter is slow, so it is done for the program that is known to need it.
        self._hides_spaces = "Ghostscript" in producer
        text, count = letters.get_text_range(), letters.count_chars()
        if len(text) != count:
            # Positions in the text must be character indexes, and PDFium left some out.
            codes = (pdfium.FPDFText_GetUnicode(letters.raw, i) for i in range(count))
            text = "".join(chr(code) if 0 < code < 0x110000 else " " for code in codes)
        self.text = RIGHT_TO_LEFT_WORD.sub(self._in_reading_order, text.replace("\x02", LINE_END_HYPHEN))

    def _in_reading_order(self, word: re.Match[str]) -> str:
        """PDFium gives some Arabic words from left to right."""
        return word[0][::-1] if self._box(word.start()).left < self._box(word.end() - 1).left else word[0]

    def point(self, x: float, y: float) -> tuple[float, float]:
        left, bottom, right, top = self._edges
        sides = (x - left, top - y, right - x, y - bottom)
        return sides[-self._turns], sides[1 - self._turns]

    def box(self, left: float, bottom: float, right: float, top: float) -> Box:
        (a, b), (c, d) = self.point(left, top), self.point(right, bottom)
        return Box(min(a, c), min(b, d), max(a, c), max(b, d))

    def words(self, start: int, end: int) -> list[Word]:
        """Letter spacing can stand for a space: between the ticks of columns, or any words in some files."""
        whole = self._word(start, end)
        if not self._hides_spaces and whole.right - whole.left <= 1.05 * whole.size * (end - start):
            return [whole]
        gaps = [b.left - a.right for a, b in pairwise(map(self._box, range(start, end)))]
        space = whole.size * (0.19 if min(gaps, default=0) < 0.03 * whole.size else 0.7)
        cuts = [i for i, gap in enumerate(gaps, start + 1) if gap > space]
        return [self._word(a, b) for a, b in pairwise([start, *cuts, end])] if cuts else [whole]

    def _word(self, start: int, end: int) -> Word:
        size, font, angle = self._font(start)
        rises = [
            d.start() for d in AFTER_A_CHARACTER.finditer(self.text, start, end) if self._is_raised(d.start())
        ]
        first, *raised = (self.text[a:b] for a, b in pairwise([start, *rises, end]))
        text = first + "".join(map(as_raised, raised))
        if not text.isascii():
            # Symbol fonts draw private characters, and one beyond the BMP may come in two halves.
            family = next((name for name in ("Wingdings", "Webdings") if name in font), "Symbol")
            text = text.translate(
                {c: dingbats.get((family, c & 0xFF), 32) for c in map(ord, text) if c in SYMBOL_CODES}
            )
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        one, other = self._box(start), self._box(end - 1)
        place = (min(one.left, other.left), max(one.right, other.right), self._base(start), round(size, 1))
        look = (bool(BOLD.search(font)), bool(MONOSPACE.search(font)), 15 < angle % 90 < 75)
        return Word(clean(text), *place, *look)

    def _is_raised(self, index: int) -> bool:
        # In text that runs up the page every character rises, but none is smaller.
        rise = self._base(index - 1) - self._base(index)
        return 1 < rise < self._font(index - 1)[0] and self._font(index)[0] < 0.9 * self._font(index - 1)[0]

    def _box(self, index: int) -> Box:
        box = pdfium.FS_RECTF()
        pdfium.FPDFText_GetLooseCharBox(self._letters, index, box)
        return self.box(box.left, box.bottom, box.right, box.top)

    def _base(self, index: int) -> float:
        x, y = ctypes.c_double(), ctypes.c_double()
        pdfium.FPDFText_GetCharOrigin(self._letters, index, x, y)
        return self.point(x.value, y.value)[1]

    def _font(self, index: int) -> tuple[float, str, float]:
        """Its size, name and angle."""
        matrix, name = pdfium.FS_MATRIX(), ctypes.create_string_buffer(128)
        pdfium.FPDFText_GetMatrix(self._letters, index, matrix)
        pdfium.FPDFText_GetFontInfo(self._letters, index, name, len(name), None)
        # Some producers set every font at size 1 and scale it by the matrix.
        size = abs(pdfium.FPDFText_GetFontSize(self._letters, index)) * math.hypot(matrix.c, matrix.d)
        return size, name.value.decode("latin-1"), math.degrees(math.atan2(matrix.b, matrix.a))
