"""A passage or a brief, read once into everything that a claim can be held against."""

import re
from functools import cached_property, lru_cache

from agents.checks.addresses import address_keys
from agents.checks.cues import plain
from agents.checks.numerals import Number, hinted_values, months, numbers
from agents.checks.wording import Original, atoms
from agents.ports import Passage
from agents.text.language import detect_language
from agents.text.words import WIDE, plain_words, stems, stop_words, tokens

_SHORT_YEAR = re.compile(r"\b(\d\d)\d\d ?[-–/] ?(\d\d)\b")
_FISCAL_YEAR = re.compile(r"\bFY ?'?(\d\d)\b")
_CENTS = re.compile(r"[$€£]0\.(\d\d)\b")
_BASIS_POINTS = re.compile(r"\b(\d+) ?(?:bps|basis points)\b")
_DOTTED = re.compile(r"(?:\b[A-Z]\. ?)+[A-Z]\b")
_RANGE_GAP = re.compile(r" ?(?:[-–~]|to|and|or|bis|und|至|到) ?[$€£]?")
_SHARE = re.compile(
    r"%|per ?cent|prozent|ciento|pour cent|процент|百分|パーセント"
    r"|\b(?:half|halved|quarter|hälfte|basis points)|\d ?bps",
    re.I,
)


class Record:
    def __init__(self, passage: Passage) -> None:
        self.language = detect_language(passage.text, passage.language)
        self.original = Original(passage.text, self.language)
        self.labels = plain(f"{passage.title}. {passage.heading}.")
        self.heading = atoms(plain(passage.heading))
        self.text = f"{self.labels} {plain(passage.text)}"
        self._url = passage.source if "://" in passage.source else ""

    @cached_property
    def addresses(self) -> frozenset[str]:
        return address_keys(f"{self.text} {self._url}")

    @cached_property
    def words(self) -> frozenset[str]:
        words = plain_words(f"{self.text} {self._url}")
        # "SQLite3" vouches for "SQLite", and "U.S." for "US".
        letters = re.findall(r"[a-z]+", " ".join(words))
        dotted = [re.sub(r"\W", "", name).lower() for name in _DOTTED.findall(self.text)]
        is_country = re.search(r"\bU\.?S\b", self.text)
        return frozenset(words + letters + dotted + (["usa"] if is_country else []))

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(stems(list(self.words), self.language)) | frozenset(
            re.findall(f"[{WIDE}]", self.text)
        )

    @cached_property
    def sentence_stems(self) -> list[frozenset[str]]:
        return [frozenset(tokens(sentence, self.language)) for sentence in self.original.sentences]

    @cached_property
    def initials(self) -> str:
        """The first letters of its capitalised words, and of all its longer words, to look up acronyms."""
        stop = stop_words(self.language)
        words = re.findall(r"[^\W\d_]+|[.,;:]", self.text)
        every = "".join(word[0] for word in words)
        weighty = "".join(word[0] for word in words if word.lower() not in stop)
        return f"{re.sub(r'[a-z]', '.', weighty)} {every} {weighty}".lower()

    @cached_property
    def numbers(self) -> list[Number]:
        return numbers(self.text, self.language)

    @cached_property
    def values(self) -> frozenset[float]:
        values = hinted_values(self.text, self.language)
        values |= {float(century + year) for century, year in _SHORT_YEAR.findall(self.text)}
        values |= {2_000.0 + int(year) for year in _FISCAL_YEAR.findall(self.text)}
        values |= {round(float(part), 2) for part in _CENTS.findall(self.text)}
        values |= {float(points) / 100 for points in _BASIS_POINTS.findall(self.text)}
        for number, after in zip(self.numbers, [*self.numbers[1:], None], strict=False):
            values |= {*number.readings, *number.parts}
            if (
                after
                and after.in_digits
                and after.parts[0]
                and _RANGE_GAP.fullmatch(self.text, number.end, after.start)
            ):
                # In "2 to 3 million", the first is millions too.
                values.add(round(number.value * after.value / after.parts[0], 9))
        return frozenset(values)

    @cached_property
    def months(self) -> set[int]:
        return months(self.text, self.language)

    @cached_property
    def has_shares(self) -> bool:
        return bool(_SHARE.search(self.text))

    def quotes(self, quotation: str) -> bool:
        """Whether it holds a quotation, allowing for ellipses and bracketed insertions."""
        pieces = [words for piece in re.split(r"\.{3}|\[[^\]]*\]", quotation) if (words := atoms(piece))]
        labels = f" {' '.join(atoms(self.labels))} "
        return all(self.original.contains(words) or f" {' '.join(words)} " in labels for words in pieces)


@lru_cache(maxsize=256)
def record_of(passage: Passage) -> Record:
    """The Editor holds every draft of a section against the same passages."""
    return Record(passage)
