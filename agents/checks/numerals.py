"""Numbers however they are written ("1 000", "a thousand", "一千"), and when one restates another."""

import re
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache

from agents.checks.wording import pattern, table
from agents.text.words import plain_words

_DIGITS = r"\d{1,3}(?:[ '’]\d{3}){1,6}(?:[.,]\d{1,24})?(?!\d)|(?:\d|(?<![\w.])\.\d)(?:[.,]?\d){0,40}"
_LETTER = r"(?:[^\W\d_\u3040-\ud7a3]|[\u0900-\u0963])"
_GROUPED = re.compile(r"(?!0)\d{1,3}(?:([.,])(?:\d\d,)*\d{3})(?:\1\d{3})*")
POINT_LANGUAGES = ("en", "zh", "ja", "ko", "hi", "th", "he", "ar")
_NUMERIC_DATE = re.compile(r"\b\d{4}[-/](\d\d?)\b|\b(\d\d?)[./-](\d\d?)[./-]\d{2,4}\b|(\d\d?) ?[月월]")
_TWICE = re.compile(r"\b(?:twice(?= as\b| the\b)|doubled|(tripled))\b", re.I)
_RANGE = re.compile(r" ?(?:[-–~]|to|and|or|bis|und|至|到) ?[$€£]?")
_CURRENCIES = {
    sign: re.compile(rf"(?:[{sign}]|\b(?:{names})) ?#|# ?(?:[{sign}](?!\d)|(?:{names})(?![a-z]))", re.I)
    for sign, names in table("numerals")["currencies"].items()
}


@dataclass(frozen=True)
class Number:
    text: str
    start: int
    end: int
    readings: tuple[float, ...]
    """What it may mean, likeliest first. A version or a dotted date has none."""
    parts: tuple[float, ...]
    """Its pieces: 3 for "3 million"; 21, 7 and 2010 for "21.07.2010"."""
    kind: str = "plain"
    """Or percent, multiple or difference."""
    currency: str = ""
    unit: str = ""
    setting: str = ""
    """The words around it, with # in its place."""
    is_rough: bool = False

    @property
    def value(self) -> float:
        return self.readings[0] if self.readings else 0

    @property
    def in_digits(self) -> bool:
        return any(letter.isdigit() for letter in self.text)

    def __str__(self) -> str:
        return f"{self.currency * self.in_digits}{self.text}{'%' * (self.kind == 'percent')}"

    @property
    def is_year(self) -> bool:
        return self.text.isdigit() and 1_000 < self.value < 2_100 and not self.currency

    @cached_property
    def digits(self) -> int:
        """How many are significant."""
        return len(f"{self.value:.9f}".replace(".", "").strip("0"))

    def rounds(self, exact: float) -> bool:
        """Whether this is a fair way to write that value."""
        if self.is_year or not (value := self.value):
            return self.value == exact
        whole, _, decimals = f"{value:.9f}".rstrip("0").partition(".")
        step = 10.0 ** (-len(decimals) or len(whole) - len(whole.rstrip("0")))
        if self.is_rough:
            # "Over 3" may stand for 3.9, but "about 3" not for 2.
            slack = min(step, value / 3)
            return -max(value / 10, slack / 2) <= exact - value < max(value / 10, slack)
        return abs(exact - value) <= min(step / 2, value * (0.05 if step > 1 else 0.15)) * 1.000001

    def restates(self, other: "Number") -> bool:
        """Whether it is the other: as it stands, rounded, or in another unit."""
        for own, theirs in zip(_sizes(self.unit), _sizes(other.unit), strict=True):
            # A table gives its unit once, somewhere else.
            theirs = theirs or (own < 1 and self.digits > 2)
            if own and theirs and own != theirs and self.rounds(other.value * theirs / own):
                return True
        if "#°C" in self.setting.replace(" ", "") and re.search("# ?(?:°|degrees )?F", other.setting):
            return abs((other.value - 32) / 1.8 - self.value) < 3
        if self.kind not in ("plain", other.kind) or len({self.currency, other.currency} - {""}) > 1:
            return False
        is_rounded = self.kind == other.kind and (self.is_rough or 1 < self.digits < other.digits)
        return not set(self.readings).isdisjoint(other.readings) or (is_rounded and self.rounds(other.value))


def numbers(text: str, language: str) -> list[Number]:
    """The numbers of a text whose spaces and hyphens are plain."""
    number, piece, known = _grammar(language)
    found = []
    # Unless it is money, "30m" is metres or minutes.
    for match in number.finditer(re.sub(r"([$£€][\d.,]+)m\b", r"\1M", text)):
        digits = match["digits"] or ""
        words = piece.findall(match[0][len(digits) :].lower())
        pieces = [known.get(word) or (float(word), False) for word in words]
        leading = _readings(digits, language) if digits else (0.0,)
        readings = tuple(_total([(first, False), *pieces]) for first in leading)
        parts = leading if leading and " " not in digits else tuple(map(float, re.findall(r"\d+", digits)))
        parts = parts if digits else tuple(value for value, _ in pieces) or (0.0,)
        found.append(Number(text[match.start() : match.end()], *match.span(), readings, parts))
    return found


