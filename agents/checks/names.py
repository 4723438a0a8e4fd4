"""Proper names, told from other capitalised words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from agents.checks.cues import cue, groups
from agents.checks.numerals import month_of
from agents.checks.record import Record
from agents.text.words import WIDE, fold, stems, stop_words

_WORD = re.compile(rf"(?<![#@])(?:[A-Z]\.)+[A-Z]\b|[#@]?[^\W_{WIDE}\uac00-\ud7a3\u0e01-\u0e4e]+")
_OPENING = re.compile(r"(?:^|[.!?:|—–\"“„«(\[]|(?<!\w)'|\*\*| - )[^\w,;`]*$")
_EMPHASISED = re.compile(r"^\W*\*\*[^*]+\*\*|^[^:]{1,40}:")
_PHRASE = re.compile(r"\b[A-Z][a-z]+(?: (?:(?:and|of|for|of the) )?[A-Z][a-z]+){2,9}")
_SHORTEST_ROOT = 4
_SHORTEST_ACRONYM = 3


@dataclass(frozen=True)
class Name:
    text: str
    words: tuple[str, ...]
    """Those of its words that a passage must have, folded."""
    initials: str
    is_sure: bool
    """False where the capitals may have another cause."""
    phrase: tuple[str, ...]
    """Its words, and the capitalised ones that "and" or "of" joins to them."""

    def is_in(self, record: Record) -> bool:
        is_abbreviated = len(self.initials) > 1 and re.search(rf"\b{self.initials}\b", record.text)
        return bool(is_abbreviated) or all(self._has(record, word) for word in self.words)

    def is_fuller_form(self, records: Sequence[Record]) -> bool:
        """Whether it only adds to a passage's name. "Ada Byron" adds to "Byron", but alters "Lord Byron"."""
        text = " ".join(record.text for record in records)
        own = [word for word in re.findall(r"\w+", self.text) if len(word) > 1]
        known = [word for word in own if re.search(rf"\b{word}\b", text)]
        if not known or len(known) * 2 < len(own):
            return False
        other_start = known[0] != own[0] and re.search(rf"\b(?!The\b)[A-Z][a-z]+ {known[0]}\b", text)
        other_end = known[-1] != own[-1] and re.search(rf"\b{known[-1]} [A-Z][a-z]", text)
        return not (other_start or other_end)

    def _acronyms_with(self, word: str) -> Iterator[str]:
        """Such as FDA for "Food and Drug Administration", or CFO for "Chief Financial Officer Dana Wu"."""
        for start, end in combinations(range(len(self.phrase) + 1), 2):
            if end - start >= _SHORTEST_ACRONYM and word in self.phrase[start:end]:
                yield "".join(each[0] for each in self.phrase[start:end]).upper()

    def _has(self, record: Record, word: str) -> bool:
        if word in record.words or stems([word], record.language)[0] in record.stems:
            return True
        if word.upper() in self.text.replace(".", "") and _is_spelled_out(word, record):
            return True
        if any(re.search(rf"\b{acronym}\b", record.text) for acronym in self._acronyms_with(word)):
            return True
        kin = {other for group in groups("places", "en") if word in group for other in group}
        return not kin.isdisjoint(record.words - {"us"}) or any(_share_a_root(word, w) for w in record.words)


def names(text: str, language: str) -> list[Name]:
    """The names in a sentence. Its first word counts only if more than its capital marks it."""
    words = list(_WORD.finditer(text))
    runs: list[list[re.Match[str]]] = []
    for word in words:
        is_capitalised = word[0][0].isupper() or (word[0][0].isalpha() and _is_branded(word[0]))
        if is_capitalised and not text.startswith("$", word.end()):
            gap = text[runs[-1][-1].end() : word.start()] if runs else "?"
            after_title = gap == ". " and (
                len(runs[-1][-1][0]) == 1 or _is_honorific(runs[-1][-1][0], language)
            )
            if gap in (" ", "-", " & ") or after_title:
                runs[-1].append(word)
            else:
                runs.append([word])
    weighty = [word[0] for word in words if len(word[0]) > 3 and fold(word[0]) not in stop_words(language)]
    is_title = (
        len(weighty) > 1 and not any(word.islower() for word in weighty) and not text.endswith((".", "。"))
    )
    label = _EMPHASISED.match(text)
    label_end = len(text) if is_title and not re.search(f"[{WIDE}]", text) else label.end() if label else 0
    found = (_name(text, run, language, in_label=run[0].start() < label_end) for run in runs)
    return [name for name in found if name.words]


def _name(text: str, run: list[re.Match[str]], language: str, *, in_label: bool) -> Name:
    opens = bool(
        _OPENING.search(
            text[max(0, run[0].start() - 12) : run[0].start()]
            if run[0].start() > 12
            else text[: run[0].start()]
        )
    )
    titled = any(_is_honorific(word[0], language) for word in run[:-1])
    # German capitalises every noun, and a label or title may capitalise anything.
    capitals_tell = titled or not (in_label or language == "de")
    telling = [
        word[0].replace(".", "")
        for i, word in enumerate(run[:-1] if month_of(run[-1][0], language) else run)
        if not _is_ordinary(word[0], language)
        and (_is_branded(word[0]) or (capitals_tell and (i or not opens)))
    ]
    is_shouted = all(word.isupper() and (len(word) > 5 or text.isupper()) for word in telling)
    initials = "".join(word[0][0] for word in run if fold(word[0]) not in stop_words(language))
    shown = run[1:] if len(run) > 1 and fold(run[0][0]) in stop_words(language) else run
    around = next((p[0] for p in _PHRASE.finditer(text) if p.start() <= run[0].start() < p.end()), "")
    phrase = tuple(fold(word) for word in around.split() if word.istitle())
    written = text[shown[0].start() : run[-1].end()]
    return Name(written, tuple(map(fold, telling)), initials, not is_shouted, phrase)


def _is_branded(word: str) -> bool:
    return any(letter.isupper() for letter in word[1:])


def _is_honorific(word: str, language: str) -> bool:
    return bool(cue("honorific", language).fullmatch(word))


def _is_ordinary(word: str, language: str) -> bool:
    folded = fold(word)
    return (
        len(word) == 1
        or (folded in stop_words(language) and word != "US")
        or any(cue("ordinary", language).fullmatch(form) for form in (folded, folded.removesuffix("s")))
        or _is_honorific(word, language)
    )


def _is_spelled_out(acronym: str, record: Record) -> bool:
    return 1 < len(acronym) <= 6 and acronym in record.initials


def _share_a_root(word: str, other: str) -> bool:
    """Whether two words differ only in an ending, as "Canada" and "Canadian" do."""
    if word[:_SHORTEST_ROOT] != other[:_SHORTEST_ROOT]:
        return False
    root = sum(word[:i] == other[:i] for i in range(1, min(len(word), len(other)) + 1))
    short, long = sorted((word[root:], other[root:]), key=len)
    return len(short) <= 1 and (
        not word.isascii() or bool(re.fullmatch(r"(?:i?a?n|ese|i|ish|ic|er|en|e|)s?", long))
    )
