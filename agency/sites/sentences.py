"""Changes sentences inside a post's stored content, and leaves every other byte as it is."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from agency.errors import AgencyError

BREAK = "\0"
MARKUP = re.compile(
    r"<!--.*?-->|<(script|style)\b.*?</\1>|</?(?P<tag>[a-z][\w-]*)(?:\"[^\"]*\"|'[^']*'|[^'\"<>])*+>"
    r"|\[[a-z][\w-]* [^\[\]=]*=[^\[\]]*\]|(?P<text>&#?\w+;|.)",
    re.S | re.I,
)
"""A comment, a script, a tag, a shortcode with attributes, or one character."""
INLINE = {"a", "abbr", "b", "cite", "code", "del", "em", "i", "ins", "kbd", "mark", "q", "s", "small"}
INLINE |= {"span", "strong", "sub", "sup", "time", "u"}
TOKEN = re.compile(r"\s+|\d+|[^\W\d\u2e80-\U0003ffff]+|-+|\.\.\.|.", re.S)
SAME = str.maketrans({**dict.fromkeys('‘’“”„′″"', "'"), **dict.fromkeys("–—‑", "-"), "…": "...", "×": "x"})
"""WordPress shows these in place of what is stored."""
SENTENCE_EDGES = f"{BREAK}\n.!?:…。！？\"'“”‘’()[]"


class SentenceNotFound(AgencyError):
    """The post does not hold a sentence as often as it was listed. Nothing was changed."""


class StoredText(NamedTuple):
    text: str
    is_html: bool


class _Letter(NamedTuple):
    shown: str
    part: int
    start: int
    end: int


def _letters(parts: Sequence[StoredText]) -> Iterator[_Letter]:
    """What a reader sees, with where each character is stored."""
    for number, part in enumerate(parts):
        if not part.is_html:
            yield from (_Letter(shown, number, at, at + 1) for at, shown in enumerate(part.text))
            continue
        for found in MARKUP.finditer(part.text):
            tag = (found["tag"] or "").lower()
            if found["text"]:
                yield from (_Letter(shown, number, *found.span()) for shown in html.unescape(found["text"]))
            elif tag not in INLINE and not found[0].startswith("<!--"):
                yield _Letter("\n" if tag == "br" else BREAK, number, *found.span())


def _keys(tokens: Sequence[str]) -> list[str]:
    return [" " if each.isspace() else "-" if each[0] == "-" else each.translate(SAME) for each in tokens]


class VisibleText:
    """A post's visible text as tokens, each of which knows where it is stored."""

    def __init__(self, parts: Sequence[StoredText]) -> None:
        self._letters = list(_letters(parts))
        self._tokens = TOKEN.findall("".join(letter.shown for letter in self._letters))
        self._keys, self._offsets = _keys(self._tokens), [0, *accumulate(map(len, self._tokens))]

    def places_of(self, sentence: str) -> list[int]:
        """Where it stands whole, and not as a part of a longer one."""
        wanted = _keys(TOKEN.findall(sentence.strip()))
        return [
            at
            for at, key in enumerate(self._keys)
            if [key] == wanted[:1] and self._keys[at : at + len(wanted)] == wanted
            if self._starts_a_sentence(at) and self._ends_a_sentence(at + len(wanted))
        ]

    def spot(self, sentence: str, nth: int) -> tuple[int, int]:
        """The part and the offset at which it starts, the `nth` time that it stands there."""
        if not (places := self.places_of(sentence)[nth:]):
            raise SentenceNotFound(
                f"Nothing was changed, since new text goes beside a sentence that the post lacks: {sentence}"
            )
        letter = self._letters[self._offsets[places[0]]]
        return letter.part, letter.start

    def edits(self, at: int, old: str, new: str) -> Iterator[tuple[int, int, int, str]]:
        """The part, start, end and new text of each splice that changes the words that differ."""
        was, words = _keys(TOKEN.findall(old.strip())), TOKEN.findall(new.strip())
        for kind, first, last, since, until in SequenceMatcher(None, was, _keys(words), False).get_opcodes():
            if kind != "equal":
                here = self._offsets[at + first]
                gone = self._letters[here : self._offsets[at + last]]
                # New words go outside a link or an emphasis that they only touch.
                follows = not gone and (first == len(was) or (first > 0 and was[first - 1] == " "))
                beside = self._letters[here - follows]
                spot = beside.end if follows else beside.start
                yield beside.part, spot, spot, "".join(words[since:until])
                yield from ((letter.part, letter.start, letter.end, "") for letter in gone)

    def _starts_a_sentence(self, at: int) -> bool:
        last = at - 1 - (at > 0 and self._keys[at - 1] == " " and "\n" not in self._tokens[at - 1])
        if last < 0 or any(each in SENTENCE_EDGES for each in self._tokens[last]):
            return True
        is_a_footnote = last > 0 and self._tokens[last].isdigit() and not self._is_joined(last)
        return is_a_footnote and self._tokens[last - 1] in SENTENCE_EDGES

    def _ends_a_sentence(self, end: int) -> bool:
        after = "".join(self._tokens[end : end + 2])
        if self._keys[end - 1] == "." and after[:1].isalnum():
            return not self._is_joined(end)
        return self._tokens[end - 1][-1] in SENTENCE_EDGES or after.lstrip(" \u00a0")[:1] in f"{BREAK}\n["

    def _is_joined(self, at: int) -> bool:
        """Whether a token is stored right after the one before, as in 2.50 and unlike a footnote's mark."""
        before, after = self._letters[self._offsets[at] - 1], self._letters[self._offsets[at]]
        return (before.part, before.end) == (after.part, after.start)


def changed_sentences(
    parts: Sequence[StoredText], changes: Sequence[tuple[str, str]], escape: Callable[[str], str]
) -> list[str]:
    text, listed, taken = VisibleText(parts), Counter(old for old, _ in changes), Counter[str]()
    edits: dict[int, list[tuple[int, int, str]]] = defaultdict(list)
    for old, new in changes:
        places = text.places_of(old)
        if not places and text.places_of(new):
            continue
        if len(places) != listed[old]:
            problem = f"holds this sentence {len(places)} times" if places else "does not hold this sentence"
            raise SentenceNotFound(
                f"The post {problem}, so nothing was changed. Change it on the site: {old}"
            )
        for part, start, end, words in text.edits(places[taken[old]], old, new):
            edits[part].append((start, end, escape(words) if parts[part].is_html else words))
        taken[old] += 1
    return [spliced(part.text, edits[number]) for number, part in enumerate(parts)]


def spliced(text: str, edits: list[tuple[int, int, str]]) -> str:
    pieces, done = [], 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [text[done:start], new]
        done = max(done, end)
    return "".join([*pieces, text[done:]])