def figures(text: str, language: str) -> list[Number]:
    """The numbers of a plain text with what they measure, and the ratios that it gives in a word."""
    found: list[Number] = []
    for number in reversed(numbers(text, language)):
        before, after = text[max(0, number.start - 20) : number.start], text[number.end : number.end + 40]
        setting, readings = f"{before.replace('#', '№')}#{after.replace('#', '')}", number.readings
        kinds = (
            kind for kind in ("percent", "multiple", "difference") if pattern(kind, language).search(setting)
        )
        kind = next(kinds, "plain")
        if found and kind == "plain" and _RANGE.fullmatch(text, number.end, (last := found[-1]).start):
            # In "2 to 3 million" and "10-20%", the first is what the second is.
            kind, readings = (
                last.kind,
                (*readings, round(number.value * last.value / (last.parts[0] or 1), 9)),
            )
        currency = next((sign for sign, money in _CURRENCIES.items() if money.search(setting)), "")
        unit = currency or "%" * (kind == "percent") or re.findall(r"^[ -]?([^\W\d]*)", after)[0].lower()
        number = replace(number, readings=readings, kind=kind, currency=currency, unit=unit, setting=setting)
        found.append(replace(number, is_rough=bool(pattern("about", language).search(setting))))
    ratios = ((word, (3.0 if word[1] else 2.0,)) for word in _TWICE.finditer(text))
    return [*reversed(found), *(Number(word[0], *word.span(), by, by, "multiple") for word, by in ratios)]


def hinted_values(text: str, language: str) -> set[float]:
    """Figures that a text implies without a numeral, as "twice", "a decade" and "July" do."""
    words, hints = set(plain_words(text)), table("numerals").get(language, {}).get("hints", {})
    return {float(value) for value in hints if words & set(hints[value].split())} | months(text, language)


def months(text: str, language: str) -> set[int]:
    """The months that a text may mention, by name or in a numeric date."""
    names = _counted(language, "months")
    numeric = {int(part) for date in _NUMERIC_DATE.findall(text) for part in date if part}
    return numeric | {names[word] + 1 for word in plain_words(text) if word in names}


@cache
def _counted(language: str, name: str) -> dict[str, int]:
    entries = table("numerals").get(language, {}).get(name, "").split()
    return {word: n for n, entry in enumerate(entries) for word in entry.split("/") if word}


@cache
def _grammar(language: str) -> tuple[re.Pattern[str], re.Pattern[str], dict[str, tuple[float, bool]]]:
    """Patterns for a number and for its pieces, and each word's value with whether it multiplies."""
    units, rows = _counted("any", "units") | _counted(language, "units"), table("numerals")
    tens = {word: 20 + 10 * n for word, n in _counted(language, "tens").items()}
    scales = rows["any"]["scales"] | rows.get(language, {}).get("scales", {})
    known = {word: (float(value), False) for word, value in (units | tens | {"half": 0.5}).items()}
    known |= {word: (value, True) for word, value in (scales | {"k": 1e3, "m": 1e6, "b": 1e9}).items()}
    unit, ten, scale, piece = (
        f"(?:{'|'.join(sorted(words, key=len, reverse=True)) or '(?!)'})"
        for words in (units, tens, scales, known)
    )
    small = rf"(?:{ten}(?:[- ]| y ){unit}|{unit}und{ten}|{ten}|{unit})"
    scaled = rf"{scale}(?:(?: and |[- 零])?{small}|(?<=[万萬亿億])\d{{1,4}})?"
    half = rf"half (?:of )?a(?= {scale}| per ?cent)"
    first = rf"(?P<digits>{_DIGITS})(?-i:[kKMB])?|(?<!{_LETTER})(?!百分)(?:{half}|{small}|{scaled})"
    whole = rf"(?:{first})(?: and a half)?(?:[ -]?{scaled}){{0,8}}(?:(?<!{_LETTER})|(?!{_LETTER}))"
    return re.compile(whole, re.I), re.compile(rf"{piece}|\d+"), known


def _total(pieces: list[tuple[float, bool]]) -> float:
    terms: list[float] = []
    for value, multiplies in pieces:
        smaller = 0.0
        while multiplies and terms and terms[-1] < value:
            smaller += terms.pop()
        terms.append((smaller or 1) * value if multiplies else value)
    return round(sum(terms), 9)


def _digits_of(text: str) -> str:
    return "".join(filter(str.isdecimal, text))


def _readings(digits: str, language: str) -> tuple[float, ...]:
    bare = "".join(sign for sign in digits if sign not in " '’")
    marks, whole = [sign for sign in bare if sign in ".,"], float(_digits_of(bare))
    if not marks:
        return (whole,)
    head, _, tail = bare.rpartition(marks[-1])
    decimal = float(f"{_digits_of(head)}.{tail}")
    if _GROUPED.fullmatch(bare):
        # In English "1.000" may be a German source's thousand, but "5,000" is never five.
        return (decimal, whole) if marks == ["." if language in POINT_LANGUAGES else ","] else (whole,)
    is_list = marks[-1] == "," and language in ("zh", "ja")
    return (decimal,) if marks.count(marks[-1]) == 1 and not is_list else ()


@lru_cache(1024)
def _sizes(unit: str) -> list[float]:
    """Its size among each kind of measure, and 0 among those to which it does not belong."""
    measures = table("numerals")["measures"]
    return [next((size for names, size in each.items() if re.fullmatch(names, unit)), 0) for each in measures]
