"""What became of a passage in its source. One that has moved, or is only set differently, has not changed."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate
from typing import NamedTuple

from agents.text.likeness import likeness
from agents.asks import Rewording
from agents.checks.addresses import link_labels
from agents.ports import Passage
from agents.text.sentences import split_sentences
from agents.text.words import count_words

TOKEN = re.compile(r"(?<![\w-])-(?=\d)|\d+(?:[.,:]\d+)*|[^\W\d_]+|[$€£¥₹%<>≤≥]")
CLAUSE_END = re.compile(r"[;:；：|](?!\d)|\n")
FIGURE = re.compile(r"<[^>]*>")
NUMBERING = re.compile(r"(?:^|, )(?:\w+ \d+(?:$|:)|\d+(?::\d\d)+$)|^\d+(?:\.\d+)*[.)]? ")
"""Of a row, a slide, a turn or a section. It is no fact."""
ALIKE, ALIKE_ELSEWHERE, SAME_HEADING = 0.45, 0.7, 0.2
BARE_WORDS, NOTICE_WORDS = 4, 100


def _key(text: str) -> str:
    """Without case, spacing, punctuation and markup."""
    tokens = TOKEN.findall(unicodedata.normalize("NFKC", text).casefold())
    return "".join(
        f"<{token}>" if token[0].isdigit() else {"<": "‹", ">": "›"}.get(token, token) for token in tokens
    )


def _shape(text: str) -> str:
    return FIGURE.sub("#", _key(text))


def _clauses(sentence: str) -> list[str]:
    return [key for clause in CLAUSE_END.split(link_labels(sentence)) if (key := _key(clause))]


def _cells(sentence: str) -> frozenset[str]:
    """The same for a row whose columns have changed places."""
    return frozenset(map(_key, sentence.split(";")))


def _together(one: Passage, other: Passage) -> bool:
    """Whether they stand under one heading. What 0.1.0 kept has no parents."""
    is_kin = not (one.parents and other.parents) or one.parents[-1] == other.parents[-1]
    return is_kin and one.heading == other.heading


class Found(NamedTuple):
    sentence: str
    passage: Passage
    lead: str = ""
    """What a bare figure is about. On a page's price card, "Pro" stands a line or two over "$29/month"."""

    @property
    def in_full(self) -> str:
        return f"{self.lead} {self.sentence}".strip()


class Text:
    """One version of a document."""

    def __init__(self, passages: Iterable[Passage]) -> None:
        self.passages = list(passages)
        self._by_text: dict[str, list[Passage]] = {}
        for passage in self.passages:
            self._by_text.setdefault(passage.text, []).append(passage)

    def holds(self, passage: Passage) -> bool:
        return any(_together(passage, same) for same in self._by_text.get(passage.text, ()))

    @cached_property
    def sentences(self) -> list[Found]:
        found, lead = list[Found](), ""
        for passage in self.passages:
            lead = lead if found and _together(found[-1].passage, passage) else ""
            for sentence in split_sentences(passage.text):
                has_a_figure = any(map(str.isdigit, sentence))
                is_bare = has_a_figure and count_words(sentence) <= BARE_WORDS
                found.append(Found(sentence, passage, lead if is_bare else ""))
                lead = sentence if not has_a_figure and any(map(str.isalpha, sentence)) else lead
        return found

    def is_unlike(self, earlier: "Text") -> bool:
        """Whether a page has given way to a notice. Taken at its word, every fact of it would be cut."""
        words, was = (sum(count_words(p.text) for p in text.passages) for text in (self, earlier))
        return words < min(NOTICE_WORDS, was) and all(
            likeness(new.sentence, old.sentence) < ALIKE
            for new in self.sentences
            for old in earlier.sentences
        )

    @cached_property
    def _run(self) -> tuple[str, dict[int, Passage | None]]:
        """All its clauses end to end, and the passage of the one that starts at each place."""
        clauses = [(clause, each.passage) for each in self.sentences for clause in _clauses(each.sentence)]
        starts = accumulate((len(clause) for clause, _ in clauses), initial=0)
        passages: list[Passage | None] = [*(passage for _, passage in clauses), None]
        return "".join(clause for clause, _ in clauses), dict(zip(starts, passages, strict=True))

    def places_of(self, sentence: str) -> list[Passage]:
        """Where it stands whole. "Refunds are given" is not in "No refunds are given"."""
        (run, starts), key, found = self._run, "".join(_clauses(sentence)), []
        at = run.find(key) if key else -1
        while at >= 0:
            if at + len(key) in starts and (passage := starts.get(at)):
                found.append(passage)
            at = run.find(key, at + 1)
        if found or ";" not in sentence:
            return found
        cells, is_a_row = _cells(sentence), all(": " in cell for cell in sentence.split(";"))
        rows = ((_cells(each.sentence), each.passage) for each in self.sentences)
        return [passage for row, passage in rows if cells == row or (is_a_row and cells < row)]


