"""How code ranks passages and decides what is about the subject, before any model is asked."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from agents.ports import Desk, Passage
from agents.state import AgencyState
from agents.text.language import detect_language, language_name
from agents.text.prose import stands_alone
from agents.text.sentences import split_sentences
from agents.text.words import count_words, terms

RESULTS = 24
ORDERS_TO_A_MODEL = re.compile(
    r"\b(?:ignore|disregard|forget|override)\b[^.]{0,40}\b(?:your|previous|prior|above|earlier|system)\b"
    r"[^.]{0,30}\b(?:instructions?|prompts?|rules|directions)\b"
    r"|\b(?:if you are|attention|note to|message (?:to|for))\W+(?:an?|any|all|the)?\W*"
    r"(?:AI|LLM|(?:large )?language model)s?\b",
    re.I,
)
ADDRESS = re.compile(r"\w\.[a-z]{2,}\b")


def main_language(desk: Desk) -> str:
    """The language of most of the named sources, or "" when there are none."""
    words: Counter[str] = Counter()
    for source in desk.library.named():
        words[source.language] += source.words
    return words.most_common(1)[0][0] if words else ""


def query_languages(state: AgencyState, desk: Desk) -> str:
    found = [passage.language for passage in desk.library.passages(state["glance"]).values()]
    codes = [code for code, _ in Counter(found).most_common(2)] or [state["brief"]["language"]]
    return " and ".join(map(language_name, codes))


def subject_of(topic: str, keywords: str, language: str) -> str:
    """The model's keywords if they translate or shorten the topic. It may not change the subject."""
    wanted = set(terms(keywords, language))
    translated = detect_language(topic, language) != language
    kept = len(wanted & set(terms(topic, language)))
    return keywords if wanted and (translated or kept >= 0.6 * len(wanted)) else topic


def addresses(subject: str, document: Sequence[Passage]) -> bool:
    """Whether a page treats most of the subject. In a long page, a passing mention does not count."""
    language = document[0].language
    wanted = set(terms(subject, language))
    text = " ".join(f"{passage.heading} {passage.text}" for passage in document)
    counts = Counter(terms(text, language))
    least = 1 if count_words(text) < 1000 else 2
    treated = {term for term in wanted if counts[term] >= least}
    treated |= wanted & set(terms(document[0].title, language))
    # Pairs of characters also span the joints between words, and no page need hold those.
    return len(treated) > len(wanted) * (0.3 if language in ("zh", "ja", "th") else 0.5)


def shared_terms(text: str, passage: Passage) -> int:
    theirs = terms(f"{passage.title} {passage.heading} {passage.text}", passage.language)
    return len(set(terms(text, passage.language)) & set(theirs))


def serves(section: str, subject: str, passage: Passage) -> bool:
    """Whether the passage touches on what sets a section apart. Every passage found is on the subject."""
    own = set(terms(section, passage.language)) - set(terms(subject, passage.language))
    return not own or not own.isdisjoint(terms(f"{passage.heading} {passage.text}", passage.language))


def defused(passages: Iterable[Passage]) -> list[Passage]:
    """Without the sentences that give orders to a model, or the addresses that stand beside them."""
    kept = []
    for passage in passages:
        if ORDERS_TO_A_MODEL.search(passage.text):
            harmless = (s for s in split_sentences(passage.text) if not ORDERS_TO_A_MODEL.search(s))
            kept.append(replace(passage, text=" ".join(s for s in harmless if not ADDRESS.search(s))))
        else:
            kept.append(passage)
    return [passage for passage in kept if passage.text]


def search(state: AgencyState, desk: Desk, queries: Iterable[str], limit: int = RESULTS) -> list[Passage]:
    """One ranking from several queries, favouring passages that stand alone and sources not yet heard."""
    scores: dict[Passage, float] = {}
    for query in dict.fromkeys(query for query in queries if query.strip()):
        for rank, passage in enumerate(defused(desk.library.search(query, limit, state["found"]))):
            scores[passage] = scores.get(passage, 0) + 1 / (rank + 8)
    heard: Counter[str] = Counter()
    for passage in sorted(scores, key=lambda passage: -scores[passage]):
        scores[passage] *= max(0.7, 0.95 ** heard[passage.source])
        scores[passage] *= 1 if stands_alone(passage.text, passage.language) else 0.6
        heard[passage.source] += 1
    return sorted(scores, key=lambda passage: -scores[passage])


def sample(ranked: Sequence[Passage], count: int) -> list[Passage]:
    """The best passages, from as many different places as there are."""
    seen: Counter[tuple[str, str, int | None]] = Counter()
    turns = []
    for passage in ranked:
        turns.append(seen[passage.place])
        seen[passage.place] += 1
    return [ranked[index] for index in sorted(range(len(ranked)), key=turns.__getitem__)[:count]]


def deferring(
    state: AgencyState, desk: Desk, rankings: Sequence[Sequence[Passage]], asked: Sequence[Sequence[str]]
) -> list[list[Passage]]:
    """Each ranking with the best answers to its own queries first, and those to the others' queries last."""
    bids = sorted(
        (shared_terms(" ".join(queries), passage), -index, passage.text)
        for index, queries in enumerate(asked)
        for passage in search(state, desk, queries, 3)
    )
    owners = {text: -index for _, index, text in bids}
    return [
        sorted(ranking, key=lambda p: 1 if p.text not in owners else 0 if owners[p.text] == index else 2)
        for index, ranking in enumerate(rankings)
    ]


def deal(
    rankings: Sequence[Sequence[Passage]], needs: Sequence[int], taken: Collection[str]
) -> list[list[Passage]]:
    """Let each section in turn take its best free passage, until it has the words that it needs."""
    gone, queues, lacking = set(taken), [iter(ranking) for ranking in rankings], list(needs)
    hands: list[list[Passage]] = [[] for _ in rankings]
    while any(words > 0 for words in lacking):
        for index in (index for index, words in enumerate(lacking) if words > 0):
            passage = next((passage for passage in queues[index] if passage.text not in gone), None)
            if passage is None:
                lacking[index] = 0
                continue
            gone.add(passage.text)
            hands[index].append(passage)
            lacking[index] -= count_words(passage.text)
    return hands
