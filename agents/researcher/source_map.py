"""The map that the Planner plans from: each document's title, date and lead, then its numbered parts."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from agents.data.dataset import Dataset
from agents.data.results import data_in, is_sampled, tables_in
from agents.excerpts import first_words, lead_of, trail_of
from agents.piece.types import Span
from agents.ports import Passage, Ports
from agents.retrieval import read, search, shared_terms, words_in
from agents.state import AgencyState
from agents.text.words import estimate_tokens, plain_words, stop_words

SHORTEST_PART, LONGEST_PART, WINDOW = 50, 1000, 300
MOST_DOCUMENTS = 30
LEAD_WORDS = 60


class Detail(NamedTuple):
    """How much a part's label gives away: so many of its first words, and of its distinctive ones."""

    words: int
    terms: int


WHOLE = Detail(2 * LONGEST_PART, 0)
DETAILS = (WHOLE, Detail(40, 6), Detail(18, 6), Detail(8, 6), Detail(0, 5), Detail(0, 3), Detail(0, 0))
NAMELESS = Detail(5, 5)
"""The least for a part whose heading says nothing, such as "Section 2"."""


@dataclass(frozen=True, eq=False)
class Part:
    passages: tuple[Passage, ...]
    words: int
    is_named: bool
    rows: int = 0
    """Of a long table. Its passages are then only the first and the last."""

    @property
    def span(self) -> Span:
        first, last = self.passages[0], self.passages[-1]
        return {"source": first.source, "first": first.position, "last": last.position}


@dataclass(frozen=True)
class SourceMap:
    parts: list[Part]
    """Part 1 comes first."""
    documents: dict[str, str]
    """What the Planner is shown of each, nearest the topic first."""

    def numbered(self, numbers: Iterable[int]) -> list[Part]:
        """A number that is not on the map is passed over."""
        return [self.parts[number - 1] for number in dict.fromkeys(numbers) if 1 <= number <= len(self.parts)]


