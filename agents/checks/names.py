"""Proper names, told from other capitalised words, and the names in code."""

import builtins
import keyword
import re
from typing import NamedTuple

from agents.checks.cues import cue
from agents.checks.numerals import month_of
from agents.checks.record import Record
from agents.text.words import WIDE, fold, stems, stop_words

_WORD = re.compile(rf"(?<![#@])(?:[A-Z]\.){{1,6}}[A-Z]\b|[#@]?[^\W_{WIDE}\uac00-\ud7a3\u0e01-\u0e4e]+")
_OPENING = re.compile(r"(?:^|[.!?:|—–\"“„«(\[]|(?<!\w)'|\*\*| - )[^\w,;`]*$")
_LABEL = re.compile(r"\W{0,4}\*\*[^*]+\*\*|[^:]{1,40}:")
_ROOT = 5
_INERT = re.compile(
    r"""^[ \t>]*(?:```|~~~).*|(?<!\S)(?:#|//|-- ).*|/\*.{0,400}?\*/|"[^"\n]*"|'[^'\n]*'""", re.M
)
_IDENTIFIER = re.compile(
    r"(?<!\w)([A-Za-z_]\w+)\(|(?<![\w-])(--[a-z][\w-]+)|(?<!\w)([A-Z][A-Z\d]*_[A-Z\d_]+)\b"
    r"|\b(?i:pragma) (?:\w+\.)?(\w+)|\A`([A-Za-z]\w*[_.][\w.]+)(?:`\Z| ?=)"
)
_SETTING = re.compile(r"^[ \t]*\"?([A-Za-z][\w.-]+)\"?[ \t]*[:=]", re.M)
_CONFIGURATION = re.compile(r"[`~]+(?:toml|ya?ml|ini|conf|env|properties|json)\b")
_DEFINED = re.compile(r"\b(?:def|function|fn|func|class|void|int|const|let|var|(?i:table|into|on)) \*?(\w+)")
_LANGUAGE = {*keyword.kwlist, *dir(builtins), "sizeof", "switch", "catch", "function", "main", "values"}


class Name(NamedTuple):
    text: str
    words: tuple[str, ...]
    """Those of its words that a passage must have."""

    def is_in(self, record: Record) -> bool:
        initials = [re.escape(word[0]) for word in self.text.split() if word[0].isupper()]
        is_abbreviated = len(initials) > 1 and re.search(r"\b" + r"\.?".join(initials) + r"\b", record.text)
        return bool(is_abbreviated) or all(_has(record, word) for word in self.words)


def names(text: str, language: str) -> list[Name]:
    """The names in a sentence. Its first word counts only if more than its capital marks it."""
    words = list(_WORD.finditer(text))
    runs: list[list[re.Match[str]]] = []
    for word in words:
        if (word[0][0].isupper() or _is_branded(word[0])) and not text.startswith("$", word.end()):
            last = runs[-1][-1] if runs else None
            gap = text[last.end() : word.start()] if last else ""
            is_title = last and (len(last[0]) == 1 or cue("honorific", language).fullmatch(last[0]))
            if gap in (" ", "-", " & ") or (gap == ". " and is_title):
                runs[-1].append(word)
            else:
                runs.append([word])
    weighty = [word[0] for word in words if len(word[0]) > 3 and fold(word[0]) not in stop_words(language)]
    in_title_case = len(weighty) > 1 and not any(map(str.islower, weighty)) and not text.endswith((".", "。"))
    label = _LABEL.match(text)
    # German capitalises every noun, and a label or title may capitalise anything.
    free_to = len(text) if in_title_case or language == "de" else label.end() if label else 0
    found = (_name(text, run, language, capitals_tell=run[0].start() >= free_to) for run in runs)
    return [name for name in found if name.words and not text.isupper()]


def identifiers(code: str) -> list[str]:
    """The functions, flags and settings that a code block or span uses and does not define."""
    live = _INERT.sub("", code)
    used = ["".join(groups) for groups in _IDENTIFIER.findall(live)]
    settings = _SETTING.findall(code) if _CONFIGURATION.match(code) else []
    own = {*_DEFINED.findall(live), *_LANGUAGE}
    return [name for name in dict.fromkeys(used + settings) if name not in own and name.lower() not in own]


def _name(text: str, run: list[re.Match[str]], language: str, *, capitals_tell: bool) -> Name:
    start = run[0].start()
    opens = _OPENING.search(("" if start <= 12 else "x") + text[max(0, start - 12) : start])
    titled = any(cue("honorific", language).fullmatch(word[0]) for word in run[:-1])
    telling = [
        word[0].replace(".", "")
        for i, word in enumerate(run[:-1] if month_of(run[-1][0], language) else run)
        if not _is_ordinary(word[0], language)
        and (_is_branded(word[0]) or ((capitals_tell or titled) and (i or not opens)))
    ]
    shown = run[1:] if len(run) > 1 and fold(run[0][0]) in stop_words(language) else run
    return Name(text[shown[0].start() : run[-1].end()], tuple(telling))


def _is_branded(word: str) -> bool:
    return word[0].isalpha() and any(letter.isupper() for letter in word[1:])


def _is_ordinary(word: str, language: str) -> bool:
    folded = fold(word)
    return (
        len(word) == 1
        or (folded in stop_words(language) and word != "US")
        or any(cue("ordinary", language).fullmatch(form) for form in (folded, folded.removesuffix("s")))
        or bool(cue("honorific", language).fullmatch(word))
    )


def _has(record: Record, word: str) -> bool:
    folded = fold(word)
    if folded in record.words or stems([folded], record.language)[0] in record.stems:
        return True
    if word.isupper():
        return len(word) <= 6 and folded in record.initials
    # "Belgian" and "Belgium" differ only in an ending.
    root = folded[: max(_ROOT, len(folded) - 2)]
    return len(root) >= _ROOT and any(
        other.startswith(root) and len(other) <= len(root) + 4 for other in record.words
    )
