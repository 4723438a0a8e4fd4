"""The passages that lie nearest a sentence, by BM25 in memory. It is built once and asked many times."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from agents.excerpts import trail_of
from agents.ports import Passage
from agents.text.words import terms

CONTEXT_WEIGHT = 0.4
LENGTH_WEIGHT = 0.3
RARE = 0.02
"""A word that is in no more than this share of the passages is enough by itself to bring one near."""
FEW = 5
MOST_POSTINGS = 2_000
"""A word that is in more passages tells none from another, and would make each question slow."""
RUNNER_UP = 0.5
"""How a passage must score against the best, to be shown beside it."""


class Nearness:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self._passages = passages
        self._languages = sorted({passage.language for passage in passages})
        self._postings: defaultdict[str, list[int]] = defaultdict(list)
        lengths = []
        for index, p in enumerate(passages):
            own = set(terms(" ".join([p.title, *trail_of(p), p.text]), p.language))
            lengths.append(len(own))
            for term in own:
                self._postings[term].append(index)
        mean = sum(lengths) / max(1, len(lengths)) or 1
        self._damping = [1 - LENGTH_WEIGHT + LENGTH_WEIGHT * length / mean for length in lengths]

    def nearest(self, text: str, context: str = "", limit: int = 3) -> list[Passage]:
        """Best first. The `context`, such as a heading, says what "it" is, and counts for less."""
        own, total = self._terms(text), len(self._passages)
        scores: defaultdict[int, float] = defaultdict(float)
        ties: Counter[int] = Counter()
        for term in sorted(own | self._terms(context)):
            postings = self._postings.get(term, [])
            weight = math.log(1 + total / (len(postings) or 1)) * (1 if term in own else CONTEXT_WEIGHT)
            is_rare = len(postings) <= max(FEW, RARE * total)
            tie = 1 + (is_rare and not term.isdigit()) if term in own else int(is_rare)
            for index in postings if len(postings) <= MOST_POSTINGS else ():
                scores[index] += weight / self._damping[index]
                ties[index] += tie
        best = heapq.nlargest(limit, (i for i in scores if ties[i] > 1), key=lambda i: (scores[i], -i))
        return [self._passages[index] for index in best if scores[index] >= RUNNER_UP * scores[best[0]]]

    def _terms(self, text: str) -> set[str]:
        return {term for language in self._languages for term in terms(text, language)}