def draw_map(state: AgencyState, ports: Ports, queries: Sequence[str], tokens: int) -> SourceMap:
    return map_of(scored_parts(state, ports, queries, max(MOST_DOCUMENTS, tokens // 100)), tokens)


def map_of(scores: dict[Part, float], tokens: int) -> SourceMap:
    """In the most detail that fits. If bare headings do not, the parts with the lowest scores go."""
    leads = {
        source: lead_of([p for part in list(parts)[:3] for p in part.passages], LEAD_WORDS)
        for source, parts in groupby(scores, key=_source)
    }
    kept, seen, left = set(), set(), tokens
    for part in sorted(scores, key=lambda part: -scores[part]):
        cost = estimate_tokens(part.passages[0].heading) + (5 if part.is_named else 24)
        cost += 0 if _source(part) in seen else estimate_tokens(leads[_source(part)]) + 15
        if cost <= left:
            kept.add(part)
            seen.add(_source(part))
            left -= cost
    parts = [part for part in scores if part in kept]
    terms = distinctive_terms(parts)
    for detail in DETAILS:
        documents = dict(_documents(parts, leads, terms, detail))
        if estimate_tokens("".join(documents.values())) <= tokens:
            break
    return SourceMap(parts, documents)


def scored_parts(state: AgencyState, ports: Ports, queries: Sequence[str], most: int) -> dict[Part, float]:
    """The parts of the best documents, in order, each with how near it and its document are to `queries`."""
    about, found = " ".join(queries), search(state, ports, queries, 150)
    shared = [shared_terms(about, passage) for passage in found]
    # A rank alone would let many passages with one common word outweigh a few with them all.
    hits = {
        (passage.source, passage.position): 8 / (rank + 8) * (shared[rank] / max(1, *shared)) ** 2
        for rank, passage in enumerate(found)
    }
    by_document: dict[str, list[float]] = {}
    for (source, _), score in hits.items():
        by_document.setdefault(source, []).append(score)
    weights = {source: sum(own[:6]) for source, own in by_document.items()}
    # "October newsletter" names no word of what it is to be written from.
    others = [*(source.source for source in ports.library.named()), *state["found"]]
    ranked = list(dict.fromkeys([*sorted(weights, key=lambda source: -weights[source]), *others]))
    best, scores = max(weights.values(), default=1) or 1, {}
    for source in ranked[:most]:
        for part in _with_whole_tables(read(state, ports, source), data_in(tables_in(state, ports, source))):
            first = part.passages[0]
            own = max(hits.get((source, passage.position), 0) for passage in part.passages)
            named = shared_terms(about, Passage("", "", "", first.heading, language=first.language))
            # A document puts what matters most near its top.
            early = 0.5 * 15 / (15 + first.position)
            scores[part] = math.sqrt(weights.get(source, 0) / best) + 0.5 * own + 0.1 * named + early
    return scores


def _with_whole_tables(document: Sequence[Passage], datasets: Sequence[Dataset]) -> Iterator[Part]:
    """A long table of figures is one part, so that it is chosen or withheld whole."""
    long = [data for data in datasets if is_sampled(data)]
    for data, group in groupby(document, key=lambda p: next((d for d in long if d.holds(p)), None)):
        run = list(group)
        yield from (
            [Part((run[0], run[-1]), words_in(run[:1]) * len(run), True, data.size)]
            if data
            else parts_of(run)
        )


def parts_of(document: Sequence[Passage]) -> Iterator[Part]:
    """One for each heading. Text with none, and a long part, come as windows."""
    runs: list[tuple[tuple[str, ...], tuple[Passage, ...]]] = []
    for trail, group in groupby(document, key=trail_of):
        run, (above, held) = tuple(group), runs[-1] if runs else ((), ())
        # A reference gives each attribute a heading of its own.
        is_minor = above and trail[: len(above)] == above and words_in(run) < SHORTEST_PART
        if is_minor and words_in(held) < WINDOW:
            runs[-1] = above, held + run
        else:
            runs.append((trail, run))
    # "Section 1" and "Section 2" differ only in a number.
    names = Counter(_name(trail) for trail, _ in runs)
    for trail, run in runs:
        words = words_in(run)
        if trail and words <= LONGEST_PART:
            yield Part(run, words, is_named=bool(_name(trail)) and names[_name(trail)] < 3)
            continue
        window: list[Passage] = []
        for passage in run:
            window.append(passage)
            if (words := words_in(window)) >= WINDOW - 40 or passage is run[-1]:
                yield Part(tuple(window), words, is_named=False)
                window = []


def _name(trail: Sequence[str]) -> tuple[str, ...]:
    words = plain_words(trail[-1]) if trail else []
    return tuple(word for word in words if word.strip("0123456789ivxl"))


def distinctive_terms(parts: Sequence[Part]) -> dict[Part, list[str]]:
    """The words that each part uses often and the others seldom, best first."""
    counts = {}
    for part in parts:
        first = part.passages[0]
        known = stop_words(first.language).union(plain_words(first.heading))
        words = plain_words(_text(part))
        counts[part] = Counter(w for w in words if w not in known and (len(w) > 3 or not w.isascii()))
    spread = Counter(word for own in counts.values() for word in own)

    def best(own: Counter[str]) -> list[str]:
        return sorted(own, key=lambda w: -(own[w] ** 0.8) * math.log((len(parts) + 1) / (spread[w] + 0.5)))

    return {part: best(own)[:8] for part, own in counts.items()}


def _text(part: Part) -> str:
    """With its speakers and its minor headings."""
    own = trail_of(part.passages[0])
    named = ((p.speaker or " ".join(trail_of(p)[len(own) :]), p.text) for p in part.passages)
    return " ".join(f"{name}: {text}" if name else text for name, text in named)


def _source(part: Part) -> str:
    return part.passages[0].source


def _documents(
    parts: Sequence[Part], leads: dict[str, str], terms: dict[Part, list[str]], detail: Detail
) -> Iterator[tuple[str, str]]:
    numbers = {part: number for number, part in enumerate(parts, 1)}
    for index, (source, group) in enumerate(groupby(parts, key=_source), 1):
        own = list(group)
        first = own[0].passages[0]
        lines = [f"{first.name}{first.date and f', {first.date}'}. {leads[source]}", ""]
        above: tuple[str, ...] = ()
        for part in own:
            trail = trail_of(part.passages[0])
            if trail[:-1] and trail[:-1] != above[: len(trail) - 1]:
                lines.append(f"Under {' > '.join(trail[:-1])}:")
            label = _label(part, terms[part], detail if part.is_named else max(detail, NAMELESS))
            heading = "(continued)" if trail and trail == above else " ".join(trail[-1:])
            lines.append(f"{numbers[part]} {heading} ({part.words}){label and ': '}{label}")
            above = trail
        yield f"D{index}", "\n".join(lines)


def _label(part: Part, terms: list[str], detail: Detail) -> str:
    if part.rows:
        sample = first_words(_text(part), LEAD_WORDS)
        return f"A table of {part.rows} rows. The writer gets figures from them all. A sample: {sample}"
    start = first_words(_text(part), detail.words)
    known = set(plain_words(start))
    return " ".join([start, *[term for term in terms if term not in known][: detail.terms]]).strip()
