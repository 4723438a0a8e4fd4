"""BM25 over some of the cache's documents.

FTS5's own bm25() takes its statistics from the whole table, so another thread's sources would
change this thread's ranking. FTS5 supplies the postings, and the scores are worked out here.
"""

import heapq
import math
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import groupby, islice
from sqlite3 import Connection

from agency.sources.documents import Entry
from agency.sources.index.rows import LAST_POSITION, POSITION_BITS, characters, passages_between
from agents.ports import Passage
from agents.text.words import terms, tokens

SATURATION = 1.2
LENGTH_WEIGHT = 0.75
TITLE_WEIGHT = 0.3
NEIGHBOUR_WEIGHT = 0.15
MOST_POSTINGS = 3_000
"""Of a term in one document. A column's name stands in every row of a sheet, and tells none from another."""
KEPT_TERMS = 256
TermScores = tuple[float, list[tuple[int, float]]]
"""A term's rarity, and the id and score of each passage that has it."""


@dataclass(frozen=True)
class RankedDocument:
    entry: Entry
    order: int
    lengths: Sequence[int]
    title_terms: frozenset[str]


class Ranker:
    """The documents that a thread searches. Raises `KeyError` for one that is not in the cache."""

    def __init__(self, db: Connection, entries: Sequence[Entry]) -> None:
        self.entries = tuple(entries)
        self._changes = _changes(db)
        # Checking searches once a sentence, and the words of one piece come again and again.
        self._term_scores = lru_cache(KEPT_TERMS)(partial(self._scores_of, db))
        self._members: dict[int, RankedDocument] = {}
        for order, entry in enumerate(entries):
            row = db.execute("SELECT id, lengths FROM documents WHERE digest = ?", (entry.digest,)).fetchone()
            if row is None:
                raise KeyError(entry.digest)
            title = frozenset(tokens(entry.name, entry.language))
            self._members.setdefault(row[0], RankedDocument(entry, order, array("I", row[1]), title))
        self._count = sum(len(member.lengths) for member in self._members.values())
        self._mean_length = sum(sum(m.lengths) for m in self._members.values()) / max(1, self._count) or 1

    def is_current(self, db: Connection) -> bool:
        return self._changes == _changes(db)

    def search(self, db: Connection, query: str, limit: int) -> list[Passage]:
        found: dict[str, Passage] = {}
        for id_ in self._best_first(self._scores(query)):
            if len(found) >= limit:
                break
            for passage in passages_between(db, self._members[id_ >> POSITION_BITS].entry, id_, id_):
                found.setdefault(passage.text, passage)
        return list(found.values())

    def _scores(self, query: str) -> dict[int, float]:
        scores: dict[int, float] = defaultdict(float)
        titled: dict[int, float] = defaultdict(float)
        # Sorted, because the order of a floating-point sum decides near ties.
        for term, languages in sorted(self._query_terms(query).items()):
            rarity, own = self._term_scores(term, frozenset(languages))
            for id_, score in own:
                scores[id_] += score
            for document, member in self._members.items():
                if term in member.title_terms:
                    titled[document] += TITLE_WEIGHT * rarity
        # A passage often leaves its subject to the one before or after it.
        return {
            id_: score
            + titled[id_ >> POSITION_BITS]
            + NEIGHBOUR_WEIGHT * max(scores.get(id_ - 1, 0), scores.get(id_ + 1, 0))
            for id_, score in scores.items()
        }

    def _query_terms(self, query: str) -> dict[str, set[str]]:
        """Each term, with the languages whose stemmer makes it from the query."""
        languages: dict[str, set[str]] = defaultdict(set)
        for language in {member.entry.language for member in self._members.values()}:
            for term in (terms(query, language) or tokens(query, language)) + characters(query):
                languages[term].add(language)
        return languages

    def _scores_of(self, db: Connection, term: str, languages: frozenset[str]) -> TermScores:
        rows = db.execute("SELECT doc, count(*) FROM postings WHERE term = ? GROUP BY doc", (term,))
        own = [row for row in rows if row[0] >> POSITION_BITS in self._members]
        rarity = math.log(1 + (self._count - len(own) + 0.5) / (len(own) + 0.5))
        return rarity, [
            (id_, rarity * self._weight(count, member.lengths[id_ & LAST_POSITION]))
            for document, run in groupby(own, lambda row: row[0] >> POSITION_BITS)
            if (member := self._members[document]).entry.language in languages
            for id_, count in islice(run, MOST_POSTINGS)
        ]

    def _weight(self, count: int, length: int) -> float:
        damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * length / self._mean_length)
        return count * (SATURATION + 1) / (count + damping)

    def _best_first(self, scores: dict[int, float]) -> Iterator[int]:
        """Ties go to the earlier entry. Row ids depend on what was cached first, so they cannot decide."""
        heap = [(-score, self._members[id_ >> POSITION_BITS].order, id_) for id_, score in scores.items()]
        heapq.heapify(heap)
        while heap:
            yield heapq.heappop(heap)[2]


def _changes(db: Connection) -> tuple[Connection, int, int]:
    """Differs after any write, by this connection or another."""
    return db, db.total_changes, db.execute("PRAGMA data_version").fetchone()[0]
