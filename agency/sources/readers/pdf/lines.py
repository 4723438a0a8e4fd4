"""A page's words as lines, each split at its wide gaps."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import median

from agency.sources.blocks import BULLET, as_raised, ends_sentence
from agency.sources.cells import Row
from agency.sources.readers.pdf.glyphs import LINE_END_HYPHEN
from agency.sources.readers.pdf.page import Box, PdfPage, Word

COLUMN_GAP = 1.15
TIGHT_GAP = 0.8
WIDEST_SPACE = 0.35
NARROWEST_SPACE = 0.19
TOUCHING = 0.1
NUMBERING = re.compile(r"\(?(?:[a-z]|[ivx]{1,4}|\d{1,2})[.)]|\d{1,2}(?:\.\d{1,2})+\.?|o")
AMOUNT = re.compile(r"[$€£¥]\d[\d,.]*(?<=\d)|\d+(?:[.,]\d+)+%?|\d+%")
PLAIN_WORD = re.compile(r"\W{0,2}[^\W\d][\w'’./\ufffe-]*\W{0,2}")


class PdfLine:
    """`cells` are its runs of words between wide gaps.

    A ruled `table` stands among the lines as one word at its top, as wide as itself. A row whose cells wrap
    is one line, and reaches `depth` below its base.
    """

    def __init__(self, cells: list[list[Word]], table: list[Row] | None = None, depth: float = 0) -> None:
        self.cells, self.table, self.depth = cells, table, depth
        self.words = [word for cell in cells for word in cell]
        self.text = text_of(self.words)
        self.left, self.right = extent(self.words)
        usual = sorted(self.words, key=lambda word: word.size)[len(self.words) // 2]
        self.base, self.size = usual.base, usual.size
        self.bold = is_bold(self.words)
        self.monospace = all(word.monospace for word in self.words)


def text_of(words: Iterable[Word]) -> str:
    return " ".join(word.text for word in words)


def extent(words: Sequence[Word]) -> tuple[float, float]:
    return min(word.left for word in words), max(word.right for word in words)


def is_bold(words: Sequence[Word]) -> bool:
    return all(word.bold for word in words if any(map(str.isalnum, word.text))) and any(w.bold for w in words)


def runs_of(page: PdfPage) -> list[list[Word]]:
    """Without watermarks and struck words, and with the bullets that are drawn and the values of fields."""
    by_height: dict[int, list[Box]] = defaultdict(list)
    for shape in page.shapes:
        by_height[int((shape.top + shape.bottom) / 2)].append(shape)

    def beside(word: Word, low: float, high: float) -> Iterator[Box]:
        heights = range(int(word.base - high * word.size), int(word.base - low * word.size) + 1)
        return (shape for height in heights[:50] for shape in by_height.get(height, ())[:200])

    runs: list[list[Word]] = []
    for drawn in _closed_up(page.runs):
        words = [
            w for w in drawn if not w.slanted and not any(_strikes(s, w, drawn) for s in beside(w, 0.2, 0.4))
        ]
        for run in _unhyphenated(words):
            dot = next((shape for shape in beside(run[0], 0.1, 0.6) if _is_bullet_for(shape, run[0])), None)
            # PDFium starts a new line at a raised figure, and after it.
            if not (runs and _adjoins(runs[-1][-1], run[0])):
                runs.append([run[0]._replace(text="•", right=run[0].left)] if dot else [])
            for word in run:
                _add(runs[-1], word, word is run[0] and not dot)
    for value in page.fields:
        level = [i for i, run in enumerate(runs) if abs(run[0].base - value.base) < 0.7 * value.size]
        if level:
            at = min(
                level,
                key=lambda i: min(abs(w.right - value.left) + abs(w.left - value.left) for w in runs[i]),
            )
            runs[at] = _with_value(runs[at], value)
        else:
            runs.insert(
                next((i for i, run in enumerate(runs) if run[0].base > value.base), len(runs)), [value]
            )
    return runs


def _closed_up(runs: list[list[Word]]) -> Iterator[list[Word]]:
    """Letters that are set wide come as a word each, as do those that LaTeX fits to a listing's columns."""
    code_size = 0.0
    for run in filter(None, runs):
        pairs, size, text = list(pairwise(run)), run[-1].size, text_of(run)
        gaps = [b.left - a.right for a, b in pairs]
        tight = sum(
            0 < gap < NARROWEST_SPACE * size and a.base == b.base and (a.text[-1] + b.text[0]).isalpha()
            for (a, b), gap in zip(pairs, gaps, strict=True)
        )
        goes_on = size == code_size and (tight or set(";{}=") & set(text))
        code_size = size if goes_on or (tight > 2 and re.search("[;{}=_]|/ ?/|[(:] ?[):]", text)) else 0
        widest = WIDEST_SPACE * size if code_size else 0
        if len(run) > 4 and text.isupper() and sum(len(word.text) == 1 for word in run) >= 0.7 * len(run):
            widest = min(1.5 * median(gaps), size / 2)
        words = run[:1]
        for word, gap in zip(run[1:], gaps, strict=True):
            words[-1:] = [_as_one(words[-1], word)] if widest and gap < widest else [words[-1], word]
        yield [word._replace(monospace=True) for word in words] if code_size else words


