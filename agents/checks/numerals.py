"""Reading numbers and months however they are written: "1,000", "1 000", "a thousand", "一千"."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from agents.text.words import fold, plain_words

_HAN_DIGITS = dict(zip("零〇一二两兩三四五六七八九", (0, 0, 1, 2, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_HAN_SCALES = {"十": 10, "百": 100, "千": 1e3, "万": 1e4, "萬": 1e4, "亿": 1e8, "億": 1e8}
_HAN_SCALES |= {"천": 1e3, "만": 1e4, "억": 1e8}
_SUFFIXES = {"k": 1e3, "K": 1e3, "m": 1e6, "M": 1e6, "B": 1e9}
_PIECE = re.compile(
    r"(?P<digits>\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+)"
    r"|(?P<half>and a half\b)"
    rf"|百分之|[{''.join(_HAN_DIGITS)}{''.join(_HAN_SCALES)}]|(?:[^\W\d_\u3040-\ud7a3]|[\u0900-\u0963])+"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([.,])(?:\d\d,)*\d{3})(?:\1\d{3})*")
_GERMAN_PARTS = re.compile(r"(hundert|tausend|und)")
_POINT_LANGUAGES = ("en", "zh", "ja", "ko", "hi", "th", "he", "ar")
_NUMERIC_DATE = re.compile(r"\b\d{4}[-/](\d\d?)\b|\b(\d\d?)[./-](\d\d?)[./-]\d{2,4}\b|(\d\d?) ?[月월]")
_LONGEST = 24


@dataclass(frozen=True)
class Number:
    text: str
    start: int
    end: int
    readings: tuple[float, ...]
    """What it may mean, likeliest first. A version or a dotted date has none."""
    parts: tuple[float, ...]
    """Its pieces: 3 for "3 million"; 21, 7 and 2010 for "21.07.2010"."""

    @property
    def value(self) -> float:
        return self.readings[0] if self.readings else 0

    @property
    def in_digits(self) -> bool:
        return any(letter.isdigit() for letter in self.text)


@dataclass(frozen=True)
class _Words:
    small: dict[str, float]
    scales: dict[str, float]
    hints: dict[str, float]
    months: dict[str, int]


def numbers(text: str, language: str) -> list[Number]:
    """The numbers of a text whose spaces and hyphens are plain."""
    words = _words(language)
    runs: list[list[re.Match[str]]] = []
    for piece in _PIECE.finditer(text):
        if runs and _extends(text, runs[-1], piece, words):
            runs[-1].append(piece)
        elif piece["digits"] or _values(piece[0], words):
            runs.append([piece])
    return [_number(text, run, language) for run in runs]


def hinted_values(text: str, language: str) -> set[float]:
    """Figures that a text implies without a numeral, as "twice", "a decade" and "July" do."""
    words = _words(language)
    return {words.hints[word] for word in plain_words(text) if word in words.hints} | months(text, language)


def months(text: str, language: str) -> set[int]:
    """The months that a text may mention, by name or in a numeric date."""
    named = {month_of(word, language) for word in plain_words(text)}
    numeric = {int(part) for date in _NUMERIC_DATE.findall(text) for part in date if part}
    return (named | numeric) - {0}


def month_of(word: str, language: str) -> int:
    """1 to 12, or 0 for a word that names no month."""
    return _words(language).months.get(fold(word), 0)


@cache
def _words(language: str) -> _Words:
    table = tomllib.loads(files(__package__).joinpath("numerals.toml").read_text(encoding="utf-8"))
    row = table.get(language, {})

    def listed(name: str) -> Iterator[tuple[int, str]]:
        return ((i, word) for i, entry in enumerate(row.get(name, "").split()) for word in entry.split("/"))

    return _Words(
        small={word: i for i, word in listed("units")} | {word: 20 + 10 * i for i, word in listed("tens")},
        scales={fold(word): value for word, value in row.get("scales", {}).items()},
        hints={word: float(value) for value, words in row.get("hints", {}).items() for word in words.split()},
        months={word: i + 1 for i, word in listed("months")},
    )


def _values(word: str, words: _Words) -> list[tuple[float, bool]]:
    """The pieces of a number word, each with whether it multiplies."""
    if word in _HAN_DIGITS or word in _HAN_SCALES:
        return [(_HAN_DIGITS[word], False) if word in _HAN_DIGITS else (_HAN_SCALES[word], True)]
    folded = fold(word)
    if folded in words.small or folded in words.scales:
        return [(words.small[folded], False) if folded in words.small else (words.scales[folded], True)]
    parts = [
        "eins" if part == "ein" else part for part in _GERMAN_PARTS.split(folded) if part not in ("", "und")
    ]
    if len(parts) > 1 and all(part in words.small or part in words.scales for part in parts):
        return [value for part in parts for value in _values(part, words)]
    return []


def _extends(text: str, run: list[re.Match[str]], piece: re.Match[str], words: _Words) -> bool:
    last = run[-1]
    if piece.start() - last.end() > 5 or len(run) > _LONGEST:
        return False
    gap = text[last.end() : piece.start()]
    if piece["half"]:
        return gap == " "
    if piece["digits"]:
        return not gap and last[0] in _HAN_SCALES
    if last["digits"] and not gap and piece[0] in _SUFFIXES:
        # Unless it is money, "30m" is metres or minutes.
        return piece[0] != "m" or text.endswith(("$", "£", "€"), 0, last.start())
    own, before = _values(piece[0], words), _values(last[0], words)
    if not own or gap not in ("", " ", "-", " and ", " y "):
        return False
    if own[0][1]:
        return len(gap) < 2
    if not before:
        return False
    follows_tens = before[-1][0] >= 20 and own[0][0] < 10 and gap != " and "
    return before[-1][1] or follows_tens or not gap


def _number(text: str, run: list[re.Match[str]], language: str) -> Number:
    start, end = run[0].start(), run[-1].end()
    if not run[0]["digits"]:
        written = text[start:end]
        if all(letter in _HAN_DIGITS for letter in written):
            total = float("".join(str(_HAN_DIGITS[letter]) for letter in written))
        else:
            total = _total([value for piece in run for value in _piece_values(piece, language)])
        return Number(
            written, start, end, (total,), tuple(v for p in run for v, _ in _piece_values(p, language))
        )
    digits = re.sub(r"\d", lambda digit: str(unicodedata.digit(digit[0])), run[0][0])
    rest = [value for piece in run[1:] for value in _piece_values(piece, language)]
    leading = _readings(digits, language)
    is_grouped = bool(leading) and " " not in digits
    parts = leading if is_grouped else tuple(float(part[:_LONGEST]) for part in re.findall(r"\d+", digits))
    return Number(text[start:end], start, end, tuple(_total([(v, False), *rest]) for v in leading), parts)


def _piece_values(piece: re.Match[str], language: str) -> list[tuple[float, bool]]:
    if piece["half"]:
        return [(0.5, False)]
    if piece["digits"]:
        return [(value, False) for value in _readings(piece[0], language)[:1]]
    return [(_SUFFIXES[piece[0]], True)] if piece[0] in _SUFFIXES else _values(piece[0], _words(language))


def _total(pieces: list[tuple[float, bool]]) -> float:
    terms: list[float] = []
    for value, multiplies in pieces:
        smaller = 0.0
        while multiplies and terms and terms[-1] < value:
            smaller += terms.pop()
        terms.append((smaller or 1) * value if multiplies else value)
    return round(sum(terms), 9)


def _readings(digits: str, language: str) -> tuple[float, ...]:
    bare = re.sub(r"[ '’]", "", digits)[: _LONGEST * 4]
    marks = re.findall(r"[.,]", bare)
    whole = float(re.sub(r"[.,]", "", bare))
    if not marks:
        return (whole,)
    head, _, tail = bare.rpartition(marks[-1])
    decimal = float(f"{re.sub(r'[.,]', '', head)}.{tail}0")
    if _GROUPED.fullmatch(bare):
        is_point = marks[0] == ("." if language in _POINT_LANGUAGES else ",")
        # In English "1.000" may be a German source's thousand, but "5,000" is never five.
        return (decimal, whole) if is_point and len(marks) == 1 else (whole,)
    is_list = marks[-1] == "," and language in ("zh", "ja")
    return (decimal,) if marks.count(marks[-1]) == 1 and not is_list else ()