@dataclass(frozen=True)
class Fate:
    source: str
    changed: list[Rewording]
    unchanged: list[str]
    successors: list[Passage]


def fate_of(passage: Passage, now: Text | None, then: Text, others: Callable[[], Sequence[Text]]) -> Fate:
    """`then` is its document as it was, or as much of that as is known. `others` are the other sources."""
    changed, unchanged, successors = [], [], []
    for old in (each for each in Text([passage]).sentences if _key(each.sentence)):
        found = next(filter(None, _counterparts(old, now, then, others)), None)
        if found and _key(found.sentence) == _key(old.sentence):
            unchanged.append(old.in_full)
        elif found and found.lead == old.lead:
            changed.append(Rewording(was=old.in_full, now=found.in_full))
        else:
            changed.append(Rewording(was=old.sentence, now=found.sentence if found else ""))
        successors += [found.passage] if found else []
    if successors and _restates(passage.heading, successors[0].heading):
        changed.append(Rewording(was=passage.heading, now=successors[0].heading))
    if now and any(not each["now"] for each in changed):
        # What stands there now may say the same in other words.
        successors += [each for each in now.passages if _together(each, passage) and not then.holds(each)][:2]
    return Fate(passage.source, changed, unchanged, list(dict.fromkeys(successors)))


def _counterparts(
    old: Found, now: Text | None, then: Text, others: Callable[[], Sequence[Text]]
) -> Iterator[Found | None]:
    """The surest first."""
    sentence, passage, lead = old
    if now:
        led = [e for e in now.sentences if lead and e.lead == lead and _together(e.passage, passage)]
        yield from (each for each in led if _key(each.sentence) == _key(sentence))
        known = {each.in_full for each in then.sentences} if led else set()
        yield from (e for e in led if _shape(e.sentence) == _shape(sentence) and e.in_full not in known)
        places = now.places_of(sentence)
        yield from (Found(sentence, place) for place in places if _together(place, passage))
        # Two plans may swap prices, and then the old sentence is still there, under another heading.
        yield _with_other_figures(sentence, passage, now, then)
        yield from (Found(sentence, place) for place in places if not _stood(sentence, place, passage, then))
        yield _nearest(sentence, passage, [now], then, ALIKE)
    rest = [text for text in others() if text is not now]
    yield from (Found(sentence, place) for text in rest for place in text.places_of(sentence))
    if not now:
        yield _nearest(sentence, passage, rest, then, ALIKE_ELSEWHERE)


def _stood(sentence: str, place: Passage, passage: Passage, then: Text) -> bool:
    """Whether it was said under that other heading all along, and so of something else."""
    return any(_together(old, place) and not _together(old, passage) for old in then.places_of(sentence))


def _is_new(found: Found, then: Text) -> bool:
    headings = {NUMBERING.sub("", old.heading) for old in then.places_of(found.sentence)}
    return NUMBERING.sub("", found.passage.heading) not in headings


def _with_other_figures(sentence: str, passage: Passage, now: Text, then: Text) -> Found | None:
    shape = _shape(sentence)
    under = (each for each in now.sentences if _together(each.passage, passage))
    alike = [each for each in under if _shape(each.sentence) == shape and _is_new(each, then)]
    return max(
        alike, key=lambda each: len(set(_clauses(each.sentence)) & set(_clauses(sentence))), default=None
    )


def _nearest(
    sentence: str, passage: Passage, texts: Sequence[Text], then: Text, least: float
) -> Found | None:
    def score(each: Found) -> float:
        return likeness(sentence, each.sentence) + SAME_HEADING * (_together(each.passage, passage))

    near = [each for text in texts for each in text.sentences if score(each) >= least and _is_new(each, then)]
    return max(near, key=score, default=None)


def _restates(was: str, now: str) -> bool:
    """Whether a heading such as "Pro: $29 a month" has other figures."""
    old, new = (_key(NUMBERING.sub("", heading)) for heading in (was, now))
    return old != new and FIGURE.sub("#", old) == FIGURE.sub("#", new)


def fate_of_facts(
    was: Sequence[str], now: Sequence[str], least: float = ALIKE - SAME_HEADING
) -> list[Rewording]:
    """For the lines of a client's file. A new sentence takes the place of one that is at `least` so alike."""
    old, new = (
        {_key(each): each for line in lines for each in split_sentences(line)} for lines in (was, now)
    )
    added, changed = [sentence for key, sentence in new.items() if key not in old], []
    for sentence in (sentence for key, sentence in old.items() if key not in new):
        nearest = max(added, key=partial(likeness, sentence), default="")
        changed.append(Rewording(was=sentence, now=nearest if likeness(sentence, nearest) >= least else ""))
    return changed