def _as_one(word: Word, rest: Word) -> Word:
    return word._replace(text=word.text + rest.text, right=rest.right)


def _adjoins(last: Word, word: Word) -> bool:
    size = max(last.size, word.size)
    return abs(word.left - last.right) < size / 2 and abs(word.base - last.base) < 0.6 * size


def _add(run: list[Word], word: Word, after_break: bool) -> None:
    last = run[-1] if run and _adjoins(run[-1], word) else None
    is_raised = last and word.size < 0.9 * last.size and last.base - word.base > 1
    if last and ((is_raised and word.text[0].isdigit()) or ("^" in last.text and word.text[0] in ").,;")):
        run[-1] = last._replace(text=last.text + as_raised(word.text), right=word.right)
    elif last and after_break and abs(word.left - last.right) < TOUCHING * word.size:
        # PDFium may take a page of tall columns for vertical writing, and break its lines at every letter.
        run[-1] = _as_one(last, word)
    else:
        run.append(word)


def _with_value(run: list[Word], value: Word) -> list[Word]:
    """It closes up to its label, however far its box is."""
    before = [word for word in run if word.left <= value.left]
    if before and value.text not in "☒☐":
        label = before[-1]
        before[-1] = label._replace(text=label.text + ":" * label.text[-1].isalnum())
        value = value._replace(text=value.text + ";" * (len(run) > len(before)), left=label.right)
    return [*before, value._replace(base=run[0].base, size=run[0].size), *run[len(before) :]]


def _unhyphenated(words: list[Word]) -> list[list[Word]]:
    """Parts the lines that PDFium joined at a hyphen."""
    ends = [i + 1 for i, word in enumerate(words) if word.text.endswith(LINE_END_HYPHEN)]
    return [words[a:b] for a, b in pairwise([0, *ends, len(words)]) if a < b]


def _strikes(shape: Box, word: Word, run: list[Word]) -> bool:
    """A table's rule or a chart's grid line would reach beyond the text."""
    is_thin = shape.bottom - shape.top < 0.25 * word.size
    covers = shape.left < word.left + 0.3 * word.size and shape.right > word.right - 0.7 * word.size
    is_within = shape.left > run[0].left - word.size and shape.right < run[-1].right + word.size
    return (
        is_thin
        and covers
        and is_within
        and min(shape.right, word.right) - max(shape.left, word.left) > 0.6 * (word.right - word.left)
    )


def _is_bullet_for(shape: Box, word: Word) -> bool:
    """A browser draws its bullets, where other programs set a character."""
    width = shape.right - shape.left
    is_dot = 2 <= width <= 12 and abs(width - (shape.bottom - shape.top)) < 0.5
    return is_dot and 0 < word.left - (shape.left + shape.right) / 2 < 1.6 * word.size


def line_of(words: list[Word]) -> PdfLine:
    gaps = [max(b.left - a.right, a.left - b.right) for a, b in pairwise(words)]
    size = median(word.size for word in words)
    cells = [[words[0]]]
    is_even = _is_justified(words, gaps, size)
    # A narrower gap will do where it cannot be a stretched space.
    is_plain = min(gaps, default=0) < WIDEST_SPACE * size or not any(word.text[0].islower() for word in words)
    least = TIGHT_GAP if is_plain and not any(word.monospace for word in words) else COLUMN_GAP
    for word, gap in zip(words[1:], gaps, strict=True):
        after_bullet = word is words[1] and _is_marker(words[0].text, word.text)
        last = cells[-1][-1].text
        # A column of prices sets its signs at the far left, and a loose line is loosest after a sentence.
        leads_on = last in tuple("$€£¥☒☐") or (ends_sentence(last) and last.islower() and gap < 2 * size)
        is_wide = (gap > least * size and not is_even) or all(map(AMOUNT.fullmatch, (last, word.text)))
        if is_wide and not (after_bullet or leads_on):
            cells.append([])
        cells[-1].append(word)
    return PdfLine(cells)


def _is_marker(text: str, following: str) -> bool:
    """The bullet or number of an item."""
    if (bullet := BULLET.match(f"{text} x")) and bullet.end() > len(text):
        return True
    return bool(NUMBERING.fullmatch(text) and PLAIN_WORD.fullmatch(following))


def _is_justified(words: list[Word], gaps: list[float], size: float) -> bool:
    """In a narrow column every space is stretched alike, and may be as wide as the gap between cells."""
    if len(gaps) < 2 or not any(word.text[0].islower() for word in words):
        return False
    usual = median(gaps)
    is_even = (
        sum(abs(gap - usual) < 0.08 * size for gap in gaps) > 0.7 * len(gaps) and max(gaps) < 1.3 * usual
    )
    return is_even and sum(bool(PLAIN_WORD.fullmatch(word.text)) for word in words) > 0.7 * len(words)


def levels(lines: Iterable[PdfLine]) -> list[list[PdfLine]]:
    """The lines that stand side by side, from the top down and from the left."""
    rows: list[list[PdfLine]] = []
    for line in sorted(lines, key=lambda line: line.base):
        if not rows or line.base - rows[-1][0].base > 0.4 * line.size:
            rows.append([])
        rows[-1].append(line)
    return [sorted(row, key=lambda line: line.left) for row in rows]
